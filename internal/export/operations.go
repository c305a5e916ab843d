package export

import (
	"slices"

	"berth/internal/kinds"
	"berth/internal/patch"
)

// Operations are a JSON Patch.
type operations []map[string]any

func (ops *operations) add(path kinds.Path, value any) {
	*ops = append(*ops, map[string]any{"op": "add", "path": path.Pointer(), "value": value})
}

// test with a nil value passes where the field is absent.
func (ops *operations) test(path kinds.Path, value any) {
	*ops = append(*ops, map[string]any{"op": "test", "path": path.Pointer(), "value": value})
}

// remove adds the field first, since a manifest may lack what the API server filled in.
func (ops *operations) remove(path kinds.Path) {
	ops.add(path, "")
	*ops = append(*ops, map[string]any{"op": "remove", "path": path.Pointer()})
}

// testItems checks the name of each list item that the plan reaches by its index, so that a list in another order is refused.
func testItems(plan *patch.Plan) (ops operations) {
	tested := map[string]bool{}
	for _, root := range plan.Roots() {
		for i, step := range root {
			item := root[:i+1]
			if _, isIndex := step.(int); !isIndex || tested[item.Pointer()] {
				continue
			}
			tested[item.Pointer()] = true
			for _, key := range []string{"name", "groupName"} {
				if name, named := below(item, key).Get(plan.Before.Content).(string); named {
					ops.test(below(item, key), name)
				}
			}
		}
	}
	return ops
}

func below(path kinds.Path, key string) kinds.Path { return append(slices.Clip(path), key) }
