package patch

import (
	"slices"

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
	// onUse, if set, is told of each table that an edit may change.
	onUse func(table)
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
	// Notes past the summary's length would be cut anyway.
	if note := edit.verb() + " " + section.Name + " " + section.label(row); len(session.notes) < maxSummary && !slices.Contains(session.notes, note) {
		session.notes = append(session.notes, note)
	}
	return nil
}

func (session *editSession) table(section *Section, template string) (table, error) {
	scope := Scope{section.Name, template}
	t, open := session.tables[scope]
	if !open {
		var err error
		if t, err = section.load(session.plan, template); err != nil {
			return nil, err
		}
		session.tables[scope] = t
		session.plan.Touched = append(session.plan.Touched, scope)
	}
	if session.onUse != nil {
		session.onUse(t)
	}
	return t, nil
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
