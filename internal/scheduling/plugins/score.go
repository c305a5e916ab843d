package plugins

import (
	"context"
	"slices"

	"berth/internal/scheduling/state"
)

// Score rates feasible nodes as the scheduler's default profile does, as pods stand now. Higher is better, and the
// result is good until the next call to any framework of the Handle.
func (f *Framework) Score(ctx context.Context, nodes []*state.NodeInfo) []int64 {
	if f.profile == nil {
		f.profile = newProfile(ctx, &f.cycle)
	}
	return f.profile.total(ctx, nodes, &f.cycle.scratch)
}

// Preferred gives the nodes that the pod's own soft rules score highest once some pods are gone, or
// none if all score alike.
func (f *Framework) Preferred(ctx context.Context, nodes []*state.NodeInfo, gone []*state.Pod) ([]*state.NodeInfo, error) {
	if len(nodes) < 2 {
		return nil, nil
	}
	own := f.cycle
	own.ownRulesOnly = true
	rules := newProfile(ctx, &own)
	if len(rules) == 0 {
		return nil, ctx.Err()
	}
	f.UpdateBound(gone, -1)
	totals := rules.total(ctx, nodes, &own.scratch)
	f.UpdateBound(gone, 1)
	top := slices.Max(totals)
	if err := ctx.Err(); err != nil || top == slices.Min(totals) {
		return nil, err
	}
	var best []*state.NodeInfo
	for i, total := range totals {
		if total == top {
			best = append(best, nodes[i])
		}
	}
	return best, nil
}
