package kinds

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// A Path leads into an unstructured object. Each step is a map key (string) or a list index (int).
type Path []any

// ParsePath reads dotted keys, such as "spec.template.spec".
func ParsePath(dotted string) Path { return Path(nil).Join(dotted) }

// Join returns p followed by dotted keys. Keys that begin with "$." start at the object's root.
func (p Path) Join(dotted string) Path {
	if absolute, ok := strings.CutPrefix(dotted, "$."); ok {
		p, dotted = nil, absolute
	}
	joined := append(make(Path, 0, len(p)+1+strings.Count(dotted, ".")), p...)
	for key := range strings.SplitSeq(dotted, ".") {
		if key != "" {
			joined = append(joined, key)
		}
	}
	return joined
}

func (p Path) child(step any) Path { return append(slices.Clip(p), step) }

// Get returns the value at the path, or nil.
func (p Path) Get(node any) any {
	for _, step := range p {
		switch step := step.(type) {
		case string:
			parent, _ := node.(map[string]any)
			node = parent[step]
		case int:
			list, _ := node.([]any)
			if step >= len(list) {
				return nil
			}
			node = list[step]
		}
	}
	return node
}

// CrossesList reports whether the path leads through a list, which a merge patch cannot do.
func (p Path) CrossesList() bool {
	return slices.ContainsFunc(p, func(step any) bool { _, isIndex := step.(int); return isIndex })
}

func (p Path) String() string {
	var b strings.Builder
	for i, step := range p {
		switch step := step.(type) {
		case int:
			b.WriteString("[" + strconv.Itoa(step) + "]")
		case string:
			if i > 0 {
				b.WriteByte('.')
			}
			b.WriteString(step)
		}
	}
	return b.String()
}

var pointerEscapes = strings.NewReplacer("~", "~0", "/", "~1")

// Pointer is the path as a JSON Pointer.
func (p Path) Pointer() string {
	var b strings.Builder
	for _, step := range p {
		b.WriteString("/" + pointerEscapes.Replace(fmt.Sprint(step)))
	}
	return b.String()
}

// lookup follows dotted keys without building a Path.
func lookup(node any, dotted string) any {
	for key := range strings.SplitSeq(dotted, ".") {
		parent, _ := node.(map[string]any)
		node = parent[key]
	}
	return node
}

func stringAt(node any, dotted string) string {
	text, _ := lookup(node, dotted).(string)
	return text
}

func intAt(node any, dotted string) (int, bool) {
	number, ok := lookup(node, dotted).(int64)
	return int(number), ok
}
