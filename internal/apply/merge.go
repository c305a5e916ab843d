package apply

import (
	"cmp"
	"maps"
	"slices"
)

// Merge makes of a manifest the object that applying it would leave. It changes the manifest, and shares memory with the live
// object, which is nil if there is none. Of the metadata, only labels and annotations are the manifest's.
func Merge(manifest, live map[string]any) map[string]any {
	addUnapplied(manifest, Unapplied(live))
	dropNulls(manifest)
	metadata := fieldsOf(manifest["metadata"])
	delete(manifest, "status")
	DefaultStrategy(manifest)
	if live == nil {
		maps.DeleteFunc(metadata, func(key string, _ any) bool {
			return !slices.Contains([]string{"name", "namespace", "labels", "annotations"}, key)
		})
		return manifest
	}
	keepDefaults(manifest, live)
	merged := with(with(fieldsOf(live["metadata"]), "labels", metadata["labels"]), "annotations", metadata["annotations"])
	return put(put(manifest, "metadata", merged), "status", live["status"])
}

// addUnapplied leaves a null in place, by which a manifest removes a field whoever set it.
func addUnapplied(manifest, unapplied map[string]any) {
	for key, value := range unapplied {
		switch own, has := manifest[key]; {
		case !has:
			manifest[key] = unmarked(value)
		case isNamedList(key, own) && isNamedList(key, value):
			manifest[key] = addElements(own.([]any), value.([]any))
		case fieldsOf(own) != nil && fieldsOf(value)[atomic] == nil:
			addUnapplied(fieldsOf(own), fieldsOf(value))
		}
	}
}

func addElements(manifest, unapplied []any) []any {
	byName := indexByName(manifest)
	for _, element := range unapplied {
		switch own, whole := byName[nameOf(element)], fieldsOf(element)[atomic] != nil; {
		case own == nil && whole:
			manifest = append(manifest, unmarked(element))
		case own != nil && !whole:
			addUnapplied(own, fieldsOf(element))
		}
	}
	return manifest
}

// unmarked copies a part of Unapplied as an object holds it.
func unmarked(value any) any {
	switch value := value.(type) {
	case map[string]any:
		fields := make(map[string]any, len(value))
		for key, below := range value {
			if key != atomic {
				fields[key] = unmarked(below)
			}
		}
		return fields
	case []any:
		elements := make([]any, len(value))
		for i, element := range value {
			elements[i] = unmarked(element)
		}
		return elements
	}
	return value
}

func dropNulls(value any) {
	elements, _ := value.([]any)
	for _, element := range elements {
		dropNulls(element)
	}
	maps.DeleteFunc(fieldsOf(value), func(_ string, below any) bool {
		dropNulls(below)
		return below == nil
	})
}

// keepDefaults gives back what the API server would fill in again.
func keepDefaults(merged, live map[string]any) {
	if merged == nil {
		return
	}
	if account := cmp.Or(merged["serviceAccountName"], merged["serviceAccount"]); account != nil && live["serviceAccount"] != nil {
		merged["serviceAccountName"], merged["serviceAccount"] = account, account // each stands in for the other
	}
	for key, value := range live {
		own, has := merged[key]
		switch {
		case !has && (slices.Contains(neverRemoved, key) || isDefault(key, value, live)):
			merged[key] = value
		case !has && (key == "metadata" || key == "annotations" || key == "labels"):
			kept := map[string]any{}
			if keepDefaults(kept, fieldsOf(value)); len(kept) > 0 {
				merged[key] = kept
			}
		case key == "nodeSelector" || key == "matchLabels": // a label may be named as a field is
		case fieldsOf(own) != nil:
			keepDefaults(fieldsOf(own), fieldsOf(value))
		default:
			keepDefaultsOfElements(key, own, value)
		}
	}
}

func keepDefaultsOfElements(key string, merged, live any) {
	own, _ := merged.([]any)
	theirs, _ := live.([]any)
	if isNamedList(key, live) {
		byName := indexByName(theirs)
		for _, element := range own {
			keepDefaults(fieldsOf(element), byName[nameOf(element)])
		}
		return
	}
	for i := range min(len(own), len(theirs)) {
		keepDefaults(fieldsOf(own[i]), fieldsOf(theirs[i]))
	}
}
