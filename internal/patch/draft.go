package patch

import (
	"cmp"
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
	// Names the row in a further edit, also if it is an added one.
	ID string `json:"id" validate:"required"`
	// Names a node affinity row's term in a further edit.
	TermID string `json:"termId,omitzero"`
	State  string `json:"state" validate:"required" enums:"kept,added,changed,removed"`
	Rule   Rule   `json:"rule" validate:"required"`
	Was    Rule   `json:"was,omitzero"`
	// The edits that touched it, counted from 0.
	Edits []int `json:"edits" validate:"required"`
} // @name DraftRow

// A rowTrace follows one row through the edits. Its row is nil while the table does not hold it.
type rowTrace struct {
	row   Row
	edits []int
}

// A tracedSession is an editSession that follows each row through its edits.
type tracedSession struct {
	*editSession
	rowTraces map[*entry]*rowTrace
}

func newTracedSession(object *kinds.Object, edits []Edit) (*tracedSession, error) {
	d := &tracedSession{newEditSession(object), map[*entry]*rowTrace{}}
	var used []table
	d.onUse = func(t table) { used = append(used, t) }
	for i, edit := range edits {
		used = used[:0]
		if err := d.apply(edit); err != nil {
			return nil, inEdit(err, i, len(edits))
		}
		for _, t := range used {
			t.base().follow(d.rowTraces, i)
		}
	}
	return d, nil
}

// DraftRows says what edits that Apply accepts do to each row of the sections that they touch.
func DraftRows(object *kinds.Object, edits []Edit) ([]DraftRow, error) {
	d, err := newTracedSession(object, edits)
	if err != nil {
		return nil, err
	}
	var rows []DraftRow
	for _, scope := range d.plan.Touched {
		rows = append(rows, d.rows(d.tables[scope])...)
	}
	return rows, nil
}

// everyDraftRow is DraftRows for every section and template, but for one that is stored malformed.
func everyDraftRow(object *kinds.Object, edits []Edit) ([]DraftRow, error) {
	d, err := newTracedSession(object, edits)
	if err != nil {
		return nil, err
	}
	rows := []DraftRow{}
	for _, section := range SectionsOf(object) {
		templates, _ := section.templates(object, AllTemplates) // only a named template can be missing
		for _, template := range templates {
			if t, err := d.table(section, template); err == nil {
				rows = append(rows, d.rows(t)...)
			}
		}
	}
	return rows, nil
}

func (d *tracedSession) rows(t table) (rows []DraftRow) {
	s := t.base()
	s.assignIDs()
	affinity, grouped := t.(*nodeAffinityTable)
	if grouped {
		affinity.assignTermIDs()
	}
	for _, e := range s.everyEntry() {
		row := draftRow(Scope{s.section.Name, s.template}, e, cmp.Or(d.rowTraces[e], &rowTrace{row: e.read}))
		if grouped {
			row.TermID = affinity.termOf(row.Rule).id
		}
		if !e.hidden || row.State == "changed" {
			rows = append(rows, row)
		}
	}
	return rows
}

// everyEntry lists the rows as read, removed ones too, and then the new ones.
func (s *rowList) everyEntry() []*entry {
	return slices.Concat(s.asRead, s.matching(func(e *entry) bool { return e.read == nil }))
}

// follow credits an edit with every row that differs from when it was last seen.
func (s *rowList) follow(rowTraces map[*entry]*rowTrace, edit int) {
	held := make(map[*entry]Row, len(s.entries))
	for _, e := range s.entries {
		held[e] = e.row
	}
	for _, e := range s.everyEntry() {
		if rowTraces[e] == nil {
			rowTraces[e] = &rowTrace{row: e.read}
		}
		if t := rowTraces[e]; !reflect.DeepEqual(t.row, held[e]) {
			t.row, t.edits = held[e], append(t.edits, edit)
		}
	}
}

func draftRow(scope Scope, e *entry, t *rowTrace) DraftRow {
	row := DraftRow{Section: scope.Section, Template: scope.Template, ID: e.id, State: "kept", Rule: maps.Clone(t.row), Edits: t.edits}
	switch {
	case e.read == nil:
		row.State = "added"
		return row
	case t.row == nil:
		row.State, row.Rule = "removed", maps.Clone(e.read)
	case !reflect.DeepEqual(t.row, e.read):
		row.State, row.Was = "changed", e.read
	default:
		maps.Copy(row.Rule, e.derived)
	}
	row.Rule["id"] = e.id
	return row
}
