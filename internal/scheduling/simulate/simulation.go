package simulate

import (
	"context"
	"slices"

	"berth/internal/scheduling/plugins"
	"berth/internal/scheduling/state"
)

// A Simulation places all the pods of one side of an update, with the workload's present pods gone.
// Between its steps the framework holds the cluster as it is. It is not safe for concurrent use.
type Simulation struct {
	Snapshot  *state.Snapshot
	Framework *plugins.Framework
	Workload  *Workload
	Side      *Side
	// Pods is the workload's present pods, the newest first.
	Pods []*state.Pod

	// Wanted is the number of pods that the controller would run.
	Wanted int
	// Feasible is the nodes that fit the first pod.
	Feasible []*state.NodeInfo
	// Placed holds a node for each pod that found one.
	Placed []*state.NodeInfo
	// Unplaced says why the first pod that found no node did not, as pods stood then. Where none is wanted, it is about one more.
	Unplaced Diagnosis
	// Pools could add a node for the first pod, and ScaleUp for the first that found none.
	Pools, ScaleUp []state.Pool

	schedulers *schedulers
	replicas   []replica
	// unplaced is the first pod that found no node. likely is the pods at the end of the likely run.
	unplaced *pod
	likely   []*pod
	// request is of the last rollout, and scaled what pools add to it.
	request *rolloutRequest
	scaled  scaleUp
}

func newSimulation(ctx context.Context, snapshot *state.Snapshot, w *Workload, side *Side) *Simulation {
	s := &Simulation{Snapshot: snapshot, Workload: w, Side: side, Pods: w.Pods(snapshot)}
	s.schedulers = newSchedulers(snapshot, s.Pods)
	if s.Framework = s.schedulers.schedulerFor(ctx, side.Pod, w.Controller.PinsPods()).framework; ctx.Err() == nil {
		s.Wanted, s.replicas = w.Controller.replicas(s)
	}
	return s
}

// Run simulates one side of an update.
func Run(ctx context.Context, snapshot *state.Snapshot, w *Workload, side *Side) (*Simulation, error) {
	s := newSimulation(ctx, snapshot, w, side)
	if ctx.Err() != nil {
		return nil, ctx.Err()
	}
	s.Framework.UpdateBound(s.Pods, -1)
	s.useAnyReplica()
	s.Feasible = state.Where(s.Framework.Eligible(), func(n *state.NodeInfo) bool { return ctx.Err() == nil && s.Framework.Fits(n) })
	if s.Pools = s.servingPools(); s.Wanted == 0 && len(s.Feasible) == 0 {
		_, s.Unplaced.Rejections, _ = s.Framework.Diagnose(ctx) // the context's error is given below
	}
	s.Framework.UpdateBound(s.Pods, 1)
	// Scores cost more, and matter to the count only where some pod finds no node.
	if s.placeAll(ctx, nextNode); len(s.Placed) < s.Wanted && len(s.Placed) > 0 && s.Framework.SpansNodes() {
		s.placeAll(ctx, highestScore)
	}
	return s, ctx.Err()
}

// placeAfresh makes a run that creates every pod wanted, with the present ones gone. Its cluster is left open.
func (s *Simulation) placeAfresh(ctx context.Context, choice choice) *rollout {
	c := newCluster(s.schedulers, newStrategy(0, choice, s.Wanted))
	for _, stored := range s.Pods {
		p := c.follow(stored)
		p.observe = func(*pod, phase) {}
		c.remove(p)
	}
	c.kubelets = kubelets{}
	return s.place(ctx, c)
}

func (s *Simulation) placeAll(ctx context.Context, choice choice) {
	r := s.placeAfresh(ctx, choice)
	c := r.cluster
	defer c.close()
	s.Placed, s.unplaced, s.ScaleUp, s.likely = landingOf(r.all), r.firstPending(), nil, nil
	if s.unplaced == nil {
		s.likely = c.order
		return
	}
	s.Unplaced = c.diagnose(ctx, s.unplaced)
	s.ScaleUp = s.servingPools()
}

// hasRoomBeside reports whether all the pods wanted fit beside the present ones, with nobody preempted.
func (s *Simulation) hasRoomBeside(ctx context.Context) bool {
	c := newCluster(s.schedulers, newStrategy(0, nextNode, s.Wanted))
	defer c.close()
	c.preempts = false
	return s.place(ctx, c).firstPending() == nil
}

// servingPools lists the pools that could add a node for one more pod, as pods stand now.
func (s *Simulation) servingPools() []state.Pool {
	if s.Workload.Controller.PinsPods() {
		return nil
	}
	return s.Framework.Pools(s.Side.Pod.Spec.Tolerations)
}

// Diagnose judges one more pod on the cluster as it is. It has the volumes of a replica in trouble, if there is one.
func (s *Simulation) Diagnose(ctx context.Context) ([]*state.NodeInfo, []plugins.Rejection, error) {
	pending := slices.IndexFunc(s.replicas, func(r replica) bool { return r.pod != nil && r.pod.Pending() })
	switch {
	case s.unplaced != nil && s.unplaced.mounts != nil:
		s.Framework.Volumes().Use(s.unplaced.mounts)
	case pending >= 0:
		s.Framework.Volumes().Use(s.replicas[pending].mounts)
	default:
		s.useAnyReplica()
	}
	if !s.Workload.isPod() {
		s.Framework.IgnoreNominations(nil)
		defer s.Framework.IgnoreNominations(s.Pods)
	}
	return s.Framework.Diagnose(ctx)
}

// DisruptionsAllowed counts the workload's own pods as healthy, because a rollout's budget covers those that are not.
func (s *Simulation) DisruptionsAllowed(budget *state.DisruptionBudget) int {
	expected, healthy := s.Snapshot.CountCovered(budget, s.Pods)
	return budget.DisruptionsAllowed(expected+s.Wanted, healthy+s.Wanted)
}

// Commit writes the end of the likely rollout into the snapshot, which must be the caller's own. Where no pods are
// replaced, it swaps the present ones for later ones, if all of those find a node. The new pods' names begin with the prefix.
func (s *Simulation) Commit(prefix string) {
	var owned *state.PodClass
	if s.Workload.Controller.Interchangeable() && !s.Workload.isPod() {
		owned = s.Side.Pod.OwnedBy(s.Workload.Owner)
	}
	commit(s.likely, s.Snapshot, prefix, owned)
	s.scaled.commit(s.Snapshot)
}
