package bulk

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"github.com/duke-git/lancet/v2/slice"

	"berth/internal/editor"
	"berth/internal/i18n"
	"berth/internal/kinds"
	"berth/internal/problem"
)

// An itemIndex finds the item of a target, however its kind is spelt and whatever its version.
type itemIndex map[editor.Target]*item

func (x itemIndex) find(target editor.Target) *item {
	singular, plural := keysOf(target)
	return cmp.Or(x[singular], x[plural])
}

func (x itemIndex) add(items ...*item) itemIndex {
	for _, it := range items {
		singular, plural := keysOf(it.Apply.Target)
		x[singular], x[plural] = it, it
	}
	return x
}

func keysOf(t editor.Target) (singular, plural editor.Target) {
	t.Version, t.Kind = "", strings.ToLower(t.Kind)
	t.Group, t.Namespace = cmp.Or(strings.ToLower(t.Group), kinds.CoreGroup), cmp.Or(t.Namespace, kinds.NoNamespace)
	plural = t
	plural.Kind = kinds.Plural(t.Kind)
	return t, plural
}

// selectTasks decides which targets the job covers, and for which of them it speaks for the record.
// Nobody changes the record of a target that they may not patch, unless it was they who named it.
func (j *Job) selectTasks(ctx context.Context) error {
	rights := &reviewer{client: j.client}
	items := rights.visible(ctx, j.record.items)
	byID := j.request.Targets == nil
	if byID && len(items) == 0 {
		return cmp.Or(interrupted(ctx), noSuchBatch(j.request.Batch))
	}
	// To add a target to a record is to see its edits, so whoever sees no row of it must know them already.
	outsider := !j.first && len(items) == 0 && j.record.edits != nil && j.request.Edits == nil
	if outsider && j.request.Action == Apply {
		return checkEdits(nil)
	}
	sent := map[*item]Row{}
	if !byID {
		items = j.namedItems(items)
		for i, it := range items {
			sent[it] = j.request.Targets[i]
		}
	}
	recorded, tasks := itemIndex{}.add(j.record.items...), map[*item]*task{}
	unique := slice.Unique(items)
	for i, mayPatch := range rights.rightsTo(ctx, "patch", unique) {
		it := unique[i]
		own, held := rights.named(it.NamedBy), recorded.find(it.Apply.Target)
		writable := !outsider && (mayPatch == allowed || own) && (held == nil || held == it) && (j.request.Action != Apply || !it.undone())
		if writable && held == nil {
			j.record.items = append(j.record.items, it)
		}
		j.recorded = j.recorded || writable && mayPatch != denied
		tasks[it] = j.newTask(it, sent[it], writable)
		tasks[it].withheld = rights.withholds(ctx, it, j.request.Action)
		j.tasks = append(j.tasks, tasks[it])
	}
	j.replies = slice.Map(items, func(_ int, it *item) *task { return tasks[it] })
	if err := cmp.Or(interrupted(ctx), checkCount(len(j.record.items)), j.skip(tasks, itemIndex{}.add(unique...))); err != nil || j.recorded {
		return err
	}
	for _, t := range j.tasks {
		t.readOnly = true
	}
	if len(unique) == 0 || j.request.Action == Apply && slice.Every(unique, func(_ int, it *item) bool { return it.undone() }) {
		return nil
	}
	if byID || j.request.Detached {
		return problem.New(problem.Forbidden, "you may not patch any target of this batch")
	}
	return nil
}

// namedItems gives an item for each target of the request: a recorded one that the caller may see, or else a new one.
func (j *Job) namedItems(visible []*item) []*item {
	index := itemIndex{}.add(visible...)
	return slice.Map(j.request.Targets, func(_ int, planned Row) *item {
		it := index.find(planned.Target)
		if it == nil {
			it = j.newItem(planned)
			index.add(it)
		}
		return it
	})
}

// unplanned reports whether the plan could not work a row out, so that nobody has seen its change.
func unplanned(row Row) bool { return row.Outcome == Refused && row.Basis == "" }

// leftAlone reports whether a row of a plan or a report says that the batch did not write it.
func leftAlone(row Row) bool {
	return row.Outcome == Unchanged || row.Outcome == Conflict || unplanned(row) && row.Reason != problem.ClusterUnavailable
}

func (j *Job) newItem(planned Row) *item {
	it := &item{Apply: Row{Target: planned.Target, Basis: planned.Basis, Outcome: NotStarted}, NamedBy: nameOf(j.caller)}
	if j.request.Action == Apply {
		it.Apply.Edits = planned.Edits
	}
	// What the batch did to a target that is first named in an undo, only its history can tell.
	// The row is believed only where that is silent: release 0.1.0 calls its own earlier writes unchanged.
	if it.Unconfirmed = j.request.Action == Undo; it.Unconfirmed && leftAlone(planned) {
		it.Apply.Outcome = planned.Outcome
	}
	return it
}

// newTask takes the target's row in the request, which is empty if the request names no targets.
func (j *Job) newTask(it *item, sent Row, writable bool) *task {
	if !writable {
		it = &item{Apply: it.rowFor(Apply), Undo: it.Undo, UID: it.UID, Changes: it.Changes, Unconfirmed: it.Unconfirmed}
	}
	t := &task{item: it, row: &it.Apply, readOnly: !writable, unanswered: it.Unconfirmed, unreported: true}
	switch {
	case j.request.Action == Undo:
		it.Undo = new(it.rowFor(Undo))
		t.row, t.pending = it.Undo, it.Undo.Outcome != Changed && it.reached()
	case it.undone() || t.row.Outcome == Changed || t.row.Outcome == Unchanged:
	case unplanned(sent) && !it.reached():
		t.refuseAsPlanned(sent)
	default:
		t.pending, t.row.Basis = true, cmp.Or(sent.Basis, t.row.Basis)
	}
	// A skip holds while its job is resumed by id. A new undo leaves nothing out that it is not asked to.
	newUndo := j.request.Action == Undo && (j.record.Action != Undo || j.record.State == Undone)
	t.row.Skipped = t.row.Skipped && sent.Name == "" && !newUndo
	it.touch()
	return t
}

func (t *task) refuseAsPlanned(planned Row) {
	t.row.Outcome, t.row.Reason = Refused, problem.Reason(fmt.Sprintf("%.40s", planned.Reason))
	if t.row.Msg = i18n.Raw(fmt.Sprintf("%.1000s", planned.Msg)); planned.Reason == problem.ClusterUnavailable {
		t.row.Msg = i18n.T("Its cluster did not answer for the plan. Retry the batch to apply it unseen, or make a new plan for it.")
	}
}

func (j *Job) skip(tasks map[*item]*task, index itemIndex) error {
	for i, row := range j.request.Skip {
		t := tasks[index.find(row.Target)]
		if t == nil {
			return problem.InField(problem.Invalid, fmt.Sprintf("skip.%d", i), "is not a target of this job; it needs the cluster, group, kind, ns and name of one")
		}
		t.row.Skipped = t.row.Skipped || !t.readOnly && (t.pending || !t.row.finished())
	}
	for _, t := range j.tasks {
		t.pending = t.pending && !t.row.Skipped
	}
	return nil
}
