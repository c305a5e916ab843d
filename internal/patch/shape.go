package patch

import (
	"reflect"
	"slices"
	"strings"
)

// A Shape is the set of fields that Berth knows in a section's rows. It is read off the struct that
// documents the row, so the two cannot drift apart.
type Shape struct {
	// Type is that struct.
	Type reflect.Type
	// names are the columns that are stored.
	names   []string
	columns map[string]column
}

type column struct {
	kind     reflect.Type
	choices  []string
	readOnly bool
}

// Listed holds the fields that every listed row has.
type Listed struct {
	// Selects this row in an update or a delete.
	ID string `json:"id,omitzero" berth:"derived"`
	// The pod template that holds the row, when rows of several are listed.
	Template string `json:"template,omitzero" berth:"derived"`
}

func shapeOf[T any]() *Shape {
	shape := &Shape{Type: reflect.TypeFor[T](), columns: map[string]column{}}
	for _, field := range reflect.VisibleFields(reflect.TypeFor[T]()) {
		if field.Anonymous {
			continue
		}
		name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
		c := column{kind: field.Type, readOnly: field.Tag.Get("berth") == "derived"}
		if enums := field.Tag.Get("enums"); enums != "" {
			c.choices = strings.Split(enums, ",")
		}
		if shape.columns[name] = c; !c.readOnly {
			shape.names = append(shape.names, name)
		}
	}
	return shape
}

func (s *Shape) has(name string) bool { return slices.Contains(s.names, name) }

// Known returns the clean form of a row's known fields. A value that has none stays as it is.
func (s *Shape) Known(row Row) Row {
	clean := make(Row, len(row))
	for name, value := range row {
		c, known := s.columns[name]
		if !known || c.readOnly {
			continue
		}
		if tidied, err := c.read(name, value); err == nil {
			value = tidied
		}
		if value != nil {
			clean[name] = value
		}
	}
	return clean
}

// unknown returns the fields of a stored row that Berth does not know.
func (s *Shape) unknown(row Row) Row { return without(row, s.names...) }
