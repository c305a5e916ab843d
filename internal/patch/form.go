package patch

import (
	"cmp"
	"maps"
	"slices"

	"github.com/duke-git/lancet/v2/maputil"

	"berth/internal/i18n"
	"berth/internal/kinds"
	"berth/internal/problem"
)

// CheckForm is CheckEdits for edits meant for many objects. It also refuses a row that is wrong in itself,
// and so does not allow for a word or a new row's field that only some object's newer cluster knows.
func CheckForm(edits []Edit) error {
	if err := CheckEdits(edits); err != nil {
		return err
	}
	for i, edit := range edits {
		if err := cmp.Or(edit.checkForm(), edit.checkLengths()); err != nil {
			return inEdit(err, i, len(edits))
		}
	}
	return nil
}

// checkLengths is for a batch's record, which must hold each edit whole, also one that selects no row.
func (e Edit) checkLengths() error {
	words := maputil.Merge(e.Rule, Row{"verb": e.Verb, "section": e.Section, "termId": e.TermID, "template": []any{e.Template, e.Rule["template"]}})
	for _, name := range slices.Sorted(maps.Keys(words)) {
		if max(len(name), longestWord(words[name])) > i18n.MaxName {
			return problem.InField(problem.Invalid, name, "holds a word of over %d bytes, which can name nothing in a cluster", i18n.MaxName)
		}
	}
	return nil
}

func longestWord(value any) (length int) {
	switch value := value.(type) {
	case string:
		return len(value)
	case []any:
		for _, item := range value {
			length = max(length, longestWord(item))
		}
	case map[string]any:
		for key, item := range value {
			length = max(length, len(key), longestWord(item))
		}
	}
	return length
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
