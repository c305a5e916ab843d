package simulate

import (
	"context"
	"slices"

	"berth/internal/scheduling/plugins"
	"berth/internal/scheduling/state"
)

// findOthers finds the pods that are on their way in or out, and those that wait for a volume which a displaced pod has.
func (d *displacement) findOthers(ctx context.Context, shared *schedulers) {
	if d.snapshot.HasUnsettled() {
		d.others = shared.findBystanders(ctx, d.reach(ctx, shared))
	}
	seen := map[[2]string]bool{}
	for _, p := range d.pods {
		for _, claim := range p.Claims {
			if key := [2]string{p.Namespace, claim}; !seen[key] {
				seen[key] = true
				d.unmounted = append(d.unmounted, slices.DeleteFunc(d.snapshot.ClaimUsers(p.Namespace, claim), func(user *state.Pod) bool {
					return user.Mounted || user.Terminating || d.snapshot.NodeOf(user) == nil
				})...)
			}
		}
	}
	if len(d.added) > 0 {
		d.findEarly(ctx)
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
	for _, p := range d.unmounted {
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
		f := shared.schedulerFor(ctx, successorOf(d.snapshot, p), false).framework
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
