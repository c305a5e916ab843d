package plugins

import (
	"context"
	"slices"

	"berth/internal/scheduling/state"
)

// hardAffinityWeight is what an existing pod's required affinity counts for, as a preference for the pods that it matches.
const hardAffinityWeight = 1

// podAffinityScore sums, in each domain, the weights of the terms that match between the pod and those there, either way.
type podAffinityScore struct {
	cycle   *cycleState
	weights countsByKey
}

func scoreInterPodAffinity(ctx context.Context, c *cycleState) scorer {
	if c.ownRulesOnly && len(c.pod.Preferred) == 0 {
		return nil
	}
	s := &podAffinityScore{cycle: c}
	for _, term := range c.pod.Preferred {
		c.followTerm(ctx, term.AffinityTerm, s.weights.of(c.snapshot, term.TopologyKey).counter(term.Weight))
	}
	if !c.ownRulesOnly {
		c.follow(ctx, c.snapshot.WithScoredTermsFor(c.pod), s.counterFor)
	}
	return s
}

// counterFor weighs the terms of other pods that match this one.
func (s *podAffinityScore) counterFor(other *state.PodClass) counter {
	var counters []counter
	try := func(term state.AffinityTerm, weight int) {
		if c := s.cycle; c.snapshot.TermMatches(term, other.Namespace, c.pod.PodClass) {
			counters = append(counters, s.weights.of(c.snapshot, term.TopologyKey).counter(weight))
		}
	}
	for _, term := range other.Affinity {
		try(term, hardAffinityWeight)
	}
	for _, term := range other.Preferred {
		try(term.AffinityTerm, term.Weight)
	}
	return together(counters)
}

func (s *podAffinityScore) score(nodes []*state.NodeInfo, into []int64) {
	if clear(into); len(s.weights) == 0 {
		return
	}
	for _, weights := range s.weights {
		for i, n := range nodes {
			into[i] += int64(weights.around(n))
		}
	}
	lowest := slices.Min(into)
	span := float64(max(slices.Max(into)-lowest, 1))
	for i, sum := range into {
		into[i] = int64(maxScore * (float64(sum-lowest) / span))
	}
}
