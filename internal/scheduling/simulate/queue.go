package simulate

import (
	"cmp"
	"context"
	"slices"

	"berth/internal/scheduling/state"
)

// A queue holds the pending pods. Those that would fail alike wait in one group, which is tried again only
// once a pod has moved.
type queue struct {
	// arrived have no group yet.
	arrived        []*pod
	groups         map[groupKey]*group
	active, failed []*group
	// failedAt is the number of moves when the first of the failed groups failed.
	failedAt int
}

type groupKey struct {
	scheduler *scheduler
	// volumes is the nodes that a replica's own allow.
	volumes string
	pinned  *state.NodeInfo
}

type group struct {
	groupKey
	priority int32
	pods     []*pod
	// queued is true while it is active or has failed.
	queued bool
}

func (q *queue) add(p *pod) { q.arrived = append(q.arrived, p) }

// prepare gives a pod's scheduler, as pods stand now and with that pod's volumes.
func (c *cluster) prepare(s *scheduler, p *pod) *scheduler {
	if c.hear(s); p.mounts == nil {
		s.use(s.framework.Volumes().Shared)
	} else {
		s.use(p.mounts)
	}
	return s
}

func (c *cluster) schedulerOf(ctx context.Context, p *pod) *scheduler {
	return c.prepare(c.findScheduler(ctx, p), p)
}

func (c *cluster) findScheduler(ctx context.Context, p *pod) *scheduler {
	if p.template == nil {
		p.template = unbound(p.Pod)
	}
	return c.schedulerFor(ctx, p.template, p.pinned != nil)
}

func (c *cluster) groupArrivals(ctx context.Context) {
	q := &c.queue
	if q.groups == nil {
		q.groups = map[groupKey]*group{}
	}
	for _, p := range q.arrived {
		if ctx.Err() != nil {
			return
		}
		if p.phase != pending {
			continue
		}
		key := groupKey{scheduler: c.findScheduler(ctx, p), pinned: p.pinned}
		if p.mounts != nil {
			key.volumes = c.prepare(key.scheduler, p).allowed.Key()
		}
		g := q.groups[key]
		if g == nil {
			g = &group{groupKey: key, priority: p.template.Priority()}
			q.groups[key] = g
		}
		if g.pods = append(g.pods, p); !g.queued {
			g.queued, q.active = true, append(q.active, g)
		}
	}
	q.arrived = q.arrived[:0]
}

// scheduleNext tries one pod. It reports whether there was one to try.
func (c *cluster) scheduleNext(ctx context.Context) bool {
	q := &c.queue
	if c.groupArrivals(ctx); len(q.failed) > 0 && q.failedAt < len(c.moves) && (len(q.active) == 0 || c.strategy.racing && len(q.failed) <= maxBystanders) {
		slices.SortStableFunc(q.failed, func(a, b *group) int { return cmp.Compare(b.priority, a.priority) })
		q.active, q.failed = append(q.active, q.failed...), q.failed[:0]
	}
	if len(q.active) == 0 {
		return false
	}
	if c.strategy.racing {
		at := c.strategy.random.IntN(len(q.active))
		q.active[0], q.active[at] = q.active[at], q.active[0]
	}
	g := q.active[0]
	for len(g.pods) > 0 && g.pods[0].phase != pending {
		g.pods = g.pods[1:]
	}
	switch {
	case len(g.pods) == 0:
		g.queued, q.active = false, q.active[1:]
	case !c.schedule(ctx, c.prepare(g.scheduler, g.pods[0]), g.pods[0]):
		if len(q.failed) == 0 {
			q.failedAt = len(c.moves)
		}
		q.active, q.failed = q.active[1:], append(q.failed, g)
	case len(q.active) > 1 && q.active[1].priority == g.priority:
		q.active = append(q.active[1:], g) // equal pods were made in turn
	}
	return true
}

func (c *cluster) schedule(ctx context.Context, s *scheduler, p *pod) bool {
	if c.unserved && p.updated {
		return false
	}
	// The scheduler first tries to preempt while the pods that have left still have their volumes attached.
	n, volumes := c.findNode(ctx, s, p), s.framework.Volumes()
	if n == nil {
		c.waited = true
		if volumes.BeforeDetach(func() { n = c.preempt(ctx, s, p) }) && n == nil {
			n = c.preempt(ctx, s, p)
		}
	} else if volumes.AwaitsDetach(n) && c.mayPreempt(p) && c.onlyAfterDetach(s) {
		c.waited = true
		volumes.BeforeDetach(func() { n = cmp.Or(c.preempt(ctx, s, p), n) })
	}
	if n != nil {
		c.bind(s, p, n)
	}
	return n != nil
}
