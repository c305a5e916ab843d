package preview

import (
	"context"
	"strings"

	"berth/internal/i18n"
	"berth/internal/kinds"
	"berth/internal/patch"
	"berth/internal/problem"
	"berth/internal/scheduling/simulate"
	"berth/internal/scheduling/state"
)

// warnOfRoom says where pods find no node, unless a pool could add one.
func (r *report) warnOfRoom(ctx context.Context, s *simulate.Simulation, result simulate.RolloutResult, budget kinds.Budget) {
	placed := len(s.Placed)
	scaleUp := s.ScaleUp
	switch {
	case s.Wanted == 0 && s.Workload.Controller.PinsPods():
		r.warn(problem.NoNodeFits, i18n.T("No node qualifies for this DaemonSet, so it would run no pods."))
	case s.Wanted == 0 && len(s.Feasible) == 0:
		if scaleUp = s.Pools; len(scaleUp) == 0 {
			r.warn(problem.NoNodeFits, i18n.T("No pods are wanted now, but no node could take one."))
		}
	case placed == s.Wanted || len(scaleUp) > 0:
	case placed == 0:
		r.warn(problem.NoNodeFits, i18n.T("No node can take a pod of this template."))
	default:
		r.warn(problem.NotAllReplicasFit, i18n.T("There is a node for only %d of %d pods.", placed, s.Wanted))
	}
	if result.Stalls && !r.change.Refused {
		if len(result.ScaleUp) == 0 {
			r.warnOfStall(ctx, s, budget)
		} else if len(scaleUp) == 0 && placed == s.Wanted {
			scaleUp = result.ScaleUp
		}
	}
	if names := poolNames(scaleUp); len(names) > 0 {
		r.warn(problem.NeedsScaleUp, i18n.T("Today's nodes are not enough. Pool %s could add one, if it has a machine that is large enough and free to be had.", strings.Join(names, ", ")))
	} else if len(scaleUp) > 0 {
		r.warn(problem.NeedsScaleUp, i18n.T("Today's nodes are not enough. A pool that you may not list could add one, if it has a machine that is large enough and free to be had."))
	}
}

func (r *report) warnOfStall(ctx context.Context, s *simulate.Simulation, budget kinds.Budget) {
	if len(s.Placed) < s.Wanted {
		r.warn(problem.RolloutStalls, i18n.T("The rollout would not finish, because not every new pod finds a node."))
		return
	}
	r.warn(problem.RolloutStalls, i18n.T("The rollout would stall: the new pods find no node while the old ones run, and %d of those may be down.", budget.Unavailable))
	if budget.Unavailable > 0 {
		return
	}
	looser := s.Workload.Controller.AllowOneDown(budget)
	fix := []patch.Edit{edit("update", "rollout", row{"key": kinds.MaxUnavailable, "value": int64(looser.Unavailable)})}
	if looser.Surge != budget.Surge {
		fix = append(fix, edit("update", "rollout", row{"key": kinds.MaxSurge, "value": int64(looser.Surge)}))
	}
	if result, err := s.RollOut(ctx, &r.change.Update, looser); err == nil && !result.Stalls {
		r.remedies = append(r.remedies, Remedy{problem.RolloutStalls, i18n.T("Let one pod be down at a time."), fix})
	}
}

// warnOfStuckPods speaks only where deleting the pods would help.
func (r *report) warnOfStuckPods(s *simulate.Simulation, stuck []*state.Pod) bool {
	switch {
	case len(stuck) == 0:
		return false
	case len(s.Placed)+len(s.ScaleUp) == 0 || r.change.Refused:
	case r.facts.seesPods(r.change.Namespace):
		names := make([]string, len(stuck))
		for i, p := range stuck {
			names[i] = p.Name
		}
		r.warn(problem.PodMustBeDeleted, i18n.T("The controller will not replace a pod that is stuck on an older template. Once the change is written, delete pod %s.", strings.Join(capped(names, r.facts.limit), ", ")))
	default:
		r.warn(problem.PodMustBeDeleted, i18n.T("The controller will not replace a pod that is stuck on an older template. Once the change is written, delete its pending pods."))
	}
	return s.Side.ReplacesPods()
}
