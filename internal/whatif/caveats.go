package whatif

import (
	"berth/internal/i18n"
	"berth/internal/problem"
)

// assumptions lists what every answer takes for granted.
func (q *inquiry) assumptions(chosen nodeSet) (all []i18n.Text) {
	if q.Action == Lose {
		all = append(all, i18n.T("Lost nodes are gone for good: their Node objects are deleted, and their volumes are detached. Until that is done in a real outage, pods wait about five minutes to be replaced, a StatefulSet's are not replaced, and a spread still counts the nodes."))
		if objects := q.snapshot.Objects; chosen.selector != nil && (len(objects.Pools) > 0 || objects.PoolsUnknown) {
			all = append(all, i18n.T("No autoscaler can add a node with the labels by which the lost ones were chosen."))
		}
	}
	if len(q.Add) > 0 {
		all = append(all, i18n.T("The added nodes are ready, and run their DaemonSets, before anything else happens."))
	}
	return append(all, i18n.T("Replicas stay as they are, and a new pod gets ready unless its template has a failing pod or no ready one."))
}

// gaps lists what Berth or the caller could not see.
func (q *inquiry) gaps(hidden int) (all []problem.Warning) {
	if hidden > 0 {
		all = append(all, problem.Warn(problem.WorkloadsHidden, "Workloads that you may not list are counted, and have no row."))
	}
	if q.budgetsUnknown {
		all = append(all, problem.Warn(problem.BudgetsUnknown, "PodDisruptionBudgets are unknown, and any of them may block the drain."))
	}
	if q.daemonSetsUnknown {
		all = append(all, problem.Warn(problem.PlacementUnknown, "Berth cannot read all DaemonSets, so the added nodes may have less room than it counts."))
	}
	if q.idleUnknown {
		all = append(all, problem.Warn(problem.PlacementUnknown, "Berth cannot read all workloads, so more that have no pod now may be left with no node."))
	}
	return all
}
