package patch

import (
	"reflect"
	"slices"

	"github.com/duke-git/lancet/v2/slice"

	"berth/internal/kinds"
	"berth/internal/problem"
)

// Undo plans the reversal of a history entry: the one with that id, or else the newest edit that stands.
func Undo(object *kinds.Object, id string) (*Plan, error) {
	entry, err := findEntry(ReadHistory(object), id)
	if err != nil {
		return nil, err
	}
	plan, err := Revert(object, entry.Changes)
	if err != nil {
		return nil, err
	}
	plan.Undoes, plan.Summary = entry.ID, UndoSummary(entry.Summary)
	return plan, nil
}

func findEntry(history History, id string) (Entry, error) {
	if history.Newer {
		return Entry{}, problem.New(problem.Unsupported, "a later release of Berth wrote this object's history; undo with that release")
	}
	if id == "" {
		entry, found := history.Latest(func(Entry) bool { return true })
		if !found {
			return entry, problem.New(problem.RuleNotFound, "this object's history holds no edit to undo")
		}
		return entry, nil
	}
	at := slices.IndexFunc(history.Entries, func(e Entry) bool { return e.ID == id })
	if at < 0 {
		return Entry{}, problem.New(problem.RuleNotFound, "this object's history holds no entry %q", id)
	}
	return history.Entries[at], nil
}

func sectionHolding(field kinds.Field) *Section {
	if field == kinds.Priority {
		return podSettings
	}
	for _, section := range sections {
		if slices.Contains(section.fields, field) {
			return section
		}
	}
	return nil
}

// restorable checks the parts of a field that no row shows.
func restorable(change Change) bool {
	if change.Field == kinds.Priority {
		_, isNumber := change.Before.(int64)
		return isNumber || change.Before == nil
	}
	if change.Field == kinds.Steps {
		return reflect.DeepEqual(otherSteps(change.Before), otherSteps(change.After))
	}
	return change.Field != kinds.NodeAffinity || emptyTerms(change.Before) <= emptyTerms(change.After)
}

// emptyTerms counts the required terms that match no node, or the required block itself if it has no terms.
func emptyTerms(nodeAffinity any) int {
	required := kinds.Path{requiredKey}.Get(nodeAffinity)
	terms, _ := kinds.Path{"nodeSelectorTerms"}.Get(required).([]any)
	if required != nil && len(terms) == 0 {
		return 1
	}
	return slice.CountBy(terms, func(_ int, term any) bool { return withoutBlanks(term) == nil })
}

// otherSteps returns the canary steps that do anything but set a weight.
func otherSteps(value any) []any {
	steps, _ := value.([]any)
	var others []any
	for _, step := range steps {
		fields, _ := step.(map[string]any)
		if _, sets := fields[kinds.SetWeight].(int64); !sets || len(fields) > 1 {
			others = append(others, step)
		}
	}
	return others
}

// validateRestored checks each row that the undo brings back.
func (p *Plan) validateRestored(scope Scope) error {
	section := FindSection(scope.Section)
	present, err := section.load(&Plan{Before: p.Before, After: p.Before}, scope.Template)
	if err != nil {
		return err
	}
	restored, err := section.load(p, scope.Template)
	if err != nil {
		return err
	}
	held := map[string]bool{}
	for _, e := range present.base().entries {
		held[string(canonicalJSON(without(e.row, "term")))] = true
	}
	s := restored.base()
	s.asRead = present.base().asRead // only what the object holds now vouches for a word that Berth does not know
	edited := map[string]bool{}
	for _, e := range s.entries {
		if e.edited = !held[string(canonicalJSON(without(e.row, "term")))]; e.edited {
			if err := s.validateStored(e.row); err != nil {
				return err
			}
		}
		edited[wordIn(e.row, "key")] = !e.hidden
	}
	if settings, ok := restored.(*rolloutTable); ok {
		return settings.settle(edited)
	}
	return s.refuseDuplicates()
}

// validateStored is validate for a row that will be written as it is, without being cleaned first.
func (s *rowList) validateStored(row Row) error {
	known := Row{}
	for _, name := range s.section.Shape.names {
		known[name] = row[name]
	}
	b, err := s.read(known)
	if err != nil {
		return err
	}
	if err := s.validate(b.row); err != nil {
		return err
	}
	for name, value := range known {
		// A form may send an empty string for any field, but only a string can be stored as one.
		misplaced := value == "" && !reflect.TypeFor[string]().AssignableTo(s.section.Shape.columns[name].kind)
		if misplaced || !reflect.DeepEqual(withoutBlanks(value), withoutBlanks(b.row[name])) {
			return problem.InField(problem.Invalid, name, "is not in the form that Kubernetes stores")
		}
	}
	return nil
}

// withoutBlanks drops the empty strings, lists and maps that mean the same as an absent field.
func withoutBlanks(value any) any {
	switch value := value.(type) {
	case map[string]any:
		fields := map[string]any{}
		for key, field := range value {
			if field = withoutBlanks(field); field != nil {
				fields[key] = field
			}
		}
		return orNil(fields)
	case []any:
		var items []any
		for _, item := range value {
			items = append(items, withoutBlanks(item))
		}
		if items != nil {
			return items
		}
		return nil
	case string:
		if value == "" {
			return nil
		}
	}
	return value
}
