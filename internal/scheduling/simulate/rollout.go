package simulate

import (
	"context"
	"slices"

	"berth/internal/kinds"
	"berth/internal/scheduling/state"
)

// A syncer is a controller at work on one rollout.
type syncer interface {
	// sync acts once, and reports whether there was anything to do.
	sync() bool
	// done reports whether every pod wanted is updated and ready.
	done() bool
}

// A Step counts a workload's ready pods at one moment.
type Step struct{ Old, New int }

func (s Step) total() int { return s.Old + s.New }

// A rollout is one run of a controller bringing its pods to a template.
type rollout struct {
	simulation *Simulation
	cluster    *cluster
	budget     kinds.Budget
	// fresh is true where the controller makes all its pods as if it had none. refused is true if it can make no new one.
	fresh, refused bool
	// pods is those that it begins with, and all also those that it makes.
	pods, all []*pod
	// oldPods counts those of earlier templates that are not gone.
	oldPods int
	ready   Step
	steps   []Step
	syncer  syncer
	// before is the workload as it stands, if the rollout starts from there.
	before *Side
	// exceeded is the quota that refused the last new pod, if one did.
	exceeded *ExceededQuota
}

// adopt makes a pod the workload's. Its controller hears of it as if it had come from nowhere.
func (r *rollout) adopt(p *pod, observe func(*pod, phase)) {
	r.all = append(r.all, p)
	p.observe = func(p *pod, was phase) {
		r.count(p, was)
		observe(p, was)
	}
	if p.observe(p, gone); p.phase == pending && p.stored != nil {
		r.cluster.queue.add(p)
	}
}

func (r *rollout) count(p *pod, was phase) {
	change := tally(was == ready, p.isReady())
	if p.updated {
		r.ready.New += change
	} else {
		r.ready.Old, r.oldPods = r.ready.Old+change, r.oldPods+tally(was != gone, p.phase != gone)
	}
	if change != 0 && r.steps != nil {
		r.steps = append(r.steps, r.ready)
	}
}

func (r *rollout) create(p *pod) bool { return (!p.updated || r.admits()) && r.cluster.create(p) }

// admits reports whether one more new pod would be created.
func (r *rollout) admits() bool {
	r.exceeded = r.cluster.quotas.exceeded(r.simulation.Side.Pod.PodClass)
	return !r.refused && r.exceeded == nil
}

// A rolloutRequest is what all the runs of one rollout have in common.
type rolloutRequest struct {
	budget kinds.Budget
	// unserved is true if no scheduler takes the new pods.
	refused, unserved bool
	before            *Side
	// contested is true if the new pods need room that pending pods beyond the bystanders may take.
	contested bool
	// outdated tells the pods of earlier templates.
	outdated func(*state.Pod) bool
	// deleted go as the rollout begins.
	deleted    []*state.Pod
	bystanders bystanders
}

// roll makes one run. Its cluster is left open.
func (s *Simulation) roll(ctx context.Context, request *rolloutRequest, strategy strategy) *rollout {
	c := newCluster(s.schedulers, strategy)
	r := &rollout{simulation: s, cluster: c, budget: request.budget, refused: request.refused, before: request.before}
	first := Step{}
	c.unserved = request.unserved
	for _, stored := range s.Pods {
		p := c.follow(stored)
		if p.updated, r.pods = !request.outdated(stored), append(r.pods, p); p.updated {
			p.template, first.New = s.Side.Pod, first.New+tally(false, p.isReady())
		} else {
			first.Old += tally(false, p.isReady())
		}
	}
	request.bystanders.join(c)
	c.addRefused(s.Workload.Ref())
	r.syncer = s.Workload.Controller.start(r)
	r.steps = []Step{first, r.ready}
	for _, stored := range request.deleted {
		c.delete(c.follow(stored))
	}
	c.sync = r.syncer.sync
	c.settle(ctx)
	return r
}

// place makes a run that creates every pod wanted, whatever the quotas say. Its cluster is left open.
func (s *Simulation) place(ctx context.Context, c *cluster) *rollout {
	c.quotas = quotas{}
	r := &rollout{simulation: s, cluster: c, fresh: true}
	r.syncer = s.Workload.Controller.start(r)
	c.sync = r.syncer.sync
	c.settle(ctx)
	return r
}

// firstPending is a pod of the new template that has found no node, or nil.
func (r *rollout) firstPending() *pod {
	if at := slices.IndexFunc(r.all, func(p *pod) bool { return p.updated && p.phase == pending }); at >= 0 {
		return r.all[at]
	}
	return nil
}

func (r *rollout) lowest() int {
	return slices.MinFunc(r.steps, func(a, b Step) int { return a.total() - b.total() }).total()
}
