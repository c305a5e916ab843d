package patch

import (
	"maps"
	"slices"

	"berth/internal/kinds"
)

// A Label is one entry of a node selector, or one label of a node.
type Label struct {
	Listed
	Key   string `json:"key,omitzero" example:"disk"`
	Value string `json:"value,omitzero" example:"nvme"`
} // @name Label

var (
	nodeSelector = labelSection("node_selector", kinds.NodeSelector, false)
	nodeLabels   = labelSection("labels", kinds.Labels, true)
)

func labelSection(name string, field kinds.Field, wholeObject bool) *Section {
	return &Section{
		Name:        name,
		Shape:       shapeOf[Label](),
		fields:      []kinds.Field{field},
		wholeObject: wholeObject,
		selectors:   []string{"key"},
		keyed:       true,
		unique:      []string{"key"},
		labelled:    []string{"key", "value"},
		open:        openLabels,
		check:       checkLabel,
	}
}

func checkLabel(c *checker) {
	c.labelKey("key", c.word("key"))
	c.labelValue("value", c.word("value"))
}

type labelTable struct{ *rowList }

func openLabels(s *rowList) table {
	labels := as[map[string]any](s, s.stored())
	for _, key := range slices.Sorted(maps.Keys(labels)) {
		s.hold(Row{"key": key, "value": as[string](s, labels[key])})
	}
	return labelTable{s}
}

func (t labelTable) store() error {
	labels := make(map[string]any, len(t.entries))
	for _, e := range t.entries {
		labels[wordIn(e.row, "key")] = wordIn(e.row, "value")
	}
	t.set(orNil(labels))
	return nil
}
