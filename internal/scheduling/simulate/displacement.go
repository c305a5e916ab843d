package simulate

import (
	"context"
	"slices"
	"sync"

	"berth/internal/i18n"
	"berth/internal/scheduling/state"
)

// A displacement takes pods off their nodes, and lets their controllers make others, which compete for the room that is left.
type displacement struct {
	// snapshot is its own. before is the cluster with the nodes that have been lost, if any have.
	snapshot, before *state.Snapshot
	pods             []*state.Pod
	// expiring is pods on dead nodes, which are deleted meanwhile: in some runs first, and in others once all else has happened.
	expiring []*state.Pod
	// drained has the nodes in their order, where the pods go by a drain. Otherwise they all go at once.
	drained []string
	budgets map[*state.PodClass][]*state.BudgetStatus
	// added is nodes that have just come, and that pending pods may take first.
	added []*state.NodeInfo
	// overdrawn is true if a quota has no room for all the DaemonSets' pods that those have been given.
	overdrawn bool
	// whole is the cluster with those, before any node is removed or cordoned.
	whole *state.Snapshot
	// quotasUsed saves counting them again, if it is set.
	quotasUsed map[string][]quotaUse

	others bystanders
	// early is those of the others that find a node before any is removed. starting have a node and are not ready yet; some wait for a displaced pod's volume.
	early    map[*state.Pod]bool
	starting []*state.Pod
	// tight is the classes that had few nodes to spare in the likely run, and wanted the nodes that they took.
	tight  map[*state.PodClass]bool
	wanted state.Bitset
	// likely is the end of the likely run, and scaled what pools add for the pods that find no node.
	likely *ending
	scaled scaleUp
	disruptions
}

// displace deletes pods at once.
func displace(ctx context.Context, snapshot *state.Snapshot, evicted []*state.Pod) *displacement {
	d := &displacement{snapshot: snapshot.Fork(), pods: evicted}
	d.simulate(ctx)
	return d
}

// contestedRuns is how many runs are searched for contention, and enoughRuns how many show it by themselves.
const contestedRuns, enoughRuns = 4, 48

func (d *displacement) simulate(ctx context.Context) {
	d.dropUnmadeElsewhere()
	shared := newSchedulers(d.snapshot, nil)
	shared.quotasUsed, d.disruptions = d.quotasUsed, newDisruptions(d.snapshot)
	d.pods = slices.SortedStableFunc(slices.Values(d.pods), byImportance)
	d.findOthers(ctx, shared)
	worst, mostPending, contested := 0, 0, map[*state.PodClass]bool{}
	shared.repeat(ctx, false, func(run int) *cluster {
		c, drain := d.play(ctx, shared, run)
		end := d.add(ctx, c, drain)
		if run < contestedRuns && ctx.Err() == nil {
			found := c.contention(ctx, contested)
			found.close = found.close || drain != nil && drain.raced()
			if c.ample, c.waited = !found.close, c.waited || found.close; run == 0 {
				d.likely, d.tight, d.wanted = end, found.tight, found.wanted
			}
		}
		if count := len(c.pendingPods()); count > mostPending {
			worst, mostPending = run, count
		}
		return c
	})
	if d.runs < enoughRuns {
		d.widen(contested)
	}
	if d.MostPending = mostPending; mostPending > 0 && len(d.snapshot.Objects.Pools) > 0 {
		d.scaleUp(ctx, shared, worst)
	}
	d.conclude()
	d.addDoubts(shared)
}

// dropUnmadeElsewhere leaves out the pods that wait for a quota in which no room comes free.
func (d *displacement) dropUnmadeElsewhere() {
	unmade, namespaces := &d.snapshot.Objects.Unmade, map[string]bool{}
	if len(*unmade) == 0 {
		return
	}
	for _, p := range d.pods {
		namespaces[p.Namespace] = true
	}
	*unmade = slices.DeleteFunc(slices.Clone(*unmade), func(u state.Unmade) bool { return !namespaces[u.Workload.Namespace] })
}

// play makes one run. Its cluster is left open.
func (d *displacement) play(ctx context.Context, shared *schedulers, run int) (*cluster, *drain) {
	wanted := shared.snapshot.NodeSet()
	copy(wanted, d.wanted)
	c := newCluster(shared, strategyFor(run, len(d.pods), wanted))
	c.replacements.before, c.strategy.anyVictim, c.strategy.budgetsSpent = d.before, run > 0, run%4 > 1
	c.addRefused(state.Ref{})
	var draining *drain
	if d.drained != nil {
		draining = newDrain(c, d.budgets)
	}
	d.joinOthers(ctx, c)
	expire := sync.OnceFunc(func() {
		for _, p := range d.expiring {
			c.evict(p)
		}
		c.settle(ctx)
	})
	if run%2 == 1 && len(d.expiring) > 0 {
		expire()
	}
	if draining != nil {
		draining.run(ctx, d.drained, expire)
		return c, draining
	}
	for _, batch := range d.batches(run) {
		for _, p := range batch {
			c.evict(p)
		}
		c.settle(ctx)
	}
	expire()
	return c, nil
}

// batches has the pods with few nodes to spare come last in some runs, and first in others.
func (d *displacement) batches(run int) [][]*state.Pod {
	if len(d.tight) == 0 || run%2 == 0 {
		return [][]*state.Pod{d.pods}
	}
	batches := make([][]*state.Pod, 2)
	for _, p := range d.pods {
		at := tally(false, d.tight[p.PodClass] == (run%4 == 1))
		batches[at] = append(batches[at], p)
	}
	return batches
}

// scaleUp lets pools add nodes to the run that left the most pods pending.
func (d *displacement) scaleUp(ctx context.Context, today *schedulers, run int) {
	var last disruptions
	d.scaled = scaleUpFor(ctx, d.snapshot, func(snapshot *state.Snapshot) (*cluster, []demand, []demand) {
		shared := today
		if snapshot != d.snapshot {
			shared = newSchedulers(snapshot, nil)
			shared.quotasUsed = today.quotasUsed
		}
		c, drain := d.play(ctx, shared, run)
		last = newDisruptions(d.snapshot)
		last.add(ctx, c, drain)
		return c, c.pendingPods(), nil
	})
	if len(d.scaled.pools) == 0 && !d.scaled.undecided {
		last = d.disruptions
	}
	d.AlwaysFewerReady = d.AlwaysFewerReady && last.AlwaysFewerReady && !d.scaled.undecided
	for _, of := range d.all {
		grown := last.byWorkload[of.Ref]
		switch {
		case !of.Short && of.Block == nil:
		case d.scaled.undecided && of.servedByPool:
			of.DependsOn = append(of.DependsOn, i18n.T("whether the nodes that a pool could add would take the pods"))
		case grown == nil || !grown.Short && grown.Block == nil || of.Block != nil && grown.Block == nil:
			of.ScaleUp = d.scaled.pools
		case grown.Best > of.Best:
			of.Best = grown.Best
		}
	}
	// A pool could serve these one by one, and not all together.
	for i := 0; i < len(d.scaled.pending) && !d.scaled.undecided; i++ {
		if origin := d.scaled.pending[i].pod.origin; origin != nil {
			of := d.of(origin)
			of.Stranded, of.LimitedPools = true, d.scaled.limited
		}
	}
}

func (d *displacement) addDoubts(shared *schedulers) {
	for _, of := range d.all {
		if len(d.added) > 0 && of.Short && of.Class.StaysOnNode() {
			of.DependsOn = append(of.DependsOn, i18n.T("its pods on the added nodes"))
		}
		if d.overdrawn && of.Short && isReplaced(of.Class) {
			of.DependsOn = append(of.DependsOn, i18n.T("which pods a ResourceQuota admits first, since it has no room for all those of DaemonSets on the added nodes"))
		}
		if of.template == nil {
			continue
		}
		if d.others.capped && (of.Short || d.tight[of.template.PodClass]) {
			of.DependsOn = append(of.DependsOn, i18n.T("other pending pods, of which there are more than Berth plays"))
		}
		if len(d.added) > 0 && of.Short && len(of.template.Spec.ResourceClaims) > 0 {
			of.DependsOn = append(of.DependsOn, i18n.T("the devices of the added nodes, which no ResourceSlice describes yet"))
		}
		if shared.victimMayReturn && d.tight[of.template.PodClass] {
			of.DependsOn = append(of.DependsOn, i18n.T("whether a preempted pod's successor takes its place first, and is preempted again"))
		}
		of.DependsOn = append(of.DependsOn, of.doubtsOfController(d.snapshot)...)
	}
	d.AlwaysFewerReady = d.AlwaysFewerReady && !slices.ContainsFunc(d.all, func(of *Disruption) bool { return of.Short && len(of.DependsOn) > 0 })
}
