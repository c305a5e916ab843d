package plugins

import (
	"context"
	"slices"
	"strconv"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/component-helpers/scheduling/corev1/nodeaffinity"

	"berth/internal/i18n"
	"berth/internal/scheduling/state"
)

// UnmetRequirements is what a node lacks: of the node selector, then of the term that it comes closest to.
type UnmetRequirements []NodeRequirement

// A NodeRequirement is one requirement, and where in the pod spec it stands.
type NodeRequirement struct {
	state.Requirement
	// Term is InNodeSelector for an entry of the node selector.
	Term int
	// Field is true for one of matchFields.
	Field bool
	index int
}

// InNodeSelector stands for the node selector where the index of a term is expected.
const InNodeSelector = -1

// Message says what is asked for.
func (r *NodeRequirement) Message() i18n.Text {
	if r.Term == InNodeSelector {
		return i18n.T("the node selector asks for %s", state.FormatRequirement(r.Requirement))
	}
	return i18n.T("node affinity asks for %s", state.FormatRequirement(r.Requirement))
}

// MetBy reports whether a node meets it.
func (r *NodeRequirement) MetBy(n *state.NodeInfo) bool {
	if r.Field {
		return state.Satisfies(r.Requirement, n.Name, true)
	}
	value, present := n.Object.Labels[r.Key]
	return state.Satisfies(r.Requirement, value, present)
}

// NodeMatcher parses a spec's node selector and required node affinity.
func NodeMatcher(spec *corev1.PodSpec) func(*corev1.Node) bool {
	required := nodeaffinity.NewRequiredNodeAffinity(spec.NodeSelector, spec.Affinity)
	return func(node *corev1.Node) bool {
		matches, _ := required.Match(node) // to the scheduler too, a term that does not parse matches nothing
		return matches
	}
}

func (h *Handle) selectedNodes(ctx context.Context, pod *state.Pod) state.Bitset {
	return h.selectNodes(ctx, selectionKey{NodeAffinity, pod.SelectorKey}, func() state.NodeCondition {
		matches := NodeMatcher(&pod.Spec)
		return func(n *state.Node) bool { return matches(n.Object) }
	})
}

// Selects reports whether a node meets the pod's node selector and required node affinity.
func (f *Framework) Selects(n *state.NodeInfo) bool { return f.cycle.selected.Has(n) }

// NodeRequirements lists what every node for the pod must meet. With alternatives, it must meet one of several terms too.
func (f *Framework) NodeRequirements() (required []NodeRequirement, alternatives bool) {
	rules := newNodeAffinity(context.Background(), &f.cycle).(*nodeAffinity)
	if len(rules.terms) == 1 {
		return append(rules.selector, rules.terms[0]...), false
	}
	return rules.selector, state.RequiredNodes(&f.cycle.pod.Spec) != nil
}

// nodeAffinity wants the node selector, and one of the required terms.
type nodeAffinity struct {
	passingNodes
	cycle    *cycleState
	selector []NodeRequirement
	terms    [][]NodeRequirement
}

func newNodeAffinity(_ context.Context, c *cycleState) filter {
	f := &nodeAffinity{passingNodes: passingNodes{c.selected}, cycle: c}
	for i, r := range state.AsRequirements(c.pod.Spec.NodeSelector) {
		f.selector = append(f.selector, NodeRequirement{r, InNodeSelector, false, i})
	}
	for t, term := range state.RequiredNodeTerms(&c.pod.Spec) {
		var all []NodeRequirement
		for i, r := range slices.Concat(term.MatchExpressions, term.MatchFields) {
			all = append(all, NodeRequirement{r, t, i >= len(term.MatchExpressions), i})
		}
		if len(all) > 0 {
			f.terms = append(f.terms, all)
		}
	}
	return f
}

func (f *nodeAffinity) unmet(n *state.NodeInfo) UnmetRequirements {
	var closest, lacking UnmetRequirements
	for i, term := range f.terms {
		if lacking = appendUnmet(lacking[:0], term, n); i == 0 || len(lacking) < len(closest) {
			closest, lacking = lacking, closest
		}
	}
	return append(appendUnmet(nil, f.selector, n), closest...)
}

func appendUnmet(unmet UnmetRequirements, all []NodeRequirement, n *state.NodeInfo) UnmetRequirements {
	for i := range all {
		if !all[i].MetBy(n) {
			unmet = append(unmet, all[i])
		}
	}
	return unmet
}

func (f *nodeAffinity) reasonKey(n *state.NodeInfo) string {
	var key []byte
	for _, r := range f.unmet(n) {
		key = append(strconv.AppendInt(key, int64(r.Term), 10), '.')
		key = append(strconv.AppendInt(key, int64(r.index), 10), ' ')
	}
	return string(key)
}

func (f *nodeAffinity) reason(n *state.NodeInfo) Reason {
	unmet := f.unmet(n)
	if len(unmet) == 0 {
		return Reason{Message: i18n.T("the required node affinity has no term that can match a node")}
	}
	return Reason{Message: unmet[0].Message(), Cause: unmet}
}

func (f *nodeAffinity) nodeSelectors() []corev1.NodeSelector {
	return state.NodeSelectors(&f.cycle.pod.Spec)
}

// PreferredNodeAffinity scores a node by a spec's preferred terms. It is nil if there are none.
func PreferredNodeAffinity(spec *corev1.PodSpec) func(*state.NodeInfo) int {
	if spec.Affinity == nil || spec.Affinity.NodeAffinity == nil {
		return nil
	}
	written := spec.Affinity.NodeAffinity.PreferredDuringSchedulingIgnoredDuringExecution
	terms, err := nodeaffinity.NewPreferredSchedulingTerms(written)
	if len(written) == 0 || err != nil {
		return nil
	}
	return func(n *state.NodeInfo) int { return int(terms.Score(n.Object)) }
}

// nodeAffinityScore prefers the nodes that match the most weight of preferred terms.
type nodeAffinityScore struct {
	weigh func(*state.NodeInfo) int64
	// matched is by slot, and filled as nodes are asked about.
	matched map[int]int64
}

func scoreNodeAffinity(ctx context.Context, c *cycleState) scorer {
	weigh := PreferredNodeAffinity(&c.pod.Spec)
	if weigh == nil {
		return nil
	}
	return &nodeAffinityScore{weigh: func(n *state.NodeInfo) int64 {
		if ctx.Err() != nil { // a pod can have thousands of terms
			return 0
		}
		return int64(max(weigh(n), 0))
	}}
}

func (s *nodeAffinityScore) score(nodes []*state.NodeInfo, into []int64) {
	for i, n := range nodes {
		into[i] = memo(&s.matched, n.Slot, func(int) int64 { return s.weigh(n) })
	}
	scaleToHighest(into)
}
