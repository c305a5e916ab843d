package export

import (
	"fmt"
	"maps"
	"reflect"
	"slices"

	"berth/internal/kinds"
	"berth/internal/patch"
)

// An overlay is a change as it is made to a manifest, which may lack what the cluster filled in.
//
// Values go in by JSON Patch. Kustomize's merge would keep the quotes of an old value, and join lists by key.
type overlay struct {
	// parents is a merge patch of empty maps, since JSON Patch cannot make a map that may be there already.
	parents map[string]any
	ops     operations
}

func overlayOf(plan *patch.Plan) overlay {
	o := overlay{parents: map[string]any{}, ops: testItems(plan)}
	for _, root := range plan.Roots() {
		o.change(plan, root)
	}
	if slices.ContainsFunc(plan.Changes, func(c patch.Change) bool { return c.Field == kinds.Type }) {
		o.keepLimits(plan)
	}
	return o
}

// keepLimits writes down the rollout settings that a change of type leaves. The API server may have filled them in for the old type alone.
func (o *overlay) keepLimits(plan *patch.Plan) {
	for _, slot := range plan.Before.Slots {
		value := slot.Path.Get(plan.After.Content)
		if slot.Template == "" && value != nil && reflect.DeepEqual(value, slot.Path.Get(plan.Before.Content)) {
			o.reach(plan, slot.Path)
			o.ops.add(slot.Path, value)
		}
	}
}

// change goes into maps key by key, so that the keys that only the manifest has are kept.
func (o *overlay) change(plan *patch.Plan, path kinds.Path) {
	before, after := path.Get(plan.Before.Content), path.Get(plan.After.Content)
	was, _ := before.(map[string]any)
	is, _ := after.(map[string]any)
	switch {
	case reflect.DeepEqual(before, after):
	case after == nil:
		o.remove(plan, path, was)
	case len(is) == 0:
		o.reach(plan, path)
		o.ops.add(path, after)
	case was == nil && path.CrossesList():
		o.ops.test(path, nil)
		o.ops.add(path, after)
	default:
		keys := slices.AppendSeq(slices.Collect(maps.Keys(was)), maps.Keys(is))
		for _, key := range slices.Compact(slices.Sorted(slices.Values(keys))) {
			o.change(plan, below(path, key))
		}
	}
}

// remove fails the build where an emptied affinity or node selector holds more in the manifest.
// Kustomize cannot remove a map only if it is empty.
func (o *overlay) remove(plan *patch.Plan, path kinds.Path, was map[string]any) {
	o.reach(plan, path)
	for _, slot := range plan.Before.Slots {
		switch {
		case (slot.Field == kinds.NodeSelector || slot.Field == kinds.Labels) && slices.Equal(slot.Path, path):
			for _, key := range slices.Sorted(maps.Keys(was)) {
				o.reach(plan, below(path, key))
				o.ops.remove(below(path, key))
			}
			o.ops.test(path, map[string]any{})
		case slot.Template != "" && slices.Equal(slot.Path[:len(slot.Path)-1], path) && slot.Path.Get(plan.Before.Content) == nil:
			o.reach(plan, slot.Path)
			o.ops.test(slot.Path, nil)
		}
	}
	o.ops.remove(path)
}

// reach makes sure of the maps above a field. A manifest has its pod specs, and no merge patch leads into a list.
func (o *overlay) reach(plan *patch.Plan, field kinds.Path) {
	above := field[:len(field)-1]
	if above.CrossesList() || slices.ContainsFunc(plan.Before.Templates, func(t *kinds.Template) bool { return slices.Equal(t.Path, above) }) {
		return
	}
	parent := o.parents
	for _, step := range above {
		parent = branch(parent, fmt.Sprint(step))
	}
	if slices.Equal(above, labelsPath) {
		parent[fmt.Sprint(field[len(above)])] = "" // Kustomize drops an empty map of labels
	}
}

var labelsPath = kinds.ParsePath("metadata.labels")

func branch(parent map[string]any, key string) map[string]any {
	child, exists := parent[key].(map[string]any)
	if !exists {
		child = map[string]any{}
		parent[key] = child
	}
	return child
}
