package presets

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/duke-git/lancet/v2/slice"

	"berth/internal/i18n"
	"berth/internal/patch"
	"berth/internal/problem"
)

// A Type says what a parameter holds, so that a form can offer the cluster's own values.
type Type string // @name PresetParameterType

// The types of parameter.
const (
	// Label is "key=value".
	Label Type = "label"
	// Taint is "key=value:Effect". The value and the effect may be left out.
	Taint Type = "taint"
	Text  Type = "text"
)

// partsOf lists what may follow a parameter's name in a placeholder.
var partsOf = map[Type][]string{Text: {""}, Label: {".key", ".value"}, Taint: {".key", ".value", ".effect", ".operator"}}

// A Parameter is an input of a preset.
type Parameter struct {
	Name  string    `json:"name" yaml:"name" validate:"required"`
	Title i18n.Text `json:"title" yaml:"title" validate:"required"`
	// A label is "key=value"; a taint is "key=value:Effect".
	Type    Type   `json:"type" yaml:"type" validate:"required"`
	Default string `json:"default,omitzero" yaml:"default"`
	// Left out, the edits that use it are left out too.
	Optional bool `json:"optional,omitzero" yaml:"optional"`
} // @name PresetParameter

func (p Preset) expand(typed map[string]string) ([]patch.Edit, error) {
	for _, name := range slices.Sorted(maps.Keys(typed)) {
		if !slices.ContainsFunc(p.Parameters, func(known Parameter) bool { return known.Name == name }) {
			return nil, problem.InField(problem.BadRequest, name, "is not a parameter of this preset")
		}
	}
	values := map[string]string{}
	for _, parameter := range p.Parameters {
		if err := parameter.read(typed[parameter.Name], values); err != nil {
			return nil, err
		}
	}
	return p.filled(values), nil
}

// filled gives the edits whose placeholders all have a value.
func (p Preset) filled(values map[string]string) (edits []patch.Edit) {
	for _, edit := range p.Edits {
		if rule, missing := fill(edit.Rule, values); missing == "" {
			edit.Rule = rule
			// With all, a rule that was left empty would mean every row.
			maps.DeleteFunc(edit.Rule, func(_ string, value any) bool { return value == "" && !edit.All })
			edits = append(edits, edit)
		}
	}
	return edits
}

// read adds the parts of what was typed to values. The edits' own validation judges the parts.
func (p Parameter) read(typed string, values map[string]string) error {
	if typed = cmp.Or(strings.TrimSpace(typed), p.Default); typed == "" {
		if p.Optional {
			return nil
		}
		return problem.InField(problem.Invalid, p.Name, "is needed for this preset")
	}
	parts := []string{typed}
	switch p.Type {
	case Label:
		key, value, _ := strings.Cut(typed, "=")
		if parts = []string{key, value}; strings.TrimSpace(key) == "" || value == "" {
			return problem.InField(problem.Invalid, p.Name, "must be a label in the form key=value")
		}
	case Taint:
		rest, effect, _ := strings.Cut(typed, ":")
		key, value, hasValue := strings.Cut(rest, "=")
		if parts = []string{key, value, effect, "Exists"}; strings.TrimSpace(key) == "" {
			return problem.InField(problem.Invalid, p.Name, "must be a taint in the form key=value:Effect")
		}
		if hasValue {
			parts[3] = "Equal"
		}
	case Text:
	}
	for i, part := range partsOf[p.Type] {
		values[p.Name+part] = strings.TrimSpace(parts[i])
	}
	return nil
}

var placeholder = regexp.MustCompile(`\$\{([^}]*)\}`)

// fill returns a copy of a rule with its placeholders replaced, and names one that has no value.
func fill(rule patch.Row, values map[string]string) (filled patch.Row, missing string) {
	var walk func(any) any
	walk = func(node any) any {
		switch node := node.(type) {
		case string:
			return placeholder.ReplaceAllStringFunc(node, func(match string) string {
				name := match[2 : len(match)-1]
				if _, known := values[name]; !known {
					missing = name
				}
				return values[name]
			})
		case []any:
			return slice.Map(node, func(_ int, item any) any { return walk(item) })
		case map[string]any:
			fields := map[string]any{}
			for key, item := range node {
				fields[key] = walk(item)
			}
			return fields
		}
		return node
	}
	filled, _ = walk(rule).(patch.Row)
	return filled, missing
}
