package bulk

import (
	"context"
	"reflect"
	"slices"
	"time"

	"berth/internal/editor"
	"berth/internal/i18n"
	"berth/internal/kinds"
	"berth/internal/patch"
	"berth/internal/problem"
)

// follow decides, after a write, whether there is a rollout to wait for.
func (j *Job) follow(t *task, row *Row, result *editor.Result) {
	object := result.Stored
	t.version, t.changes = result.ResourceVersion, result.Changes
	if !result.Changed {
		t.changes, row.Msg = j.earlierChanges(object)
		if len(t.changes) > 0 && j.storedUnanswered(t, object) {
			row.Outcome, row.Msg, row.RestartsPods = Changed, i18n.Text{}, patch.Restarts(object, t.changes)
		}
	}
	if len(t.changes) == 0 || t.noticeRevert(row, object) || j.waveSize == 0 {
		return
	}
	if why := whyNotWait(object, t.changes); !why.IsZero() {
		row.State, row.Msg = NotAwaited, why
	} else {
		row.State = Waiting
	}
}

// storedUnanswered reports whether the batch reached an object by this run's write whose answer was lost.
func (j *Job) storedUnanswered(t *task, object *kinds.Object) bool {
	return !t.unanswered.IsZero() && slices.ContainsFunc(patch.ReadHistory(object).Entries, func(e patch.Entry) bool {
		return j.made(e) && !e.Time.Before(t.unanswered.Truncate(time.Second))
	})
}

func (j *Job) made(e patch.Entry) bool { return e.Batch == j.batch && (e.Undoes != "") == j.undoes }

// earlierChanges finds what an earlier run of this job did to an object.
func (j *Job) earlierChanges(object *kinds.Object) ([]patch.Change, i18n.Text) {
	entries := patch.ReadHistory(object).Entries
	at := slices.IndexFunc(entries, j.made)
	switch {
	case at < 0 && j.undoes:
		return nil, i18n.T("No edit of this batch stands in its history.")
	case at < 0:
		return nil, i18n.Text{}
	case entries[at].Undone:
		return nil, i18n.T("This batch was applied here and then undone. Make a new plan to apply it again.")
	}
	var changes []patch.Change
	for _, change := range entries[at].Changes {
		if slot, exists := object.SlotAt(change.Template, change.Field, change.Path); exists {
			change.Slot = slot
			changes = append(changes, change)
		}
	}
	return changes, i18n.T("An earlier attempt of this batch changed it.")
}

func whyNotWait(object *kinds.Object, changes []patch.Change) i18n.Text {
	switch progress := object.Progress(); {
	case progress.Style == kinds.Paused:
		return i18n.T("Not waited for: it is paused, and rolls out when it is resumed.")
	case progress.Style == kinds.OnDelete:
		return i18n.T("Not waited for: with OnDelete, a pod gets the change only when it is deleted.")
	case !patch.Restarts(object, changes):
		return i18n.T("Not waited for: the change replaces no running pods.")
	case !progress.Reported:
		return i18n.T("Not waited for: it reports no progress that Berth can read.")
	}
	return i18n.Text{}
}

// noticeRevert marks a row whose object has a changed field back at its former value.
func (t *task) noticeRevert(row *Row, object *kinds.Object) bool {
	at := slices.IndexFunc(t.changes, func(change patch.Change) bool {
		return reflect.DeepEqual(change.Slot.Get(object.Content), change.Before)
	})
	if at < 0 {
		return false
	}
	row.State, row.Msg = Reverted, i18n.T("The change was written, and something else has since reverted %s.", t.changes[at].Path)
	row.Warnings = append(slices.Clip(row.Warnings), problem.Warning{Code: "ManagedElsewhere", Msg: row.Msg})
	return true
}

// lookForReverts looks once more at what the job wrote, since a manager may take its time.
// A job that does not wait looks only where it knows of a manager.
func (j *Job) lookForReverts(ctx context.Context) {
	suspects := slices.DeleteFunc(indexesOf(j.rows), func(i int) bool {
		return len(j.tasks[i].changes) == 0 || j.rows[i].State == Reverted || j.waveSize == 0 && j.rows[i].ManagedBy == nil
	})
	each(ctx, j.rows, suspects, func(i int) {
		if view, err := j.open(ctx, j.rows[i].Target); err == nil && view.Version() != j.tasks[i].version {
			object := view.Object()
			j.update(i, func(row *Row) { j.tasks[i].noticeRevert(row, object) })
		}
	})
}
