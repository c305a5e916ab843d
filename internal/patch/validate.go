package patch

import (
	"slices"

	"berth/internal/kinds"
)

// Validate checks the placement rules of an object that has not been through the API server. With the first that is
// wrong it gives the path of its field.
func Validate(object *kinds.Object) (kinds.Path, error) {
	plan := &Plan{Before: object, After: object}
	for _, template := range object.Templates {
		for _, section := range SectionsOf(object) {
			if section.wholeObject || !slices.ContainsFunc(section.fields, func(f kinds.Field) bool { return object.Value(template.Name, f) != nil }) {
				continue
			}
			rows, err := section.load(plan, template.Name)
			for i := 0; err == nil && i < len(rows.base().entries); i++ {
				rows.base().asRead = nil // no row vouches for its own words
				err = rows.base().validateStored(rows.base().entries[i].row)
			}
			if err != nil {
				return section.path(object, template.Name), err
			}
		}
	}
	return nil, nil
}

// PathOf leads to the field that an edit changes in a template, whether or not the object has it.
func PathOf(object *kinds.Object, template string, edit Edit) kinds.Path {
	section := FindSection(edit.Section)
	key, _ := edit.Rule["key"].(string)
	switch section {
	case nodeSelector:
		return append(slices.Clip(section.path(object, template)), key)
	case rollout:
		template = ""
	}
	if slot, found := object.Slot(template, kinds.Field(key)); found {
		return slot.Path
	}
	return section.path(object, template)
}

func (s *Section) path(object *kinds.Object, template string) kinds.Path {
	slot, _ := object.Slot(template, s.fields[0])
	return slot.Path
}
