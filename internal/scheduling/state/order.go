package state

import (
	"math/rand/v2"
	"sync"
)

// A NodeOrder is the order in which a scheduler goes round the nodes. It is shuffled, since a run of nodes by name
// would be of one pool or zone, and follows from the names alone, so that Berth's replicas agree whatever their slots are.
type NodeOrder struct {
	once sync.Once
	// slots is by position, and positions by slot.
	slots, positions []int32
}

// NodeOrder may have positions for nodes that have been removed.
func (s *Snapshot) NodeOrder() *NodeOrder {
	s = s.withRemovedNodes()
	o := &s.layout.order
	o.once.Do(func() {
		o.slots, o.positions = make([]int32, len(s.Nodes())), make([]int32, s.Slots())
		for i, position := range rand.New(rand.NewPCG(0, 0)).Perm(len(o.slots)) {
			slot := s.Nodes()[i].Slot
			o.slots[position], o.positions[slot] = int32(slot), int32(position)
		}
	})
	return o
}

// Len is the number of positions.
func (o *NodeOrder) Len() int { return len(o.slots) }

// Position gives that of a node.
func (o *NodeOrder) Position(n *NodeInfo) int { return int(o.positions[n.Slot]) }

// sparseAfter is the number of steps after which a set is taken to have so few members that a look at each is quicker.
const sparseAfter = 128

// Next gives the slot of the first node of a set from a position on, going round. It is -1 for an empty set.
func (o *NodeOrder) Next(nodes Bitset, from int) int {
	for _, slot := range o.slots[from:min(from+sparseAfter, o.Len())] {
		if nodes.Test(int(slot)) {
			return int(slot)
		}
	}
	if from > 0 && from+sparseAfter >= o.Len() {
		return o.Next(nodes, 0)
	}
	next, nearest := -1, o.Len()
	for slot := range nodes.All() {
		if distance := (int(o.positions[slot]) - from + o.Len()) % o.Len(); distance < nearest {
			next, nearest = slot, distance
		}
	}
	return next
}
