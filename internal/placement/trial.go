package placement

import (
	"slices"

	"berth/internal/kinds"
)

// A trial works out one side of a change. Between its steps the fitter holds the cluster as it is.
type trial struct {
	*fitter
	*Workload
	side  Side
	own   []*Pod
	seats []seat

	replicas int
	// free is the nodes that fit once the workload's own pods are gone, and preferred the best of them.
	free, preferred []*host
	// placed holds a node for each replica that found one.
	placed   []*host
	unplaced []seat
	// pools could add a node for the first replica, and cures for the first that found none.
	pools, cures []Pool
}

func (s *scene) try(w *Workload, side Side, own []*Pod) *trial {
	t := &trial{fitter: s.newFitter(side.Pod, side.Template, w.Pods == kinds.PerNode), Workload: w, side: side, own: own, replicas: side.Replicas}
	if w.Pods == kinds.PerNode {
		t.replicas = len(t.eligible)
	}
	t.seats = t.findSeats()
	t.absent = make(map[*Pod]bool)
	for _, p := range own {
		if p.nominated != "" {
			t.absent[p] = true
		}
	}
	t.moveAll(own, -1)
	t.anySeat()
	t.free = where(t.eligible, t.fits)
	t.preferred, t.pools = t.favourites(t.free), t.servingPools()
	t.placeAll()
	t.moveAll(own, 1)
	return t
}

func (t *trial) placeAll() {
	p := t.newPlacer()
	defer p.rewind()
	if t.Pods == kinds.PerNode {
		t.placed = where(t.eligible, p.placeOn)
		return
	}
	t.unplaced = p.placeSeats(t.seats)
	t.volumes.choose(t.volumes.shared)
	for range t.replicas - len(t.seats) {
		if !p.place() {
			break
		}
	}
	for _, m := range p.journal {
		t.placed = append(t.placed, m.host)
	}
	if len(t.unplaced) > 0 {
		t.volumes.choose(t.unplaced[0].mounts)
	}
	if len(t.placed) < t.replicas {
		t.cures = t.servingPools()
	}
}

// servingPools is empty for a DaemonSet's pods: no autoscaler adds a node for them.
func (t *trial) servingPools() []Pool {
	if t.Pods == kinds.PerNode {
		return nil
	}
	return t.poolsThatServe(t.taints)
}

// placement judges one more pod on the cluster as it is.
func (t *trial) placement() *Placement {
	t.focus()
	if !t.isPod() {
		defer func(absent map[*Pod]bool) { t.absent = absent }(t.absent)
		t.absent = nil
	}
	fit, rejected := t.sort()
	t.adviseOnPools(rejected)
	return &Placement{
		Total: len(t.nodes), Eligible: len(t.eligible),
		Fit: len(fit), Nodes: hostNames(fit, t.Limit),
		Pools: capped(poolNames(t.pools), t.Limit), PoolCount: len(t.pools),
		Rejected: rejected, Replicas: t.replicas, Placeable: len(t.placed),
		Unchecked: t.unchecked(),
	}
}

// focus picks whose volumes "one more pod" has: those of a replica in trouble, if there is one.
func (t *trial) focus() {
	waiting := slices.IndexFunc(t.seats, func(s seat) bool { return s.pod != nil && s.pod.Pending() })
	switch {
	case len(t.unplaced) > 0:
		t.volumes.choose(t.unplaced[0].mounts)
	case waiting >= 0:
		t.volumes.choose(t.seats[waiting].mounts)
	default:
		t.anySeat()
	}
}
