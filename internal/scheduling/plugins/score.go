package plugins

import (
	"context"
	"slices"

	"berth/internal/scheduling/state"
)

// Preferred gives the nodes that the pod's own soft rules score highest once some pods are gone, or
// none if all score alike.
func (f *Framework) Preferred(ctx context.Context, nodes []*state.NodeInfo, gone []*state.Pod) ([]*state.NodeInfo, error) {
	if len(nodes) < 2 {
		return nil, nil
	}
	totals, scores := make([]float64, len(nodes)), make([]int, len(nodes))
	for _, entry := range scorers {
		score := entry.preScore(ctx, &f.cycle, gone)
		if score == nil {
			continue
		}
		for i, n := range nodes {
			if err := ctx.Err(); err != nil {
				return nil, err
			}
			scores[i] = score(n)
		}
		low, high := slices.Min(scores), slices.Max(scores)
		for i, score := range scores {
			totals[i] += entry.weight * float64(score-low) / float64(max(high-low, 1))
		}
	}
	top := slices.Max(totals)
	if top == slices.Min(totals) {
		return nil, nil
	}
	var best []*state.NodeInfo
	for i, total := range totals {
		if total == top {
			best = append(best, nodes[i])
		}
	}
	return best, nil
}
