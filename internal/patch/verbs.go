package patch

import "strings"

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
	// No row has the weight 0, so it can say "required", which leaving the weight out does not.
	if b.row["weight"] == int64(0) {
		delete(b.row, "weight")
		b.unset = append(b.unset, "weight")
	}
	targets, err := pick(t, b, Delete)
	if err != nil {
		return nil, err
	}
	t.base().remove(targets...)
	return targets[0].row, nil
}
