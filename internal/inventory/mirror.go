package inventory

import (
	"context"
	"maps"
	"slices"
	"sync"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"berth/internal/k8s"
)

type apiObject[T any] interface {
	*T
	metav1.Object
}

// A mirror holds one collection whole. It is for the small ones that bear on placement.
type mirror[T any, P apiObject[T]] struct {
	watch *k8s.Watch
	relist

	mu          sync.RWMutex
	byNamespace map[string]map[string]P
}

// mirrored gives a collection from its watch, which it starts on first use. While that does not run,
// it lists one namespace ("" for all) as the caller. It is nil if neither works.
// Each type has one watch on a cluster, so it must always come with the same source.
func mirrored[T any, P apiObject[T]](ctx context.Context, s *Site, source k8s.Collection, namespace string) *mirror[T, P] {
	shared := k8s.Attached(s.Cluster, func(c *k8s.Cluster) *mirror[T, P] {
		m := &mirror[T, P]{byNamespace: map[string]map[string]P{}}
		m.watch = k8s.StartWatch[T, P](c, source, m)
		return m
	})
	if _, err := awaitLoad(ctx, shared.watch); err == nil {
		return shared
	}
	if namespace != "" {
		source.Namespace = namespace
	}
	own := &mirror[T, P]{byNamespace: map[string]map[string]P{}}
	if !s.mayList(ctx, source) {
		return nil
	}
	if err := k8s.List[T, P](ctx, s.Cluster, s.Caller, source, own.Upsert); err != nil {
		s.noteOutage(err)
		return nil
	}
	return own
}

func (m *mirror[T, P]) Upsert(obj P) {
	slim(obj)
	m.note(obj.GetNamespace(), obj.GetName())
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.byNamespace[obj.GetNamespace()] == nil {
		m.byNamespace[obj.GetNamespace()] = map[string]P{}
	}
	m.byNamespace[obj.GetNamespace()][obj.GetName()] = obj
}

// slim drops the bulk of an object. A cluster can have as many volumes as pods.
func slim(obj metav1.Object) {
	obj.SetManagedFields(nil)
	annotations := obj.GetAnnotations()
	delete(annotations, corev1.LastAppliedConfigAnnotation)
	obj.SetAnnotations(annotations)
	switch obj := obj.(type) {
	case *corev1.PersistentVolume:
		obj.Annotations, obj.Spec = nil, corev1.PersistentVolumeSpec{NodeAffinity: obj.Spec.NodeAffinity}
	case *corev1.PersistentVolumeClaim:
		obj.Labels, obj.Spec.Resources, obj.Status = nil, corev1.VolumeResourceRequirements{}, corev1.PersistentVolumeClaimStatus{Phase: obj.Status.Phase}
	}
}

func (m *mirror[T, P]) Delete(obj P) {
	m.mu.Lock()
	defer m.mu.Unlock()
	objects := m.byNamespace[obj.GetNamespace()]
	if delete(objects, obj.GetName()); len(objects) == 0 {
		delete(m.byNamespace, obj.GetNamespace())
	}
}

func (m *mirror[T, P]) Synced() {
	m.mu.Lock()
	defer m.mu.Unlock()
	for namespace, objects := range m.byNamespace {
		maps.DeleteFunc(objects, func(name string, _ P) bool { return !m.named(namespace, name) })
	}
	m.listed = nil
}

// get is nil for an object that does not exist, or in a mirror that is nil.
func (m *mirror[T, P]) get(namespace, name string) P {
	if m == nil {
		return nil
	}
	m.mu.RLock()
	defer m.mu.RUnlock()
	return m.byNamespace[namespace][name]
}

// byName copies one namespace. It is nil only if the mirror is.
func (m *mirror[T, P]) byName(namespace string) map[string]P {
	if m == nil {
		return nil
	}
	m.mu.RLock()
	defer m.mu.RUnlock()
	objects := map[string]P{}
	maps.Copy(objects, m.byNamespace[namespace])
	return objects
}

// sorted lists one namespace by name.
func (m *mirror[T, P]) sorted(namespace string) []P {
	objects := m.byName(namespace)
	var all []P
	for _, name := range slices.Sorted(maps.Keys(objects)) {
		all = append(all, objects[name])
	}
	return all
}
