package simulate

import (
	"context"
	"slices"

	"berth/internal/i18n"
	"berth/internal/scheduling/provision"
	"berth/internal/scheduling/state"
)

// A loss is what one run does to one workload.
type loss struct {
	// deleted counts its pods that go, of which orphans had lost their node, and preempted were the scheduler's victims.
	deleted, orphans, preempted int
	// lost counts the ready ones that go, of which spared cannot have been down with all the others. gained counts those that get ready.
	lost, spared, gained int
	// last is a pod that goes, and missing a successor that is not ready in the end.
	last, missing *pod
	block         *Block
}

// add takes in a run that has settled. Its cluster must be open.
func (d *disruptions) add(ctx context.Context, c *cluster, drain *drain) *ending {
	for _, p := range c.order {
		if p.origin != nil {
			d.addPod(ctx, c, p)
		} else if p.isReady() { // a quota had kept it from being made
			d.of(p.Pod).run.gained++
		}
	}
	for _, p := range c.unmade() {
		of := d.of(p.origin)
		if of.refused = of.refused || c.quotas.exceeded(p.template.PodClass) != nil; of.run.missing == nil {
			of.run.missing = p
		}
	}
	if d.Victims == nil {
		d.Victims = c.victims
	}
	for _, victim := range c.victims {
		d.of(victim).run.preempted++
	}
	if drain != nil {
		d.addDrain(drain)
	}
	end, short := newEnding(c), false
	for _, of := range d.all {
		if of.isTouched(d.snapshot) {
			short = of.add(c, end, d.runs == 0) || short
		}
		of.run = loss{}
	}
	d.AlwaysFewerReady, d.runs = d.AlwaysFewerReady && short, d.runs+1
	return end
}

func (d *disruptions) addPod(ctx context.Context, c *cluster, p *pod) {
	gains := p.isReady() && (p.stored == nil || !p.stored.Ready)
	if p.stored != nil && !gains && (p.active() || p.stored.Terminating) {
		return
	}
	of := d.of(p.origin)
	of.run.gained, of.stirred = of.run.gained+tally(false, gains), of.stirred || !p.origin.Ready
	switch {
	case p.stored == nil:
		of.addSuccessor(ctx, c, p, d.runs == 0)
	case !gains:
		of.run.deleted, of.run.orphans, of.run.lost = of.run.deleted+1, of.run.orphans+tally(false, p.node == nil), of.run.lost+tally(false, p.stored.Ready)
		of.run.last, of.Marks = p, of.Marks|p.stored.Marks
	}
}

func (of *Disruption) addSuccessor(ctx context.Context, c *cluster, p *pod, likely bool) {
	if of.template == nil {
		of.template = p.template
		of.DependsOn = c.schedulerOf(ctx, p).framework.Uncertain()
	}
	if likely && p.active() && p.node != nil {
		of.Landing = append(of.Landing, p.node)
	}
	if !p.active() || p.isReady() || of.run.missing != nil && of.run.missing.phase == pending {
		return
	}
	if of.run.missing = p; p.phase == pending && !of.Stranded {
		f := c.schedulerOf(ctx, p).framework
		of.servedByPool = len(f.Pools(p.Spec.Tolerations)) > 0
		if of.Stranded = !of.servedByPool; of.Stranded && c.snapshot.Objects.PoolsUnknown && p.template.Node == "" && provision.AnyCouldAdd(c.snapshot, f.NodeSelectors()) {
			of.DependsOn = append(of.DependsOn, i18n.T("an autoscaler whose pools Berth does not know"))
		}
	}
}

func (d *disruptions) addDrain(drain *drain) {
	for _, p := range drain.returned() {
		d.of(p.origin).Returns = true
	}
	for i, block := range drain.blocks {
		// One that stood from the start holds whatever else happens.
		if of := d.of(block.Pod); of.run.block == nil || !block.Spent {
			of.run.block = &drain.blocks[i]
		}
	}
	type share struct {
		of     *Disruption
		budget *state.BudgetStatus
	}
	evicted := map[share]int{}
	for _, p := range drain.guarded {
		key := share{d.of(p), drain.budgets[p.PodClass][0]}
		if evicted[key]++; evicted[key] > drain.mostAllowed(key.budget, key.of.Ref) {
			key.of.run.spared++
		}
	}
}

// isTouched leaves out a DaemonSet that only wants fewer pods than it did, or loses no ready one.
func (of *Disruption) isTouched(snapshot *state.Snapshot) bool {
	run := &of.run
	if run.deleted == 0 || !run.last.StaysOnNode() {
		return run.deleted > 0 || run.block != nil
	}
	if run.lost == 0 || run.orphans < run.deleted {
		return run.lost > 0
	}
	for members := range snapshot.OwnedBy(of.Namespace, of.Owner()) {
		for p, n := range snapshot.Bound(members.Pods) {
			if p.Ready || n.Planned {
				return false
			}
		}
	}
	return of.Kind != "Node"
}

// sizeOfEndings bounds the pods and nodes of the endings that one workload keeps.
const sizeOfEndings = 3000

// add reports whether the present run leaves the workload with fewer ready pods.
func (of *Disruption) add(c *cluster, end *ending, likely bool) bool {
	run := &of.run
	final := of.Ready - run.lost + run.gained
	unplaced := run.deleted > 0 && (!isReplaced(run.last.PodClass) || c.jobHasFailed(run.last.origin) || run.missing != nil && run.missing.node == nil)
	short := final < of.Ready || final == 0 && unplaced
	if short && (of.Shortfall == nil || final < of.Final) {
		of.Shortfall = run.shortfall(c)
		of.Shortfall.After = end.after
	}
	if short && run.missing != nil && run.missing.Pod != nil && run.missing.phase == pending &&
		(len(of.PendingAfter)+1)*(len(c.order)+len(c.snapshot.Nodes())) <= sizeOfEndings {
		of.PendingAfter = append(of.PendingAfter, end.after)
	}
	if likely {
		of.Deleted = run.deleted
	}
	if run.block != nil && (of.Block == nil || !run.block.Spent) {
		of.Block = run.block
	}
	of.Lowest, of.Final, of.Best = min(of.Lowest, of.Ready-run.lost+run.spared, final), min(of.Final, final), max(of.Best, final)
	of.Short, of.MayRecover, of.MayPass = of.Short || short, of.MayRecover || !short, of.MayPass || run.block == nil
	of.Preempted, of.runs = max(of.Preempted, run.preempted), of.runs+1
	return final < of.Ready
}

func (run *loss) shortfall(c *cluster) *Shortfall {
	p := run.missing
	if failed := c.jobHasFailed(run.last.origin); p == nil || failed {
		return &Shortfall{Pod: run.last.origin, JobFailed: failed}
	}
	s := &Shortfall{Pod: p.template, FailingRollout: c.rolloutIsFailing(p.origin)}
	switch {
	case slices.Contains(c.quotas.waiting, p):
		s.Quota = c.quotas.exceeded(p.template.PodClass)
	case p.Pod == nil:
		s.Ordered, s.Unready = true, c.awaited(p)
	case p.phase == pending:
		s.Unschedulable = true
	case p.node.Down:
		s.DeadNode = p.node
	default:
		s.Attachment = c.attachedElsewhere(p)
		s.Failing, s.Updated = s.Attachment == nil, p.PodClass != p.origin.PodClass
	}
	return s
}

// unmade lists the successors that their controllers have not been able to make.
func (c *cluster) unmade() []*pod {
	pods := slices.DeleteFunc(slices.Clone(c.quotas.waiting), func(p *pod) bool { return p.origin == nil })
	for _, set := range c.replacements.ordered {
		for _, p := range set.waiting {
			pods = append(pods, p)
		}
	}
	return pods
}
