package simulate

import (
	"context"
	"math"
	"slices"
	"strconv"

	"berth/internal/scheduling/state"
)

// A cluster is one run of the controllers, the scheduler and the kubelets, from a snapshot until nothing more happens.
// Rollouts and evictions are both played on it. It must be closed before the next run begins.
type cluster struct {
	*schedulers
	strategy strategy
	// sync lets the controller of a rollout act once, and reports whether it did.
	sync func() bool
	// watch, if set, hears of each pod that has left a phase.
	watch func(p *pod, was phase)
	// preempts is false for a run that asks only about free room.
	preempts bool
	// unserved is true if no scheduler takes the updated pods.
	unserved bool

	// order has each pod that the run has made or followed.
	order []*pod
	// lowestBound is the lowest priority of the pods that it has bound.
	lowestBound int32

	queue        queue
	kubelets     kubelets
	quotas       quotas
	replacements replacements
	// victims is the stored pods that were preempted. preempted has their workloads, and disrupted counts them by budget.
	victims   []*state.Pod
	preempted map[state.Ref]bool
	disrupted map[*allowance]int
	// waited is set once a pod has found no free room or no volume, or has come close to that.
	waited bool
	// byChance is set if another run may get further than this one, even if it moves no pod.
	byChance bool
	// ample is set if the run has left so much room that other choices would end alike.
	ample bool
}

func newCluster(shared *schedulers, strategy strategy) *cluster {
	clear(shared.followed)
	clear(shared.boundOn)
	shared.moves = shared.moves[:0]
	return &cluster{
		schedulers: shared, strategy: strategy, sync: func() bool { return false }, preempts: true,
		lowestBound: math.MaxInt32,
		quotas:      newQuotas(shared),
	}
}

func (c *cluster) close() { c.undo() }

// settle goes on until nobody can act.
func (c *cluster) settle(ctx context.Context) {
	// Controllers and the scheduler take milliseconds, and pods seconds to stop and to start.
	actors := []func() bool{c.sync, func() bool { return c.scheduleNext(ctx) }, c.createRefused, c.stopPods, c.startPods}
	racers := len(actors)
	if c.strategy.slowStop {
		slices.Reverse(actors[racers-2:])
	}
	if c.strategy.slowStop || c.strategy.slowStart {
		racers--
	}
	actors = append(actors, c.requeue) // groups that back off come last
	for ctx.Err() == nil {
		if c.strategy.racing {
			shuffle(&c.strategy, actors[:racers])
		}
		if c.work++; !slices.ContainsFunc(actors, func(act func() bool) bool { return act() }) {
			return
		}
	}
}

// follow gives a pod of the snapshot, or one that the plugins have heard of.
func (c *cluster) follow(stored *state.Pod) *pod {
	if p := c.followed[stored]; p != nil {
		return p
	}
	p := &pod{Pod: stored, stored: stored, origin: stored, node: c.snapshot.NodeOf(stored)}
	c.followed[stored], c.order = p, append(c.order, p)
	switch {
	case stored.Terminating:
		p.phase, c.kubelets.terminating = terminating, append(c.kubelets.terminating, p)
	case stored.Node == "":
	case p.node == nil: // the pod garbage collector deletes it
		p.phase, c.kubelets.terminating = terminating, append(c.kubelets.terminating, p)
	case stored.Ready && !p.node.Down:
		p.phase = ready
	case stored.Starting(c.snapshot.Objects.Now) || !stored.Mounted && c.attachedElsewhere(p) != nil:
		p.phase, c.kubelets.starting = starting, append(c.kubelets.starting, p)
	default:
		p.phase = unready
	}
	return p
}

func (c *cluster) setPhase(p *pod, is phase) {
	was := p.phase
	if p.phase = is; c.watch != nil {
		c.watch(p, was)
	}
	switch {
	case p.observe != nil:
		p.observe(p, was)
	case is == ready:
		c.resume(p)
	case is == replacedAt(p.PodClass):
		c.replace(p)
	}
}

// create admits a pod that is like its template, and queues it. It reports whether the quotas had room.
func (c *cluster) create(p *pod) bool {
	if !c.quotas.charge(p.template.PodClass) {
		return false
	}
	made := &state.Pod{PodClass: p.template.PodClass, Name: "/" + strconv.Itoa(len(c.order)), Claims: p.template.Claims, Created: math.MaxInt64}
	if p.mounts != nil {
		made.Claims = claimsOf(p.template, p.mounts)
	}
	p.Pod, c.order = made, append(c.order, p)
	c.queue.add(p)
	return true
}

func (c *cluster) bind(s *scheduler, p *pod, n *state.NodeInfo) {
	if p.stored != nil {
		p.Pod = new(*p.Pod) // the snapshot's stays as it is
	}
	p.Node, p.NominatedNode, p.Unschedulable, c.followed[p.Pod] = n.Name, "", nil, p
	p.node, c.boundOn[n.Slot], c.lowestBound = n, append(c.boundOn[n.Slot], p), min(c.lowestBound, p.Priority())
	bindings, unbind := s.framework.Volumes().Bind(n)
	p.bindings, c.moves = bindings, append(c.moves, move{p.Pod, n, 1, unbind})
	c.kubelets.starting = append(c.kubelets.starting, p)
	c.setPhase(p, starting)
}

// delete leaves a pod that has a node to its kubelet. It holds its room till then, and counts in no spread.
func (c *cluster) delete(p *pod) {
	if !p.active() {
		return
	}
	if p.stored != nil && p.stored.Mounted {
		c.followWaiting(p)
	}
	if c.setPhase(p, terminating); p.node == nil {
		c.remove(p)
		return
	}
	was := p.Pod
	p.Pod = new(*was) // the plugins know it as it was
	p.Terminating, p.Ready, c.followed[p.Pod] = true, false, p
	c.moves = append(c.moves, move{pod: was, node: p.node, delta: -1}, move{pod: p.Pod, node: p.node, delta: 1})
	c.kubelets.terminating = append(c.kubelets.terminating, p)
}

func (c *cluster) remove(p *pod) {
	if p.node != nil {
		c.moves = append(c.moves, move{pod: p.Pod, node: p.node, delta: -1})
	}
	c.quotas.release(p.PodClass)
	c.setPhase(p, gone)
}

// podsOn lists the pods that hold room on a node now. The list is good until the next call.
func (c *cluster) podsOn(n *state.NodeInfo, which func(*state.Pod) bool) []*state.Pod {
	pods := c.search.pods[:0]
	for _, stored := range n.Pods {
		if !which(stored) {
			continue
		}
		if p := c.followed[stored]; p == nil {
			pods = append(pods, stored)
		} else if p.phase != gone {
			pods = append(pods, p.Pod)
		}
	}
	for _, p := range c.boundOn[n.Slot] {
		if p.phase != gone && which(p.Pod) {
			pods = append(pods, p.Pod)
		}
	}
	c.search.pods = pods
	c.work += len(n.Pods) / 4
	return pods
}
