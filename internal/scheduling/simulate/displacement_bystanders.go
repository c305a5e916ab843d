package simulate

import (
	"context"
	"iter"
	"slices"

	"berth/internal/scheduling/plugins"
	"berth/internal/scheduling/state"
)

// findOthers finds the pods that are on their way in or out, and those that are starting and bear on the outcome.
func (d *displacement) findOthers(ctx context.Context, shared *schedulers) {
	if d.snapshot.HasUnsettled() {
		d.others = shared.findBystanders(ctx, d.reach(ctx, shared))
	}
	seen := map[[2]string]bool{}
	for _, p := range d.pods {
		for _, claim := range p.Claims {
			if key := [2]string{p.Namespace, claim}; !seen[key] {
				seen[key] = true
				d.starting = append(d.starting, slices.DeleteFunc(d.snapshot.ClaimUsers(p.Namespace, claim), func(user *state.Pod) bool {
					return user.Mounted || user.Terminating || d.snapshot.NodeOf(user) == nil
				})...)
			}
		}
	}
	if d.findStarting(); len(d.added) > 0 {
		d.findEarly(ctx)
	}
}

// startingPods gives those of some classes that have a node, and are about to be ready.
func startingPods(snapshot *state.Snapshot, classes iter.Seq[*state.Members]) iter.Seq[*state.Pod] {
	return func(yield func(*state.Pod) bool) {
		for members := range classes {
			for _, p := range members.Pods {
				if p.Starting(snapshot.Objects.Now) && !p.Terminating && snapshot.NodeOf(p) != nil && !yield(p) {
					return
				}
			}
		}
	}
}

// findStarting adds the pods that are about to be ready, and share a workload or a budget with a displaced one.
func (d *displacement) findStarting() {
	add := func(classes iter.Seq[*state.Members]) {
		d.starting = slices.AppendSeq(d.starting, startingPods(d.snapshot, classes))
	}
	classes, workloads, budgets := map[*state.PodClass]bool{}, map[state.Ref]bool{}, map[*state.BudgetStatus]bool{}
	for _, p := range d.pods {
		if classes[p.PodClass] || !isReplaced(p.PodClass) && len(d.budgets[p.PodClass]) == 0 {
			continue
		}
		if ref := p.Workload(); isReplaced(p.PodClass) && !workloads[ref] {
			workloads[ref] = true
			add(d.snapshot.OwnedBy(ref.Namespace, ref.Owner()))
		}
		for _, b := range d.budgets[p.PodClass] {
			if !budgets[b] {
				budgets[b] = true
				add(b.Selected(d.snapshot))
			}
		}
		classes[p.PodClass] = true
	}
}

// findEarly counts, for each class, the pending pods that find a node as soon as nodes are added. The rest can gain only by the removal.
func (d *displacement) findEarly(ctx context.Context) {
	byClass := map[*state.PodClass][]*state.Pod{}
	for _, p := range d.others.pods {
		if p.Pending() {
			byClass[p.PodClass] = append(byClass[p.PodClass], p)
		}
	}
	d.early = map[*state.Pod]bool{}
	for _, pods := range byClass {
		if s, err := RunPods(ctx, d.whole, unbound(pods[0]), len(pods)); err == nil {
			for _, p := range pods[:len(s.Placed)] {
				d.early[p] = true
			}
		}
	}
}

// joinOthers lets the early ones take the added nodes, and has the rest race with the displaced pods.
func (d *displacement) joinOthers(ctx context.Context, c *cluster) {
	join := func(early bool) {
		some := d.others
		some.pods = slices.DeleteFunc(slices.Clone(some.pods), func(p *state.Pod) bool { return d.early[p] != early })
		some.join(c)
		for _, p := range some.pods {
			if p.Pending() {
				c.follow(p).failing = c.willFail(p, p.PodClass)
			}
		}
	}
	if len(d.early) > 0 {
		join(true)
		c.settleBeforeLoss(ctx)
	}
	join(false)
	for _, p := range d.starting {
		c.follow(p).failing = c.willFail(p, p.PodClass)
	}
}

// reach takes in the nodes that the pods leave, those that are added, and all that their successors may go to.
func (d *displacement) reach(ctx context.Context, shared *schedulers) reach {
	r, slots, seen := reach{own: d.pods}, d.snapshot.NodeSet(d.added...), map[*plugins.Framework]bool{}
	for _, p := range d.pods {
		if n := d.snapshot.NodeOf(p); n != nil {
			slots.Set(n.Slot)
		}
		if !isReplaced(p.PodClass) {
			continue
		}
		s, _ := shared.schedulerOfSuccessor(ctx, successorOf(d.snapshot, p))
		f := s.framework
		if ctx.Err() != nil {
			return r
		}
		if !seen[f] {
			seen[f], r.frameworks = true, append(r.frameworks, f)
			slots.Or(f.EligibleSet())
		}
	}
	r.freed = state.Where(d.snapshot.Nodes(), slots.Has)
	return r
}
