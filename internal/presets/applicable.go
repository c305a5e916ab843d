package presets

import (
	"slices"

	"berth/internal/kinds"
	"berth/internal/patch"
)

// ListFor is List without the presets that the object would refuse, whatever is typed into them.
func ListFor(own []Preset, object *kinds.Object, template string) []Preset {
	return slices.DeleteFunc(List(own), func(p Preset) bool { return !p.appliesTo(object, template) })
}

// appliesTo tries the edits that need no input. Of the others, it asks only whether their section can be edited.
func (p Preset) appliesTo(object *kinds.Object, template string) bool {
	values := map[string]string{}
	for _, parameter := range p.Parameters {
		_ = parameter.read("", values) // one with no default stays unknown
	}
	for _, edit := range p.Edits {
		if patch.FindSection(edit.Section).Editable(object) != nil {
			return false
		}
	}
	_, err := patch.Apply(object, patch.WithTemplate(p.filled(values), template))
	return err == nil
}
