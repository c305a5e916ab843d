package patch

import (
	"maps"

	"berth/internal/kinds"
)

// List returns a section's rows, each with its id. Rows from more than one template also name theirs.
// The rows share values with the object, and must not be changed.
func (s *Section) List(object *kinds.Object, template string) ([]Row, error) {
	if err := s.supported(object); err != nil {
		return nil, err
	}
	templates, err := s.templates(object, template)
	if err != nil {
		return nil, err
	}
	return s.listTemplates(object, templates)
}

func (s *Section) listTemplates(object *kinds.Object, templates []string) ([]Row, error) {
	rows := []Row{}
	for _, template := range templates {
		t, err := s.load(&Plan{Before: object, After: object}, template)
		if err != nil {
			return nil, err
		}
		t.base().assignIDs()
		for _, e := range t.base().entries {
			if e.hidden {
				continue
			}
			row := make(Row, len(e.row)+len(e.derived)+2)
			maps.Copy(row, e.row)
			maps.Copy(row, e.derived)
			row["id"] = e.id
			if len(templates) > 1 {
				row["template"] = template
			}
			rows = append(rows, row)
		}
	}
	return rows, nil
}

// Rows lists, from one state of the object, the sections and templates that the plan touched.
func (p *Plan) Rows(object *kinds.Object) (Tables, error) {
	templates := map[string][]string{}
	for _, scope := range p.Touched {
		templates[scope.Section] = append(templates[scope.Section], scope.Template)
	}
	listed := make(Tables, len(templates))
	for name, scoped := range templates {
		rows, err := FindSection(name).listTemplates(object, scoped)
		if err != nil {
			return nil, err
		}
		listed[name] = rows
	}
	return listed, nil
}
