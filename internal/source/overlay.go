package source

import (
	"context"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"berth/internal/async"
	"berth/internal/kinds"
	"berth/internal/scheduling/state"
)

// An Overlay is a Source as it would be with some objects applied. Its nodes and pods are those of today.
type Overlay struct {
	Source
	// Workloads answer for the objects that others inherit a template from.
	Workloads map[state.Ref]*kinds.Object

	objects map[Collection][]metav1.Object
	stores  async.Memo[overlaid, *Store]
}

type overlaid struct {
	Collection
	base *Store
}

// Apply adds or replaces an object, which the overlay then owns. It must come before the first question.
func (o *Overlay) Apply(collection Collection, obj metav1.Object) {
	if o.objects == nil {
		o.objects = map[Collection][]metav1.Object{}
	}
	trim(obj)
	o.objects[collection] = append(o.objects[collection], obj)
}

// additive are the collections whose objects each hold by themselves, whatever others there may be.
var additive = []Collection{LimitRanges, Quotas, Budgets, PodAutoscalers}

// List leaves any other collection unknown if it is, since an object that is not in it would pass for a fault.
func (o *Overlay) List(ctx context.Context, collection Collection, namespace string) *Store {
	base := o.Source.List(ctx, collection, namespace)
	// NodePools that may be listed and are not there have no CRD yet.
	if base == nil && !slices.Contains(additive, collection) && (collection != NodePools || !o.MayList(ctx, collection.GroupResource(), "")) {
		return nil
	}
	return o.over(collection, base)
}

// Held implements Source.
func (o *Overlay) Held(collection Collection) *Store {
	if base := o.Source.Held(collection); base != nil {
		return o.over(collection, base)
	}
	return nil
}

func (o *Overlay) over(collection Collection, base *Store) *Store {
	if len(o.objects[collection]) == 0 {
		return base
	}
	return o.stores.Get(overlaid{collection, base}, func() *Store {
		store := base.clone()
		for _, obj := range o.objects[collection] {
			live := store.byNamespace[obj.GetNamespace()][obj.GetName()]
			if claim, is := obj.(*corev1.PersistentVolumeClaim); is && live == nil {
				store.unmade[claim] = true
			}
			store.put(applied(obj, live))
		}
		return store
	})
}

// applied keeps of a live object, if there is one, what no manifest changes.
func applied(obj, live metav1.Object) metav1.Object {
	switch live := live.(type) {
	case *corev1.PersistentVolumeClaim, *corev1.PersistentVolume:
		return live
	case *corev1.ResourceQuota:
		quota := *obj.(*corev1.ResourceQuota)
		quota.Status = live.Status
		return &quota
	case *corev1.Namespace:
		namespace := live.DeepCopy()
		for key, value := range obj.GetLabels() {
			metav1.SetMetaDataLabel(&namespace.ObjectMeta, key, value)
		}
		return namespace
	case *unstructured.Unstructured:
		content := maps.Clone(obj.(*unstructured.Unstructured).Object)
		content["status"] = live.Object["status"]
		return &unstructured.Unstructured{Object: content}
	}
	return obj
}

// Workload implements Source.
func (o *Overlay) Workload(ctx context.Context, kind schema.GroupVersionKind, namespace, name string) *kinds.Object {
	if object := o.Workloads[state.Ref{Group: kind.Group, Kind: kind.Kind, Namespace: namespace, Name: name}]; object != nil {
		return object
	}
	return o.Source.Workload(ctx, kind, namespace, name)
}
