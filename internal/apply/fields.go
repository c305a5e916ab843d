package apply

import (
	"maps"
	"slices"
)

// fieldsOf is nil for a value that is no JSON object.
func fieldsOf(value any) map[string]any {
	fields, _ := value.(map[string]any)
	return fields
}

func put(fields map[string]any, key string, value any) map[string]any {
	if fields == nil {
		fields = map[string]any{}
	}
	fields[key] = value
	return fields
}

// with is put on a copy.
func with(fields map[string]any, key string, value any) map[string]any {
	return put(maps.Clone(fields), key, value)
}

// isNamedList reports whether a field is a list that is merged by the names of its elements. A manifest replaces any other.
func isNamedList(key string, value any) bool {
	_, isList := value.([]any)
	return isList && slices.Contains([]string{"containers", "initContainers", "volumes", "env"}, key)
}

func nameOf(element any) string {
	name, _ := fieldsOf(element)["name"].(string)
	return name
}

func indexByName(elements []any) map[string]map[string]any {
	byName := make(map[string]map[string]any, len(elements))
	for _, element := range elements {
		byName[nameOf(element)] = fieldsOf(element)
	}
	return byName
}
