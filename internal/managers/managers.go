// Package managers recognises what else manages an object, from the marks that GitOps tools and
// controllers leave on it, and says what will become of an edit. It does no I/O: a tool's own
// settings are out of its sight, and where they decide, the answer is Unknown.
package managers

import (
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"berth/internal/i18n"
	"berth/internal/kinds"
)

// A Tool is a kind of manager.
type Tool string // @name ManagerTool

// The managers that Berth recognises.
const (
	ArgoCD     Tool = "Argo CD"
	Flux       Tool = "Flux"
	Helm       Tool = "Helm"
	Fleet      Tool = "Fleet"
	Karmada    Tool = "Karmada"
	Controller Tool = "Controller"
	Other      Tool = "Other"
)

// A Verdict answers a question that Berth cannot always settle.
type Verdict string // @name Verdict

// The verdicts.
const (
	Yes     Verdict = "yes"
	No      Verdict = "no"
	Unknown Verdict = "unknown"
)

// A Manager is what else writes an object.
type Manager struct {
	Tool Tool `json:"tool" validate:"required"`
	// The application, release or owner, as "name" or "namespace/name". Empty if the object does not say.
	Name string `json:"name" validate:"required"`
	// Whether the manager will undo an edit.
	Reverts Verdict `json:"reverts" validate:"required"`
	// Whether an edit will make the manager's next apply fail.
	BlocksApply Verdict `json:"blocksApply" validate:"required"`
	// What will happen, and where to make the change instead.
	Msg i18n.Text `json:"msg" validate:"required"`
	// The object to edit instead, in the same namespace.
	Owner    *Owner `json:"owner,omitzero"`
	Template *Owner `json:"template,omitzero"`
	// For a copy made by Karmada: this cluster's name as a member. The template is then the object to edit, in that control plane.
	Member string `json:"member,omitzero"`
	// fieldManager is the name that the tool writes under, if its fields decide what it reverts.
	fieldManager string
} // @name Manager

// An Owner is the object whose controller made this one.
type Owner struct {
	// "core" for the core group.
	Group   string `json:"group" validate:"required"`
	Version string `json:"version" validate:"required"`
	Kind    string `json:"kind" validate:"required"`
	Name    string `json:"name" validate:"required"`
} // @name Owner

// marks is what a recogniser looks at.
type marks struct {
	*unstructured.Unstructured
	labels, annotations map[string]string
}

// The order matters. Owners and Karmada copy other tools' marks onto what they make, and Flux and Fleet leave Helm's.
var recognisers = []func(marks) *Manager{owner, karmada, fleet, fluxRelease, fluxKustomization, argoCD, helm, labelled}

// Of returns an object's manager, or nil if it bears no sign of one.
func Of(object *unstructured.Unstructured) *Manager {
	m := marks{object, object.GetLabels(), object.GetAnnotations()}
	for _, recognise := range recognisers {
		if manager := recognise(m); manager != nil {
			return manager
		}
	}
	return nil
}

// Application names the unit in Git that the object belongs to, or is empty if there is none.
func (m *Manager) Application() string {
	if m == nil || m.Tool == Controller || m.Tool == Karmada || m.Tool == Other {
		return ""
	}
	return strings.TrimSpace(string(m.Tool) + " " + m.Name)
}

func ownerAt(apiVersion, kind, name string) *Owner {
	gvk := schema.FromAPIVersionAndKind(apiVersion, kind)
	return &Owner{Group: kinds.GroupName(gvk.Group), Version: gvk.Version, Kind: kind, Name: name}
}

func qualified(namespace, name string) string { return strings.TrimPrefix(namespace+"/"+name, "/") }
