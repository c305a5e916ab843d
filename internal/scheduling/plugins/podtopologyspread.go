package plugins

import (
	"context"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"

	"berth/internal/i18n"
	"berth/internal/scheduling/state"
)

// UnmetSpread is the DoNotSchedule constraint that a node fails.
type UnmetSpread struct{ TopologyKey string }

// podTopologySpread wants each DoNotSchedule constraint to hold with the pod added.
type podTopologySpread struct{ spreads []*hardSpread }

// A spread is one constraint and the pods that it counts.
type spread struct {
	constraint *corev1.TopologySpreadConstraint
	counts     *topologyCounts
	selector   labels.Selector
	// included is the nodes whose pods count, and whose domains take part in the minimum.
	included state.Bitset
}

// A hardSpread also knows the domain with the fewest pods.
type hardSpread struct {
	*spread
	self int
	// domainsWith counts the domains that hold so many pods, to keep lowest up to date.
	domainsWith map[int]int
	lowest      int
	// floored is true with fewer domains than minDomains: the minimum is then zero.
	floored bool
	// alone is true for a pod pinned to one node, whose domain is the only one.
	alone bool
}

func newPodTopologySpread(ctx context.Context, c *cycleState) filter {
	var spreads []*hardSpread
	for _, one := range newSpreads(ctx, c, corev1.DoNotSchedule) {
		domains, least := one.counts.CountDomains(one.included), one.constraint.MinDomains
		s := &hardSpread{spread: one, domainsWith: map[int]int{0: domains}, floored: least != nil && domains < int(*least), alone: c.pinned && one.honoursAffinity()}
		if s.selector.Matches(&c.pod.Labels) {
			s.self = 1
		}
		s.follow(ctx, c, s.add)
		spreads = append(spreads, s)
	}
	if spreads == nil {
		return nil
	}
	return &podTopologySpread{spreads}
}

// newSpreads have counted no pod yet. They include only the nodes that have the keys of all.
func newSpreads(ctx context.Context, c *cycleState, when corev1.UnsatisfiableConstraintAction) (all []*spread) {
	for i := range c.pod.Spec.TopologySpreadConstraints {
		if constraint := &c.pod.Spec.TopologySpreadConstraints[i]; constraint.WhenUnsatisfiable == when && ctx.Err() == nil {
			selector := state.ParseSelector(state.WithLabelKeys(constraint.LabelSelector, constraint.MatchLabelKeys, nil, c.pod.Labels))
			all = append(all, &spread{constraint: constraint, counts: newTopologyCounts(c.snapshot, constraint.TopologyKey), selector: selector})
		}
	}
	if all == nil {
		return nil
	}
	labelled := slices.Clone(c.all)
	for _, s := range all {
		labelled.And(s.counts.Labelled)
	}
	for _, s := range all {
		if s.included = slices.Clone(labelled); s.honoursAffinity() {
			s.included.And(c.selected)
		}
		if policy := s.constraint.NodeTaintsPolicy; policy != nil && *policy == corev1.NodeInclusionPolicyHonor {
			s.included.And(c.tolerated)
		}
	}
	return all
}

func hasHardSpread(pod *state.Pod) bool {
	return slices.ContainsFunc(pod.Spec.TopologySpreadConstraints, func(c corev1.TopologySpreadConstraint) bool { return c.WhenUnsatisfiable == corev1.DoNotSchedule })
}

func (s *spread) honoursAffinity() bool {
	return s.constraint.NodeAffinityPolicy == nil || *s.constraint.NodeAffinityPolicy == corev1.NodeInclusionPolicyHonor
}

// follow tells add of the pods that count. To the scheduler, an empty selector matches the incoming pod and those
// nominated for a node, and none that runs.
func (s *spread) follow(ctx context.Context, c *cycleState, add func(n *state.NodeInfo, delta int)) {
	count := func(p *state.Pod, n *state.NodeInfo, delta int) {
		if !p.Terminating && s.included.Has(n) && (p.Nominated() || !s.selector.Empty()) {
			add(n, delta)
		}
	}
	c.follow(ctx, c.snapshot.Matching(c.pod.Namespace, s.selector), func(class *state.PodClass) counter {
		if class.Namespace == c.pod.Namespace && s.selector.Matches(&class.Labels) { // a slice would be copied to the heap
			return count
		}
		return nil
	})
}

func (s *hardSpread) add(n *state.NodeInfo, delta int) {
	was := s.counts.around(n)
	s.counts.add(n, delta)
	s.domainsWith[was]--
	s.domainsWith[was+delta]++
	if was == s.lowest && (delta < 0 || s.domainsWith[was] == 0) {
		s.lowest += delta
	}
}

// ceiling is the most pods that a domain may hold and still take this one.
func (s *hardSpread) ceiling() int {
	if s.floored {
		return int(s.constraint.MaxSkew) - s.self
	}
	return int(s.constraint.MaxSkew) - s.self + s.lowest
}

func (s *hardSpread) passes(n *state.NodeInfo) bool {
	return s.counts.Covers(n) && (s.alone || s.counts.around(n) <= s.ceiling())
}

func (f *podTopologySpread) unmet(n *state.NodeInfo) int {
	return slices.IndexFunc(f.spreads, func(s *hardSpread) bool { return !s.passes(n) })
}

func (f *podTopologySpread) passes(n *state.NodeInfo) bool { return f.unmet(n) < 0 }

func (f *podTopologySpread) rejectedDomain(n *state.NodeInfo) state.Domain {
	return f.spreads[f.unmet(n)].counts.DomainOf(n)
}

func (f *podTopologySpread) reasonKey(n *state.NodeInfo) string {
	at := f.unmet(n)
	return f.spreads[at].counts.reasonKey(at, n)
}

func (f *podTopologySpread) reason(n *state.NodeInfo) Reason {
	s := f.spreads[f.unmet(n)]
	key, skew := s.counts.Key, s.constraint.MaxSkew
	switch cause := (UnmetSpread{key}); {
	case !s.counts.Covers(n):
		return missingKey(key, cause)
	case s.floored:
		return Reason{Message: i18n.T("there are fewer than %d domains of %s, so none may hold more pods than %d", *s.constraint.MinDomains, key, skew), Cause: cause}
	default:
		return Reason{Message: i18n.T("one more pod here would skew the spread over %s by more than %d", key, skew), Cause: cause}
	}
}

func (f *podTopologySpread) nodeSelectors() []corev1.NodeSelector {
	var all []corev1.NodeSelector
	for _, s := range f.spreads {
		all = append(all, state.AllOf(state.Exists(s.counts.Key), state.NotIn(s.counts.Key, s.counts.above(s.ceiling())...)))
	}
	return all
}
