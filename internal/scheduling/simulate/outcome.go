package simulate

import (
	"context"
	"slices"

	"berth/internal/i18n"
	"berth/internal/kinds"
	"berth/internal/scheduling/plugins"
	"berth/internal/scheduling/state"
)

// An Outcome says whether a rollout ends.
type Outcome string

// Finishes and Stalls hold whatever the scheduler chooses.
const (
	Finishes Outcome = "finishes"
	Stalls   Outcome = "stalls"
	Depends  Outcome = "depends"
)

// A RolloutResult is what comes of a controller bringing its pods to a template.
type RolloutResult struct {
	Outcome Outcome
	// Stall is why the rollout stalls on today's nodes, in the first run that does. It is nil if none does.
	Stall *Stall
	// MayFinish is true if some run finishes on today's nodes. With AwaitsEviction, none does before pods are evicted from a node that is down.
	MayFinish, AwaitsEviction bool
	// ScaleUp is the pools whose new nodes cure the stall, and PlacesAll those whose new nodes take every pod wanted.
	ScaleUp, PlacesAll []state.Pool
	// DependsOn is what else than the scheduler's choice and those pools decides the outcome.
	DependsOn []i18n.Text

	// Ready counts the workload's ready pods now. Lowest and Final count them at the worst moment and in the end, each in its worst run.
	Ready, Lowest, Final int
	// Lost is how many fewer are ready for good, unless a known pool cures that.
	Lost int
	// Steps is of the run with the worst end, and Landing of the likely one.
	Steps   []Step
	Landing []*state.NodeInfo

	// Preempted is the pods that the scheduler deletes to make room, in the first run in which it does.
	Preempted []*state.Pod
	// MaySpare is true if some run preempts nothing, and MayRepeat if a victim's successor may have to be preempted in its turn.
	MaySpare, MayRepeat bool
	// Stuck is the pods of an older template that the controller will not replace, and that hold it up.
	Stuck []*state.Pod
}

// RollOut plays the controller under a budget, with the likely choices and then with adverse ones. The simulation must
// be of the update's later side.
func (s *Simulation) RollOut(ctx context.Context, u *Update, budget kinds.Budget) (RolloutResult, error) {
	templateChanges := u.Restarts || !s.Side.ReplacesPods() && u.Before.Pod.PodClass != u.After.Pod.PodClass
	request := &rolloutRequest{budget: budget, refused: u.Refused, outdated: func(p *state.Pod) bool { return s.outdated(p, templateChanges) }}
	if u.Restarts {
		request.before = &u.Before
	}
	result := RolloutResult{Stuck: s.stuckPods(request), DependsOn: slices.Clone(u.Uncertain)}
	if !s.Side.ReplacesPods() {
		return s.leaveRunning(ctx, u, result, templateChanges)
	}
	if u.DeletesStuckPods {
		request.deleted = result.Stuck
	}
	s.request = request
	if s.sample(ctx, request, &result); result.Stall == nil || !result.Stall.Unschedulable {
		result.PlacesAll = s.poolsToPlaceAll(ctx)
	}
	result.MayRepeat = s.schedulers.victimMayReturn
	result.DependsOn = append(result.DependsOn, s.Framework.Uncertain()...) // only now, since a run may have met more
	if result.Stall == nil && !u.DeletesStuckPods {
		result.Stuck = nil
	}
	if result.MayFinish {
		result.DependsOn = slices.Concat(result.DependsOn, s.doubts(ctx, u), s.doubtOfClaims(), s.doubtsOfOtherPods(request))
	}
	if result.Stall != nil && u.MayRevert {
		result.DependsOn = append(result.DependsOn, i18n.T("whether this is the very template that its older pods run, which would then stay"))
	}
	full := func(q state.Quota) bool { return q.NoReplicaSet }
	if u.Restarts && s.Workload.Kind == "Deployment" && slices.ContainsFunc(s.Snapshot.Objects.Quotas, full) {
		result.DependsOn = append(result.DependsOn, i18n.T("whether this template still has a ReplicaSet, since a ResourceQuota allows no more of them"))
	}
	if len(result.ScaleUp) == 0 {
		result.Lost = max(0, min(result.Ready, s.mostReady())-result.Final)
	}
	result.decide(s)
	return result, ctx.Err()
}

func (r *RolloutResult) decide(s *Simulation) {
	if r.Stall != nil && r.Stall.Unschedulable && s.Snapshot.Objects.PoolsUnknown && s.takesNewNodes() {
		r.DependsOn = append(r.DependsOn, i18n.T("an autoscaler whose pools Berth does not know"))
	}
	switch {
	case len(r.DependsOn)+len(r.ScaleUp) > 0 || r.Stall != nil && r.MayFinish:
		r.Outcome = Depends
	case r.Stall != nil:
		r.Outcome = Stalls
	default:
		r.Outcome = Finishes
	}
}

func (s *Simulation) sample(ctx context.Context, request *rolloutRequest, result *RolloutResult) {
	var nodes []*state.NodeInfo
	for _, n := range s.Snapshot.Bound(s.Pods) {
		nodes = append(nodes, n)
	}
	occupied, roomy := s.Snapshot.NodeSet(nodes...), s.hasRoomBeside(ctx)
	freed := nodes
	if !roomy && s.Snapshot.HasPodBelow(s.Side.Pod.Priority()) {
		freed = slices.Concat(nodes, s.Framework.Eligible())
	}
	request.bystanders = s.schedulers.findBystanders(ctx, reach{s.Pods, []*plugins.Framework{s.Framework}, freed})
	request.contested = !roomy && request.bystanders.capped
	anyChoice := roomy && !request.bystanders.compete && !s.Framework.SpansNodes() && len(s.replicas) == 0 &&
		!s.Framework.EligibleSet().Intersects(s.Snapshot.DownNodes())
	stalledRun := 0
	s.schedulers.repeat(ctx, anyChoice, func(run int) *cluster {
		if result.Stall == nil {
			stalledRun = run
		}
		r := s.roll(ctx, request, strategyFor(run, s.Wanted, occupied))
		if result.add(ctx, r, run == 0); run == 0 {
			s.likely = r.cluster.order
		}
		return r.cluster
	})
	if s.scaled = (scaleUp{}); result.Stall != nil && result.Stall.Unschedulable && s.mayScaleUp() {
		s.scaleUpStall(ctx, request, result, func(grown *Simulation) strategy {
			return strategyFor(stalledRun, s.Wanted, grown.Snapshot.NodeSet(nodes...))
		})
	}
	if result.Stall != nil && !result.MayFinish {
		s.awaitEvictions(ctx, request, result, occupied)
	}
	if s.mayBeUnserved() {
		unserved := *request
		unserved.unserved = true
		r := s.roll(ctx, &unserved, strategyFor(0, s.Wanted, occupied))
		result.add(ctx, r, false)
		r.cluster.close()
	}
}

// mayBeUnserved reports whether the pods ask for a scheduler that has placed no pod, and so may not exist.
func (s *Simulation) mayBeUnserved() bool {
	if s.Side.Pod.ByDefaultScheduler() || s.Side.Pod.Node != "" {
		return false
	}
	for members := range s.Snapshot.Classes() {
		if members.Class.Spec.SchedulerName == s.Side.Pod.Spec.SchedulerName && slices.ContainsFunc(members.Pods, func(p *state.Pod) bool { return p.Node != "" }) {
			return false
		}
	}
	return true
}

func (r *RolloutResult) add(ctx context.Context, run *rollout, likely bool) {
	lowest, final := run.lowest(), run.ready.total()
	if likely {
		r.Ready, r.Lowest, r.Final, r.Steps, r.Landing = run.steps[0].total(), lowest, final, run.steps, landingOf(run.all)
	}
	if final < r.Final || final == r.Final && lowest < r.Lowest {
		r.Steps = run.steps
	}
	r.Lowest, r.Final = min(r.Lowest, lowest), min(r.Final, final)
	if r.MaySpare = r.MaySpare || len(run.cluster.victims) == 0; r.Preempted == nil {
		r.Preempted = run.cluster.victims
	}
	switch {
	case run.syncer.done():
		r.MayFinish = true
	case r.Stall == nil:
		r.Stall = run.stall(ctx)
	}
}

// mostReady is how many ready pods the workload could keep: one that is in mid-surge loses the others anyhow.
func (s *Simulation) mostReady() int {
	if !s.Workload.Controller.PinsPods() {
		return s.Wanted
	}
	nodes := map[string]bool{}
	for _, p := range s.Pods {
		nodes[p.Node] = true
	}
	return len(nodes)
}

// outdated reports whether a pod was made from another template than the simulation's.
func (s *Simulation) outdated(p *state.Pod, templateChanges bool) bool {
	if revision, found := p.Labels.Lookup(s.Workload.RevisionLabel); found {
		return revision != s.Side.Pod.Labels.Get(s.Workload.RevisionLabel)
	}
	return templateChanges
}

// stuckPods lists the old pods that are not ready, where the controller waits for them. One on a node that is down would not go.
func (s *Simulation) stuckPods(request *rolloutRequest) []*state.Pod {
	style, rolls := s.Side.Style, s.Side.ReplacesPods()
	waits := style == kinds.OnDelete || style == kinds.Never && s.Workload.Controller.Interchangeable() || rolls && s.Workload.ordered
	if !waits || s.Workload.isPod() {
		return nil
	}
	// A pod below the partition would come back as it is.
	held := map[*state.Pod]bool{}
	for _, one := range s.replicas[:min(len(s.replicas), request.budget.Partition)] {
		held[one.pod] = true
	}
	return slices.DeleteFunc(slices.Clone(s.Pods), func(p *state.Pod) bool {
		n := s.Snapshot.NodeOf(p)
		failing := rolls && n != nil && !n.Down && !p.Ready && !p.Terminating && !p.Starting(s.Snapshot.Objects.Now)
		return held[p] || !request.outdated(p) || !p.Pending() && !failing
	})
}
