package source

import (
	"cmp"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"berth/internal/i18n"
	"berth/internal/kinds"
	"berth/internal/manifest"
	"berth/internal/scheduling/state"
)

// Files is a Source made of Kubernetes objects in files. Its pods are taken to be all that there are. Any other
// collection of which it has no object is unknown, since a dump seldom has every kind; completeStorage has the exceptions.
type Files struct {
	// Pools are the declared ones.
	Pools []state.Pool

	catalogue *kinds.Catalogue
	snapshot  *state.Snapshot
	stores    map[Collection]*Store
	events    Store
	manifests map[objectKey]*manifest.Object
	// workloads are in the order of the files.
	workloads []objectKey
}

type objectKey struct {
	schema.GroupKind
	namespace, name string
}

// ReadFiles reads files and folders of YAML or JSON, as kubectl get writes them or kubectl apply takes them.
// An object replaces an earlier one of the same name.
func ReadFiles(catalogue *kinds.Catalogue, paths ...string) (*Files, error) {
	f := &Files{catalogue: catalogue, snapshot: state.NewSnapshot(), stores: map[Collection]*Store{}, manifests: map[objectKey]*manifest.Object{}}
	files, err := manifest.Load(nil, paths...)
	if err != nil {
		return nil, err
	}
	objects, err := manifest.Parse(files...)
	if err != nil {
		return nil, err
	}
	for _, object := range objects {
		if err := f.add(object); err != nil {
			return nil, err
		}
	}
	f.completeStorage()
	return f, nil
}

func keyOf(kind schema.GroupKind, namespace, name string) objectKey {
	if Kinds[kind.String()].ClusterScoped {
		return objectKey{kind, "", name}
	}
	return objectKey{kind, cmp.Or(namespace, metav1.NamespaceDefault), name}
}

func (f *Files) add(m *manifest.Object) error {
	key := keyOf(m.GroupKind(), m.Namespace, m.Name)
	kind, bears := Kinds[key.String()]
	isWorkload := f.catalogue.IsWorkload(key.GroupKind)
	if key.name == "" && (bears || isWorkload) {
		return m.Refuse(i18n.T("the object has no metadata.name"))
	}
	if isWorkload && f.manifests[key] == nil {
		f.workloads = append(f.workloads, key)
	}
	if f.manifests[key] = m; !bears {
		return nil
	}
	obj, err := kind.Decode(m)
	if err != nil {
		return err
	}
	obj.SetNamespace(key.namespace)
	switch obj := obj.(type) {
	case *corev1.Node:
		f.snapshot.SetNode(state.NewNode(obj))
	case *corev1.Pod:
		f.snapshot.SetPod(state.NewPod(obj))
	case *corev1.Event:
		f.events.Set(obj)
	default:
		if c := kind.Collection; c.Holds(key.namespace, key.name) {
			f.stores[c] = cmp.Or(f.stores[c], &Store{})
			f.stores[c].Set(obj)
		}
	}
	return nil
}

// content gives a private copy of an object, or nil if there is none.
func (f *Files) content(key objectKey) map[string]any {
	m := f.manifests[key]
	if m == nil {
		return nil
	}
	object := unstructured.Unstructured{Object: m.Content()}
	object.SetNamespace(key.namespace)
	if spec, _ := object.Object["spec"].(map[string]any); spec != nil && spec["strategy"] == nil && key.String() == "Deployment.apps" {
		// The API server fills it in, and the catalogue looks for the rollout settings below it.
		spec["strategy"] = map[string]any{"type": string(appsv1.RollingUpdateDeploymentStrategyType)}
	}
	return object.Object
}
