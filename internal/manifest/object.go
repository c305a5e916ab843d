package manifest

import (
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	utiljson "k8s.io/apimachinery/pkg/util/json"

	"berth/internal/i18n"
	"berth/internal/problem"
)

// An Object is one Kubernetes object of a file.
type Object struct {
	schema.GroupVersionKind
	// Namespace and Name are as written, and may be empty.
	Namespace, Name string
	// JSON lacks apiVersion and kind where a list implies them.
	JSON []byte

	document *document
	// path leads from the document to the object.
	path []any
}

// A Position is a place in a file.
type Position struct {
	File string `json:"file" validate:"required"`
	// Counted from 1.
	Line int `json:"line" validate:"required"`
	// The chart's template that the object was rendered from, if Helm's comment says so.
	Source string `json:"source,omitzero"`
} // @name ManifestPosition

func (p Position) String() string {
	if p.Source != "" {
		return fmt.Sprintf("%s:%d (%s)", p.File, p.Line, p.Source)
	}
	return fmt.Sprintf("%s:%d", p.File, p.Line)
}

// Refuse blames the input at this place.
func (p Position) Refuse(msg i18n.Text) error {
	return &problem.Error{Reason: problem.BadRequest, Msg: i18n.T("%s: %s", p.String(), msg), Data: p}
}

// At is the place of a field, given by map keys and list indexes. With none, it is the object's.
func (o *Object) At(path ...any) Position {
	return o.document.at(o.document.lineOf(slices.Concat(o.path, path)))
}

func (d *document) at(line int) Position { return Position{d.file, line, d.template} }

// Refuse blames a field of the object.
func (o *Object) Refuse(msg i18n.Text, path ...any) error {
	return o.At(path...).Refuse(i18n.T("%s: %s", strings.TrimSpace(o.Kind+" "+o.Name), msg))
}

// Content gives a private copy, whose integers are int64.
func (o *Object) Content() map[string]any {
	var object unstructured.Unstructured
	_ = utiljson.Unmarshal(o.JSON, &object.Object) // it has been read as a JSON object once
	object.SetGroupVersionKind(o.GroupVersionKind)
	return object.Object
}
