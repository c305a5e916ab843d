package preview

import (
	"cmp"
	"context"
	"slices"

	"berth/internal/async"
	"berth/internal/problem"
	"berth/internal/scheduling/simulate"
	"berth/internal/scheduling/state"
)

// compare says where a workload's pods can run before and after a change, and how they get there.
func compare(ctx context.Context, tc *templateChange, f *facts) (Preview, []problem.Warning, error) {
	var before, after *simulate.Simulation
	var p Preview
	var errs [2]error
	r := &report{change: tc, facts: f}
	placeAfter := func() { after, errs[0] = r.placeAfter(ctx, &p) }
	if tc.Before.Pod.PodClass == tc.After.Pod.PodClass && tc.Before.Pod.Node == tc.After.Pod.Node {
		placeAfter()
		before, errs[1] = r.placeBefore(ctx, &p, after)
	} else {
		async.Both(placeAfter, func() { before, errs[1] = r.placeBefore(ctx, &p, nil) })
	}
	if err := cmp.Or(errs[:]...); err != nil {
		return Preview{}, nil, err
	}
	if p.Current, p.CurrentCount = occupancy(after.Pods, f.limit); !f.seesPods(tc.Namespace) {
		p.Current = nil
	}
	if err := p.listNodes(ctx, before, after, f.limit); err != nil {
		return Preview{}, nil, err
	}
	r.warnOfLooseToleration(before, after)
	var err error
	if p.Impact, err = r.warnOfEvictions(ctx); err == nil && f.vary != nil {
		err = r.conclude(ctx, &p, &trial{tc, after, r.result})
	}
	p.Remedies = r.remedies
	return p, r.warnings, cmp.Or(err, ctx.Err())
}

// placeAfter fills in the preview's After and Rollout.
func (r *report) placeAfter(ctx context.Context, p *Preview) (*simulate.Simulation, error) {
	tc := r.change
	s, err := simulate.Run(ctx, r.facts.snapshot, &tc.Workload, &tc.After)
	if err != nil {
		return nil, err
	}
	if p.Rollout, err = r.judge(ctx, s); err != nil {
		return nil, err
	}
	now := &trial{tc, s, r.result}
	p.After, err = r.facts.placement(ctx, s, now.placed() && !now.stalls())
	return s, err
}

// placeBefore fills in the preview's Before. It simulates that side unless it is given one that is alike.
func (r *report) placeBefore(ctx context.Context, p *Preview, s *simulate.Simulation) (_ *simulate.Simulation, err error) {
	if s == nil {
		if s, err = simulate.Run(ctx, r.facts.snapshot, &r.change.Workload, &r.change.Before); err != nil {
			return nil, err
		}
	}
	p.Before, err = r.facts.placement(ctx, s, len(s.Placed) == s.Wanted || len(s.ScaleUp) > 0)
	return s, err
}

// placement judges one more pod on the cluster as it is. served is true if all the pods find a node, or a pool adds it.
func (f *facts) placement(ctx context.Context, s *simulate.Simulation, served bool) (*Placement, error) {
	fit, rejections, err := s.Diagnose(ctx)
	if err != nil {
		return nil, err
	}
	return &Placement{
		Total: len(s.Snapshot.Nodes()), Eligible: len(s.Framework.Eligible()),
		Fit: len(fit), Nodes: state.Names(fit, f.limit),
		Pools: capped(poolNames(s.Pools), f.limit), PoolCount: len(s.Pools),
		Rejected: f.rejected(ctx, s, rejections, served), Replicas: s.Wanted, Placeable: len(s.Placed),
		Unchecked: slices.Concat(f.unchecked, unchecked(s)),
	}, ctx.Err()
}

func (p *Preview) listNodes(ctx context.Context, before, after *simulate.Simulation, limit int) error {
	had, has := before.Snapshot.NodeSet(before.Feasible...), after.Snapshot.NodeSet(after.Feasible...)
	list := func(nodes []*state.NodeInfo) ([]string, int) { return state.Names(nodes, limit), len(nodes) }
	p.Kept, p.KeptCount = list(state.Where(after.Feasible, had.Has))
	p.Gained, p.GainedCount = list(state.Where(after.Feasible, func(n *state.NodeInfo) bool { return !had.Has(n) }))
	p.Lost, p.LostCount = list(state.Where(before.Feasible, func(n *state.NodeInfo) bool { return !has.Has(n) }))
	preferred, err := after.Framework.Preferred(ctx, after.Feasible, after.Pods)
	p.Preferred, p.PreferredCount = list(preferred)
	return err
}

func occupancy(pods []*state.Pod, limit int) ([]Occupancy, int) {
	counts := map[string]int{}
	for _, p := range pods {
		if p.Node != "" && !p.Terminating {
			counts[p.Node]++
		}
	}
	return byNode(counts, limit), len(counts)
}

func poolNames(pools []state.Pool) []string {
	var names []string
	for _, pool := range pools {
		if !pool.Hidden {
			names = append(names, pool.Name)
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

func capped[T any](all []T, limit int) []T { return all[:min(len(all), limit)] }
