// Package apply works out what applying a manifest makes of a live object, as kubectl, Helm and server-side apply
// agree on it: the manifest replaces what it set before, and the fields of others stay. It does no I/O.
package apply

import (
	"cmp"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	utiljson "k8s.io/apimachinery/pkg/util/json"

	"berth/internal/kinds"
)

// UnappliedAnnotation holds Unapplied in a snapshot, which has neither managedFields nor the last applied manifest.
const UnappliedAnnotation = "scheduling.berth/unapplied"

// atomic marks a map that a manifest replaces whole, if it has one.
const atomic = "$atomic"

// Unapplied gives the fields of a live object that its manifest did not set, but for metadata, status and defaults. It is nil if
// there are none, or if the object does not say who set what. It shares memory with the object.
func Unapplied(live map[string]any) map[string]any {
	if stored := annotationOf(live, UnappliedAnnotation); stored != nil {
		return stored
	}
	applied := annotationOf(live, corev1.LastAppliedConfigAnnotation)
	if applied == nil {
		if applied = mainManagersFields(live); applied == nil {
			return nil
		}
	}
	applied["apiVersion"], applied["kind"], applied["metadata"], applied["status"] = true, true, true, true
	return without(live, applied)
}

func annotationOf(object map[string]any, key string) (value map[string]any) {
	text, _ := kinds.Path{"metadata", "annotations", key}.Get(object).(string)
	if utiljson.Unmarshal([]byte(text), &value) != nil {
		return nil
	}
	return value
}

// mainManagersFields takes the manager with the most fields for the one that applies the manifest.
func mainManagersFields(live map[string]any) map[string]any {
	entries, _ := kinds.Path{"metadata", "managedFields"}.Get(live).([]any)
	specOf := func(entry any) any { return kinds.Path{"fieldsV1", "f:spec"}.Get(entry) }
	if len(entries) == 0 {
		return nil
	}
	main := slices.MaxFunc(entries, func(a, b any) int { return cmp.Compare(countFields(specOf(a)), countFields(specOf(b))) })
	// The entries of a cache or a snapshot have only the scheduling fields.
	if !hasContainers(specOf(main)) {
		return nil
	}
	fields, _ := asManifest(kinds.Path{"fieldsV1"}.Get(main)).(map[string]any)
	return fields
}

func countFields(set any) (count int) {
	for _, below := range fieldsOf(set) {
		count += 1 + countFields(below)
	}
	return count
}

func hasContainers(set any) bool {
	for key, below := range fieldsOf(set) {
		if key == "f:containers" || key == "f:image" || key == "f:resources" || hasContainers(below) {
			return true
		}
	}
	return false
}

// asManifest gives a field set the shape of the object that it describes, with true for what it holds whole.
func asManifest(set any) any {
	fields, elements := map[string]any{managed: true}, []any{}
	for key, below := range fieldsOf(set) {
		var id struct {
			Name string `json:"name"`
		}
		if name, isField := strings.CutPrefix(key, "f:"); isField {
			fields[name] = asManifest(below)
		} else if keys, isElement := strings.CutPrefix(key, "k:"); isElement && utiljson.Unmarshal([]byte(keys), &id) == nil {
			element, _ := asManifest(below).(map[string]any)
			if element != nil {
				element["name"], elements = id.Name, append(elements, element)
			}
		}
	}
	switch {
	case len(elements) > 0:
		return elements
	case len(fields) > 1:
		return fields
	}
	return true
}

// managed marks the maps that asManifest makes. Field sets do not tell who set each key of a node selector.
const managed = "$managed"

func without(live, applied map[string]any) (rest map[string]any) {
	for key, value := range live {
		own, has := applied[key]
		switch {
		case !has && key == "nodeSelector" && applied[managed] != nil:
			value = with(fieldsOf(value), atomic, true)
		case !has && (isDefault(key, value, live) || key == "serviceAccount" && applied["serviceAccountName"] != nil):
			continue
		case !has:
		case isNamedList(key, value) && isNamedList(key, own):
			if value = elementsWithout(value.([]any), own.([]any)); len(value.([]any)) == 0 {
				continue
			}
		case fieldsOf(own) != nil:
			if value = without(fieldsOf(value), fieldsOf(own)); len(fieldsOf(value)) == 0 {
				continue
			}
		default:
			continue
		}
		rest = put(rest, key, value)
	}
	return rest
}

// elementsWithout gives of an applied element its name and the fields of others, and any other element whole, marked as atomic.
func elementsWithout(live, applied []any) (rest []any) {
	byName := indexByName(applied)
	for _, element := range live {
		if own, has := byName[nameOf(element)]; !has {
			rest = append(rest, with(fieldsOf(element), atomic, true))
		} else if fields := without(fieldsOf(element), own); fields != nil {
			rest = append(rest, put(fields, "name", nameOf(element)))
		}
	}
	return rest
}
