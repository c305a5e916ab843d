package placement

import (
	"slices"
	"strconv"

	corev1 "k8s.io/api/core/v1"

	"berth/internal/i18n"
	"berth/internal/patch"
)

const interPodRule = "InterPodAffinity"

// affinityFilter wants, in the node's domain of every term, a pod that matches all the terms at once.
type affinityFilter struct {
	*fitter
	terms  []podTerm
	counts []*census
	// selfMatches lets the first pod of a group that attracts itself go anywhere.
	selfMatches bool
}

func newAffinityFilter(f *fitter) *affinityFilter {
	a := &affinityFilter{fitter: f, terms: newPodTerms(requiredAttractions(&f.pod.spec))}
	if len(a.terms) == 0 {
		return a
	}
	a.selfMatches = a.matchesAll(f.pod.traits)
	for _, term := range a.terms {
		a.counts = append(a.counts, f.census(term.TopologyKey))
	}
	for c := range f.selected(a.terms[0], f.pod.Namespace) {
		if a.matchesAll(c.traits) {
			for _, counts := range a.counts {
				f.countCohort(counts, c)
			}
		}
	}
	return a
}

func (a *affinityFilter) matchesAll(other *traits) bool {
	return !slices.ContainsFunc(a.terms, func(t podTerm) bool { return !a.matches(t, a.pod.Namespace, other) })
}

func (a *affinityFilter) follow(p *Pod, h *host, delta int) {
	if a.matchesAll(p.traits) {
		for _, counts := range a.counts {
			counts.add(h, delta)
		}
	}
}

func (a *affinityFilter) first() bool {
	return a.selfMatches && !slices.ContainsFunc(a.counts, func(c *census) bool { return c.total > 0 })
}

func (a *affinityFilter) unmet(h *host) int {
	return slices.IndexFunc(a.counts, func(c *census) bool { return !c.covers(h) || c.around(h) == 0 && !a.first() })
}

func (a *affinityFilter) passes(h *host) bool { return a.unmet(h) < 0 }

func (a *affinityFilter) cause(h *host) string {
	at := a.unmet(h)
	return strconv.Itoa(at) + strconv.FormatBool(a.counts[at].covers(h))
}

func (a *affinityFilter) explain(h *host) Rejection {
	at := a.unmet(h)
	term := a.terms[at]
	r := Rejection{Rule: interPodRule, Fix: soften("pod_affinity", requiredAttractions(a.template), a.terms, func(int) bool { return true })}
	switch {
	case !a.counts[at].covers(h):
		r.Detail = a.lacksKey(term.TopologyKey)
	case len(a.terms) > 1:
		r.Detail = i18n.T("no pod that matches all %d affinity terms at once runs in the same %s", len(a.terms), term.TopologyKey)
	default:
		r.Detail = i18n.T("no pod matching %s runs in the same %s", term.selects(), term.TopologyKey)
	}
	return r
}

// soften turns the chosen required terms into preferred ones. It gives nothing if one of them is
// not the template's own.
func soften(section string, written []corev1.PodAffinityTerm, terms []podTerm, chosen func(int) bool) []patch.Edit {
	var edits []patch.Edit
	for i, term := range terms {
		if !chosen(i) {
			continue
		}
		if i >= len(written) || written[i].TopologyKey != term.TopologyKey {
			return nil
		}
		rule := rowOf(&written[i])
		rule["weight"] = int64(100)
		edits = append(edits, edit("update", section, rule))
	}
	return edits
}

func (a *affinityFilter) demands() []corev1.NodeSelector {
	var all []corev1.NodeSelector
	for _, c := range a.counts {
		if a.first() {
			all = append(all, allOf(hasKey(c.key)))
		} else {
			all = append(all, allOf(oneOf(c.key, c.above(0)...)))
		}
	}
	return all
}
