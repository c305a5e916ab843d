package simulate

import (
	"cmp"
	"context"
	"slices"

	"berth/internal/scheduling/plugins"
	"berth/internal/scheduling/state"
)

// A scheduler puts copies of a framework's pod on nodes, one at a time, and can take it all back.
// It goes round the nodes, the roomiest first, as the default scoring tends to. Its sets hold
// positions in that round, so that a whole domain, or all that a volume rules out, is skipped at once.
type scheduler struct {
	snapshot  *state.Snapshot
	framework *plugins.Framework

	nodes []*state.NodeInfo
	// positionOf is indexed by slot, for eligible nodes.
	positionOf []int32
	next       int
	// open leaves out the nodes that are full until a pod leaves them, and untried also those
	// that have failed since a pod last moved.
	open, untried state.Bitset
	// allowed is what the volumes in use allow, and allowedKey is equal where that is.
	allowed    state.Bitset
	allowedKey string
	candidates state.Bitset

	byVolumes map[string]state.Bitset
	byDomain  map[state.Domain]state.Bitset
	moves     []move
}

// A move is a pod that came to a node (+1) or left it (-1).
type move struct {
	pod   *state.Pod
	node  *state.NodeInfo
	delta int
}

func newScheduler(snapshot *state.Snapshot, framework *plugins.Framework) *scheduler {
	type ranked struct {
		index    int
		capacity int64
	}
	eligible := framework.Eligible()
	order := make([]ranked, len(eligible))
	for i, n := range eligible {
		order[i] = ranked{i, framework.Capacity(n)}
	}
	slices.SortFunc(order, func(a, b ranked) int { return cmp.Or(cmp.Compare(b.capacity, a.capacity), a.index-b.index) })
	s := &scheduler{
		snapshot: snapshot, framework: framework,
		nodes: make([]*state.NodeInfo, len(order)), positionOf: make([]int32, snapshot.Slots()),
		open: state.NewBitset(len(order)), candidates: state.NewBitset(len(order)),
		byVolumes: map[string]state.Bitset{}, byDomain: map[state.Domain]state.Bitset{},
	}
	for position, r := range order {
		s.nodes[position], s.positionOf[eligible[r.index].Slot] = eligible[r.index], int32(position)
		s.open.Set(position)
	}
	s.untried = slices.Clone(s.open)
	s.use(framework.Volumes().Shared)
	return s
}

// use gives the next pods these volumes.
func (s *scheduler) use(mounts []plugins.Mount) {
	s.framework.Volumes().Use(mounts)
	slots := s.framework.Volumes().Allowed()
	if s.framework.Pod().Node != "" { // it meets no volume filter
		slots = s.framework.EligibleSet()
	}
	s.allowedKey = slots.Key()
	if s.allowed = s.byVolumes[s.allowedKey]; s.allowed != nil {
		return
	}
	s.allowed = state.NewBitset(len(s.nodes))
	for slot := slots.Next(0); slot >= 0; slot = slots.Next(slot + 1) {
		s.include(s.allowed, slot)
	}
	s.byVolumes[s.allowedKey] = s.allowed
}

func (s *scheduler) include(positions state.Bitset, slot int) {
	if s.framework.EligibleSet().Test(slot) {
		positions.Set(int(s.positionOf[slot]))
	}
}

// scheduleOne reports whether one more pod found a node.
func (s *scheduler) scheduleOne(ctx context.Context) bool {
	copy(s.candidates, s.allowed)
	for ctx.Err() == nil {
		s.candidates.And(s.untried)
		position := s.candidates.Next(s.next)
		if position < 0 {
			position = s.candidates.Next(0)
		}
		if position < 0 {
			return false
		}
		if n := s.nodes[position]; s.framework.Fits(n) {
			s.record(s.framework.Pod(), n, 1)
			s.next = position + 1
			return true
		}
		s.ruleOut(position)
	}
	return false
}

// ruleOut takes a node that has failed, and with it all that would fail for the same reason.
func (s *scheduler) ruleOut(position int) {
	n := s.nodes[position]
	if s.untried.Clear(position); s.framework.Full(n) {
		s.open.Clear(position)
	}
	domain, found := s.framework.RejectedDomain(n)
	if !found || len(domain.Slots()) == 1 {
		return
	}
	if s.byDomain[domain] == nil {
		s.byDomain[domain] = state.NewBitset(len(s.nodes))
		for _, slot := range domain.Slots() {
			s.include(s.byDomain[domain], int(slot))
		}
	}
	s.untried.AndNot(s.byDomain[domain])
}

// scheduleOn reports whether one more pod fitted on a given node.
func (s *scheduler) scheduleOn(ctx context.Context, n *state.NodeInfo) bool {
	fits := ctx.Err() == nil && s.framework.Fits(n)
	if fits {
		s.record(s.framework.Pod(), n, 1)
	}
	return fits
}

// remove takes away a pod that the snapshot has. A node that was full is the next to be tried.
func (s *scheduler) remove(p *state.Pod) {
	n := s.snapshot.NodeOf(p)
	if n == nil {
		return
	}
	if position := int(s.positionOf[n.Slot]); s.framework.EligibleSet().Has(n) && !s.open.Test(position) {
		s.open.Set(position)
		s.next = position
	}
	s.record(p, n, -1)
}

func (s *scheduler) record(p *state.Pod, n *state.NodeInfo, delta int) {
	s.framework.Update(p, n, delta)
	s.moves = append(s.moves, move{p, n, delta})
	copy(s.untried, s.open)
}

// undo leaves the framework as the scheduler found it. The scheduler is of no use afterwards.
func (s *scheduler) undo() {
	for _, m := range slices.Backward(s.moves) {
		s.framework.Update(m.pod, m.node, -m.delta)
	}
}
