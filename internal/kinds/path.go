package kinds

import (
	"fmt"
	"iter"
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
	for key := range keys(dotted) {
		if key != "" {
			joined = append(joined, key)
		}
	}
	return joined
}

// keys splits a dotted path. A key that has dots of its own goes in brackets: "labels[strimzi.io/cluster]".
func keys(dotted string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for rest, more := dotted, true; more; {
			var key string
			switch end := strings.IndexAny(rest, ".["); {
			case end < 0:
				key, more = rest, false
			case rest[end] == '.':
				key, rest = rest[:end], rest[end+1:]
			case end > 0:
				key, rest = rest[:end], rest[end:]
			default:
				key, rest, _ = strings.Cut(rest[1:], "]")
				rest, more = strings.TrimPrefix(rest, "."), rest != ""
			}
			if !yield(key) {
				return
			}
		}
	}
}

func (p Path) child(step any) Path { return append(slices.Clip(p), step) }

func (p Path) parent() Path { return p[:len(p)-1] }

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

// lookup follows dotted keys without building a Path. In a list of conditions, a key picks one by its type.
func lookup(node any, dotted string) any {
	for key := range keys(dotted) {
		switch parent := node.(type) {
		case map[string]any:
			node = parent[key]
		case []any:
			at := slices.IndexFunc(parent, func(element any) bool { return Path{"type"}.Get(element) == key })
			if at < 0 {
				return nil
			}
			node = parent[at]
		default:
			return nil
		}
	}
	return node
}

func isMap(node any) bool {
	_, is := node.(map[string]any)
	return is
}

// blank reports whether a value says nothing, so that an operator's Go types leave it out.
func blank(node any) bool {
	switch node := node.(type) {
	case map[string]any:
		return len(node) == 0
	case []any:
		return len(node) == 0
	}
	return node == nil || node == ""
}

func stringAt(node any, dotted string) string {
	text, _ := lookup(node, dotted).(string)
	return text
}

func intAt(node any, dotted string) (int, bool) {
	number, ok := lookup(node, dotted).(int64)
	return int(number), ok
}
