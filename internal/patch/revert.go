package patch

import (
	"cmp"
	"maps"
	"slices"

	"github.com/duke-git/lancet/v2/slice"

	"berth/internal/i18n"
	"berth/internal/kinds"
	"berth/internal/problem"
)

// A Status says how much of some changes an object still holds. Rows that they did not change do not count.
type Status string

// The statuses of changes.
const (
	// Applied means that every changed row is as the changes left it.
	Applied Status = "applied"
	// Reverted means that every changed row is as it was before.
	Reverted Status = "reverted"
	// Diverged is anything else.
	Diverged Status = "diverged"
)

// Revert plans taking changes back row by row, as the revert of a commit does. It is a Conflict where one of their rows
// has changed since. Changes that were stored as JSON must be decoded with ExactIntegers. They are input like any
// other, so the plan can only touch scheduling fields, and what it brings back is validated as an edit would be.
func Revert(object *kinds.Object, changes []Change) (*Plan, error) {
	r := &reversal{object: object, plan: &Plan{Before: object, After: object.Clone()}}
	for _, change := range changes {
		if err := cmp.Or(r.revert(change), r.termsConflict); err != nil {
			return nil, err
		}
	}
	plan, reverted := r.plan, r.plan.After.Clone()
	plan.Touched = slice.Unique(plan.Touched)
	for _, scope := range plan.Touched {
		if err := plan.validateRestored(scope); err != nil {
			refusal := problem.From(err)
			refusal.Reason, refusal.Msg = problem.Invalid, i18n.T("the undo would bring back an invalid %s row: %s", i18n.Name(scope.Section), refusal.Msg)
			return nil, refusal
		}
	}
	// Rollout keys depend on each other, and settling them must not cost a value that was set since.
	for _, lost := range Diff(reverted, plan.After) {
		if !sameValue(object, lost.Field, lost.Before, lost.After) {
			return nil, changedSince(lost.Path)
		}
	}
	return plan.finish()
}

// StatusOf says whether an object holds some changes. It is quick where their fields have not been touched since.
func StatusOf(object *kinds.Object, changes []Change) Status {
	r := &reversal{object: object}
	for _, change := range changes {
		if r.revert(change) != nil {
			return Diverged
		}
	}
	switch {
	case r.standing == 0:
		return Reverted
	case r.gone == 0:
		return Applied
	}
	return Diverged
}

// A reversal takes changes back in its plan, or with no plan, only counts.
type reversal struct {
	object *kinds.Object
	plan   *Plan
	// scratch is a copy of the object, in which a field's earlier values are read as rows.
	scratch *Plan
	// standing counts the changes that the object holds, and gone those that are taken back already.
	standing, gone int
	// termsConflict is set if the rows stand, and taking them back would leave a term that no one wrote.
	termsConflict error
}

// canarySteps shows every step of a canary as a row, so that one can be put back in its place.
var canarySteps = &Section{
	Name: "rollout", Shape: shapeOf[struct{}](), fields: []kinds.Field{kinds.Steps}, labelled: []string{kinds.SetWeight}, open: openList,
}

func (r *reversal) revert(change Change) error {
	slot, exists := r.object.SlotAt(change.Template, change.Field, change.Path)
	section := sectionHolding(change.Field)
	switch {
	case section == nil || (exists && slot.Path.String() != change.Path && !slot.Path.CrossesList()):
		return problem.New(problem.Invalid, "the edit to undo names %q, which is not a scheduling field", change.Path)
	case !exists:
		return changedSince(change.Path)
	case r.plan != nil && !restorable(change):
		return problem.New(problem.Invalid, "the edit to undo holds a value that Berth could not have written to %s", change.Path)
	}
	if r.plan != nil {
		r.plan.Touched = append(r.plan.Touched, Scope{section.Name, change.Template})
	}
	now := slot.Get(r.object.Content)
	switch asBefore := sameValue(r.object, change.Field, now, change.Before); {
	case sameValue(r.object, change.Field, now, change.After):
		if !asBefore {
			r.standing++
		}
		if r.plan != nil {
			slot.Set(r.plan.After.Content, change.Before)
		}
	case asBefore:
		r.gone++
	case change.Field == kinds.Steps:
		return r.revertRows(canarySteps, slot, change)
	case section == rollout || section == podSettings || section == nodeSettings:
		return changedSince(change.Path) // the field is one row
	default:
		return r.revertRows(section, slot, change)
	}
	return nil
}

func changedSince(what any) error {
	return problem.New(problem.Conflict, "%s has been changed since that edit, so undoing it would lose the later change; edit it directly", what)
}

func (r *reversal) revertRows(section *Section, slot kinds.Slot, change Change) error {
	if r.scratch == nil {
		r.scratch = &Plan{Before: r.object, After: r.object.Clone()}
	}
	defer slot.Set(r.scratch.After.Content, slot.Get(r.object.Content))
	var versions [2]version
	for i, value := range []any{change.After, change.Before} {
		slot.Set(r.scratch.After.Content, value)
		t, err := section.loadSlot(r.scratch, slot)
		if err != nil {
			return err
		}
		versions[i] = currentVersion(t)
	}
	after, before := versions[0], versions[1]
	if after.equal(before) {
		return changedSince(change.Path) // no row shows the change, so it cannot be told from the later one
	}
	t, err := section.loadSlot(cmp.Or(r.plan, &Plan{Before: r.object, After: r.object}), slot)
	if err != nil {
		return err
	}
	if err := r.merge(t, after, before); err != nil || r.plan == nil {
		return err
	}
	return r.store(t, change)
}

func (r *reversal) merge(t table, after, before version) (refusal error) {
	section := t.base().section
	mine := newLineage(before)
	mine.inferGroups(section, after)
	// One term in place of another is taken to be that term rewritten, so that rows added to it since stay with it.
	if left, right := mine.groups.removed(after), mine.groups.added(before); len(left) == 1 && len(right) == 1 && left[0].list() == right[0].list() {
		mine.groups.link(left[0], right[0])
	}
	mine.inferItems(section, after)
	m := &merge{table: t, base: after, mine: mine, theirs: inferred(section, after, currentVersion(t)), everyTerm: findEveryTerm(after, mine)}
	m.keepMine = func(c conflict) bool {
		row := c.named(mine, m.theirs).row
		if c.terms {
			r.standing++
			r.termsConflict = problem.New(problem.Conflict,
				"the term of %s has gained rules since that edit, and without it they would admit other nodes; edit the term directly", section.describe(row))
		} else if refusal == nil {
			refusal = changedSince(section.describe(row))
		}
		return false
	}
	m.run()
	r.standing, r.gone = r.standing+m.made, r.gone+m.found
	return refusal
}

// named picks the row that a message about the conflict should name: one that both have changed, if there is one.
func (c conflict) named(mine, theirs *lineage) *item {
	changedBy := func(l *lineage) func(int, *item) bool {
		return func(_ int, was *item) bool { return l.items.became[was] == nil || !l.kept(l.items.became[was]) }
	}
	byMe := slice.Filter(c.base, changedBy(mine))
	return slices.Concat(slice.Filter(byMe, changedBy(theirs)), byMe, mine.fresh(c.mine), c.base, c.mine)[0]
}

func (r *reversal) store(t table, change Change) error {
	switch t := t.(type) {
	case *clusterAffinityTable:
		for _, e := range t.entries {
			if e.edited && t.settleGroup(maps.Clone(e.row)) != nil {
				return changedSince(change.Path) // its group is gone
			}
		}
	case *clusterWeightTable:
		// The first weight made the policy divide its replicas, so without it the policy goes back to what it was.
		rest := func(strategy any) []byte {
			fields, _ := strategy.(map[string]any)
			return canonicalJSON(without(fields, "weightPreference"))
		}
		if len(t.entries) == 0 && change.Before == nil && slices.Equal(rest(t.strategy), rest(change.After)) {
			t.set(nil)
			return nil
		}
	}
	if !t.base().dirty {
		return nil
	}
	return t.store()
}
