package placement

import (
	"strconv"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/component-helpers/scheduling/corev1/nodeaffinity"
)

const nodeAffinityRule = "NodeAffinity"

// nodeAffinityFilter wants the node selector, and one of the required terms.
type nodeAffinityFilter struct {
	*fitter
	matching hostSet
	selector []clause
	terms    [][]clause
}

// A clause is one requirement, and where in the pod spec it stands.
type clause struct {
	requirement
	// term is inSelector for an entry of the node selector.
	term, index int
	field       bool
}

const inSelector = -1

func newNodeAffinityFilter(f *fitter) *nodeAffinityFilter {
	selects := nodeMatcher(&f.pod.spec)
	filter := &nodeAffinityFilter{fitter: f, matching: f.hostsWhere(func(h *host) bool { return selects(h.api) })}
	for i, r := range asRequirements(f.pod.spec.NodeSelector) {
		filter.selector = append(filter.selector, clause{r, inSelector, i, false})
	}
	for t, term := range requiredNodeTerms(&f.pod.spec) {
		var clauses []clause
		for _, r := range term.MatchExpressions {
			clauses = append(clauses, clause{r, t, len(clauses), false})
		}
		for _, r := range term.MatchFields {
			clauses = append(clauses, clause{r, t, len(clauses), true})
		}
		if len(clauses) > 0 {
			filter.terms = append(filter.terms, clauses)
		}
	}
	return filter
}

func nodeMatcher(spec *corev1.PodSpec) func(*corev1.Node) bool {
	required := nodeaffinity.NewRequiredNodeAffinity(spec.NodeSelector, spec.Affinity)
	return func(node *corev1.Node) bool {
		matches, _ := required.Match(node) // to the scheduler too, a term that does not parse matches nothing
		return matches
	}
}

func (f *nodeAffinityFilter) passes(h *host) bool { return f.matching.has(h) }

// unmet lists what a node lacks: from the selector, and from the term that it comes closest to.
func (f *nodeAffinityFilter) unmet(h *host) []clause {
	var closest []clause
	for i, term := range f.terms {
		if lacking := unmetClauses(term, h); i == 0 || len(lacking) < len(closest) {
			closest = lacking
		}
	}
	return append(unmetClauses(f.selector, h), closest...)
}

func unmetClauses(clauses []clause, h *host) []clause {
	var unmet []clause
	for _, c := range clauses {
		value, present := h.api.Labels[c.Key]
		if c.field {
			value, present = h.name, true
		}
		if !satisfies(c.requirement, value, present) {
			unmet = append(unmet, c)
		}
	}
	return unmet
}

func (f *nodeAffinityFilter) cause(h *host) string {
	var cause []byte
	for _, c := range f.unmet(h) {
		cause = appendWords(cause, strconv.Itoa(c.term), strconv.Itoa(c.index))
	}
	return string(cause)
}

func (f *nodeAffinityFilter) demands() []corev1.NodeSelector { return nodeDemands(&f.pod.spec) }

func nodeDemands(spec *corev1.PodSpec) []corev1.NodeSelector {
	var all []corev1.NodeSelector
	if selector := spec.NodeSelector; len(selector) > 0 {
		all = append(all, allOf(asRequirements(selector)...))
	}
	if required := requiredNodes(spec); required != nil {
		all = append(all, *required)
	}
	return all
}
