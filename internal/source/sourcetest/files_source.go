package sourcetest

import (
	"context"
	"errors"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"berth/internal/karmada"
	"berth/internal/kinds"
	"berth/internal/problem"
	"berth/internal/scheduling/simulate"
	"berth/internal/scheduling/state"
	"berth/internal/source"
)

var _ source.Source = (*Files)(nil)

// Object gives a private copy of an object. An empty namespace is the default one.
func (f *Files) Object(kind schema.GroupKind, namespace, name string) (*kinds.Object, error) {
	key := keyOf(kind, namespace, name)
	if f.manifests[key] == nil {
		return nil, problem.New(problem.NotFound, "there is no %s named %q", kind.Kind, name)
	}
	return f.inspect(key), nil
}

func (f *Files) inspect(key objectKey) *kinds.Object {
	object := f.catalogue.Inspect(f.manifests[key].GroupVersionKind, f.content(key))
	if inherits := object.Kind.Inherits; inherits != nil {
		key.Kind, key.name = inherits.Kind, object.ParentName()
		return object.WithParent(f.content(key))
	}
	return object
}

// Snapshot fails if the files have no node.
func (f *Files) Snapshot(context.Context, string) (*state.Snapshot, error) {
	if len(f.snapshot.Nodes()) == 0 {
		return nil, problem.New(problem.NotFound, "the files hold no %s", "Node")
	}
	return f.snapshot.Fork(), nil
}

// Placements implements Source.
func (f *Files) Placements(ctx context.Context, namespace string) (*state.Snapshot, error) {
	snapshot, err := f.Snapshot(ctx, namespace)
	if err == nil {
		snapshot.Objects.NodesHidden = true
	}
	return snapshot, err
}

// MayPlace is false, but for a Developer.
func (*Files) MayPlace(context.Context, string) bool { return false }

// Unscheduled implements Source.
func (f *Files) Unscheduled(_ context.Context, namespace string) *state.Snapshot {
	return f.snapshot.Unscheduled(namespace)
}

// List implements Source.
func (f *Files) List(_ context.Context, collection source.Collection, _ string) *source.Store {
	return f.stores[collection]
}

// Held implements Source.
func (f *Files) Held(collection source.Collection) *source.Store { return f.stores[collection] }

// Now is the real time.
func (*Files) Now() time.Time { return time.Now() }

// DeclaredPools implements Source.
func (f *Files) DeclaredPools() []state.Pool { return f.Pools }

// Revision implements Source.
func (f *Files) Revision(_ context.Context, revision source.Revision) *corev1.PodTemplateSpec {
	return revision.TemplateIn(f.content(keyOf(revision.GroupKind(), revision.Namespace, revision.Name)))
}

// Workload finds one in the files.
func (f *Files) Workload(_ context.Context, kind schema.GroupVersionKind, namespace, name string) *kinds.Object {
	object, _ := f.Object(kind.GroupKind(), namespace, name)
	return object
}

// Controller implements Source.
func (f *Files) Controller(ctx context.Context, ref state.Ref) *kinds.Object {
	kind := schema.GroupVersionKind{Group: ref.Group, Kind: ref.Kind}
	if !f.catalogue.IsWorkload(kind.GroupKind()) {
		return nil
	}
	return f.Workload(ctx, kind, ref.Namespace, ref.Name)
}

// Templates leaves out the workloads that another controls, as a cluster's list of them does.
func (f *Files) Templates(_ context.Context, idle bool) (templates []simulate.Template, complete bool, err error) {
	for _, key := range f.workloads {
		object := f.inspect(key)
		if !f.isTopLevel(object) {
			continue
		}
		if progress := object.Progress(); simulate.PinsPods(object.Kind) || idle && (!progress.Counted || progress.Ready == 0) {
			templates = append(templates, source.TemplatesOf(object)...)
		}
	}
	return templates, true, nil
}

// Workloads gives private copies of those that no other workload controls, by kind, namespace and name.
func (f *Files) Workloads() (objects []*kinds.Object) {
	for _, key := range f.workloads {
		if object := f.inspect(key); f.isTopLevel(object) {
			objects = append(objects, object)
		}
	}
	return objects
}

// Unfinished implements Source.
func (f *Files) Unfinished(_ context.Context, namespace string) (objects []*kinds.Object) {
	for _, key := range f.workloads {
		if key.namespace != namespace {
			continue
		}
		if object := f.inspect(key); f.isTopLevel(object) && object.Progress().Unmade() > 0 {
			objects = append(objects, object)
		}
	}
	return objects
}

// ReplicaSets implements Source.
func (f *Files) ReplicaSets(_ context.Context, deployment *kinds.Object) (sets []*kinds.Object) {
	for _, key := range f.workloads {
		if key.Kind == "ReplicaSet" && key.namespace == deployment.Namespace() && strings.HasPrefix(key.name, deployment.Name()) {
			sets = append(sets, f.inspect(key))
		}
	}
	return sets
}

func (f *Files) isTopLevel(object *kinds.Object) bool {
	owner := metav1.GetControllerOfNoCopy(&unstructured.Unstructured{Object: object.Content})
	return owner == nil || !f.catalogue.IsWorkload(schema.FromAPIVersionAndKind(owner.APIVersion, owner.Kind).GroupKind())
}

// Events implements Source.
func (f *Files) Events(_ context.Context, namespace string) []*corev1.Event {
	return source.Sorted[corev1.Event](&f.events, namespace)
}

// MayList is true: whoever can read the files knows all that is in them.
func (*Files) MayList(context.Context, schema.GroupResource, string) bool { return true }

// DryRunPod is skipped.
func (*Files) DryRunPod(context.Context, *corev1.Pod) (*corev1.Pod, error) {
	return nil, source.ErrNoDryRun
}

// IsKarmada is false: files stand for a cluster with nodes.
func (*Files) IsKarmada(context.Context) bool { return false }

// Bindings gives none.
func (*Files) Bindings(context.Context, string) ([]*karmada.Binding, error) { return nil, nil }

// PolicyImpact is unsupported.
func (*Files) PolicyImpact(context.Context, *kinds.Object, *kinds.Object, int) (*karmada.Impact, error) {
	return nil, errors.ErrUnsupported
}
