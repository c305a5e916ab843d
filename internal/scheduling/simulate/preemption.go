package simulate

import (
	"cmp"
	"context"
	"math"
	"slices"
	"strings"

	"github.com/duke-git/lancet/v2/slice"

	"berth/internal/scheduling/plugins"
	"berth/internal/scheduling/state"
)

// A candidate is a node that fits a pod once some others are gone.
type candidate struct {
	node *state.NodeInfo
	// victims is the most important first, and violations counts those that overdraw a disruption budget.
	victims    []*state.Pod
	violations int
}

func (c *cluster) mayPreempt(p *pod) bool {
	return c.preempts && p.template.Node == "" && !p.NeverPreempts() && (c.lowestBound < p.Priority() || c.snapshot.HasPodBelow(p.Priority()))
}

// onlyAfterDetach reports whether every node that fits the pod of the last search must first have a volume detached.
// That takes seconds, and the scheduler preempts at once.
func (c *cluster) onlyAfterDetach(s *scheduler) bool {
	copy(c.search.candidates, c.search.untried)
	for n := c.nextCandidate(0); n != nil; n = c.nextCandidate(c.search.order.Position(n)) {
		if c.work++; s.framework.Fits(n) && !s.framework.Volumes().AwaitsDetach(n) {
			return false
		}
	}
	return true
}

// bestCandidate is nil if preemption makes room on no node, other than one that may be excepted.
func (c *cluster) bestCandidate(ctx context.Context, s *scheduler, p *pod, except *state.NodeInfo) (best *candidate) {
	if c.beginSearch(s, p, s.unpreemptible); except != nil {
		c.search.candidates.Clear(except.Slot)
	}
	for found, failed, swept := 0, 0, false; found < c.strategy.candidates() && ctx.Err() == nil; {
		n := c.nextCandidate(c.anyPosition())
		if n == nil {
			break
		}
		if next := c.selectVictims(s, n); next != nil {
			if found++; best == nil || c.compare(next, best) < 0 {
				best = next
			}
		} else if failed++; !swept && s.unpreemptible != nil && (c.sweptVictims || failed >= failuresBeforeSweep) {
			c.sweep(s.framework.FindUnpreemptible, s.unpreemptible)
			swept, c.sweptVictims = true, true
		}
	}
	return best
}

// preempt deletes pods of lower priority to make room for one, as DefaultPreemption does. It gives their node, or nil.
func (c *cluster) preempt(ctx context.Context, s *scheduler, p *pod) *state.NodeInfo {
	var best, again *candidate
	if c.mayPreempt(p) {
		s.framework.Volumes().Preempting(func() {
			if best = c.bestCandidate(ctx, s, p, nil); best != nil && c.strategy.preemptsAgain && c.strategy.random.IntN(2) == 0 {
				again = c.secondCandidate(ctx, s, p, best)
			}
		})
	}
	if best == nil {
		return nil
	}
	c.deleteVictims(p, best)
	// Its first victims still hold their room, so the second choice need only be as good by priority.
	if again != nil && again.victims[0].Priority() <= best.victims[0].Priority() {
		c.deleteVictims(p, again)
		return again.node
	}
	return best.node
}

// secondCandidate has other victims than the first, on its node or on another.
func (c *cluster) secondCandidate(ctx context.Context, s *scheduler, p *pod, first *candidate) *candidate {
	if same := c.selectVictims(s, first.node); same != nil && c.strategy.random.IntN(2) == 0 {
		if same.victims = slice.Difference(same.victims, first.victims); len(same.victims) > 0 {
			return same
		}
	}
	return c.bestCandidate(ctx, s, p, first.node)
}

func (c *cluster) deleteVictims(p *pod, chosen *candidate) {
	for _, one := range chosen.victims {
		victim := c.follow(one)
		if p.victims = append(p.victims, victim); victim.active() && victim.stored != nil && !p.placedAnyway {
			c.victims = append(c.victims, victim.Pod)
			c.followSiblings(victim.stored)
		}
		c.victimMayReturn = c.victimMayReturn || c.mayReturn(victim, p)
		c.spendBudgets(victim)
		c.delete(victim)
	}
}

// followSiblings lets the pods of a victim's workload that are starting make up for it.
func (c *cluster) followSiblings(victim *state.Pod) {
	ref := victim.Workload()
	if !isReplaced(victim.PodClass) || c.preempted[ref] {
		return
	}
	if c.preempted == nil {
		c.preempted = map[state.Ref]bool{}
	}
	c.preempted[ref] = true
	for p := range startingPods(c.snapshot, c.snapshot.OwnedBy(ref.Namespace, ref.Owner())) {
		c.followStarting(p)
	}
}

// mayReturn reports whether a victim's successor could get in the preemptor's way again. A nomination holds only the
// one node, and there the scheduler overlooks the nominated pod's anti-affinity for a pod that has no required term of its own.
func (c *cluster) mayReturn(victim, preemptor *pod) bool {
	if !victim.active() || replacedAt(victim.PodClass) != terminating {
		return false
	}
	overlooked := len(victim.Affinity)+len(victim.AntiAffinity) == 0
	repels := func(one, other *pod) bool {
		return slices.ContainsFunc(one.AntiAffinity, func(term state.AffinityTerm) bool {
			if !c.snapshot.TermMatches(term, one.Namespace, other.PodClass) {
				return false
			}
			topology := c.snapshot.Topology(term.TopologyKey)
			return topology.Covers(victim.node) && (overlooked || len(topology.DomainOf(victim.node).Slots()) > 1)
		})
	}
	return repels(preemptor, victim) || repels(victim, preemptor)
}

// selectVictims takes every lower pod off a node, and puts back as many as leave room. It is nil if that makes none.
func (c *cluster) selectVictims(s *scheduler, n *state.NodeInfo) *candidate {
	f, priority := s.framework, s.framework.Pod().Priority()
	if _, counted := f.CountedNodes(); !f.HasDevices(n) || staysClosed(f, n, counted, c.search.candidates) {
		return nil
	}
	lower := c.podsOn(n, func(other *state.Pod) bool { return other.Priority() < priority })
	c.work += 1 + 2*len(lower)
	for _, other := range lower {
		f.Try(other, n, -1)
	}
	found := &candidate{node: n}
	if len(lower) == 0 || !f.Fits(n) {
		if found.victims = lower; f.Full(n) {
			c.snapshot.Include(&s.unpreemptible, n)
		}
		found.restore(s)
		return nil
	}
	if slices.SortStableFunc(lower, byImportance); c.strategy.anyVictim {
		shuffle(&c.strategy, lower)
		slices.SortStableFunc(lower, func(a, b *state.Pod) int { return cmp.Compare(b.Priority(), a.Priority()) })
	}
	violating := c.violatingFirst(lower)
	for i, other := range lower {
		if f.Try(other, n, 1); !f.Fits(n) {
			f.Try(other, n, -1)
			found.victims, found.violations = append(found.victims, other), found.violations+tally(false, i < violating)
		}
	}
	found.restore(s)
	if slices.SortStableFunc(found.victims, byImportance); len(found.victims) == 0 {
		return nil
	}
	return found
}

func (found *candidate) restore(s *scheduler) {
	for _, victim := range found.victims {
		s.framework.Try(victim, found.node, 1)
	}
}

// staysClosed reports whether a node is in a closed domain, and is not of those on which a pod could go and open that.
// If so, it takes all such nodes of the domain from the candidates.
func staysClosed(f *plugins.Framework, n *state.NodeInfo, opening, candidates state.Bitset) bool {
	if opening != nil && opening.Has(n) {
		return false
	}
	domain, closed := f.RejectedDomain(n)
	switch {
	case !closed || len(domain.Slots()) == 1:
	case opening == nil:
		domain.RemoveFrom(candidates)
	default:
		kept := slices.Clone(candidates)
		kept.And(opening)
		domain.RemoveFrom(candidates)
		candidates.Or(kept)
	}
	return closed
}

func byImportance(a, b *state.Pod) int {
	if order := cmp.Or(cmp.Compare(b.Priority(), a.Priority()), cmp.Compare(a.Created, b.Created)); order != 0 {
		return order
	}
	return strings.Compare(a.Name, b.Name)
}

// compare puts first the candidate that does the least harm. Start times decide only where nothing is left to chance.
func (c *cluster) compare(a, b *candidate) int {
	harm := func(of *candidate) (sum int64) {
		for _, victim := range of.victims {
			sum += int64(victim.Priority()) - math.MinInt32
		}
		return sum
	}
	order := cmp.Or(
		cmp.Compare(a.violations, b.violations), cmp.Compare(a.victims[0].Priority(), b.victims[0].Priority()),
		cmp.Compare(harm(a), harm(b)), cmp.Compare(len(a.victims), len(b.victims)),
	)
	if order != 0 || c.strategy.racing {
		return order
	}
	return cmp.Compare(b.victims[0].Created, a.victims[0].Created)
}
