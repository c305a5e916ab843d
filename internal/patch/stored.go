package patch

import (
	"reflect"

	"github.com/duke-git/lancet/v2/slice"

	"berth/internal/kinds"
)

// Altered names the fields that the cluster stored otherwise than planned, as a mutating webhook makes it.
func (p *Plan) Altered(stored *kinds.Object) []string {
	return slice.FilterMap(Diff(p.After, stored), func(_ int, c Change) (string, bool) {
		return c.Path, !sameValue(stored, c.Field, c.Before, c.After)
	})
}

// Dropped names the changed fields of which the cluster left some part out.
func (p *Plan) Dropped(stored *kinds.Object) []string {
	return slice.FilterMap(p.Changes, func(_ int, c Change) (string, bool) {
		return c.Path, lacksPart(c.Slot.Get(stored.Content), c.After)
	})
}

// sameValue is equality, but that an unset rollout key equals its default, which the API server may fill in.
func sameValue(object *kinds.Object, field kinds.Field, a, b any) bool {
	if key := object.Rollout().Key(string(field)); key != nil && (a == nil || b == nil) {
		return a == b || a == key.DefaultValue() || b == key.DefaultValue()
	}
	return reflect.DeepEqual(a, b)
}

func lacksPart(stored, sent any) bool {
	switch sent := sent.(type) {
	case map[string]any:
		for key, part := range sent {
			if lacksPart(kinds.Path{key}.Get(stored), part) {
				return true
			}
		}
	case []any:
		for i, part := range sent {
			if lacksPart(kinds.Path{i}.Get(stored), part) {
				return true
			}
		}
	}
	return stored == nil && sent != nil
}
