package patch

import (
	"maps"
	"slices"

	"berth/internal/kinds"
)

// CheckForm is CheckEdits for edits meant for many objects. It also refuses a row that is wrong in itself,
// and so does not allow for a word or a new row's field that only some object's newer cluster knows.
func CheckForm(edits []Edit) error {
	if err := CheckEdits(edits); err != nil {
		return err
	}
	for i, edit := range edits {
		if err := edit.checkForm(); err != nil {
			return inEdit(err, i, len(edits))
		}
	}
	return nil
}

func (e Edit) checkForm() error {
	blank := &rowList{section: FindSection(e.Section), plan: &Plan{After: &kinds.Object{Kind: &kinds.Kind{}}}}
	b := &body{row: Row{}}
	for _, name := range slices.Sorted(maps.Keys(e.Rule)) {
		if c, known := blank.section.Shape.columns[name]; !known {
			b.unknown = append(b.unknown, name)
		} else if _, err := c.read(name, e.Rule[name]); err != nil {
			return err
		}
	}
	if e.verb() == Delete {
		return nil
	}
	b.row = blank.section.Shape.Known(e.Rule)
	if err := blank.refuseUnknownChoices(b.row); err != nil || e.verb() == Update {
		return err
	}
	// What these two sections take depends on the kind.
	if err := b.refuseUnknown(nil); err != nil || blank.section == rollout || blank.section == podSettings {
		return err
	}
	if b.row["self"] != nil {
		return nil // its selector comes from each object
	}
	blank.section.tidyRow(blank, b.row)
	return blank.validate(b.row)
}
