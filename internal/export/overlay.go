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
	if slices.ContainsFunc(plan.Changes, func(c patch.Change) bool {
		return c.Field == kinds.Type || (isSetting(plan, c.Field) && c.After == nil)
	}) {
		o.keepSettings(plan)
	}
	return o
}

func isSetting(plan *patch.Plan, field kinds.Field) bool {
	return plan.Before.Rollout().Key(string(field)) != nil
}

// keepSettings writes down the rollout settings that a new type or a removal leaves.
// What the API server fills in depends on the type, and on whether the manifest names it.
func (o *overlay) keepSettings(plan *patch.Plan) {
	for _, slot := range plan.Before.Slots {
		value := slot.Path.Get(plan.After.Content)
		if isSetting(plan, slot.Field) && value != nil && reflect.DeepEqual(value, slot.Path.Get(plan.Before.Content)) {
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
		o.remove(plan, path)
	case is != nil && was == nil && path.CrossesList(), isContainers(path, after):
		o.reach(plan, path)
		o.ops.test(path, nil)
		o.ops.add(path, after)
	case len(is) == 0:
		o.reach(plan, path)
		o.ops.add(path, after)
	default:
		keys := slices.AppendSeq(slices.Collect(maps.Keys(was)), maps.Keys(is))
		for _, key := range slices.Compact(slices.Sorted(slices.Values(keys))) {
			o.change(plan, below(path, key))
		}
	}
}

// remove empties a map that holds several fields before it removes it, and fails the build if the manifest has more there.
// Kustomize cannot remove a map only if it is empty.
func (o *overlay) remove(plan *patch.Plan, path kinds.Path) {
	o.reach(plan, path)
	before := path.Get(plan.Before.Content)
	if was, isMap := before.(map[string]any); isMap && holdsFields(plan, path) {
		for _, key := range slices.Sorted(maps.Keys(was)) {
			o.remove(plan, below(path, key))
		}
		for _, slot := range plan.Before.Slots {
			if slices.Equal(slot.Path[:len(slot.Path)-1], path) && slot.Path.Get(plan.Before.Content) == nil {
				o.ops.test(slot.Path, nil) // a manifest may spell an absent field as null
				o.ops.remove(slot.Path)
			}
		}
		o.ops.test(path, map[string]any{})
	} else if isContainers(path, before) {
		o.ops.test(path, before)
	}
	o.ops.remove(path)
}

// holdsFields reports whether a path leads to a map of labels, or to a map above a pod template's fields.
func holdsFields(plan *patch.Plan, path kinds.Path) bool {
	return slices.ContainsFunc(plan.Before.Slots, func(slot kinds.Slot) bool {
		if slices.Equal(slot.Path, path) {
			return slot.Field == kinds.NodeSelector || slot.Field == kinds.Labels
		}
		return slot.Template != "" && len(path) < len(slot.Path) && slices.Equal(slot.Path[:len(path)], path)
	})
}

// isContainers recognises the empty list that comes and goes with a pod spec that an edit makes.
func isContainers(path kinds.Path, value any) bool {
	_, isList := value.([]any)
	return isList && path[len(path)-1] == "containers"
}

// reach makes sure of the maps above a field. A manifest has any pod spec that holds containers, and no merge patch leads into a list.
func (o *overlay) reach(plan *patch.Plan, field kinds.Path) {
	above := field[:len(field)-1]
	if containers, _ := below(above, "containers").Get(plan.Before.Content).([]any); len(containers) > 0 || above.CrossesList() {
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
