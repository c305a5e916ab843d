package plugins

import (
	"context"
	"slices"
	"strconv"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"berth/internal/i18n"
	"berth/internal/scheduling/state"
)

// UnmetAntiAffinity is the indexes of the pod's required anti-affinity terms that a node fails.
type UnmetAntiAffinity []int

// ExistingAntiAffinity is the cause where the anti-affinity of other pods keeps this one away.
type ExistingAntiAffinity struct {
	TopologyKey string
	// Terms is all that match the pod, under any key.
	Terms []state.AntiAffinityTerm
}

// occupiedDomains is the domains that a pod must stay out of, under each of some keys.
type occupiedDomains struct{ counts countsByKey }

// unmet lists the indexes of the counts that rule a node out.
func (o *occupiedDomains) unmet(n *state.NodeInfo) []int {
	var indexes []int
	for i, c := range o.counts {
		if c.around(n) > 0 {
			indexes = append(indexes, i)
		}
	}
	return indexes
}

func (o *occupiedDomains) firstUnmet(n *state.NodeInfo) int {
	return slices.IndexFunc(o.counts, func(c *topologyCounts) bool { return c.around(n) > 0 })
}

func (o *occupiedDomains) passes(n *state.NodeInfo) bool { return o.firstUnmet(n) < 0 }

func (o *occupiedDomains) full(n *state.NodeInfo) bool {
	return slices.ContainsFunc(o.counts, func(c *topologyCounts) bool { return c.PerNode && c.around(n) > 0 })
}

func (o *occupiedDomains) rejectedDomain(n *state.NodeInfo) state.Domain {
	return o.counts[o.firstUnmet(n)].DomainOf(n)
}

func (o *occupiedDomains) reasonKey(n *state.NodeInfo) string {
	var key []byte
	for _, i := range o.unmet(n) {
		key = append(strconv.AppendInt(key, int64(i), 10), ' ')
	}
	return string(key)
}

func (o *occupiedDomains) nodeSelectors() []corev1.NodeSelector {
	var all []corev1.NodeSelector
	for _, c := range o.counts {
		all = append(all, state.AllOf(state.NotIn(c.Key, c.above(0)...)))
	}
	return all
}

// podAntiAffinity wants no matching pod in the node's domain, for each term alone.
type podAntiAffinity struct {
	occupiedDomains
	cycle *cycleState
}

func newPodAntiAffinity(ctx context.Context, c *cycleState) filter {
	if len(c.pod.AntiAffinity) == 0 {
		return nil
	}
	f := &podAntiAffinity{cycle: c}
	for _, term := range c.pod.AntiAffinity {
		counts := newTopologyCounts(c.snapshot, term.TopologyKey)
		f.counts = append(f.counts, counts)
		c.followTerm(ctx, term, counts.counter(1))
	}
	return f
}

func (f *podAntiAffinity) reason(n *state.NodeInfo) Reason {
	unmet := f.unmet(n)
	var messages []i18n.Text
	for _, i := range unmet {
		term := f.cycle.pod.AntiAffinity[i]
		messages = append(messages, i18n.T("anti-affinity: a pod matching %s runs in the same %s", metav1.FormatLabelSelector(term.LabelSelector), term.TopologyKey))
	}
	return Reason{Message: i18n.Join(messages), Cause: UnmetAntiAffinity(unmet)}
}

// existingAntiAffinity keeps the pod out of the domains of pods whose own anti-affinity matches it.
type existingAntiAffinity struct {
	occupiedDomains
	cycle *cycleState
}

func newExistingAntiAffinity(ctx context.Context, c *cycleState) filter {
	f := &existingAntiAffinity{cycle: c}
	c.follow(ctx, c.snapshot.WithAntiAffinityFor(c.pod), f.counterFor)
	return f
}

func (f *existingAntiAffinity) counterFor(other *state.PodClass) counter {
	var counters []counter
	for _, term := range other.AntiAffinity {
		if !f.cycle.snapshot.TermMatches(term, other.Namespace, f.cycle.pod.PodClass) {
			continue
		}
		counts := f.counts.of(f.cycle.snapshot, term.TopologyKey)
		counters = append(counters, func(p *state.Pod, n *state.NodeInfo, delta int) {
			if !p.Nominated() || !f.skipped() {
				counts.add(n, delta)
			}
		})
	}
	return together(counters)
}

// skipped is true where the scheduler leaves InterPodAffinity out, and so never sees the terms of a
// nominated pod: the pod has no required term, and no running pod's term matches it.
func (f *existingAntiAffinity) skipped() bool {
	pod := f.cycle.pod
	return len(pod.Affinity)+len(pod.AntiAffinity) == 0 && !slices.ContainsFunc(f.counts, func(c *topologyCounts) bool { return c.total > 0 })
}

func (f *existingAntiAffinity) reason(n *state.NodeInfo) Reason {
	key, snapshot, pod := f.counts[f.firstUnmet(n)].Key, f.cycle.snapshot, f.cycle.pod
	matched := slices.DeleteFunc(snapshot.AntiAffinityAgainst(pod), func(other state.AntiAffinityTerm) bool {
		return !snapshot.TermMatches(other.Term, other.Members.Class.Namespace, pod.PodClass)
	})
	message := i18n.T("the anti-affinity of a pod in the same %s keeps this one away", key).Or(i18n.T("the anti-affinity of a pod nearby keeps this one away"))
	return Reason{Message: message, Cause: ExistingAntiAffinity{key, matched}}
}
