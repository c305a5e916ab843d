package simulate

import (
	"context"
	"slices"
	"strconv"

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
	// Pools could add a node for the first pod, and ScaleUp for the first that found none.
	Pools, ScaleUp []state.Pool

	replicas, unplaced []replica
}

// Run simulates one side of an update.
func Run(ctx context.Context, snapshot *state.Snapshot, w *Workload, side *Side) (*Simulation, error) {
	framework, err := plugins.NewFramework(ctx, snapshot, side.Pod, w.Controller.PinsPods())
	if err != nil {
		return nil, err
	}
	s := &Simulation{Snapshot: snapshot, Framework: framework, Workload: w, Side: side, Pods: w.Pods(snapshot)}
	s.Wanted, s.replicas = w.Controller.replicas(s)
	framework.IgnoreNominations(s.Pods)
	framework.UpdateBound(s.Pods, -1)
	s.useAnyReplica()
	s.Feasible = state.Where(framework.Eligible(), func(n *state.NodeInfo) bool { return ctx.Err() == nil && framework.Fits(n) })
	s.Pools = s.servingPools()
	s.create(ctx)
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	framework.UpdateBound(s.Pods, 1)
	return s, nil
}

func (s *Simulation) create(ctx context.Context) {
	sched := newScheduler(s.Snapshot, s.Framework)
	defer sched.undo()
	s.Workload.Controller.create(ctx, s, sched)
	for _, m := range sched.moves {
		s.Placed = append(s.Placed, m.node)
	}
	if len(s.unplaced) > 0 {
		sched.use(s.unplaced[0].mounts)
	}
	if len(s.Placed) < s.Wanted {
		s.ScaleUp = s.servingPools()
	}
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
	case len(s.unplaced) > 0:
		s.Framework.Volumes().Use(s.unplaced[0].mounts)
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

// Commit swaps the old pods for the new in the snapshot, which must be the caller's own. For each
// pod that found no node, an old one elsewhere stays. The new pods' names begin with the prefix.
func (s *Simulation) Commit(prefix string) {
	staying := s.Wanted - len(s.Placed)
	for p, n := range s.Snapshot.Bound(s.Pods) {
		if staying > 0 && !s.Framework.EligibleSet().Has(n) {
			staying--
			continue
		}
		s.Snapshot.RemovePod(p.Namespace, p.Name)
	}
	for i, n := range s.Placed {
		p := *s.Side.Pod
		p.Name, p.Node, p.Ready = prefix+strconv.Itoa(i), n.Name, true
		s.Snapshot.SetPod(&p)
	}
}
