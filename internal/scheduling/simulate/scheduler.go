package simulate

import (
	"context"
	"slices"

	"berth/internal/scheduling/plugins"
	"berth/internal/scheduling/state"
)

// A scheduler finds nodes for pods of one template.
type scheduler struct {
	framework *plugins.Framework
	schedulerRun
}

// A schedulerRun is what a scheduler has learnt in one run. Each of its sets is nil until it is needed.
type schedulerRun struct {
	run int
	// last is the node that was last chosen.
	last *state.NodeInfo
	// full is the nodes that take no such pod until one leaves them, and unpreemptible those that take none whoever is preempted.
	full, unpreemptible state.Bitset
	// departures counts those that the two have been cleared of.
	departures int
	// allowed is what the volumes in use allow.
	allowed state.Bitset
	// preferred is what the run's strategy prefers.
	preferred state.Bitset
}

// A search goes through the nodes for one pod. Each takes over the memory of the last.
type search struct {
	order *state.NodeOrder
	// untried is the nodes that the pod could have and that have not failed, and candidates those of them that are still to be looked at.
	untried, candidates state.Bitset
	feasible            []*state.NodeInfo
	pods                []*state.Pod
}

// reopen takes the nodes that pods have left out of those that are full.
func (s *scheduler) reopen(departures []*state.NodeInfo, nodes int) {
	if len(departures)-s.departures > nodes { // it is quicker to try them all again
		s.full, s.unpreemptible = nil, nil
	}
	for _, closed := range [...]state.Bitset{s.full, s.unpreemptible} {
		for i := s.departures; closed != nil && i < len(departures); i++ {
			closed.Clear(departures[i].Slot)
		}
	}
	s.departures = len(departures)
}

// use gives the next pod these volumes.
func (s *scheduler) use(mounts []plugins.Mount) {
	volumes := s.framework.Volumes()
	if s.allowed != nil && volumes.Keeps(mounts) {
		return
	}
	volumes.Use(mounts)
	if s.allowed = volumes.Allowed(); s.framework.Pod().Node != "" { // it meets no volume filter
		s.allowed = s.framework.EligibleSet()
	}
}

// beginSearch makes candidates of the nodes that a pod's rules, volumes and controller allow, but for some.
func (c *cluster) beginSearch(s *scheduler, p *pod, except state.Bitset) {
	untried := c.search.untried
	if copy(untried, s.framework.EligibleSet()); p.pinned != nil {
		clear(untried)
		untried.SetTo(p.pinned.Slot, s.framework.EligibleSet().Has(p.pinned))
	}
	if untried.And(s.allowed); except != nil {
		untried.AndNot(except)
	}
	copy(c.search.candidates, untried)
}

// nextCandidate removes the first candidate from a position on, going round, and gives it. It is nil if none is left.
func (c *cluster) nextCandidate(from int) *state.NodeInfo {
	slot := c.search.order.Next(c.search.candidates, from)
	if slot < 0 {
		return nil
	}
	c.search.candidates.Clear(slot)
	return c.snapshot.NodeAt(slot)
}

func (c *cluster) anyPosition() int { return c.strategy.random.IntN(max(c.search.order.Len(), 1)) }

// findNode gives a node that fits the pod, or nil.
func (c *cluster) findNode(ctx context.Context, s *scheduler, p *pod) *state.NodeInfo {
	if c.beginSearch(s, p, s.full); c.strategy.prefers != nil && p.pinned == nil {
		if s.preferred == nil {
			s.preferred = c.strategy.prefers(c, s)
		}
		if s.preferred.Intersects(c.search.candidates) {
			c.search.candidates.And(s.preferred)
			if n := c.choose(ctx, s, p); n != nil {
				return n
			}
			copy(c.search.candidates, c.search.untried)
		}
	}
	return c.choose(ctx, s, p)
}

// choose gives one of the candidates that fits, or nil.
func (c *cluster) choose(ctx context.Context, s *scheduler, p *pod) *state.NodeInfo {
	feasible, order, from, sample := c.search.feasible[:0], c.search.order, 0, 1
	random := c.strategy.choice == highestScore || c.strategy.choice == anyNode
	switch {
	case p.pinned != nil:
		from = order.Position(p.pinned)
	case c.strategy.choice == highestScore:
		from, sample = c.anyPosition(), c.strategy.sampleFor(s.framework.Pod())
	case random || s.last == nil:
		from = c.anyPosition()
	default:
		from = order.Position(s.last) + tally(false, c.strategy.choice == nextNode)
	}
	for examined, failed := 0, 0; len(feasible) == 0 || examined < sample; examined++ {
		n := c.nextCandidate(from)
		if n == nil {
			break
		}
		if from, c.work = order.Position(n)+1, c.work+1; s.framework.Fits(n) {
			feasible = append(feasible, n)
			continue
		}
		if c.ruleOut(s, n); ctx.Err() != nil {
			return nil
		}
		if failed++; failed == failuresBeforeSweep && s.full != nil {
			c.sweep(s.framework.FindFull, s.full)
		}
		if random { // the nodes that are taken would otherwise grow into long runs
			from = c.anyPosition()
		}
	}
	if c.search.feasible = feasible; len(feasible) == 0 {
		return nil
	}
	if s.last = feasible[0]; len(feasible) > 1 { // they are in random order, which breaks ties
		scores := s.framework.Score(ctx, feasible)
		s.last = feasible[slices.Index(scores, slices.Max(scores))]
	}
	return s.last
}

// ruleOut takes a node that has failed, and with it all that would fail for the same reason.
func (c *cluster) ruleOut(s *scheduler, n *state.NodeInfo) {
	if c.search.untried.Clear(n.Slot); s.framework.Full(n) {
		c.snapshot.Include(&s.full, n)
	}
	if domain, found := s.framework.RejectedDomain(n); found {
		domain.RemoveFrom(c.search.untried)
		domain.RemoveFrom(c.search.candidates)
	}
}

// failuresBeforeSweep is how many nodes fail one by one before the cluster is taken to be nearly full.
const failuresBeforeSweep = 12

// sweep takes at once all the nodes that find adds to a set.
func (c *cluster) sweep(find func(among, full state.Bitset), full state.Bitset) {
	c.work += c.search.untried.Count() / 32
	find(c.search.untried, full)
	c.search.untried.AndNot(full)
	c.search.candidates.AndNot(full)
}

// lastPlaces is the nodes that have room for one more such pod at most.
func (c *cluster) lastPlaces(s *scheduler) state.Bitset {
	nodes := c.snapshot.NodeSet()
	for slot := range s.framework.EligibleSet().All() {
		nodes.SetTo(slot, s.framework.Capacity(c.snapshot.NodeAt(slot)) <= 1)
	}
	c.work += s.framework.EligibleSet().Count() / 8
	return nodes
}
