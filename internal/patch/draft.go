package patch

import (
	"maps"
	"reflect"
	"slices"

	"berth/internal/kinds"
)

// A DraftRow is one row of a section that some edits touch. Its id and term refer to the object as read,
// so that a client can build a further edit from it and send that after the others.
// Rule is the row after the edits, or as it was if they remove it; an added one has no id. Was is a changed row as read.
type DraftRow struct {
	Section  string `json:"section" validate:"required"`
	Template string `json:"template" validate:"required"`
	State    string `json:"state" validate:"required" enums:"kept,added,changed,removed"`
	Rule     Rule   `json:"rule" validate:"required"`
	Was      Rule   `json:"was,omitzero"`
	// The edits that touched it, counted from 0.
	Edits []int `json:"edits" validate:"required"`
} // @name DraftRow

// A trail follows one row through the edits. Its row is nil while the table does not hold it.
type trail struct {
	row   Row
	edits []int
}

// Draft says what edits that Apply accepts do to each row of the sections that they touch.
func Draft(object *kinds.Object, edits []Edit) ([]DraftRow, error) {
	w, trails := newWorkbook(object), map[*entry]*trail{}
	for i, edit := range edits {
		if err := w.apply(edit); err != nil {
			return nil, blame(err, i, len(edits))
		}
		for _, t := range w.tables {
			t.base().follow(trails, i)
		}
	}
	var rows []DraftRow
	for _, scope := range w.plan.Touched {
		s := w.tables[scope].base()
		s.assignIDs()
		for _, e := range s.everyEntry() {
			if !e.hidden {
				rows = append(rows, draftRow(scope, e, trails[e]))
			}
		}
	}
	return rows, nil
}

// everyEntry lists the rows as read, removed ones too, and then the new ones.
func (s *sheet) everyEntry() []*entry {
	return slices.Concat(s.asRead, s.matching(func(e *entry) bool { return e.read == nil }))
}

// follow credits an edit with every row that differs from when it was last seen.
func (s *sheet) follow(trails map[*entry]*trail, edit int) {
	held := make(map[*entry]Row, len(s.entries))
	for _, e := range s.entries {
		held[e] = e.row
	}
	for _, e := range s.everyEntry() {
		if trails[e] == nil {
			trails[e] = &trail{row: e.read}
		}
		if t := trails[e]; !reflect.DeepEqual(t.row, held[e]) {
			t.row, t.edits = held[e], append(t.edits, edit)
		}
	}
}

func draftRow(scope Scope, e *entry, t *trail) DraftRow {
	row := DraftRow{Section: scope.Section, Template: scope.Template, State: "kept", Rule: maps.Clone(t.row), Edits: t.edits}
	switch {
	case e.read == nil:
		row.State = "added"
		return row
	case t.row == nil:
		row.State, row.Rule = "removed", maps.Clone(e.read)
	case !reflect.DeepEqual(t.row, e.read):
		row.State, row.Was = "changed", e.read
	}
	row.Rule["id"] = e.id
	return row
}
