package patch

import "berth/internal/kinds"

// A Taint keeps pods that do not tolerate it off a node.
type Taint struct {
	Listed
	Key    string `json:"key,omitzero" example:"gpu"`
	Value  string `json:"value,omitzero" example:"true"`
	Effect string `json:"effect,omitzero" enums:"NoSchedule,PreferNoSchedule,NoExecute"`
} // @name Taint

var taints = &Section{
	Name:        "taints",
	Shape:       shapeOf[Taint](),
	fields:      []kinds.Field{kinds.Taints},
	wholeObject: true,
	selectors:   []string{"key", "effect"},
	unique:      []string{"key", "effect"},
	labelled:    []string{"key", "value", "effect"},
	open:        openList,
	check: func(c *checker) {
		checkLabel(c)
		c.required("effect")
	},
}
