package patch

import (
	"strings"

	"berth/internal/i18n"
)

// A summary is stored in histories and in the records of batches, so its form is fixed: notes of a verb, a section and
// a row's label, joined by noteSeparator and cut off with cutMark, after an undoPrefix for each undo.
const (
	noteSeparator = "; "
	cutMark       = "…"
	undoPrefix    = "undo: "
	ownEditsStart = "edit "
	ownEditsEnd   = " of each target"
)

// OwnEditsSummary is the summary of edits that differ from target to target.
func OwnEditsSummary(sections []string) string {
	return ownEditsStart + strings.Join(sections, ", ") + ownEditsEnd
}

// Title words a summary for people. What is not in a summary's form stays as it is: anyone may have written it.
func Title(summary string) i18n.Text {
	if summary == "" {
		return i18n.Text{}
	}
	return i18n.Capitalize(titleOf(i18n.Truncate(summary, maxTitled)))
}

// maxTitled bounds the work on a summary that Berth did not write.
const maxTitled = 2048

func titleOf(summary string) i18n.Text {
	if undone, isUndo := strings.CutPrefix(summary, undoPrefix); isUndo {
		return i18n.T("undo: %s", titleOf(undone))
	}
	notes := strings.Split(summary, noteSeparator)
	parts := make([]i18n.Text, len(notes))
	for i, note := range notes {
		parts[i] = wordNote(note)
	}
	return i18n.Join(parts)
}

func wordNote(note string) i18n.Text {
	if names, isOwn := strings.CutSuffix(note, ownEditsEnd); isOwn && strings.HasPrefix(names, ownEditsStart) {
		return i18n.T("edits of each object's own, under %s", i18n.Names(strings.Split(names[len(ownEditsStart):], ", ")))
	}
	verb, rest, _ := strings.Cut(note, " ")
	name, label, _ := strings.Cut(rest, " ")
	section, cut := FindSection(name), strings.HasSuffix(note, cutMark)
	switch {
	case section == nil && cut:
		return i18n.T("and more")
	case section == nil || verb != Add && verb != Update && verb != Delete:
		return i18n.Raw(note)
	case cut:
		label = "" // half a label would name another rule
	}
	if setting, isSetting := section.wordSetting(verb, label); isSetting {
		return setting
	}
	var words i18n.Text
	switch rule := section.wordLabel(label); verb {
	case Add:
		words = i18n.T("add %s", rule)
	case Update:
		words = i18n.T("change %s", rule)
	default:
		words = i18n.T("remove %s", rule)
	}
	if cut {
		return i18n.T("%s%s", words, cutMark)
	}
	return words
}

// wordSetting words an edit of a row that always has a value, and so is set rather than added.
func (s *Section) wordSetting(verb, label string) (i18n.Text, bool) {
	words := labelWords(strings.Fields(label))
	step, hasStep := words.number("step")
	if len(words) == 0 || s != rollout && s != podSettings && s != nodeSettings {
		return i18n.Text{}, false
	}
	name, value := wordSettingKey(words[0], step, hasStep), strings.TrimPrefix(strings.Join(words[1:], " "), "value=")
	switch {
	case s == nodeSettings && verb != Delete && strings.EqualFold(value, "true"):
		return i18n.T("cordon the node"), true
	case s == nodeSettings:
		return i18n.T("uncordon the node"), true
	case verb != Delete:
		return i18n.T("set %s to %s", name, value), true
	case s == rollout && !hasStep:
		return i18n.T("return %s to its default", name), true
	}
	return i18n.T("remove %s", name), true
}
