package apply

import "berth/internal/kinds"

// Reduce gives the part of Unapplied that a snapshot may hold, or nil if that sets nothing.
func Reduce(unapplied map[string]any, allowed kinds.Allowlist) map[string]any {
	kept := fieldsOf(allowed.Keep(unapplied))
	if !setsValue(kept) {
		return nil
	}
	copyMarks(unapplied, kept)
	return kept
}

func setsValue(node any) bool {
	fields, isMap := node.(map[string]any)
	for _, below := range fields {
		if setsValue(below) {
			return true
		}
	}
	return !isMap
}

// copyMarks puts back the atomic marks, which no allowlist names.
func copyMarks(from, to any) {
	fields := fieldsOf(to)
	for key, below := range fields {
		if original := fieldsOf(from)[key]; isNamedList(key, below) && isNamedList(key, original) {
			byName := indexByName(original.([]any))
			for _, element := range below.([]any) {
				copyMarks(byName[nameOf(element)], element)
			}
		} else {
			copyMarks(original, below)
		}
	}
	if fields != nil && fieldsOf(from)[atomic] != nil {
		fields[atomic] = true
	}
}
