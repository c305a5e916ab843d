package provision

import "berth/internal/scheduling/state"

// beforeOutage gives the cluster with any nodes that it has lost. A pool does not forget its machines and zones when it loses its nodes.
func beforeOutage(snapshot *state.Snapshot) *state.Snapshot {
	if outage := snapshot.Objects.Outage; outage != nil {
		return outage.Before
	}
	return snapshot
}

// usedBy gives what a pool's nodes count against its limits. Those that it has lost take their share with them.
func usedBy(snapshot *state.Snapshot, pool *state.Pool) state.Resources {
	used := state.NewResources(pool.Used)
	if snapshot.Objects.Outage == nil {
		return used
	}
	total := func(of *state.Snapshot) (sum state.Resources) {
		for _, n := range of.NodesOf(pool) {
			sum = sum.Plus(n.Allocatable, 1).Plus(state.Resources{{Name: state.ResourceNodes, Value: 1}}, 1)
		}
		return sum
	}
	was, is := total(beforeOutage(snapshot)), total(snapshot)
	for i, r := range used {
		if had := was.Of(r.Name); had > 0 {
			used[i].Value = int64(float64(r.Value) * float64(is.Of(r.Name)) / float64(had))
		}
	}
	return used
}
