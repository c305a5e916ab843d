package plugins

import (
	"math"
	"slices"

	"berth/internal/scheduling/state"
)

// rooms has, by slot, what each node would have free without its pods below a priority.
type rooms struct {
	priority int32
	bySlot   []state.Room
}

func (r rooms) update(p *state.Pod, n *state.NodeInfo, delta int) {
	if p.Priority() >= r.priority {
		r.bySlot[n.Slot].Update(p, delta)
	}
}

// roomsWithout are counted on first use, and follow the moves from then on.
func (h *Handle) roomsWithout(below int32) []state.Room {
	if at := slices.IndexFunc(h.rooms, func(r rooms) bool { return r.priority == below }); at >= 0 {
		return h.rooms[at].bySlot
	}
	r, anyBelow := rooms{below, make([]state.Room, h.snapshot.Slots())}, h.snapshot.HasPodBelow(below)
	for _, n := range h.snapshot.Nodes() {
		r.bySlot[n.Slot] = n.Room()
		for i := 0; anyBelow && i < len(n.Pods); i++ {
			if n.Pods[i].Priority() < below {
				r.bySlot[n.Slot].Update(n.Pods[i], -1)
			}
		}
	}
	for _, class := range h.classes {
		for _, m := range class.moves {
			r.update(m.pod, m.node, m.delta)
		}
	}
	h.rooms = append(h.rooms, r)
	return r.bySlot
}

// FindFull adds to a set those of some nodes that lack the pod's resources. It takes far less than Fits for each.
func (f *Framework) FindFull(among, full state.Bitset) {
	f.sweep(f.cycle.roomsWithout(math.MinInt32), among, full, f.resources.passes)
}

// FindUnpreemptible is FindFull as if every pod of a lower priority were gone. It may miss some that lack other resources than CPU and memory.
func (f *Framework) FindUnpreemptible(among, full state.Bitset) {
	f.sweep(f.cycle.roomsWithout(f.cycle.pod.Priority()), among, full, f.LargeEnough)
}

func (f *Framework) sweep(rooms []state.Room, among, full state.Bitset, hasOthers func(*state.NodeInfo) bool) {
	wanted, others := f.resources.Compute, len(f.resources.OtherRequests) > 0
	for slot := range among.All() {
		if !rooms[slot].Holds(wanted) || others && !hasOthers(f.cycle.snapshot.NodeAt(slot)) {
			full.Set(slot)
		}
	}
}
