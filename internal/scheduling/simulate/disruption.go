package simulate

import (
	"math"
	"slices"
	"sync"

	"berth/internal/i18n"
	"berth/internal/scheduling/state"
)

// A Disruption is what evictions, and the preemptions that follow them, do to one workload.
type Disruption struct {
	state.Ref
	// Ready counts its ready pods now. Lowest and Final count them at the worst moment and in the end, each in its
	// worst run, and Best in the end of its best.
	Ready, Lowest, Final, Best int
	// Short is true if some run leaves it fewer ready pods than now or, where it has none, one pod fewer on a node.
	Short, MayRecover bool
	// Stranded is true if one of its new pods finds no node, and no pool could add one.
	Stranded bool
	// Block keeps one of its pods from being drained in some run, and MayPass is true if nothing does in another.
	Block   *Block
	MayPass bool
	// Shortfall is why a pod does not come back, in the worst run.
	Shortfall *Shortfall
	// PendingAfter gives the cluster as runs have left it in which one of its pods finds no node, as many as are cheap to keep.
	PendingAfter []func() *state.Snapshot
	// Deleted counts its pods that go in the likely run, and Preempted those that the scheduler deletes in the worst.
	Deleted, Preempted int
	// Landing has a node for each of its new pods that finds one in the likely run.
	Landing []*state.NodeInfo
	// RacesForQuota is true if, in some run, a quota refuses a pod of another workload of its namespace. That one may also come first.
	RacesForQuota bool
	// Returns is true if, in some run, one lands on a node that has been drained.
	Returns bool
	// Class is that of one of its pods.
	Class *state.PodClass
	// Marks are those of all its pods that go.
	Marks state.Marks
	// ScaleUp is the pools whose new nodes would let it through. LimitedPools could, but for their limits.
	ScaleUp, LimitedPools []state.Pool
	// DependsOn is what else than the scheduler's choice and those pools decides how it ends.
	DependsOn []i18n.Text

	// template is like its first new pod.
	template *state.Pod
	// runs counts those that have touched it, and run is what the present one has done to it.
	runs int
	run  loss
	// stirred is set once a pod of it that was not ready has gone or got ready.
	stirred, servedByPool bool
	// refused is set once a run has ended with one of its pods waiting for a quota.
	refused bool
}

// A Shortfall is why a workload has fewer pods in the end. With none of its parts set, nothing makes the pod again.
type Shortfall struct {
	Stall
	// Pod is like the one that does not come back.
	Pod       *state.Pod
	JobFailed bool
	// Ordered is true where a StatefulSet does not make it before an earlier one, which is Unready if it exists.
	Ordered bool
	// Failing is true where it starts and does not get ready. Updated is true if it is of a later revision than the pod that it replaces.
	Failing, Updated bool
	// FailingRollout is true where its rollout is under way and has a failing pod, so that no edit would get through.
	FailingRollout bool
	// After gives the cluster as that run left it.
	After func() *state.Snapshot
}

// An ending is the pods at the end of one run.
type ending struct {
	pods  []*pod
	after func() *state.Snapshot
}

func newEnding(c *cluster) *ending {
	pods, snapshot := c.order, c.snapshot
	return &ending{pods, sync.OnceValue(func() *state.Snapshot {
		after := snapshot.Fork()
		commit(pods, after, "", nil)
		for _, p := range pods {
			if p.stored == nil && p.origin != nil && p.phase == pending {
				after.SetPod(&state.Pod{PodClass: p.PodClass, Name: p.origin.Name, Claims: p.Claims, Created: p.origin.Created})
			}
		}
		return after
	})}
}

// Disruptions is what a displacement does to all workloads.
type Disruptions struct {
	// Disrupted is the workloads that lose a pod in any run, or block a drain.
	Disrupted []*Disruption
	// Victims is the pods that are preempted, in the first run in which any are.
	Victims []*state.Pod
	// MostPending is how many new pods find none of today's nodes, in the worst run.
	MostPending int
	// AlwaysFewerReady is true if some workload is left with fewer ready pods in every run, whatever pools add.
	AlwaysFewerReady bool
}

// disruptions gathers them run by run.
type disruptions struct {
	Disruptions
	snapshot   *state.Snapshot
	all        []*Disruption
	byWorkload map[state.Ref]*Disruption
	byClass    map[*state.PodClass]*Disruption
	runs       int
}

func newDisruptions(snapshot *state.Snapshot) disruptions {
	return disruptions{
		Disruptions: Disruptions{AlwaysFewerReady: true}, snapshot: snapshot,
		byWorkload: map[state.Ref]*Disruption{}, byClass: map[*state.PodClass]*Disruption{},
	}
}

// of gives the entry of a pod's workload.
func (d *disruptions) of(p *state.Pod) *Disruption {
	if of := d.byClass[p.PodClass]; of != nil {
		return of
	}
	ref := p.Workload()
	of := d.byWorkload[ref]
	if of == nil {
		ready := d.snapshot.CountReady(ref)
		of = &Disruption{Ref: ref, Class: p.PodClass, Ready: ready, Lowest: ready, Final: math.MaxInt}
		d.byWorkload[ref], d.all = of, append(d.all, of)
	}
	if p.Owner.Kind != "" { // bare pods share a class
		d.byClass[p.PodClass] = of
	}
	return of
}

// widen takes the workloads of contested classes to end anywhere from their lowest to all that they have.
func (d *disruptions) widen(contested map[*state.PodClass]bool) {
	for class := range contested {
		if of := d.byClass[class]; of != nil && of.runs > 0 {
			of.Final, of.Best = min(of.Final, of.Lowest), max(of.Best, of.Ready)
			of.Short, of.MayRecover, of.MayPass = of.Short || of.Final < of.Ready, true, of.MayPass || of.Block != nil && of.Block.Spent
		}
	}
}

// conclude counts the runs that have left a workload alone.
func (d *disruptions) conclude() {
	d.all = slices.DeleteFunc(d.all, func(of *Disruption) bool { return of.runs == 0 })
	refused := map[string]int{}
	for _, of := range d.all {
		refused[of.Namespace] += tally(false, of.refused)
	}
	for _, of := range d.all {
		if of.RacesForQuota = refused[of.Namespace] > tally(false, of.refused); of.runs < d.runs {
			of.Final, of.Best, of.MayRecover, of.MayPass = min(of.Final, of.Ready), max(of.Best, of.Ready), true, true
		}
	}
	d.Disrupted = d.all
}

// doubtsOfController is for a workload that is taken to make a new pod.
func (of *Disruption) doubtsOfController(snapshot *state.Snapshot) []i18n.Text {
	owner, controller := of.template.Owner, snapshot.ControllerOf(of.template.PodClass)
	builtIn := owner.Group == "apps" || owner.Kind == "ReplicationController"
	switch {
	case !builtIn && (controller == nil || !controller.Known):
		return []i18n.Text{i18n.T("whether its %s makes a deleted pod again, which Berth does not know", owner.Kind)}
	case controller != nil && controller.Rolling && (of.stirred || of.isUnsettled(snapshot)):
		return []i18n.Text{i18n.T("its rollout, which is under way")}
	}
	return nil
}

// isUnsettled reports whether one of its pods is starting, or stopping on a node that is up.
func (of *Disruption) isUnsettled(snapshot *state.Snapshot) bool {
	for members := range snapshot.OwnedBy(of.Namespace, of.Owner()) {
		for p, n := range snapshot.Bound(members.Pods) {
			if !n.Down && (p.Terminating || p.Starting(snapshot.Objects.Now)) {
				return true
			}
		}
	}
	return false
}
