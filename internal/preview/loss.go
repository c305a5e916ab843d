package preview

import (
	"context"
	"errors"

	"berth/internal/i18n"
	"berth/internal/problem"
	"berth/internal/scheduling/simulate"
	"berth/internal/scheduling/state"
	"berth/internal/source"
)

// A Loss is what a change is forecast to cost in running pods. It is whole, and names what the caller may not see.
type Loss struct {
	Evicted   []simulate.Eviction
	Preempted []*state.Pod
	// Ready counts the workload's ready pods now, and Lost how many fewer are ready for good.
	Ready, Lost int
	// Unplaced is why the new pods find no node, where that is how some are lost. It is fit for the caller.
	Unplaced i18n.Text
	// Disrupted is the workloads that lose pods to a node's change, and Stranded counts those that it leaves with no node.
	Disrupted []*simulate.Disruption
	Stranded  int
	// Stuck is the pods that the controller will not replace, and that deleteStuckPods deletes.
	Stuck []*state.Pod
	// MayEvict is set if the change could evict pods that the source lacks, or that the caller may not list.
	MayEvict bool
}

// NeedsConfirmation leaves MayEvict aside: only the API server can settle that.
func (l *Loss) NeedsConfirmation() bool { return len(l.Evicted)+len(l.Preempted)+l.Lost > 0 }

func (l *Loss) add(other Loss) {
	l.Evicted, l.Preempted = append(l.Evicted, other.Evicted...), append(l.Preempted, other.Preempted...)
	l.Stuck = append(l.Stuck, other.Stuck...)
	if l.Unplaced.IsZero() {
		l.Unplaced = other.Unplaced
	}
	l.Ready, l.Lost, l.MayEvict = l.Ready+other.Ready, l.Lost+other.Lost, l.MayEvict || other.MayEvict
}

// Disclose counts the pods, and names those that the caller may list.
func (l *Loss) Disclose(ctx context.Context, src source.Source, limit int) Impact {
	whole := simulate.Impact{Evicted: l.Evicted, Preempted: l.Preempted, Disrupted: l.Disrupted}
	impact := Disclose(whole, limit, reviewNames(ctx, src, &whole))
	if !src.MayList(ctx, source.Nodes.GroupResource(), "") {
		return impact.withoutNodes()
	}
	return impact
}

// A Verdict is what a write needs of a forecast.
type Verdict struct {
	Warnings []problem.Warning
	Loss     Loss
	// Unknown is why nothing was simulated, if nothing was.
	Unknown error
	// Displaced is the workloads that have to replace the pods that a node's change evicts.
	Displaced []Displaced
}

// Failure is Unknown, unless that lasts: the caller may not see placement, or it is not decided on this cluster.
func (v *Verdict) Failure() error {
	if problem.Is(v.Unknown, problem.Forbidden) || errors.Is(v.Unknown, errPlacedByMembers) {
		return nil
	}
	return v.Unknown
}

// loss takes what judge found. A change that starts no rollout is not blamed for what would happen without it.
func (r *report) loss(ctx context.Context) (Loss, error) {
	tc, loss := r.change, Loss{Ready: r.result.Ready, Lost: r.result.Lost, Unplaced: r.unplaced, Preempted: r.result.Preempted, Stuck: r.result.Stuck}
	switch {
	case tc.Restarts || !loss.NeedsConfirmation():
		return loss, nil
	case !tc.edited && !tc.DeletesStuckPods:
		return Loss{Ready: loss.Ready}, nil
	}
	unchanged := *tc
	unchanged.After, unchanged.DeletesStuckPods = tc.Before, false
	anyhow := &report{change: &unchanged, facts: r.facts}
	if _, err := anyhow.simulate(ctx); err != nil {
		return Loss{}, err
	}
	if loss.Lost <= anyhow.result.Lost {
		loss.Lost = 0
	}
	if len(loss.Preempted) <= len(anyhow.result.Preempted) {
		loss.Preempted = nil
	}
	return loss, nil
}

// mayEvictUnread is for a template that cannot be read.
func (oc *objectChange) mayEvictUnread() bool {
	return len(oc.changes) > 0 && simulate.PinsPods(oc.before.Kind)
}

// simulate places the later side of the change, and judges it.
func (r *report) simulate(ctx context.Context) (*simulate.Simulation, error) {
	s, err := simulate.Run(ctx, r.facts.snapshot, &r.change.Workload, &r.change.After)
	if err == nil {
		_, err = r.judge(ctx, s)
	}
	return s, err
}
