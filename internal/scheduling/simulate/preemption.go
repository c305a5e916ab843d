package simulate

import (
	"cmp"
	"context"
	"math"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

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
	policy := p.Spec.PreemptionPolicy
	return c.preempts && p.template.Node == "" && (policy == nil || *policy != corev1.PreemptNever) &&
		(c.lowestBound < p.Priority() || c.snapshot.HasPodBelow(p.Priority()))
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

// bestCandidate is nil if preemption makes room on no node.
func (c *cluster) bestCandidate(ctx context.Context, s *scheduler, p *pod) (best *candidate) {
	c.beginSearch(s, p, s.unpreemptible)
	for found := 0; found < c.strategy.candidates() && ctx.Err() == nil; {
		n := c.nextCandidate(c.anyPosition())
		if n == nil {
			break
		}
		if next := c.selectVictims(s, n); next != nil {
			if found++; best == nil || c.compare(next, best) < 0 {
				best = next
			}
		}
	}
	return best
}

// preempt deletes pods of lower priority to make room for one, as DefaultPreemption does. It gives their node, or nil.
func (c *cluster) preempt(ctx context.Context, s *scheduler, p *pod) *state.NodeInfo {
	var best *candidate
	if c.mayPreempt(p) {
		s.framework.Volumes().Preempting(func() { best = c.bestCandidate(ctx, s, p) })
	}
	if best == nil {
		return nil
	}
	for _, one := range best.victims {
		victim := c.follow(one)
		if p.victims = append(p.victims, victim); victim.active() && victim.stored != nil && !p.placedAnyway {
			c.victims = append(c.victims, victim.Pod)
		}
		c.victimMayReturn = c.victimMayReturn || mayReturn(c.snapshot, victim, p)
		c.disrupt(victim)
	}
	return best.node
}

// mayReturn reports whether a victim's successor could take its place before the preemptor does. The scheduler
// overlooks a nominated pod's anti-affinity for a pod that has no required term of its own.
func mayReturn(snapshot *state.Snapshot, victim, preemptor *pod) bool {
	replacedAtOnce := victim.active() && replacedAt(victim.PodClass) == terminating
	return replacedAtOnce && len(victim.Affinity)+len(victim.AntiAffinity) == 0 && slices.ContainsFunc(preemptor.AntiAffinity, func(term state.AffinityTerm) bool {
		return snapshot.TermMatches(term, preemptor.Namespace, victim.PodClass)
	})
}

func (c *cluster) disrupt(victim *pod) {
	for _, budget := range c.snapshot.BudgetsOver(victim.PodClass) {
		if c.disrupted == nil {
			c.disrupted = map[[2]string]int{}
		}
		c.disrupted[[2]string{budget.Namespace, budget.Name}] += tally(false, victim.isReady())
	}
	c.delete(victim)
}

// selectVictims takes every lower pod off a node, and puts back as many as leave room. It is nil if that makes none.
func (c *cluster) selectVictims(s *scheduler, n *state.NodeInfo) *candidate {
	f, priority := s.framework, s.framework.Pod().Priority()
	if !f.HasDevices(n) {
		return nil
	}
	if domain, closed := f.RejectedDomain(n); closed && !c.conflicting(s).Has(n) && !c.boundLower(n, priority) {
		if c.lowestBound >= priority {
			c.skipDomain(s, domain)
		}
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
			c.include(&s.unpreemptible, n)
		}
		found.restore(s)
		return nil
	}
	slices.SortStableFunc(lower, byImportance)
	violating, others := c.splitByBudgets(lower)
	for i, other := range slices.Concat(violating, others) {
		if f.Try(other, n, 1); !f.Fits(n) {
			f.Try(other, n, -1)
			found.victims, found.violations = append(found.victims, other), found.violations+tally(false, i < len(violating))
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

func (c *cluster) boundLower(n *state.NodeInfo, priority int32) bool {
	return slices.ContainsFunc(c.boundOn[n.Slot], func(p *pod) bool { return p.Priority() < priority })
}

// conflicting gives the nodes on which preemption could open a closed domain.
func (c *cluster) conflicting(s *scheduler) state.Bitset {
	if s.conflicting == nil {
		s.conflicting = c.snapshot.NodeSet()
		for members := range s.framework.Conflicting() {
			if members.Class.Priority() < s.framework.Pod().Priority() {
				for _, n := range c.snapshot.Bound(members.Pods) {
					s.conflicting.Set(n.Slot)
				}
			}
		}
	}
	return s.conflicting
}

// skipDomain leaves, of a closed domain's candidates, only those with a conflicting pod.
func (c *cluster) skipDomain(s *scheduler, domain state.Domain) {
	if len(domain.Slots()) > 1 {
		kept := slices.Clone(c.search.candidates)
		kept.And(s.conflicting)
		domain.RemoveFrom(c.search.candidates)
		c.search.candidates.Or(kept)
	}
}

func byImportance(a, b *state.Pod) int {
	if order := cmp.Or(cmp.Compare(b.Priority(), a.Priority()), cmp.Compare(a.Created, b.Created)); order != 0 {
		return order
	}
	return strings.Compare(a.Name, b.Name)
}

// splitByBudgets spends each budget's allowance on the pods in turn. Those that overdraw one violate it.
func (c *cluster) splitByBudgets(pods []*state.Pod) (violating, others []*state.Pod) {
	spent := map[[2]string]int{}
	for _, p := range pods {
		violates := false
		for _, budget := range c.snapshot.BudgetsOver(p.PodClass) {
			key := [2]string{budget.Namespace, budget.Name}
			if _, known := c.allowances[key]; !known {
				c.allowances[key] = budget.DisruptionsAllowed(c.snapshot.CountCovered(&budget, nil))
			}
			spent[key]++
			violates = violates || c.disrupted[key]+spent[key] > c.allowances[key]
		}
		if violates {
			violating = append(violating, p)
		} else {
			others = append(others, p)
		}
	}
	return violating, others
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
