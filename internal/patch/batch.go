package patch

import (
	"slices"
	"strings"

	"berth/internal/kinds"
)

// FindBatch gives the newest history entry by which a batch was applied to an object, or by which it was undone.
func FindBatch(object *kinds.Object, batch string, undo bool) (Entry, bool) {
	// Nearly no history holds the batch, and reading one takes longer than an edit.
	if strings.Contains(object.Annotation(HistoryAnnotation), string(canonicalJSON(batch))) {
		for _, entry := range ReadHistory(object).Entries {
			if entry.Batch == batch && (entry.Undoes != "") == undo {
				return entry, true
			}
		}
	}
	return Entry{}, false
}

// Summary puts edits that CheckEdits accepts into a few words, whatever object they are for.
func Summary(edits []Edit) string {
	notes := make([]string, len(edits))
	for i, edit := range edits {
		section := FindSection(edit.Section)
		notes[i] = strings.TrimSpace(edit.verb() + " " + section.Name + " " + section.label(section.Shape.Known(edit.Rule)))
	}
	return summarize(slices.Compact(notes))
}

// UndoSummary is the summary of the undo of an edit.
func UndoSummary(summary string) string { return summarize([]string{undoPrefix + summary}) }
