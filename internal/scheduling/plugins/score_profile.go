package plugins

import (
	"context"
	"slices"

	"berth/internal/scheduling/state"
)

const maxScore = 100

// A profile is some of the scorers, prepared for one pod.
type profile []weightedScorer

type weightedScorer struct {
	scorer
	weight int64
}

// scoreBuffers are reused from call to call.
type scoreBuffers struct {
	totals, scores []int64
	// rated, sums and seen are the spread's.
	rated []int
	sums  []float64
	seen  state.Bitset
}

func newProfile(ctx context.Context, c *cycleState) profile {
	p := make(profile, 0, len(scorers))
	for _, entry := range scorers {
		if c.ownRulesOnly && !entry.own {
			continue
		}
		if one := entry.preScore(ctx, c); one != nil {
			p = append(p, weightedScorer{one, entry.weight})
		}
	}
	return p
}

// total gives zeros once the context has ended.
func (p profile) total(ctx context.Context, nodes []*state.NodeInfo, b *scoreBuffers) []int64 {
	totals, scores := zeros(&b.totals, len(nodes)), zeros(&b.scores, len(nodes))
	if len(nodes) == 0 || ctx.Err() != nil {
		return totals
	}
	for _, one := range p {
		one.score(nodes, scores)
		for i, score := range scores {
			totals[i] += one.weight * score
		}
	}
	return totals
}

// zeros reuses a buffer.
func zeros[S ~[]E, E any](buffer *S, length int) S {
	*buffer = slices.Grow((*buffer)[:0], length)[:length]
	clear(*buffer)
	return *buffer
}

// scaleToHighest makes the highest score maxScore, unless all are zero.
func scaleToHighest(scores []int64) {
	if highest := slices.Max(scores); highest > 0 {
		for i, score := range scores {
			scores[i] = maxScore * score / highest
		}
	}
}
