package placement

import (
	"slices"

	corev1 "k8s.io/api/core/v1"

	"berth/internal/i18n"
)

// occupied is the domains that a pod must stay out of, under each of some keys.
type occupied struct{ counts []*census }

func (o *occupied) passes(h *host) bool {
	return !slices.ContainsFunc(o.counts, func(c *census) bool { return c.around(h) > 0 })
}

func (o *occupied) cause(h *host) string {
	var cause []byte
	for i, c := range o.counts {
		if c.around(h) > 0 {
			cause = append(cause, byte(i), byte(i>>8))
		}
	}
	return string(cause)
}

func (o *occupied) demands() []corev1.NodeSelector {
	var all []corev1.NodeSelector
	for _, c := range o.counts {
		all = append(all, allOf(noneOf(c.key, c.above(0)...)))
	}
	return all
}

// barsNode reports whether a node is ruled out by pods that run on that very node.
func (o *occupied) barsNode(h *host) bool {
	return slices.ContainsFunc(o.counts, func(c *census) bool { return c.perNode && c.around(h) > 0 })
}

// antiAffinityFilter wants no matching pod in the node's domain, for each term alone.
type antiAffinityFilter struct {
	*fitter
	occupied
}

func newAntiAffinityFilter(f *fitter) *antiAffinityFilter {
	a := &antiAffinityFilter{fitter: f}
	for _, term := range f.pod.repels {
		counts := f.census(term.TopologyKey)
		for c := range f.selected(term, f.pod.Namespace) {
			f.countCohort(counts, c)
		}
		a.counts = append(a.counts, counts)
	}
	return a
}

func (a *antiAffinityFilter) follow(p *Pod, h *host, delta int) {
	for i, term := range a.pod.repels {
		if a.matches(term, a.pod.Namespace, p.traits) {
			a.counts[i].add(h, delta)
		}
	}
}

func (a *antiAffinityFilter) explain(h *host) Rejection {
	broken := func(i int) bool { return a.counts[i].around(h) > 0 }
	var details []i18n.Text
	for i, term := range a.pod.repels {
		if broken(i) {
			details = append(details, i18n.T("anti-affinity: a pod matching %s runs in the same %s", term.selects(), term.TopologyKey))
		}
	}
	fix := soften("pod_anti_affinity", requiredRepulsions(a.template), a.pod.repels, broken)
	return Rejection{Rule: interPodRule, Detail: joined(details), Fix: fix}
}
