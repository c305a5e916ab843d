package patch

import (
	"cmp"
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/util/sets"

	"berth/internal/i18n"
	"berth/internal/kinds"
	"berth/internal/problem"
)

// A Draft is edits that wait to be applied, with the state of the object that they refer to.
type Draft struct {
	// From an earlier answer. Absent, the edits refer to the object as it is now.
	Base  string `json:"base,omitzero"`
	Edits []Edit `json:"edits,omitzero"`
	// mine or theirs, by the id of a conflict.
	Choices map[string]string `json:"choices,omitzero"`
} // @name Draft

// Rebased is a draft laid over the object as it is now.
type Rebased struct {
	// Takes the place of the draft that was sent. It stays on its old base while there are conflicts.
	Draft           Draft  `json:"draft" validate:"required"`
	Basis           string `json:"basis" validate:"required"`
	ResourceVersion string `json:"resourceVersion" validate:"required"`
	// What to preview or write, with the basis. Edits in conflict are left out.
	Edits []Edit `json:"edits" validate:"required"`
	// Every row of the object, and what those edits do to it.
	Rows []DraftRow `json:"rows" validate:"required"`
	// Those that have no choice yet.
	Conflicts []DraftConflict `json:"conflicts" validate:"required"`
	// The object's scheduling differs from the base that was sent.
	Moved bool `json:"moved" validate:"required"`
	// The object has come to hold all that the draft would do.
	Applied bool `json:"applied" validate:"required"`
} // @name Rebased

// Rebase tidies a draft and moves it onto the object as it is now. Edits stay where no one else has touched their rows,
// fall away where someone has made them already, and are conflicts otherwise.
func Rebase(object *kinds.Object, draft Draft) (*Rebased, error) {
	if err := draft.check(); err != nil {
		return nil, err
	}
	base, err := decodeBase(object, draft.Base)
	if err != nil {
		return nil, err
	}
	r := &rebase{object: object, choices: draft.Choices, open: []DraftConflict{}, reported: sets.New[string]()}
	typed, orphans, err := tidyDraft(base, draft)
	if err != nil {
		return nil, err
	}
	result := &Rebased{Basis: Basis(object), ResourceVersion: object.ResourceVersion(), Edits: typed}
	if result.Moved = Basis(base) != result.Basis || len(orphans) > 0; result.Moved {
		if result.Edits, err = r.move(base, typed, orphans); err != nil {
			return nil, err
		}
	}
	result.Conflicts, result.Draft = r.open, Draft{Base: encodeBase(object), Edits: result.Edits}
	if len(r.open) > 0 {
		result.Draft = Draft{Base: draft.Base, Edits: slices.Concat(typed, orphans), Choices: draft.Choices}
	}
	result.Applied = len(typed) > 0 && len(result.Edits) == 0 && !r.dropped
	result.Rows, err = everyDraftRow(object, result.Edits)
	return result, err
}

func (d Draft) check() error {
	for _, id := range slices.Sorted(maps.Keys(d.Choices)) {
		if choice := d.Choices[id]; choice != Mine && choice != Theirs {
			return problem.InField(problem.Invalid, "choices", "%.80q is not mine or theirs", choice)
		}
	}
	return CheckEdits(d.Edits)
}

// tidyDraft sets apart the edits to templates that the object has lost since the draft began, and tidies the rest.
func tidyDraft(base *kinds.Object, draft Draft) (typed, orphans []Edit, err error) {
	session := newEditSession(base)
	for i, edit := range draft.Edits {
		switch err := session.applyDrafted(edit); {
		case problem.Is(err, problem.NotFound) && draft.Base != "":
			orphans = append(orphans, edit)
		case err != nil:
			return nil, nil, inEdit(err, i, len(draft.Edits))
		}
	}
	if err := session.finish(); err != nil {
		return nil, nil, err
	}
	typed = []Edit{}
	for _, scope := range session.plan.Touched {
		// Edits that cancel each other out come to nothing.
		if t := session.tables[scope]; !currentVersion(t).equal(versionAsRead(t)) {
			typed = append(typed, tidyShared(t, session.plan.After)...)
		}
	}
	typed = uniqueShared(typed)
	return typed, orphans, CheckEdits(typed)
}

// A rebase gathers the conflicts of one draft.
type rebase struct {
	object  *kinds.Object
	choices map[string]string
	open    []DraftConflict
	// reported holds the ids in open, and undecided counts each time that one of them was met.
	reported  sets.Set[string]
	undecided int
	// scratch is a copy of the object, on which the edits of one template are tried.
	scratch *kinds.Object
	// dropped is set if any edit is left out for a conflict.
	dropped bool
}

func (r *rebase) move(base *kinds.Object, typed, orphans []Edit) ([]Edit, error) {
	drafted := newEditSession(base)
	if err := drafted.run(typed); err != nil {
		return nil, err
	}
	edits := []Edit{}
	for _, scope := range drafted.plan.Touched {
		moved, err := r.moveTable(scope, drafted)
		if err != nil {
			return nil, err
		}
		edits = append(edits, moved...)
	}
	for _, edit := range orphans {
		template := chosenTemplate(edit)
		r.keepMine(DraftConflict{
			Section: FindSection(edit.Section).Name, Template: template, OnlyTheirs: true, Msg: i18n.T("The pod template %.80q is gone.", template),
			Base: []ConflictRow{}, Mine: []ConflictRow{{Rule: edit.Rule}}, Theirs: []ConflictRow{},
		})
	}
	edits = uniqueShared(edits)
	return edits, CheckEdits(edits)
}

// loadNamed opens a table that will not be stored, with ids on its terms.
func loadNamed(scope Scope, object *kinds.Object) (table, error) {
	t, err := FindSection(scope.Section).load(&Plan{Before: object, After: object}, scope.Template)
	if affinity, grouped := t.(*nodeAffinityTable); grouped {
		affinity.assignTermIDs()
	}
	return t, err
}

func (r *rebase) moveTable(scope Scope, drafted *editSession) ([]Edit, error) {
	live, err := loadNamed(scope, r.object)
	if err != nil {
		return nil, err
	}
	stored, err := loadNamed(scope, drafted.plan.After)
	if err != nil {
		return nil, err
	}
	copyBlankTermRemovals(drafted.tables[scope], live)
	base, mine := traced(drafted.tables[scope])
	theirs, waiting := currentVersion(live), r.undecided
	if !theirs.equal(currentVersion(stored)) {
		m := &merge{table: live, base: base, mine: mine, theirs: inferred(live.base().section, base, theirs), everyTerm: findEveryTerm(base, mine), draft: true}
		m.keepMine = func(c conflict) bool { return r.keepMine(describe(scope, c)) }
		m.run()
	}
	edits := tidyShared(live, drafted.plan.After)
	refusal := r.try(scope, edits)
	switch {
	case refusal == nil:
		return edits, nil
	case r.undecided > waiting:
		return nil, nil // the choices may put it right
	}
	return r.chooseTable(scope, conflict{base: base.rows(), mine: mine.rows(), theirs: theirs.rows()}, mine.version, drafted.plan.After, refusal)
}

// try is Apply for the edits of one table, at a cost that does not grow with the object's other templates.
func (r *rebase) try(scope Scope, edits []Edit) error {
	if scope.Template == "" || r.object.Shared(scope.Template, FindSection(scope.Section).fields[0]) != nil {
		_, err := Apply(r.object, edits)
		return err
	}
	if r.scratch == nil {
		r.scratch = r.object.Clone()
	}
	before, after := r.object.Only(scope.Template), r.scratch.Only(scope.Template)
	defer func() {
		for _, change := range Diff(before, after) {
			change.Slot.Set(after.Content, change.Before)
		}
	}()
	if err := CheckEdits(edits); err != nil {
		return err
	}
	return (&editSession{plan: &Plan{Before: before, After: after}, tables: map[Scope]table{}}).run(edits)
}

// chooseTable makes one conflict of a whole table whose versions are each valid, and together are not.
func (r *rebase) chooseTable(scope Scope, whole conflict, mine version, drafted *kinds.Object, refusal error) ([]Edit, error) {
	live, err := loadNamed(scope, r.object)
	if err != nil {
		return nil, err
	}
	overwrite(live, mine, func(*group) bool { return true })
	edits := tidyShared(live, drafted)
	err = r.try(scope, edits)
	described := describe(scope, whole)
	described.OnlyTheirs = err != nil
	described.Msg = i18n.T("The draft no longer fits the object: %s", problem.From(cmp.Or(err, refusal)).Msg)
	if !r.keepMine(described) {
		return nil, nil
	}
	return edits, nil
}

// copyBlankTermRemovals carries over the one edit that no row shows.
func copyBlankTermRemovals(from, to table) {
	drafted, grouped := from.(*nodeAffinityTable)
	if !grouped {
		return
	}
	drafted.assignTermIDs()
	live := to.(*nodeAffinityTable)
	for _, was := range drafted.allTerms() {
		if !was.blank || !was.touched {
			continue
		}
		if is, err := live.findTerm(was.id, false, nil); err == nil {
			live.emptyTerm(is)
		}
	}
}
