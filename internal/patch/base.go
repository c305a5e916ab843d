package patch

import (
	"iter"
	"reflect"
	"slices"

	"github.com/go-json-experiment/json"

	"berth/internal/kinds"
	"berth/internal/problem"
)

const baseFormat = 1

// A storedBase is the scheduling fields that a draft's edits refer to. The client keeps it, so that the server need not.
type storedBase struct {
	Format int `json:"format"`
	// Fields holds the values of those that are set, by template and field. A field has several where an operator merges them.
	Fields map[string]map[kinds.Field][]any `json:"fields"`
}

// numberedSlots yields each slot with its number among those of its field.
func numberedSlots(object *kinds.Object) iter.Seq2[int, kinds.Slot] {
	return func(yield func(int, kinds.Slot) bool) {
		n := 0
		for i, slot := range object.Slots {
			if n++; i == 0 || slot.Field != object.Slots[i-1].Field || slot.Template != object.Slots[i-1].Template {
				n = 0
			}
			if !yield(n, slot) {
				return
			}
		}
	}
}

func encodeBase(object *kinds.Object) string {
	base := storedBase{Format: baseFormat, Fields: map[string]map[kinds.Field][]any{}}
	for n, slot := range numberedSlots(object) {
		if value := slot.Get(object.Content); value != nil {
			if base.Fields[slot.Template] == nil {
				base.Fields[slot.Template] = map[kinds.Field][]any{}
			}
			values := base.Fields[slot.Template][slot.Field]
			base.Fields[slot.Template][slot.Field] = slices.Concat(values, make([]any, n-len(values)), []any{value})
		}
	}
	return string(canonicalJSON(base))
}

// decodeBase returns the object with its scheduling fields as a base has them.
func decodeBase(object *kinds.Object, text string) (*kinds.Object, error) {
	if text == "" {
		return object, nil
	}
	var base storedBase
	if err := json.Unmarshal([]byte(text), &base, ExactIntegers); err != nil || base.Format != baseFormat {
		return nil, problem.InField(problem.BadRequest, "base", "is not one that this release of Berth gave out; discard the draft")
	}
	values := map[string]any{}
	for n, slot := range numberedSlots(object) {
		// Several templates can share one field, and some of them may be new.
		if value := (kinds.Path{n}).Get(base.Fields[slot.Template][slot.Field]); value != nil {
			values[slot.Path.String()] = value
		}
	}
	then := object.Clone()
	for _, slot := range object.Slots {
		if value := values[slot.Path.String()]; !reflect.DeepEqual(value, slot.Get(then.Content)) {
			slot.Set(then.Content, value)
		}
	}
	return then, nil
}
