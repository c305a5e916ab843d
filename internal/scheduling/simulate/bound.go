package simulate

import (
	"context"
	"slices"

	"berth/internal/scheduling/plugins"
	"berth/internal/scheduling/state"
)

// Prepare gives a Simulation that has its framework and places no pod. It can make no run.
func Prepare(ctx context.Context, snapshot *state.Snapshot, w *Workload, side *Side, pods []*state.Pod) *Simulation {
	s := &Simulation{Snapshot: snapshot, Workload: w, Side: side, Pods: pods, Wanted: side.Replicas}
	s.Framework, _ = plugins.NewFramework(ctx, snapshot, side.Pod, w.Controller.PinsPods()) // the caller gives the context's error
	if w.Controller.PinsPods() {
		s.Wanted = len(s.Framework.Eligible())
	}
	return s
}

// RunLikely makes only the likely run of an update that a Bound has proven, which is all that Commit needs.
func RunLikely(ctx context.Context, snapshot *state.Snapshot, u *Update) *Simulation {
	s := newSimulation(ctx, snapshot, &u.Workload, &u.After)
	if ctx.Err() == nil {
		request := &rolloutRequest{budget: u.After.Budget(s.Wanted), outdated: func(p *state.Pod) bool { return s.outdated(p, u.Restarts) }}
		c := s.roll(ctx, request, strategyFor(0, s.Wanted, nil)).cluster
		s.likely = c.order
		c.close()
	}
	return s
}

// A Bound proves without a run that a workload of one namespace has room enough, where that is so by a wide margin.
// It is safe for concurrent use.
type Bound struct{ quotas map[string][]quotaUse }

// NewBound takes a snapshot that has the namespace's quotas.
func NewBound(snapshot *state.Snapshot) *Bound { return &Bound{countQuotas(snapshot)} }

// Finishes reports whether a prepared workload's pods are all well, and so many new ones surely start beside them.
// Then a rollout of no more than that finishes, whatever its budget. False says nothing.
func (b *Bound) Finishes(s *Simulation, pods int) bool {
	w, template := s.Workload, s.Side.Pod
	troubled := func(p *state.Pod) bool {
		n := s.Snapshot.NodeOf(p)
		return n == nil || n.Down || !p.Ready && !p.Terminating && !p.Starting(s.Snapshot.Objects.Now) || !slices.Equal(p.Claims, template.Claims)
	}
	return !w.Controller.PinsPods() && !w.isPod() && len(w.ClaimTemplates) == 0 && template.ByDefaultScheduler() &&
		!slices.ContainsFunc(s.Pods, troubled) && !s.Snapshot.DownNodes().Intersects(s.Framework.EligibleSet()) &&
		b.Exceeded(template.PodClass, pods) == nil && s.Framework.SurelyTakes(pods)
}

// Exceeded is nil if the quotas have room for so many more such pods.
func (b *Bound) Exceeded(class *state.PodClass, pods int) *ExceededQuota {
	return exceededBy(b.quotas[class.Namespace], class, int64(pods))
}
