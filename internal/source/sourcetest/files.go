package sourcetest

import (
	"cmp"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"berth/internal/kinds"
	"berth/internal/manifest"
	"berth/internal/offline"
	"berth/internal/scheduling/state"
	"berth/internal/source"
)

// Files is a Source of what package offline reads, with no server and no watch in between. Its pods and workloads are
// taken to be all that there are.
type Files struct {
	// Pools are the declared ones.
	Pools []state.Pool

	catalogue *kinds.Catalogue
	snapshot  *state.Snapshot
	stores    map[source.Collection]*source.Store
	events    source.Store
	manifests map[objectKey]*manifest.Object
	workloads []objectKey
}

type objectKey struct {
	schema.GroupKind
	namespace, name string
}

// ReadFiles reads files and folders as --from does.
func ReadFiles(catalogue *kinds.Catalogue, paths ...string) (*Files, error) {
	files, err := manifest.Load(nil, paths...)
	if err != nil {
		return nil, err
	}
	cluster, err := offline.Read(catalogue, files...)
	if err != nil {
		return nil, err
	}
	f := &Files{catalogue: catalogue, snapshot: state.NewSnapshot(), stores: map[source.Collection]*source.Store{}, manifests: map[objectKey]*manifest.Object{}}
	for _, kind := range cluster.Kinds() {
		objects, known := cluster.Objects(kind)
		if bearing, bears := source.Kinds[kind.String()]; bears && known {
			f.stores[bearing.Collection] = &source.Store{}
		}
		for _, object := range objects {
			if err := f.add(&object.Object); err != nil {
				return nil, err
			}
		}
	}
	return f, nil
}

func keyOf(kind schema.GroupKind, namespace, name string) objectKey {
	if source.Kinds[kind.String()].ClusterScoped {
		return objectKey{kind, "", name}
	}
	return objectKey{kind, cmp.Or(namespace, metav1.NamespaceDefault), name}
}

func (f *Files) add(m *manifest.Object) error {
	key := keyOf(m.GroupKind(), m.Namespace, m.Name)
	if f.manifests[key] = m; f.catalogue.IsWorkload(key.GroupKind) {
		f.workloads = append(f.workloads, key)
	}
	kind, bears := source.Kinds[key.String()]
	if !bears {
		return nil
	}
	obj, err := kind.Decode(m)
	if err != nil {
		return err
	}
	switch obj := obj.(type) {
	case *corev1.Node:
		f.snapshot.SetNode(state.NewNode(obj))
	case *corev1.Pod:
		f.snapshot.SetPod(state.NewPod(obj))
	case *corev1.Event:
		f.events.Set(obj)
	default:
		if kind.Collection.Holds(key.namespace, key.name) {
			f.stores[kind.Collection].Set(obj)
		}
	}
	return nil
}

// content gives a private copy of an object, or nil if there is none.
func (f *Files) content(key objectKey) map[string]any {
	if m := f.manifests[key]; m != nil {
		return m.Content()
	}
	return nil
}
