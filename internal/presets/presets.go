// Package presets holds named lists of edits, and fills in their parameters. It does no I/O.
package presets

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"go.yaml.in/yaml/v3"

	"berth/configs"
	"berth/internal/i18n"
	"berth/internal/patch"
	"berth/internal/problem"
)

// A Preset is a list of edits named by its intent.
type Preset struct {
	Name        string      `json:"name" yaml:"name" validate:"required"`
	Title       i18n.Text   `json:"title" yaml:"title" validate:"required"`
	Description i18n.Text   `json:"description" yaml:"description" validate:"required"`
	Parameters  []Parameter `json:"parameters" yaml:"parameters" validate:"required"`
	// They hold ${placeholders} if a parameter has no default: expand the preset first.
	Edits []patch.Edit `json:"edits" yaml:"edits" validate:"required"`
} // @name Preset

var builtIn = sync.OnceValue(func() []Preset {
	var all []Preset
	if err := yaml.Unmarshal(configs.Presets, &all); err != nil {
		panic(err) // the file is embedded, and a test reads it
	}
	return all
})

// with lays the operator's presets over the built-in ones, by name.
func with(own []Preset) []Preset {
	all := slices.Clone(builtIn())
	for _, preset := range own {
		if at := slices.IndexFunc(all, func(p Preset) bool { return p.Name == preset.Name }); at >= 0 {
			all[at] = preset
		} else {
			all = append(all, preset)
		}
	}
	return all
}

// List returns every preset. One that needs no input has its edits ready to send.
func List(own []Preset) []Preset {
	all := with(own)
	for i, preset := range all {
		if edits, err := preset.expand(nil); err == nil {
			all[i].Edits = edits
		}
		if preset.Title.IsZero() {
			all[i].Title = i18n.Raw(preset.Name)
		}
	}
	return all
}

// Expand turns a preset and the values of its parameters into plain edits.
func Expand(own []Preset, name string, typed map[string]string) ([]patch.Edit, error) {
	for _, preset := range with(own) {
		if preset.Name == name {
			return preset.expand(typed)
		}
	}
	return nil, problem.New(problem.NotFound, "there is no preset named %q", name)
}

// Validate says which key of a preset is wrong, and how.
func (p Preset) Validate() (key string, err error) {
	if strings.TrimSpace(p.Name) == "" {
		return "name", errors.New("must not be empty")
	}
	known := map[string]string{}
	for i, parameter := range p.Parameters {
		parts, ok := partsOf[parameter.Type]
		if !ok || parameter.Name == "" {
			return fmt.Sprintf("parameters[%d]", i), errors.New("needs a name, and a type of label, taint or text")
		}
		for _, part := range parts {
			known[parameter.Name+part] = ""
		}
	}
	if len(p.Edits) == 0 {
		return "edits", errors.New("must hold at least one edit")
	}
	for i, edit := range p.Edits {
		if _, missing := fill(edit.Rule, known); missing != "" {
			return fmt.Sprintf("edits[%d].rule", i), fmt.Errorf("no parameter gives ${%s}", missing)
		}
		if err := patch.CheckEdits(p.Edits[i : i+1]); err != nil {
			return fmt.Sprintf("edits[%d]", i), err
		}
	}
	return "", nil
}
