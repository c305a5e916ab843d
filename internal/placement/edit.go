package placement

import (
	"k8s.io/apimachinery/pkg/runtime"

	"berth/internal/patch"
)

type row = map[string]any

// edit selects its row by content, never by id, so that it can follow other edits in one request.
func edit(verb, section string, rule row) patch.Edit {
	return patch.Edit{Verb: verb, Section: section, Rule: rule}
}

// rowOf writes one of Kubernetes' own types as a row.
func rowOf[T any](value *T) row {
	content, _ := runtime.DefaultUnstructuredConverter.ToUnstructured(value) // fails only for types that JSON cannot hold
	return content
}
