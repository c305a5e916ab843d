package patch

import (
	"maps"
	"slices"

	"berth/internal/problem"
)

// This file holds the deletes that mean any number of rows, as an edit for many objects must.

// deleteAgreeing removes every row that agrees with the fields that were sent.
func deleteAgreeing(t table, b *body) error {
	s := t.base()
	if len(b.row) == 0 || b.id != "" {
		return problem.InField(problem.Invalid, "all", "needs a rule that says which rows, with no id, or else an empty rule")
	}
	columns := slices.AppendSeq(slices.Clone(b.unset), maps.Keys(b.row))
	if s.section.keyless {
		columns = append(columns, s.section.selectors[0])
	}
	// A toleration of any value stands for those of each value.
	if s.section.tolerates() && b.row["operator"] == "Exists" {
		columns = slices.DeleteFunc(columns, func(column string) bool { return column == "operator" })
	}
	rows := s.agreeing(s.entries, b.row, columns...)
	s.remove(rows...)
	return b.refuseUnknown(rows)
}

func (s *Section) tolerates() bool { return s == tolerations || s == clusterTolerations }

// deleteAdmitting removes what lets pods onto nodes with one taint or label, and names its key to do so.
func deleteAdmitting(t table, b *body) error {
	if err := b.refuseUnknown(nil); err != nil {
		return err
	}
	if b.row["key"] == nil {
		return problem.InField(problem.Invalid, "key", "is required")
	}
	s := t.base()
	named := s.agreeing(s.entries, b.row, "key", "field")
	if affinity, grouped := t.(*nodeAffinityTable); grouped {
		affinity.dropValues(named, wordsOf(b.row["values"]))
		return nil
	}
	s.remove(slices.DeleteFunc(named, func(e *entry) bool {
		row := s.meaningOf(e)
		otherValue := b.row["value"] != nil && row["operator"] != "Exists" && row["value"] != b.row["value"]
		otherEffect := b.row["effect"] != nil && row["effect"] != nil && row["effect"] != b.row["effect"]
		return otherValue || otherEffect
	})...)
	return nil
}

// dropValues removes the required In rows that list one of the values, and takes the values out of the preferred ones.
func (t *nodeAffinityTable) dropValues(rows []*entry, values []string) {
	var required, emptied []*entry
	for _, e := range rows {
		listed := wordsOf(e.row["values"])
		switch {
		case e.row["operator"] != "In" || !slices.ContainsFunc(listed, func(value string) bool { return slices.Contains(values, value) }):
		case !preferred(e.row):
			required = append(required, e)
		case !t.shorten(e, values):
			emptied = append(emptied, e)
		}
	}
	t.remove(emptied...)
	t.removeRequired(required)
}

// shorten takes values out of a row, unless that would leave it none.
func (t *nodeAffinityTable) shorten(e *entry, values []string) bool {
	listed, _ := e.row["values"].([]any)
	rest := slices.DeleteFunc(slices.Clone(listed), func(value any) bool { word, _ := value.(string); return slices.Contains(values, word) })
	if len(rest) > 0 {
		row := maps.Clone(e.row)
		row["values"] = rest
		t.rewrite(e, row)
	}
	return len(rest) > 0
}

// removeRequired removes required rows so that no node is lost. A term that is left with no rows asks for nothing, so the
// terms that it was ORed with go too: by themselves they would start to bind.
func (t *nodeAffinityTable) removeRequired(rows []*entry) {
	before := len(t.requiredTermsInUse())
	t.remove(rows...)
	left := len(t.requiredTermsInUse())
	if left == before {
		return
	}
	if left > 0 {
		t.plan.warn(problem.Warn(problem.AlsoChanged, "The other required node affinity terms are removed too: they were alternatives to one that now admits every node."))
	}
	t.remove(t.matching(func(e *entry) bool { return !preferred(e.row) })...)
	for _, in := range t.terms[false] {
		in.touched = true
	}
}
