package patch

import (
	"slices"
	"strconv"

	"github.com/duke-git/lancet/v2/slice"

	"berth/internal/kinds"
)

// tidyEdits spells out what has been done to a table as edits that each stand alone: one for each row, weight or term
// that differs. They name rows and terms by id, so leaving one out does not change what another means.
func tidyEdits(t table) []Edit {
	s := t.base()
	s.assignIDs()
	base, l := traced(t)
	w := &editWriter{table: t, lineage: l, everyTerm: findEveryTerm(base, l)}
	if affinity, grouped := t.(*nodeAffinityTable); grouped {
		affinity.assignTermIDs()
		for _, in := range affinity.allTerms() {
			if in.blank && in.touched {
				w.write(Delete, in.id, Row{})
			}
		}
	}
	for _, was := range base {
		w.writeRemovals(was)
	}
	for _, was := range base {
		if is := l.groups.became[was]; is != nil {
			w.writeChanges(was, is)
		}
	}
	w.writeNewTerms()
	return w.edits
}

type editWriter struct {
	table table
	*lineage
	everyTerm everyTerm
	edits     []Edit
	// newSteps counts the canary steps added so far.
	newSteps int
}

func (w *editWriter) write(verb, termID string, rule Row) {
	s := w.table.base()
	w.edits = append(w.edits, Edit{Verb: verb, Section: s.section.Name, Template: s.template, TermID: termID, Rule: rule})
}

func (w *editWriter) writeRemovals(was *group) {
	removed := w.items.removed(was.items)
	if was.term != nil && w.groups.became[was] == nil && len(removed) == len(was.items) {
		w.write(Delete, was.term.id, Row{})
		return
	}
	for _, row := range removed {
		if !w.table.base().isDefault(row.entry) {
			w.write(Delete, "", Row{"id": row.entry.id})
		}
	}
}

func (w *editWriter) writeChanges(was, is *group) {
	termID := ""
	if is.term != nil {
		termID = is.term.id
	}
	if is.weight != was.weight {
		w.write(Update, termID, Row{"weight": is.weight})
	}
	// Updates go first: an add of a row that is still there would change nothing.
	rows := w.fresh(w.everyTerm.others(is))
	updated, added := slice.GroupBy(rows, func(_ int, row *item) bool { return w.items.was[row] != nil })
	for _, row := range slices.Concat(updated, added) {
		w.writeRow(row, termID, false)
	}
}

// writeNewTerms puts each row for every term after the last new term that holds it.
func (w *editWriter) writeNewTerms() {
	required, preferences := slice.GroupBy(w.groups.added(w.version), func(_ int, g *group) bool { return g.required() })
	for i, g := range preferences {
		for _, row := range g.items {
			w.writeRow(row, newTermID(len(required)+i), true)
		}
	}
	for i := 0; i <= len(required); i++ {
		for _, row := range w.everyTerm.rows {
			if row.opened == i {
				w.writeRow(row.item, "", false)
			}
		}
		if i < len(required) {
			for _, row := range w.everyTerm.others(required[i]) {
				w.writeRow(row, newTermID(i), false)
			}
		}
	}
}

func newTermID(index int) string { return NewTerm + "-" + strconv.Itoa(index+1) }

// writeRow adds or updates a row. In a stored term it goes without the weight, which is the term's.
func (w *editWriter) writeRow(row *item, termID string, withWeight bool) {
	rule := without(w.table.base().section.Shape.Known(row.row), "term")
	if termID != "" && !withWeight {
		delete(rule, "weight")
	}
	if was := w.items.was[row]; was != nil {
		rule["id"] = was.entry.id
		w.write(Update, termID, rule)
		return
	}
	if row.group.ordered {
		w.numberStep(row, rule)
	}
	w.write(Add, termID, rule)
}

// numberStep has a new canary step go at the end. It needs its index only if another step sets the same weight.
func (w *editWriter) numberStep(row *item, rule Row) {
	stored := w.table.base().plan.Before
	slot, _ := stored.Slot("", kinds.Steps)
	steps, _ := slot.Path.Get(stored.Content).([]any)
	if delete(rule, "step"); len(row.group.withContent(row.content)) > 1 {
		rule["step"] = int64(len(steps) + w.newSteps)
	}
	w.newSteps++
}
