package patch

import (
	"slices"
	"strings"

	"berth/internal/kinds"
	"berth/internal/problem"
)

// maxWritten is about the most that etcd stores of one object. One row can go into every term of every
// template, so a small request could otherwise build gigabytes.
const maxWritten = 1536 << 10

// An editSession holds the tables that one request has opened.
type editSession struct {
	plan   *Plan
	tables map[Scope]table
	notes  []string
	// size is about how many bytes of rows have been written.
	size int
}

func newEditSession(object *kinds.Object) *editSession {
	return &editSession{plan: &Plan{Before: object, After: object.Clone()}, tables: map[Scope]table{}}
}

func (session *editSession) apply(edit Edit) error {
	section, object := FindSection(edit.Section), session.plan.Before
	if err := section.Editable(object); err != nil {
		return err
	}
	templates, err := section.templates(object, chosenTemplate(edit))
	if err != nil {
		return err
	}
	// Over several templates, a row needs to be found in only one.
	var notFound error
	found := false
	for _, template := range templates {
		switch err := session.applyTo(section, template, edit); {
		case err == nil:
			found = true
		case problem.Is(err, problem.RuleNotFound):
			notFound = err
		default:
			return err
		}
	}
	if found || edit.IfPresent {
		return nil
	}
	return notFound
}

// chosenTemplate lets a row that was listed with its template be posted back as it is.
func chosenTemplate(edit Edit) string {
	listed, _ := edit.Rule["template"].(string)
	if edit.Template == "" {
		return strings.TrimSpace(listed)
	}
	return strings.TrimSpace(edit.Template)
}

func (session *editSession) applyTo(section *Section, template string, edit Edit) error {
	t, err := session.table(section, template)
	if err != nil {
		return err
	}
	b, err := t.base().read(edit.Rule)
	if err != nil {
		return err
	}
	if edit.Override {
		if err := session.override(section, template, b.row); err != nil {
			return err
		}
	}
	before := t.base().written
	row, err := editTable(t, edit, b)
	if err != nil {
		return err
	}
	if session.size += (t.base().written - before) * len(canonicalJSON(row)); session.size > maxWritten {
		return problem.New(problem.TooLarge, "with a copy in each term and template that they go into, these rows are more than a cluster stores of one object")
	}
	if note := edit.verb() + " " + section.Name + " " + section.label(row); !slices.Contains(session.notes, note) {
		session.notes = append(session.notes, note)
	}
	return nil
}

// editTable makes one edit, and returns the row that names it in the summary.
func editTable(t table, edit Edit, b *body) (Row, error) {
	switch verb := edit.verb(); {
	case edit.TermID != "":
		return t.(*nodeAffinityTable).editTerm(verb, strings.TrimSpace(edit.TermID), b)
	case edit.All && len(edit.Rule) == 0:
		t.base().remove(t.base().entries...)
		return nil, nil
	case edit.All:
		return b.row, deleteAgreeing(t, b)
	case edit.Admitting:
		return b.row, deleteAdmitting(t, b)
	case verb == Add:
		return addRow(t, b)
	case verb == Update:
		return updateRow(t, b)
	}
	return deleteRow(t, b)
}

func (session *editSession) table(section *Section, template string) (table, error) {
	scope := Scope{section.Name, template}
	if t, open := session.tables[scope]; open {
		return t, nil
	}
	t, err := section.load(session.plan, template)
	if err != nil {
		return nil, err
	}
	session.tables[scope] = t
	session.plan.Touched = append(session.plan.Touched, scope)
	return t, nil
}

func addRow(t table, b *body) (Row, error) {
	s := t.base()
	if err := b.refuseUnknown(s.agreeing(s.entries, b.row, s.section.Shape.names...)); err != nil {
		return nil, err
	}
	if err := s.validate(b.row); err != nil {
		return nil, err
	}
	return b.row, t.add(b.row)
}

func updateRow(t table, b *body) (Row, error) {
	s := t.base()
	targets, err := pick(t, b, Update)
	if err != nil {
		return nil, err
	}
	// An id already says which key of a keyed section is meant.
	for _, column := range s.section.selectors {
		if held := targets[0].row[column]; s.section.keyed && b.row[column] == nil && held != nil {
			b.row[column] = held
		}
	}
	s.section.tidyRow(s, b.row)
	if s.same(targets[0], b.row) && len(targets) == 1 && !s.section.keyed {
		return b.row, nil // a row that was valid enough to be stored may be saved untouched
	}
	if err := s.validate(b.row); err != nil {
		return nil, err
	}
	return b.row, t.update(targets, b.row)
}

func deleteRow(t table, b *body) (Row, error) {
	if grouped, ok := t.(*nodeAffinityTable); ok && b.id == "" && len(b.row) == 1 && b.row["term"] != nil {
		return b.row, grouped.removeTerm(b.row)
	}
	targets, err := pick(t, b, Delete)
	if err != nil {
		return nil, err
	}
	t.base().remove(targets...)
	return targets[0].row, nil
}

// finish stores the tables in the plan.
func (session *editSession) finish() error {
	for _, scope := range session.plan.Touched {
		if err := commit(session.tables[scope]); err != nil {
			return err
		}
	}
	session.plan.Summary = summarize(session.notes)
	_, err := session.plan.finish()
	return err
}

func commit(t table) error {
	s := t.base()
	if !s.dirty {
		return nil
	}
	if err := s.refuseDuplicates(); err != nil {
		return err
	}
	return t.store()
}
