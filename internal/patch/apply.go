// Package patch turns edits into the smallest change to an object. It shows scheduling fields as sections
// of rows, selects and validates rows, builds the patch, and keeps the history. It does no I/O.
//
// It works on unstructured values throughout, so rows that are not edited keep their content and order,
// fields that Berth does not know included.
package patch

import (
	"strings"

	"k8s.io/apimachinery/pkg/util/sets"

	"berth/internal/i18n"
	"berth/internal/kinds"
	"berth/internal/problem"
)

// A Row is one rule of a section, as listed or as sent.
type Row = map[string]any

// A Rule is a row inside an edit, of whichever section.
type Rule map[string]any

// Tables holds rows by the name of their section.
type Tables map[string][]Row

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

	warned sets.Set[string]
}

// A Scope is one section of one template. Template is empty for a section of the whole object.
type Scope struct{ Section, Template string }

// Apply works out the edits on a copy of the object. Ids and terms in all of them refer to the object as given.
func Apply(object *kinds.Object, edits []Edit) (*Plan, error) {
	if err := CheckEdits(edits); err != nil {
		return nil, err
	}
	session := newEditSession(object)
	if err := session.run(edits); err != nil {
		return nil, err
	}
	return session.plan, nil
}

func (session *editSession) run(edits []Edit) error {
	for i, edit := range edits {
		if err := session.apply(edit); err != nil {
			return inEdit(err, i, len(edits))
		}
	}
	return session.finish()
}

const maxSummary = 200

func summarize(notes []string) string {
	summary := []rune(strings.Join(notes, noteSeparator))
	if len(summary) > maxSummary {
		summary = append(summary[:maxSummary-1], []rune(cutMark)...)
	}
	return string(summary)
}
