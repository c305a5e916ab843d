package editor

import (
	"fmt"

	"github.com/go-json-experiment/json"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"berth/internal/export"
	"berth/internal/managers"
	"berth/internal/patch"
)

// This file holds what can be made of an object with no right but to read it.

// Try works out the edits without asking the cluster.
func (v *View) Try(edits []patch.Edit, basis string) (*Result, error) {
	plan, err := applyOnBasis(basis, v.Object(), edits)
	if err != nil {
		return nil, err
	}
	return newResult(plan, plan.After, nil)
}

// Exportable describes a result of Try for writing down.
func (v *View) Exportable(result *Result) (export.Patch, error) {
	body, err := json.Marshal(result.Patch, json.Deterministic(true))
	if err != nil {
		return export.Patch{}, fmt.Errorf("encode a patch: %w", err)
	}
	ref := v.subject.ref
	return export.Patch{
		Cluster: v.subject.cluster.Name(), Application: result.ManagedBy().Application(),
		Kind: ref.GroupVersionKind(), Namespace: ref.Namespace, Name: ref.Name,
		BuiltIn: result.Stored.Kind.BuiltIn, Type: string(result.PatchType), Body: body,
	}, nil
}

// ManagedBy is what else manages the object, or nil.
func (r *Result) ManagedBy() *managers.Manager {
	return managers.Of(&unstructured.Unstructured{Object: r.Plan.Before.Content})
}
