package placement

import (
	"strings"

	"berth/internal/i18n"
	"berth/internal/kinds"
	"berth/internal/patch"
	"berth/internal/problem"
)

// warnOfRoom says where pods find no node, unless a pool could add one.
func (v *verdict) warnOfRoom(t *trial, c course, budget kinds.Budget) {
	placed := len(t.placed)
	cures := t.cures
	switch {
	case t.replicas == 0 && t.Pods == kinds.PerNode:
		v.warn(problem.NoNodeFits, i18n.T("No node qualifies for this DaemonSet, so it would run no pods."))
	case t.replicas == 0 && len(t.free) == 0:
		if cures = t.pools; len(cures) == 0 {
			v.warn(problem.NoNodeFits, i18n.T("No pods are wanted now, but no node could take one."))
		}
	case placed == t.replicas || len(cures) > 0:
	case placed == 0:
		v.warn(problem.NoNodeFits, i18n.T("No node can take a pod of this template."))
	default:
		v.warn(problem.NotAllReplicasFit, i18n.T("There is a node for only %d of %d pods.", placed, t.replicas))
	}
	if c.stalls && !v.Refused {
		if len(c.cures) == 0 {
			v.warnOfStall(t, budget)
		} else if len(cures) == 0 && placed == t.replicas {
			cures = c.cures
		}
	}
	if names := poolNames(cures); len(names) > 0 {
		v.warn(problem.NeedsScaleUp, i18n.T("Today's nodes are not enough. Pool %s could add one, if it has a machine that is large enough and free to be had.", strings.Join(names, ", ")))
	} else if len(cures) > 0 {
		v.warn(problem.NeedsScaleUp, i18n.T("Today's nodes are not enough. A pool that you may not list could add one, if it has a machine that is large enough and free to be had."))
	}
}

func (v *verdict) warnOfStall(t *trial, budget kinds.Budget) {
	if len(t.placed) < t.replicas {
		v.warn(problem.RolloutStalls, i18n.T("The rollout would not finish, because not every new pod finds a node."))
		return
	}
	v.warn(problem.RolloutStalls, i18n.T("The rollout would stall: the new pods find no node while the old ones run, and %d of those may be down.", budget.Unavailable))
	looser := kinds.Budget{Surge: budget.Surge, Unavailable: 1, Partition: budget.Partition}
	fix := []patch.Edit{edit("update", "rollout", row{"key": kinds.MaxUnavailable, "value": int64(1)})}
	if t.Pods == kinds.PerNode {
		looser.Surge = 0
		fix = append(fix, edit("update", "rollout", row{"key": kinds.MaxSurge, "value": int64(0)}))
	}
	if budget.Unavailable == 0 && !t.roll(v.Change, looser).stalls {
		v.remedies = append(v.remedies, Remedy{problem.RolloutStalls, i18n.T("Let one pod be down at a time."), fix})
	}
}

// warnOfStuckPods speaks only where deleting the pods would help.
func (v *verdict) warnOfStuckPods(t *trial, stuck []*Pod) bool {
	switch {
	case len(stuck) == 0:
		return false
	case len(t.placed)+len(t.cures) == 0 || v.Refused:
	case t.mayName(v.Namespace):
		names := make([]string, len(stuck))
		for i, p := range stuck {
			names[i] = p.Name
		}
		v.warn(problem.PodMustBeDeleted, i18n.T("The controller will not replace a pod that is stuck on an older template. Once the change is written, delete pod %s.", strings.Join(capped(names, t.Limit), ", ")))
	default:
		v.warn(problem.PodMustBeDeleted, i18n.T("The controller will not replace a pod that is stuck on an older template. Once the change is written, delete its pending pods."))
	}
	return t.replacesPods()
}
