// Package patch turns edits into the smallest change to an object. It shows scheduling fields as sections
// of rows, selects and validates rows, builds the patch, and keeps the history. It does no I/O.
//
// It works on unstructured values throughout, so rows that are not edited keep their content and order,
// fields that Berth does not know included.
package patch

import (
	"cmp"
	"strings"

	"berth/internal/i18n"
	"berth/internal/kinds"
	"berth/internal/problem"
)

// The verbs of an edit.
const (
	Add    = "add"
	Update = "update"
	Delete = "delete"
)

// MaxEdits is the most edits that one request may hold.
const MaxEdits = 200

// AllTemplates stands for every pod template of an object.
const AllTemplates = "*"

// A Row is one rule of a section, as listed or as sent.
type Row = map[string]any

// A Rule is a row inside an edit, of whichever section.
type Rule map[string]any

// Tables holds rows by the name of their section.
type Tables map[string][]Row

// An Edit adds, updates or deletes one row.
type Edit struct {
	Verb    string `json:"verb" validate:"required" enums:"add,update,delete"`
	Section string `json:"section" validate:"required" example:"tolerations"`
	// One of several pod templates, or * for all of them.
	Template string `json:"template,omitzero"`
	Rule     Rule   `json:"rule" validate:"required"`
	// The node affinity term that the edit is about: a termId from a draft's rows, or new to open one.
	TermID string `json:"termId,omitzero" yaml:"termId"`
	// Change nothing, rather than fail, if no row is selected.
	IfPresent bool `json:"ifPresent,omitzero" yaml:"ifPresent"`
	// With delete: remove every row that agrees with the rule, or with an empty rule, every row of the section.
	All bool `json:"all,omitzero"`
	// With delete in tolerations or node_affinity: the rule is a taint or a label, and every row that admits it by its key goes.
	Admitting bool `json:"admitting,omitzero"`
	// With add in node_selector or node_affinity: rules on the same key that no node could meet together with this one give way.
	Override bool `json:"override,omitzero"`
} // @name Edit

// A Plan is what some edits, or an undo, would make of an object.
type Plan struct {
	Before, After *kinds.Object
	Changes       []Change
	// Touched names the sections and templates that were edited, whether or not they changed.
	Touched  []Scope
	Summary  string
	Warnings []problem.Warning
	// MayBeDropped, if set, says why a cluster might drop part of the change in silence.
	MayBeDropped i18n.Text
	// Undoes is the id of the history entry that this plan reverts.
	Undoes string
}

// A Scope is one section of one template. Template is empty for a section of the whole object.
type Scope struct{ Section, Template string }

// Apply works out the edits on a copy of the object. Ids and terms in all of them refer to the object as given.
func Apply(object *kinds.Object, edits []Edit) (*Plan, error) {
	if err := CheckEdits(edits); err != nil {
		return nil, err
	}
	session, err := applied(object, edits)
	if err != nil {
		return nil, err
	}
	return session.plan, nil
}

func applied(object *kinds.Object, edits []Edit) (*editSession, error) {
	session := newEditSession(object)
	for i, edit := range edits {
		if err := session.apply(edit); err != nil {
			return nil, inEdit(err, i, len(edits))
		}
	}
	return session, session.finish()
}

// CheckEdits refuses edits that are wrong whatever object they are meant for.
func CheckEdits(edits []Edit) error {
	if len(edits) > MaxEdits {
		return problem.New(problem.TooLarge, "a request may hold %d edits, and this one holds %d; send them in parts", MaxEdits, len(edits))
	}
	for i, edit := range edits {
		if err := edit.check(); err != nil {
			return inEdit(err, i, len(edits))
		}
	}
	return nil
}

func (e Edit) check() error {
	switch verb, section := e.verb(), FindSection(e.Section); {
	case verb != Add && verb != Update && verb != Delete:
		return problem.InField(problem.Invalid, "verb", "%q is not one of %s", e.Verb, "add, update, delete")
	case section == nil:
		return problem.InField(problem.Invalid, "section", "%q is not one of %s", e.Section, strings.Join(SectionNames(), ", "))
	case e.TermID != "" && (section != nodeAffinity || e.All || e.Admitting || e.Override):
		return problem.InField(problem.Invalid, "termId", "goes only with node_affinity, and not with all, admitting or override")
	case e.All && verb != Delete:
		return problem.InField(problem.Invalid, "all", "goes only with delete")
	case e.Admitting && (verb != Delete || e.All || (!section.tolerates() && section != nodeAffinity)):
		return problem.InField(problem.Invalid, "admitting", "goes only with a delete in tolerations or node_affinity, and not with all")
	case e.Override && (verb != Add || (section != nodeSelector && section != nodeAffinity)):
		return problem.InField(problem.Invalid, "override", "goes only with an add in node_selector or node_affinity")
	}
	return nil
}

func (e Edit) verb() string { return strings.ToLower(strings.TrimSpace(e.Verb)) }

// WithTemplate gives the edits that name no template this one.
func WithTemplate(edits []Edit, template string) []Edit {
	scoped := make([]Edit, len(edits))
	for i, edit := range edits {
		edit.Template = cmp.Or(edit.Template, template)
		scoped[i] = edit
	}
	return scoped
}

// inEdit says which edit of several was refused.
func inEdit(err error, index, total int) error {
	refusal := problem.From(err)
	for i := range refusal.Fields {
		refusal.Fields[i].Edit = &index
	}
	if total > 1 {
		refusal.Msg = i18n.T("edit %d of %d: %s", index+1, total, refusal.Msg)
	}
	return refusal
}

const maxSummary = 200

func summarize(notes []string) string {
	summary := []rune(strings.Join(notes, "; "))
	if len(summary) > maxSummary {
		summary = append(summary[:maxSummary-1], '…')
	}
	return string(summary)
}
