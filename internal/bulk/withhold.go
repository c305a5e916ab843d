package bulk

import (
	"context"
	"slices"

	"berth/internal/i18n"
	"berth/internal/kinds"
	"berth/internal/problem"
	"berth/internal/source"
)

// A row's forecast names what the caller of its job may list. This file keeps that from a reader of the record who may not.

// ownCodes are the warnings that come of the object alone.
var ownCodes = []problem.Code{
	problem.AlsoChanged, problem.BudgetsUnknown, problem.ClusterWarning, problem.HistoryNotKept, problem.ManagedElsewhere, problem.MayNotLast,
	problem.Mutated, problem.OperatorNote, problem.PlacementUnknown, problem.ToleratesEverything,
}

func ofForecast(w problem.Warning) bool { return !slices.Contains(ownCodes, w.Code) }

// noteToldTo records for whom the forecast in the action's row was worded.
func (j *Job) noteToldTo(t *task) {
	if t.withheld = false; j.request.Action == Undo {
		t.UndoToldTo = nameOf(j.caller)
	} else {
		t.ApplyToldTo = nameOf(j.caller)
	}
}

// withholds reports whether an item's row holds another caller's forecast, which this one could not have made.
func (r *reviewer) withholds(ctx context.Context, it *item, action Action) bool {
	row, toldTo := it.rowFor(action), it.ApplyToldTo
	if action == Undo {
		toldTo = it.UndoToldTo
	}
	if r.named(toldTo) || row.StuckPods == nil && row.Reason != problem.NeedsConfirmation && !slices.ContainsFunc(row.Warnings, ofForecast) {
		return false
	}
	cluster, err := r.editor.Clusters.Cluster(r.caller, row.Cluster)
	if _, silent := r.silent.Load(row.Cluster); silent || err != nil {
		return true
	}
	ctx, cancel := context.WithTimeout(ctx, reviewTimeout)
	defer cancel()
	src, namespace := r.editor.Source(cluster, r.caller), row.Namespace
	if namespace == kinds.NoNamespace {
		namespace = ""
	}
	sees := src.MayList(ctx, source.Nodes.GroupResource(), "") && src.MayList(ctx, source.Pods.GroupResource(), namespace) &&
		src.MayList(ctx, source.Budgets.GroupResource(), namespace) && src.MayList(ctx, source.Quotas.GroupResource(), namespace)
	if ctx.Err() != nil || src.Outage() != nil {
		r.silent.Store(row.Cluster, nil)
	}
	return !sees
}

// shown gives the row, without its forecast if that is withheld.
func (r Row) shown(withheld bool) Row {
	if !withheld {
		return r
	}
	why := i18n.T("Another user's job forecast this, from more than you may list.")
	r.Warnings = append(slices.DeleteFunc(slices.Clone(r.Warnings), ofForecast), problem.Warning{Code: problem.PlacementUnknown, Msg: why})
	if r.StuckPods = nil; r.Reason == problem.NeedsConfirmation {
		r.Msg = why
	}
	return r
}

// withholdEdits takes them out of another user's batch that has nothing to change in the objects that the caller sees,
// unless the caller may list nodes: they name labels and taints that those objects lack. It reports whether it has.
func (r *reviewer) withholdEdits(ctx context.Context, s *Summary) bool {
	if s.User == r.caller.Name() || s.Counts.Unchanged < s.Count {
		return false
	}
	ctx, cancel := context.WithTimeout(ctx, reviewTimeout)
	defer cancel()
	for _, name := range s.Clusters {
		if cluster, err := r.editor.Clusters.Cluster(r.caller, name); err == nil && r.editor.Source(cluster, r.caller).MayList(ctx, source.Nodes.GroupResource(), "") {
			return false
		}
	}
	s.Summary, s.Title = "", i18n.Text{}
	return true
}
