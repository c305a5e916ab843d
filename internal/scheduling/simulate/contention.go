package simulate

import (
	"context"
	"slices"

	"berth/internal/scheduling/state"
)

// A class has room to spare if so many nodes would take one of its pods, among the first that are tried.
const spareNodes, triedForSpare = 8, 256

// A contention is how close a run has come to another end. A few runs cannot show that for each of many workloads.
type contention struct {
	// tight is the classes whose new pods have few nodes to spare, or none at all. wanted is the nodes that they took.
	tight  map[*state.PodClass]bool
	wanted state.Bitset
	// close is true if another order could leave other pods without a node.
	close bool
}

// contention looks at a run that has settled. It adds to contested the classes that compete for room which is too little
// for all: those that would have a node but for others' new pods, and those that hold such room and have no other.
func (c *cluster) contention(ctx context.Context, contested map[*state.PodClass]bool) contention {
	found := contention{tight: map[*state.PodClass]bool{}, wanted: c.snapshot.NodeSet(), close: len(c.victims)+len(c.quotas.waiting) > 0}
	var placed, waiting []*pod
	judged := map[*state.PodClass]bool{}
	for _, p := range c.order {
		switch class := p.PodClass; {
		case p.origin == nil || !p.active() || ctx.Err() != nil:
		case p.stored != nil:
			// Another pod that was pending might have had its place.
			found.close = found.close || p.stored.Pending() && p.node != nil && !c.hasSpareNodes(ctx, p)
		case p.node == nil:
			found.tight[class], waiting = true, append(waiting, p)
		default:
			if placed = append(placed, p); !judged[class] && !c.hasSpareNodes(ctx, p) {
				found.tight[class], found.close = true, true
			}
			if judged[class] = true; found.tight[class] {
				found.wanted.Set(p.node.Slot)
			}
			found.close = found.close || !p.isReady() && !p.failing
		}
	}
	c.findContestedQuotas(contested)
	if len(waiting) > 0 {
		found.close = c.findContested(ctx, waiting, placed, found.tight, contested) || found.close
	}
	return found
}

// findContestedQuotas adds the classes whose new pods count against a limit that has refused another workload's pod, and
// that pod's own: either could have come first.
func (c *cluster) findContestedQuotas(contested map[*state.PodClass]bool) {
	if len(c.quotas.waiting) == 0 {
		return
	}
	made, seen := map[string][]*pod{}, map[*state.PodClass]bool{}
	for _, p := range c.order {
		if p.stored == nil && p.active() && !seen[p.PodClass] {
			made[p.Namespace], seen[p.PodClass] = append(made[p.Namespace], p), true
		}
	}
	clear(seen)
	for _, refused := range c.quotas.waiting {
		class := refused.template.PodClass
		full := c.quotas.exceeded(class)
		if full == nil || seen[class] {
			continue
		}
		seen[class] = true
		for _, p := range made[class.Namespace] {
			for _, rival := range []*pod{p, refused} {
				if rival.origin != nil && p.Owner != class.Owner && full.counts(p.PodClass) {
					contested[rival.origin.PodClass] = true
				}
			}
		}
	}
}

// hasSpareNodes judges a pod as if it had come last.
func (c *cluster) hasSpareNodes(ctx context.Context, p *pod) bool {
	f, nodes := c.schedulerOf(ctx, p).framework, c.snapshot.Nodes()
	eligible, allowed, from := f.EligibleSet(), f.Volumes().Allowed(), c.strategy.random.IntN(len(nodes))
	f.Update(p.Pod, p.node, -1)
	defer f.Update(p.Pod, p.node, 1)
	fit, tried := 0, 0
	for i := 0; i < len(nodes) && tried < triedForSpare && fit < spareNodes; i++ {
		if n := nodes[(from+i)%len(nodes)]; eligible.Has(n) && allowed.Has(n) {
			fit, tried = fit+tally(false, f.Fits(n)), tried+1
		}
	}
	return fit == spareNodes
}

// findContested reports whether there is any such class.
func (c *cluster) findContested(ctx context.Context, waiting, placed []*pod, tight, contested map[*state.PodClass]bool) bool {
	holders, yielding := map[*state.NodeInfo][]*pod{}, map[int32]state.Bitset{}
	for _, p := range placed {
		holders[p.node] = append(holders[p.node], p)
	}
	// sought has, for each priority, the nodes that its contested pods could use.
	sought, judged := map[int32]state.Bitset{}, map[*state.PodClass]bool{}
	for _, p := range waiting {
		if judged[p.PodClass] || ctx.Err() != nil {
			continue
		}
		judged[p.PodClass] = true
		s := c.schedulerOf(ctx, p)
		usable := slices.Clone(s.framework.EligibleSet())
		if usable.And(s.framework.Volumes().Allowed()); yielding[p.Priority()] == nil {
			yielding[p.Priority()] = c.yieldingNodes(placed, p.Priority())
		}
		candidates := c.search.candidates
		copy(candidates, usable)
		if candidates.And(yielding[p.Priority()]); !c.fitsAnyWithout(s, p, candidates, holders) {
			continue
		}
		if contested[p.origin.PodClass] = true; sought[p.Priority()] != nil {
			usable.Or(sought[p.Priority()])
		}
		sought[p.Priority()] = usable
	}
	for _, p := range placed {
		for priority, usable := range sought {
			if tight[p.PodClass] && usable.Has(p.node) && yields(p, priority) {
				contested[p.origin.PodClass] = true
			}
		}
	}
	return len(sought) > 0
}

// yields reports whether a pod would have been left without the room, had one of that priority come first.
func yields(p *pod, priority int32) bool { return p.Priority() <= priority || p.NeverPreempts() }

func (c *cluster) yieldingNodes(placed []*pod, priority int32) state.Bitset {
	nodes := c.snapshot.NodeSet()
	for _, p := range placed {
		if yields(p, priority) {
			nodes.Set(p.node.Slot)
		}
	}
	return nodes
}

func (c *cluster) fitsAnyWithout(s *scheduler, p *pod, candidates state.Bitset, holders map[*state.NodeInfo][]*pod) bool {
	counted, _ := s.framework.CountedNodes()
	for slot := candidates.Next(0); slot >= 0; slot = candidates.Next(slot + 1) {
		if n := c.snapshot.NodeAt(slot); s.framework.LargeEnough(n) && !staysClosed(s.framework, n, counted, candidates) && fitsWithout(s, p, n, holders[n]) {
			return true
		}
	}
	return false
}

// fitsWithout reports whether a pending pod would have a node, had it come before other workloads' new pods there.
func fitsWithout(s *scheduler, p *pod, n *state.NodeInfo, holders []*pod) bool {
	move := func(delta int) (moved bool) {
		for _, other := range holders {
			if yields(other, p.Priority()) && other.Owner != p.Owner {
				s.framework.Try(other.Pod, n, delta)
				moved = true
			}
		}
		return moved
	}
	defer move(1)
	return move(-1) && s.framework.Fits(n)
}
