package bulk

import (
	"bytes"
	"cmp"
	"slices"

	"berth/internal/editor"
	"berth/internal/kinds"
	"berth/internal/patch"
	"berth/internal/problem"
)

// This file decides what a job writes to one object, from the record and the object's fields.

func (j *Job) planner(t *task) editor.Planner {
	return func(object *kinds.Object) (*patch.Plan, error) {
		if _, done := j.earlierWrite(t, object); done || !t.pending {
			return patch.Apply(object, nil)
		}
		plan, err := j.plan(t, object)
		if err == nil && t.readOnly && len(plan.Changes) > 0 {
			return nil, editor.MayNotPatch(object.Kind.Kind)
		}
		return plan, err
	}
}

func (j *Job) plan(t *task, object *kinds.Object) (*patch.Plan, error) {
	if j.request.Action == Undo {
		return j.planUndo(t, object)
	}
	plan, err := patch.Apply(object, t.Apply.editsAfter(j.record.edits))
	switch {
	case err == nil && len(plan.Changes) == 0:
		return plan, nil
	// A write and its rollback each raise the generation, and leave no other trace.
	case t.unanswered && t.UID == object.UID() && t.Generation > 0 && generationOf(object) >= t.Generation+2:
		return nil, problem.New(problem.Conflict,
			"an earlier job got no answer to its write, and the object has changed since, so the write may have been rolled back; make a new plan for it")
	}
	return plan, cmp.Or(editor.CheckBasis(t.row.Basis, object), err)
}

func (j *Job) planUndo(t *task, object *kinds.Object) (*patch.Plan, error) {
	entry, inHistory := patch.FindBatch(object, j.request.Batch, false)
	changes := t.Changes
	// The rename of a Karmada member rewrites a policy and its history, and not the record.
	if inHistory && (changes == nil || patch.StatusOf(object, changes) != patch.Applied && patch.StatusOf(object, entry.Changes) == patch.Applied) {
		changes = entry.Changes
	}
	switch {
	case changes == nil && (j.record.edits != nil || leftAlone(t.Apply) || t.Apply.Basis == patch.Basis(object)),
		!inHistory && t.Unconfirmed && madeByAnother(object, changes),
		changes != nil && patch.StatusOf(object, changes) == patch.Reverted:
		return patch.Apply(object, nil)
	case changes == nil:
		return nil, problem.New(problem.Conflict,
			"neither a record nor this object's history says what the batch did here, and its rules are not as they were for the plan; edit it directly")
	case t.UID != "" && t.UID != object.UID():
		return nil, problem.New(problem.Conflict, "this object has been deleted and made again since the batch; edit it directly")
	case entry.Undone:
		return nil, problem.New(problem.Conflict, "the batch's edit was undone here, and its rules have been changed again since; edit it directly")
	}
	plan, err := patch.Revert(object, changes)
	if err == nil {
		// An entry that the history has dropped is named by its batch.
		plan.Summary, plan.Undoes = patch.UndoSummary(cmp.Or(entry.Summary, j.record.Summary)), cmp.Or(entry.ID, j.request.Batch)
	}
	return plan, err
}

// earlierWrite finds a write of this action that the record does not confirm: its answer was lost, its
// process died, or it was made without this store. It gives the changes that the batch applied.
func (j *Job) earlierWrite(t *task, object *kinds.Object) ([]patch.Change, bool) {
	if j.request.Action == Apply {
		return t.appliedTo(object, j.request.Batch, t.unanswered)
	}
	entry, found := patch.FindBatch(object, j.request.Batch, true)
	return inverse(entry.Changes), found
}

// appliedTo finds the batch's write in the history, or if one went unanswered, in the object's fields.
func (it *item) appliedTo(object *kinds.Object, batch string, unanswered bool) ([]patch.Change, bool) {
	if entry, found := patch.FindBatch(object, batch, false); found {
		return entry.Changes, true
	}
	return it.Changes, unanswered && it.UID == object.UID() && it.Changes != nil &&
		patch.StatusOf(object, it.Changes) == patch.Applied && !madeByAnother(object, it.Changes)
}

// madeByAnother reports whether a history that lacks the batch holds the very changes that the batch was to make.
func madeByAnother(object *kinds.Object, changes []patch.Change) bool {
	expected := encode(changes)
	return slices.ContainsFunc(patch.ReadHistory(object).Entries, func(entry patch.Entry) bool {
		return !entry.Undone && bytes.Equal(encode(entry.Changes), expected)
	})
}

func inverse(changes []patch.Change) []patch.Change {
	changes = slices.Clone(changes)
	for i, change := range changes {
		changes[i].Before, changes[i].After = change.After, change.Before
	}
	return changes
}

// noteAhead puts into the record what the write is expected to change, or finds that it has been made.
// It gives the write's plan, or nil if there is to be none.
func (j *Job) noteAhead(t *task, object *kinds.Object) *patch.Plan {
	if changes, done := j.earlierWrite(t, object); done {
		j.update(t, func() { j.confirmWrite(t, object, changes) })
		return nil
	}
	if j.request.Action == Undo {
		j.update(t, func() { t.noteAvailable(object) })
		if entry, found := patch.FindBatch(object, j.request.Batch, false); found && t.Apply.Outcome != Changed {
			j.update(t, func() {
				t.Apply.Outcome, t.Unconfirmed, t.UID, t.Changes = Changed, false, object.UID(), entry.Changes
				j.record.Summary = cmp.Or(j.record.Summary, entry.Summary)
			})
		}
		plan, _ := j.plan(t, object)
		return plan
	}
	// A refusal is left to the write, which confirms it with a live read.
	plan, err := j.plan(t, object)
	j.update(t, func() {
		if t.UID = cmp.Or(t.UID, object.UID()); err == nil && len(plan.Changes) > 0 {
			t.noteChanges(object, plan.Changes)
		}
	})
	return plan
}

func (it *item) noteChanges(before *kinds.Object, changes []patch.Change) {
	it.UID, it.Generation, it.Changes = before.UID(), generationOf(before), changes
	it.noteAvailable(before)
}

func (it *item) noteAvailable(before *kinds.Object) {
	it.AvailableBefore = nil
	if p := before.Progress(); p.Reported && before.Observed() && p.Available < max(p.Replicas, p.Current) {
		it.AvailableBefore = &p.Available
	}
}

func generationOf(object *kinds.Object) int64 {
	generation, _ := kinds.Path{"metadata", "generation"}.Get(object.Content).(int64)
	return generation
}
