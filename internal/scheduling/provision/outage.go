package provision

import (
	"slices"

	corev1 "k8s.io/api/core/v1"

	"berth/internal/scheduling/state"
)

// model gives the cluster that new nodes are modelled on. A pool does not forget its machines and zones when it loses its nodes.
func model(snapshot *state.Snapshot) *state.Snapshot {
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
	was, is := total(model(snapshot)), total(snapshot)
	for i, r := range used {
		if had := was.Of(r.Name); had > 0 {
			used[i].Value = int64(float64(r.Value) * float64(is.Of(r.Name)) / float64(had))
		}
	}
	return used
}

// AnyCouldAdd reports whether a pool of which nothing is known could add a node that matches every selector.
func AnyCouldAdd(snapshot *state.Snapshot, selectors []corev1.NodeSelector) bool {
	unknown := &state.Pool{}
	for _, selector := range selectors {
		for _, term := range selector.NodeSelectorTerms {
			for _, r := range term.MatchExpressions {
				if !state.Satisfies(r, "", false) && !slices.ContainsFunc(unknown.Requirements, func(other state.Requirement) bool { return other.Key == r.Key }) {
					unknown.Requirements = append(unknown.Requirements, state.Exists(r.Key))
				}
			}
		}
	}
	return NewPool(snapshot, unknown).Offer(selectors, nil) != nil
}
