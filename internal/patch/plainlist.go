package patch

// A listTable is a section whose field is simply a list of its rows.
type listTable struct{ *rowList }

func openList(s *rowList) table {
	for _, row := range s.objects(s.stored()) {
		s.hold(row)
	}
	return listTable{s}
}

func (t listTable) store() error {
	if len(t.entries) == 0 {
		t.set(nil)
		return nil
	}
	list := make([]any, len(t.entries))
	for i, e := range t.entries {
		list[i] = e.row
	}
	t.set(list)
	return nil
}
