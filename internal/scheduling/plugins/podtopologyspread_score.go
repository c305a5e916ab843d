package plugins

import (
	"context"
	"math"
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"

	"berth/internal/scheduling/state"
)

// spreadScore prefers the domains with the fewest matching pods.
type spreadScore struct {
	*scoreBuffers
	spreads []*spread
	// needsAllKeys gives no score to a node that lacks the key of any constraint.
	needsAllKeys bool
}

func scorePodTopologySpread(ctx context.Context, c *cycleState) scorer {
	spreads := newSpreads(ctx, c, corev1.ScheduleAnyway)
	if len(spreads) == 0 {
		return nil
	}
	for _, s := range spreads {
		s.follow(ctx, c, s.counts.add)
	}
	return &spreadScore{&c.scratch, spreads, true}
}

// The scheduler gives these to a pod that states no spread.
var (
	defaultHostSpread = corev1.TopologySpreadConstraint{TopologyKey: corev1.LabelHostname, MaxSkew: 3}
	defaultZoneSpread = corev1.TopologySpreadConstraint{TopologyKey: corev1.LabelTopologyZone, MaxSkew: 5}
)

func scoreDefaultSpread(ctx context.Context, c *cycleState) scorer {
	if len(c.pod.Spec.TopologySpreadConstraints) > 0 {
		return nil
	}
	selector := siblingSelector(c.pod)
	if selector == nil {
		return nil
	}
	host := &spread{&defaultHostSpread, newTopologyCounts(c.snapshot, corev1.LabelHostname), selector, c.selected}
	zone := &spread{&defaultZoneSpread, newTopologyCounts(c.snapshot, corev1.LabelTopologyZone), selector, c.selected}
	host.follow(ctx, c, func(n *state.NodeInfo, delta int) { // both count the same pods
		host.counts.add(n, delta)
		zone.counts.add(n, delta)
	})
	return &spreadScore{&c.scratch, []*spread{host, zone}, false}
}

// siblingSelector stands for the selectors of the pod's ReplicaSet, StatefulSet or ReplicationController and of
// its Services, which the scheduler looks up. It is all the labels that the pod shares with its siblings, and so
// has a ReplicaSet's template hash and not a StatefulSet's revision. A Job's pods have none.
func siblingSelector(pod *state.Pod) labels.Selector {
	shared := pod.Labels.Map()
	for _, key := range []string{appsv1.StatefulSetPodNameLabel, appsv1.PodIndexLabel, appsv1.ControllerRevisionHashLabelKey} {
		delete(shared, key)
	}
	if len(shared) == 0 || pod.Labels.Has(batchv1.JobNameLabel) {
		return nil
	}
	return labels.SelectorFromValidatedSet(shared)
}

func (s *spreadScore) score(nodes []*state.NodeInfo, into []int64) {
	s.rated, s.sums = s.rated[:0], s.sums[:0]
	for i, n := range nodes {
		if !s.needsAllKeys || !slices.ContainsFunc(s.spreads, func(one *spread) bool { return !one.counts.Covers(n) }) {
			s.rated, s.sums = append(s.rated, i), append(s.sums, 0)
		}
	}
	for _, one := range s.spreads {
		// A pod weighs more where there are many domains, each of which holds few.
		weight, tolerance := math.Log(float64(s.domains(one, nodes)+2)), float64(one.constraint.MaxSkew-1)
		for at, i := range s.rated {
			if domain := one.counts.DomainOf(nodes[i]).Index; domain != state.NoDomain {
				s.sums[at] += float64(one.counts.in(domain))*weight + tolerance
			}
		}
	}
	clear(into)
	lowest, highest := int64(math.MaxInt64), int64(0)
	for at, i := range s.rated {
		into[i] = int64(math.Round(s.sums[at]))
		lowest, highest = min(lowest, into[i]), max(highest, into[i])
	}
	for _, i := range s.rated {
		if highest == 0 {
			into[i] = maxScore
		} else {
			into[i] = maxScore * (highest + lowest - into[i]) / highest
		}
	}
}

// domains counts those of the rated nodes. The nodes without the key make one.
func (s *spreadScore) domains(one *spread, nodes []*state.NodeInfo) int {
	if one.counts.Key == corev1.LabelHostname {
		return len(s.rated)
	}
	zeros(&s.seen, len(one.counts.Values)/64+1)
	count := 0
	for _, i := range s.rated {
		if domain := one.counts.DomainOf(nodes[i]).Index - state.NoDomain; !s.seen.Test(domain) {
			s.seen.Set(domain)
			count++
		}
	}
	return count
}
