package patch

import (
	"maps"
	"reflect"
	"slices"

	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"

	"berth/internal/kinds"
)

// A Format is a kind of patch, named as kubectl patch --type takes it.
type Format string // @name PatchType

// The formats.
const (
	Strategic Format = "strategic"
	Merge     Format = "merge"
	JSONPatch Format = "json"
)

// MediaType is what the API server calls the format.
func (f Format) MediaType() types.PatchType {
	return map[Format]types.PatchType{Strategic: types.StrategicMergePatchType, Merge: types.MergePatchType, JSONPatch: types.JSONPatchType}[f]
}

// Format is the cheapest kind of patch that carries the plan exactly.
func (p *Plan) Format() Format {
	switch {
	case slices.ContainsFunc(p.Changes, func(c Change) bool { return c.Slot.Path.CrossesList() }):
		return JSONPatch
	// Strategic merge joins spread rows by topologyKey, and even when told to replace them, sorts them by it.
	case !p.Before.Kind.BuiltIn || slices.ContainsFunc(p.Changes, func(c Change) bool { return c.Field == kinds.TopologySpread }):
		return Merge
	}
	return Strategic
}

// Patch holds the changed fields alone, as kubectl patch takes them.
func (p *Plan) Patch() any {
	if p.Format() == JSONPatch {
		return p.operations()
	}
	return p.mergeDocument()
}

// Request is the body to send: the patch, some annotations, and the version that the plan was made from,
// so that the API server refuses it if the object has moved on.
func (p *Plan) Request(annotations map[string]any) []byte {
	version := p.Before.ResourceVersion()
	if p.Format() != JSONPatch {
		document := p.mergeDocument()
		metadata := branch(document, "metadata")
		metadata["resourceVersion"], metadata["annotations"] = version, annotations
		return canonicalJSON(document)
	}
	// No test of the version: a stale one fails with 422, while setting it fails with the 409 that is retried.
	operations := append(p.operations(), operation("replace", kinds.ParsePath("metadata.resourceVersion"), version))
	path := kinds.ParsePath("metadata.annotations")
	if held, _ := path.Get(p.Before.Content).(map[string]any); held == nil {
		return canonicalJSON(append(operations, operation("add", path, annotations)))
	}
	for _, key := range slices.Sorted(maps.Keys(annotations)) {
		operations = append(operations, operation("add", append(slices.Clip(path), key), annotations[key]))
	}
	return canonicalJSON(operations)
}

// Roots returns, for each change, the shortest path at which one side is absent. Below it, a patch
// can neither add nor remove.
func (p *Plan) Roots() []kinds.Path {
	var roots []kinds.Path
	seen := sets.New[string]()
	for _, change := range p.Changes {
		root := change.Slot.Path
		for end := 1; end < len(root); end++ {
			if root[:end].Get(p.Before.Content) == nil || root[:end].Get(p.After.Content) == nil {
				root = root[:end]
			}
		}
		if pointer := root.Pointer(); !seen.Has(pointer) {
			seen.Insert(pointer)
			roots = append(roots, root)
		}
	}
	return roots
}

func (p *Plan) mergeDocument() map[string]any {
	document := map[string]any{}
	for _, root := range p.Roots() {
		parent := document
		for _, step := range root[:len(root)-1] {
			parent = branch(parent, step)
		}
		leaf, _ := root[len(root)-1].(string)
		parent[leaf] = mergeDiff(root.Get(p.Before.Content), root.Get(p.After.Content))
	}
	return document
}

func branch(parent map[string]any, step any) map[string]any {
	key, _ := step.(string)
	child, exists := parent[key].(map[string]any)
	if !exists {
		child = map[string]any{}
		parent[key] = child
	}
	return child
}

// mergeDiff is the merge patch from one value to another: maps by key, everything else whole.
func mergeDiff(before, after any) any {
	was, wasMap := before.(map[string]any)
	is, isMap := after.(map[string]any)
	if !wasMap || !isMap {
		return after
	}
	diff := map[string]any{}
	for key := range was {
		if _, kept := is[key]; !kept {
			diff[key] = nil
		}
	}
	for key, value := range is {
		if !reflect.DeepEqual(was[key], value) {
			diff[key] = mergeDiff(was[key], value)
		}
	}
	return diff
}

func (p *Plan) operations() []any {
	var operations []any
	for _, root := range p.Roots() {
		if value := root.Get(p.After.Content); value != nil {
			operations = append(operations, operation("add", root, value))
		} else {
			operations = append(operations, Row{"op": "remove", "path": root.Pointer()})
		}
	}
	return operations
}

func operation(op string, path kinds.Path, value any) any {
	return Row{"op": op, "path": path.Pointer(), "value": value}
}
