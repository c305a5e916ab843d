package whatif

import (
	"context"
	"runtime"

	"berth/internal/async"
	"berth/internal/i18n"
	"berth/internal/kinds"
	"berth/internal/preview"
	"berth/internal/scheduling/state"
)

// maxLanding bounds the nodes that a row names.
const maxLanding = 20

// Causes and fixes cost passes over the nodes. A reply's answers share maxExplained, but up to maxGroupsExplained get one each.
const maxExplained, maxGroupsExplained = 50, 200

func explainedInEach(answers int) int {
	if answers > maxGroupsExplained {
		return 0
	}
	return max(1, maxExplained/answers)
}

// rows words a page. The first of those that an edit may help get their fixes, and the cause of a pending pod.
func (q *inquiry) rows(ctx context.Context, set nodeSet, page []*judged) []Row {
	rows := make([]Row, len(page))
	var fixable []int
	for i, j := range page {
		if rows[i] = q.row(ctx, j, i18n.Text{}); len(fixable) < q.explained && (j.lacksNode() || q.lacksSpread(j)) {
			fixable = append(fixable, i)
		}
	}
	async.Each(fixable, runtime.GOMAXPROCS(0), func(_, i int) {
		j := page[i]
		if j.lacksNode() {
			rows[i] = q.row(ctx, j, preview.WhyPending(ctx, q.source, j.Shortfall.After(), j.Shortfall.Pod))
		}
		switch object := q.source.Controller(ctx, j.Ref); {
		case object == nil || q.managerOf(j).Kind != "":
		case object.Pods(kinds.Partition) > 0: // no edit of the template reaches the pods below it
		case j.Shortfall != nil && j.Shortfall.FailingRollout, j.RacesForQuota:
		case j.lacksNode():
			rows[i].Fixes = preview.FixesOn(ctx, q.source, q.snapshot, j.Disruption, object)
		default:
			rows[i].Fixes = q.spreadFixes(ctx, object, set)
		}
	})
	return rows
}

func (j *judged) lacksNode() bool { return j.Shortfall != nil && j.Shortfall.Unschedulable }

// lacksSpread is true where several pods are lost together, and come back.
func (q *inquiry) lacksSpread(j *judged) bool {
	return q.Action == Lose && j.verdict == Recovers && j.hasOutage() && j.Ready > 1
}

func (q *inquiry) row(ctx context.Context, j *judged, whyPending i18n.Text) Row {
	row := Row{
		Group: kinds.GroupName(j.Group), Kind: j.Kind, Namespace: j.Namespace, Name: j.Name,
		Ready: j.Ready, Survivors: j.Lowest, Recovered: j.Final, Verdict: j.verdict, Safe: j.isSafe(),
		Msg: q.message(ctx, j, whyPending), Notes: q.notesOf(j),
	}
	if controller := q.snapshot.ControllerOf(j.Class); controller != nil {
		row.Version = controller.Version
	} else if j.Class.Owner.Kind == "" {
		row.Version = "v1"
	}
	if row.Landing, row.LandingCount = preview.CountByNode(j.Landing, maxLanding); !q.seesPods(j.Namespace) {
		row.Landing = nil
	}
	return row
}

func (q *inquiry) seesPods(namespace string) bool {
	return q.mayName(state.Ref{Kind: "Pod", Namespace: namespace})
}

// managerOf gives the object that makes the workload, and would undo an edit of it. It is zero if there is none.
func (q *inquiry) managerOf(j *judged) kinds.Owner {
	if controller := q.snapshot.ControllerOf(j.Class); controller != nil && j.Class.ControllerRef() == j.Ref {
		return controller.Owner
	}
	return kinds.Owner{}
}

func (q *inquiry) landing(named []*judged) []preview.Occupancy {
	var nodes []*state.NodeInfo
	for _, j := range named {
		if q.seesPods(j.Namespace) {
			nodes = append(nodes, j.Landing...)
		}
	}
	all, _ := preview.CountByNode(nodes, len(nodes))
	return all
}
