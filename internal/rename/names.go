package rename

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
)

// A field is a place in an object that holds a member's name, or a list of names.
type field struct {
	path   string
	parent map[string]any
	key    string
}

// fieldsAt finds the fields at a dotted path, in which "[]" stands for every item of a list.
func fieldsAt(node any, prefix, path string) []field {
	parent, _ := node.(map[string]any)
	head, rest, deeper := strings.Cut(path, ".")
	key, isList := strings.CutSuffix(head, "[]")
	switch {
	case parent[key] == nil:
		return nil
	case !deeper:
		return []field{{path: prefix + key, parent: parent, key: key}}
	case !isList:
		return fieldsAt(parent[key], prefix+key+".", rest)
	}
	var fields []field
	items, _ := parent[key].([]any)
	for i, item := range items {
		fields = append(fields, fieldsAt(item, fmt.Sprintf("%s%s[%d].", prefix, key, i), rest)...)
	}
	return fields
}

// A finder finds the fields of an object that hold members' names.
type finder func(object map[string]any) []field

func at(paths ...string) finder {
	return func(object map[string]any) (fields []field) {
		for _, path := range paths {
			fields = append(fields, fieldsAt(object, "", path)...)
		}
		return fields
	}
}

func (f field) holds(name string) bool {
	names, _ := f.parent[f.key].([]any)
	return f.parent[f.key] == any(name) || slices.Contains(names, any(name))
}

// naming returns the paths of the fields that hold a name.
func (find finder) naming(object map[string]any, name string) (paths []string) {
	for _, f := range find(object) {
		if f.holds(name) {
			paths = append(paths, f.path)
		}
	}
	return paths
}

// A renaming is a change to the fields that hold one name.
type renaming struct {
	from, to string
	// keep leaves the old name beside the new.
	keep bool
}

func besides(from, to string) renaming { return renaming{from: from, to: to, keep: true} }
func instead(from, to string) renaming { return renaming{from: from, to: to} }

// apply changes an object in place, and reports whether any field held the name.
func (r renaming) apply(object map[string]any, find finder) (held bool) {
	for _, f := range find(object) {
		if !f.holds(r.from) {
			continue
		}
		held = true
		if names, isList := f.parent[f.key].([]any); isList {
			f.parent[f.key] = r.inList(names)
		} else {
			f.parent[f.key] = r.to
		}
	}
	return held
}

// inList keeps the order, so that a list rewritten in one go and one rewritten in two come out equal.
func (r renaming) inList(names []any) []any {
	first := slices.Index(names, any(r.from))
	switch {
	case slices.Contains(names, any(r.to)):
	case r.keep:
		return slices.Insert(names, first+1, any(r.to))
	default:
		names[first] = r.to
	}
	return slices.DeleteFunc(names, func(name any) bool { return !r.keep && name == any(r.from) })
}

// annotationContent returns the JSON object that an annotation holds, or nil.
func annotationContent(object *unstructured.Unstructured, key string) (content map[string]any) {
	decoder := json.NewDecoder(strings.NewReader(object.GetAnnotations()[key]))
	decoder.UseNumber()
	if decoder.Decode(&content) != nil {
		return nil
	}
	return content
}

// applyInAnnotation changes the JSON object that an annotation holds, if it holds one.
func (r renaming) applyInAnnotation(object *unstructured.Unstructured, key string, find finder) {
	content := annotationContent(object, key)
	if !r.apply(content, find) {
		return
	}
	if text, err := json.Marshal(content); err == nil {
		annotate(object, key, string(text))
	}
}
