package patch

import (
	"maps"

	"github.com/duke-git/lancet/v2/maputil"
)

// without returns a row less some columns.
func without(row Row, columns ...string) Row {
	rest := maps.Clone(row)
	for _, column := range columns {
		delete(rest, column)
	}
	return rest
}

// putList sets a list, or removes it if an edit emptied it. One that was stored empty is left alone.
func putList(parent map[string]any, key string, list []any) {
	held, _ := parent[key].([]any)
	switch {
	case len(list) > 0:
		parent[key] = list
	case len(held) > 0:
		delete(parent, key)
	}
}

// orNil turns an emptied map into the nil that removes a field.
func orNil(fields map[string]any) any {
	if len(fields) == 0 {
		return nil
	}
	return fields
}

// rework changes a copy of a map inside another, and removes the map if that empties it.
func rework(parent map[string]any, key string, change func(map[string]any)) {
	held, _ := parent[key].(map[string]any)
	child := maputil.Merge(held)
	if change(child); len(child) > 0 {
		parent[key] = child
	} else if len(held) > 0 {
		delete(parent, key)
	}
}
