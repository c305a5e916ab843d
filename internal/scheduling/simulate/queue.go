package simulate

import (
	"cmp"
	"context"
	"slices"

	"berth/internal/scheduling/state"
)

// A queue holds the pending pods. Those that would fail alike wait in one group, which is tried again only
// once a move may help it.
type queue struct {
	// arrived have no group yet.
	arrived        []*pod
	groups         map[groupKey]*group
	active, failed []*group
	// last is the one that was last tried.
	last *group
	// failedAt and departures count the run's moves and departures when the failed groups were last looked at, or the first of them failed.
	failedAt, departures int
}

// backOffAbove is the most failed groups that are looked at after every move. More wait for one move for each of them,
// or until nothing else can happen.
const backOffAbove = 32

// maxInTurn is the most active groups that take turns, pod by pod. More are served one whole group after another,
// which keeps each one's plugins in the processor's cache.
const maxInTurn = 256

type groupKey struct {
	scheduler *scheduler
	// volumes tells apart the replicas whose own volumes may let them have other nodes.
	volumes string
	pinned  *state.NodeInfo
}

type group struct {
	groupKey
	priority int32
	pods     []*pod
	// queued is true while it is active or has failed.
	queued bool
	// version is its framework's when it last failed.
	version int
}

func (q *queue) add(p *pod) { q.arrived = append(q.arrived, p) }

// prepare gives a pod's scheduler, as pods stand now and with that pod's volumes.
func (c *cluster) prepare(s *scheduler, p *pod) *scheduler {
	if c.hear(); s.run != c.closed {
		s.schedulerRun = schedulerRun{run: c.closed}
	}
	if s.reopen(c.departures, len(c.snapshot.Nodes())); p.mounts == nil {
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
	if p.stored == nil && p.origin != nil {
		s, mounts := c.schedulerOfSuccessor(ctx, p.template)
		p.mounts = mounts
		return s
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
		switch {
		case p.mounts == nil:
		case p.origin != nil: // another pod may hold the claim of this one alone
			key.volumes = p.origin.Name
		default:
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

// requeue gives another turn to the failed groups that a move bears on: it has left one of their nodes, or their rules count it.
// It reports whether there were any.
func (c *cluster) requeue() bool {
	q, were := &c.queue, len(c.queue.active)
	if len(q.failed) == 0 || q.failedAt == len(c.moves) {
		return false
	}
	c.hear()
	left := c.snapshot.NodeSet(c.departures[q.departures:]...)
	q.failedAt, q.departures = len(c.moves), len(c.departures)
	anyLeft := !left.Empty()
	q.failed = slices.DeleteFunc(q.failed, func(g *group) bool {
		f := g.scheduler.framework
		retry := f.Version() != g.version || anyLeft && f.EligibleSet().Intersects(left)
		if retry {
			q.active = append(q.active, g)
		}
		return retry
	})
	slices.SortStableFunc(q.active[were:], func(a, b *group) int { return cmp.Compare(b.priority, a.priority) })
	return len(q.active) > were
}

// scheduleNext tries one pod. It reports whether there was one to try.
func (c *cluster) scheduleNext(ctx context.Context) bool {
	q := &c.queue
	c.groupArrivals(ctx)
	if few := len(q.failed) <= backOffAbove; (len(q.active) == 0 || few && c.strategy.racing) && (few || len(c.moves)-q.failedAt >= len(q.failed)) {
		c.requeue()
	}
	if len(q.active) == 0 {
		return false
	}
	inTurn := len(q.active) <= maxInTurn
	if c.strategy.racing && (inTurn || q.active[0] != q.last) {
		at := c.strategy.random.IntN(len(q.active))
		q.active[0], q.active[at] = q.active[at], q.active[0]
	}
	g := q.active[0]
	q.last = g
	for len(g.pods) > 0 && g.pods[0].phase != pending {
		g.pods = g.pods[1:]
	}
	switch {
	case len(g.pods) == 0:
		g.queued, q.active = false, q.active[1:]
	case !c.schedule(ctx, c.prepare(g.scheduler, g.pods[0]), g.pods[0]):
		if len(q.failed) == 0 {
			q.failedAt, q.departures = len(c.moves), len(c.departures)
		}
		g.version = g.scheduler.framework.Version()
		q.active, q.failed = q.active[1:], append(q.failed, g)
	case inTurn && len(q.active) > 1 && q.active[1].priority == g.priority:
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
