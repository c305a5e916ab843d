package plugins

import (
	"context"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"berth/internal/i18n"
	"berth/internal/scheduling/state"
)

// UnmetAffinity is the cause where the pod's required affinity finds no pod. Its terms count as one.
type UnmetAffinity struct{}

// podAffinity wants, in the node's domain of every term, a pod that matches all the terms at once.
type podAffinity struct {
	cycle  *cycleState
	terms  []state.AffinityTerm
	counts []*topologyCounts
	// selfMatches lets the first pod of a group that has affinity to itself go anywhere.
	selfMatches bool
	// matched is the sum of the counts.
	matched int
}

func newPodAffinity(ctx context.Context, c *cycleState) filter {
	f := &podAffinity{cycle: c, terms: c.pod.Affinity}
	if len(f.terms) == 0 {
		return nil
	}
	f.selfMatches = f.matchesAll(c.pod.PodClass)
	for _, term := range f.terms {
		f.counts = append(f.counts, newTopologyCounts(c.snapshot, term.TopologyKey))
	}
	c.follow(ctx, c.snapshot.MatchingTerm(f.terms[0], c.pod.Namespace), func(class *state.PodClass) counter {
		if f.matchesAll(class) {
			return f.count
		}
		return nil
	})
	return f
}

func (f *podAffinity) matchesAll(other *state.PodClass) bool {
	return !slices.ContainsFunc(f.terms, func(t state.AffinityTerm) bool { return !f.cycle.snapshot.TermMatches(t, f.cycle.pod.Namespace, other) })
}

func (f *podAffinity) count(_ *state.Pod, n *state.NodeInfo, delta int) {
	for _, counts := range f.counts {
		if counts.Covers(n) {
			counts.add(n, delta)
			f.matched += delta
		}
	}
}

func (f *podAffinity) first() bool { return f.selfMatches && f.matched == 0 }

func (f *podAffinity) unmet(n *state.NodeInfo) int {
	return slices.IndexFunc(f.counts, func(c *topologyCounts) bool { return !c.Covers(n) || c.around(n) == 0 && !f.first() })
}

func (f *podAffinity) passes(n *state.NodeInfo) bool { return f.unmet(n) < 0 }

func (f *podAffinity) rejectedDomain(n *state.NodeInfo) state.Domain {
	return f.counts[f.unmet(n)].DomainOf(n)
}

func (f *podAffinity) reasonKey(n *state.NodeInfo) string {
	at := f.unmet(n)
	return f.counts[at].reasonKey(at, n)
}

func (f *podAffinity) reason(n *state.NodeInfo) Reason {
	at := f.unmet(n)
	switch term := f.terms[at]; {
	case !f.counts[at].Covers(n):
		return missingKey(term.TopologyKey, UnmetAffinity{})
	case len(f.terms) > 1:
		return Reason{Message: i18n.T("no pod that matches all %d affinity terms at once runs in the same %s", len(f.terms), term.TopologyKey), Cause: UnmetAffinity{}}
	default:
		return Reason{Message: i18n.T("no pod matching %s runs in the same %s", metav1.FormatLabelSelector(term.LabelSelector), term.TopologyKey), Cause: UnmetAffinity{}}
	}
}

func (f *podAffinity) nodeSelectors() []corev1.NodeSelector {
	var all []corev1.NodeSelector
	for _, c := range f.counts {
		if f.first() {
			all = append(all, state.AllOf(state.Exists(c.Key)))
		} else {
			all = append(all, state.AllOf(state.In(c.Key, c.above(0)...)))
		}
	}
	return all
}
