package inventory

import (
	"cmp"
	"strings"
	"unique"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/labels"

	"berth/internal/k8s"
	"berth/internal/kinds"
	"berth/internal/managers"
	"berth/internal/patch"
	"berth/internal/scheduling/state"
)

// A Workload is one row of the list. It is shared: do not change it.
type Workload struct {
	// "core" for the core group.
	Group   string `json:"group" validate:"required"`
	Version string `json:"version" validate:"required"`
	Kind    string `json:"kind" validate:"required"`
	// "-" for a cluster-scoped object.
	Namespace string `json:"ns" validate:"required"`
	Name      string `json:"name" validate:"required"`
	// Pods wanted.
	Replicas int `json:"replicas" validate:"required"`
	// Pods that are ready; absent if the kind does not say.
	Ready *int `json:"ready,omitzero" extensions:"x-nullable"`
	// Wanted pods that are not ready.
	Pending int `json:"pending" validate:"required"`
	// Pods without a node, old or new. Absent if you may not list its pods, and if there are none and pending is 0.
	Unscheduled *int `json:"unscheduled,omitzero" extensions:"x-nullable"`
	// The sections that hold rules.
	Rules     []RuleSummary     `json:"rules" validate:"required"`
	ManagedBy *managers.Manager `json:"managedBy,omitzero"`
	// The release of Berth that last edited it.
	EditedWith string `json:"editedWith,omitzero"`

	store        *store
	object       *k8s.Object
	namespace    unique.Handle[string]
	labels       labels.Labels
	podSelectors []labels.Selector
	// references holds each key, and each key=value, that a rule mentions, between line breaks.
	references string
	// lacksPods is true if its controller has pods to make.
	lacksPods bool
} // @name Workload

// Ref says where to find the object.
func (w *Workload) Ref() k8s.Ref {
	return k8s.Ref{Resource: w.store.resource, Namespace: w.Namespace, Name: w.Name}
}

// Cached is the state of the object that the row was made from, perhaps trimmed.
func (w *Workload) Cached() *k8s.Object { return w.object }

// Inspect reads a state of the object.
func (w *Workload) Inspect(obj *k8s.Object) *kinds.Object { return w.store.kind.Inspect(obj.Content()) }

func (w *Workload) owner() kinds.Owner {
	return kinds.Owner{Group: w.store.resource.Group, Kind: w.Kind, Name: w.Name}
}

// placeholder has just enough to find a workload's place in a sorted list.
func (s *store) placeholder(key k8s.Key) *Workload {
	r := s.resource
	// Rows share one copy of a namespace's name, so that a sort need not read it.
	namespace := unique.Make(cmp.Or(key.Namespace, kinds.NoNamespace))
	return &Workload{Group: kinds.GroupName(r.Group), Version: r.Version, Kind: r.Kind, Namespace: namespace.Value(), Name: key.Name, store: s, namespace: namespace}
}

func (s *store) workload(obj *k8s.Object) *Workload {
	content := &unstructured.Unstructured{Object: obj.Content()}
	object := s.kind.Inspect(content.Object)
	progress := object.Progress()
	w := s.placeholder(obj.Key)
	w.Replicas, w.Pending, w.lacksPods = progress.Replicas, progress.Missing, progress.Unmade() > 0
	if progress.Counted {
		w.Ready = new(progress.Ready)
	}
	w.object = obj
	w.Rules, w.references = summarizeRules(object)
	w.podSelectors = podSelectors(object)
	w.ManagedBy, w.EditedWith, w.labels = managers.Of(content), object.Annotation(patch.VersionAnnotation), state.NewLabels(content.GetLabels())
	return w
}

// byName is the order in which rows are kept, and which breaks ties in the other orders.
func byName(a, b *Workload) int {
	if order := strings.Compare(a.Name, b.Name); order != 0 {
		return order
	}
	return cmp.Or(
		strings.Compare(a.Namespace, b.Namespace), strings.Compare(a.Kind, b.Kind), strings.Compare(a.Group, b.Group),
		cmp.Compare(a.store.number, b.store.number),
	)
}
