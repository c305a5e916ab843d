package rename

import (
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"berth/internal/kinds"
	"berth/internal/patch"
)

// inHistory finds the same fields in what Berth's history says they held. An undo compares those with the object,
// and writes them back, so they must call the member what the object calls it.
func (find finder) inHistory(history map[string]any) (fields []field) {
	for _, value := range patch.RecordedValues(history) {
		object := map[string]any{}
		kinds.Slot{Path: value.Path}.Set(object, value.Value)
		fields = append(fields, find(object)...)
	}
	return fields
}

// names reports whether an object names a member at the site, or did so before or after an edit in its history.
func (s site) names(object *unstructured.Unstructured, name string) bool {
	if len(s.find.naming(object.Object, name)) > 0 {
		return true
	}
	history := annotationContent(object, patch.HistoryAnnotation)
	return len(finder(s.find.inHistory).naming(history, name)) > 0
}
