package simulate

import (
	"context"
	"slices"

	"berth/internal/scheduling/state"
)

// A Block is why the Eviction API refuses a pod for as long as a drain waits.
type Block struct {
	Pod *state.Pod
	// Budgets cover the pod, as they stood at the start. More than one is a block in itself.
	Budgets []*state.BudgetStatus
	// Healthy counts the pods of a single budget then. Spent is true if that is fewer than at the start.
	Healthy int
	Spent   bool
}

// A drain is kubectl at work on nodes that have been cordoned. It takes one at a time, evicts all its pods as budgets
// allow, and waits for them to be gone, never for their successors.
type drain struct {
	c       *cluster
	budgets map[*state.PodClass][]*state.BudgetStatus
	// nodes are in their order, and next is the first that has not begun.
	nodes []string
	next  int
	// waiting are on the present node, and have been refused so far. leaving are not gone yet.
	waiting, leaving []*pod
	// retry is set if a refused pod may pass by now.
	retry  bool
	health map[*state.BudgetStatus]*health
	blocks []Block
	// guarded is the ready pods that a budget has let go.
	guarded []*state.Pod
	// refused has the budgets that have made a pod wait.
	refused map[*state.BudgetStatus]bool
}

// health is how a budget's count of healthy pods has changed. gained has those that were not ready at the start.
type health struct {
	change int
	gained []*state.Pod
}

func newDrain(c *cluster, budgets map[*state.PodClass][]*state.BudgetStatus) *drain {
	d := &drain{c: c, budgets: budgets, health: map[*state.BudgetStatus]*health{}, refused: map[*state.BudgetStatus]bool{}}
	c.sync, c.watch = d.sync, d.count
	return d
}

// run gives up on a node once nothing more happens, as kubectl does at its timeout, and goes on to the next. wait is what happens before that.
func (d *drain) run(ctx context.Context, nodes []string, wait func()) {
	d.nodes = nodes
	d.c.settle(ctx)
	for wait(); len(d.waiting) > 0 && ctx.Err() == nil; d.c.settle(ctx) {
		for _, p := range d.waiting {
			budgets := d.budgets[p.origin.PodClass]
			block := Block{Pod: p.origin, Budgets: budgets, Healthy: d.healthy(budgets[0])}
			block.Spent = len(budgets) == 1 && block.Healthy < budgets[0].Healthy
			d.blocks, d.c.waited = append(d.blocks, block), d.c.waited || block.Spent
		}
		d.waiting = nil
	}
}

func (d *drain) sync() bool {
	if d.retry {
		were := len(d.waiting)
		d.retry, d.waiting = false, slices.DeleteFunc(d.waiting, d.evict)
		if len(d.waiting) < were {
			return true
		}
	}
	// With --skip-wait-for-delete-timeout it does not wait for a node that is down.
	for len(d.leaving) > 0 && (d.leaving[0].phase == gone || d.leaving[0].node.Down) {
		d.leaving = d.leaving[1:]
	}
	if len(d.waiting)+len(d.leaving) > 0 || d.next == len(d.nodes) {
		return false
	}
	pods := slices.Clone(d.c.podsOn(d.c.snapshot.NodeInfo(d.nodes[d.next]), func(p *state.Pod) bool { return !p.StaysOnNode() }))
	if slices.SortFunc(pods, byImportance); d.c.strategy.racing {
		shuffle(&d.c.strategy, pods)
	}
	for _, p := range pods {
		d.waiting = append(d.waiting, d.c.follow(p))
	}
	d.next, d.retry = d.next+1, true
	return true
}

// evict reports whether the Eviction API has let the pod go.
func (d *drain) evict(p *pod) bool {
	if p.origin != nil && p.active() && p.isRunning() && !d.allows(p) {
		d.refused[d.budgets[p.origin.PodClass][0]] = true
		return false
	}
	if p.stored != nil && p.isReady() && len(d.budgets[p.PodClass]) > 0 {
		d.guarded = append(d.guarded, p.stored)
	}
	d.c.delete(p)
	d.leaving = append(d.leaving, p)
	return true
}

// isRunning is false in the phase Pending, in which no budget is read.
func (p *pod) isRunning() bool {
	return p.Mounted || p.phase == ready || p.stored == nil && p.phase == unready
}

func (d *drain) allows(p *pod) bool {
	budgets := d.budgets[p.origin.PodClass]
	if len(budgets) != 1 {
		return len(budgets) == 0
	}
	b, healthy := budgets[0], d.healthy(budgets[0])
	if desired := b.DesiredHealthy(b.Expected); !p.isReady() && (b.AlwaysEvictsUnready || b.Expected > 0 && desired > 0 && healthy >= desired) {
		return true
	}
	return b.DisruptionsAllowed(b.Expected, healthy) > 0
}

func (d *drain) healthy(b *state.BudgetStatus) int {
	if h := d.health[b]; h != nil {
		return b.Healthy + h.change
	}
	return b.Healthy
}

func (d *drain) count(p *pod, was phase) {
	change := tally(was == ready, p.isReady())
	if d.retry = d.retry || change > 0 || !p.active(); change == 0 || p.origin == nil {
		return
	}
	for _, b := range d.budgets[p.origin.PodClass] {
		if d.health[b] == nil {
			d.health[b] = &health{}
		}
		if d.health[b].change += change; change > 0 && !p.origin.Ready {
			d.health[b].gained = append(d.health[b].gained, p.origin)
		}
	}
}

// raced reports whether pods have waited for a budget that several workloads share. Another order could block others.
func (d *drain) raced() bool {
	for b := range d.refused {
		workloads := map[state.Ref]bool{}
		for members := range b.Selected(d.c.snapshot) {
			workloads[members.Pods[0].Workload()] = true
		}
		if len(workloads) > 1 && d.health[b] != nil {
			return true
		}
	}
	return false
}

// mostAllowed bounds how far a budget has let a workload's ready pods fall, however slowly their successors start.
func (d *drain) mostAllowed(b *state.BudgetStatus, workload state.Ref) int {
	healthy := b.Healthy
	for _, p := range d.health[b].gained {
		healthy += tally(false, p.Workload() != workload)
	}
	return b.DisruptionsAllowed(b.Expected, healthy)
}

// returned lists the pods that have come to the drained nodes, and are there in the end.
func (d *drain) returned() (pods []*pod) {
	for _, p := range d.c.order {
		if (p.stored == nil || p.stored.Pending()) && p.origin != nil && p.active() && p.node != nil && p.node.Object.Spec.Unschedulable && slices.Contains(d.nodes, p.Node) {
			pods = append(pods, p)
		}
	}
	return pods
}
