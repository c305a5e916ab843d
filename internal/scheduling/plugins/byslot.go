package plugins

import "berth/internal/scheduling/state"

const slotsInPage = 32

// bySlot has a value for some nodes. It is nearly as quick as an array, and takes memory only around those nodes.
type bySlot[T any] []*[slotsInPage]*T

func newBySlot[T any](snapshot *state.Snapshot) bySlot[T] {
	return make(bySlot[T], snapshot.Slots()/slotsInPage+1)
}

// get is nil for a node without a value.
func (b bySlot[T]) get(n *state.NodeInfo) *T {
	if page := b[uint(n.Slot)/slotsInPage]; page != nil {
		return page[uint(n.Slot)%slotsInPage]
	}
	return nil
}

func (b bySlot[T]) set(n *state.NodeInfo, value *T) {
	page := &b[n.Slot/slotsInPage]
	if *page == nil {
		*page = new([slotsInPage]*T)
	}
	(*page)[n.Slot%slotsInPage] = value
}
