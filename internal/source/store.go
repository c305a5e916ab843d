package source

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	autoscalingv1 "k8s.io/api/autoscaling/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// A Store holds the objects of one Collection. The zero value is empty; a nil one is unknown, and reads as empty.
type Store struct {
	mu          sync.RWMutex
	byNamespace map[string]map[string]metav1.Object
	byKey       map[string]map[metav1.Object]struct{}
	// unmade has the claims that an Overlay adds.
	unmade map[*corev1.PersistentVolumeClaim]bool
	// drivers sums up a store of CSINodes until it changes.
	drivers atomic.Pointer[nodeDrivers]
}

// Set adds or replaces an object, which the store then owns.
func (s *Store) Set(obj metav1.Object) {
	trim(obj)
	s.mu.Lock()
	defer s.mu.Unlock()
	s.put(obj)
}

// clone shares the objects. That of a nil store is empty.
func (s *Store) clone() *Store {
	clone := &Store{unmade: map[*corev1.PersistentVolumeClaim]bool{}}
	if s == nil {
		return clone
	}
	s.mu.RLock()
	defer s.mu.RUnlock()
	for _, objects := range s.byNamespace {
		for _, obj := range objects {
			clone.put(obj)
		}
	}
	return clone
}

func (s *Store) put(obj metav1.Object) {
	if s.byNamespace == nil {
		s.byNamespace = map[string]map[string]metav1.Object{}
	}
	if s.byNamespace[obj.GetNamespace()] == nil {
		s.byNamespace[obj.GetNamespace()] = map[string]metav1.Object{}
	}
	s.unindex(s.byNamespace[obj.GetNamespace()][obj.GetName()])
	s.byNamespace[obj.GetNamespace()][obj.GetName()] = obj
	s.index(obj)
}

// trim drops the bulk of an object.
func trim(obj metav1.Object) {
	obj.SetManagedFields(nil)
	annotations := obj.GetAnnotations()
	delete(annotations, corev1.LastAppliedConfigAnnotation)
	obj.SetAnnotations(annotations)
	trimStorage(obj)
	if _, is := obj.(*autoscalingv1.HorizontalPodAutoscaler); is {
		obj.SetAnnotations(nil) // this version keeps the metrics and conditions there
	}
}

// Remove forgets an object.
func (s *Store) Remove(namespace, name string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	objects := s.byNamespace[namespace]
	s.unindex(objects[name])
	if delete(objects, name); len(objects) == 0 {
		delete(s.byNamespace, namespace)
	}
}

// Keep forgets the objects that are not listed.
func (s *Store) Keep(listed func(namespace, name string) bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for namespace, objects := range s.byNamespace {
		for name, obj := range objects {
			if !listed(namespace, name) {
				s.unindex(obj)
				delete(objects, name)
			}
		}
	}
}

// Get is nil for an object that the store does not hold.
func Get[T any](s *Store, namespace, name string) *T {
	if s == nil {
		return nil
	}
	s.mu.RLock()
	defer s.mu.RUnlock()
	obj, _ := any(s.byNamespace[namespace][name]).(*T)
	return obj
}

// ByName copies one namespace. It is nil only if the store is.
func ByName[T any](s *Store, namespace string) map[string]*T {
	if s == nil {
		return nil
	}
	s.mu.RLock()
	defer s.mu.RUnlock()
	objects := map[string]*T{}
	for name, obj := range s.byNamespace[namespace] {
		objects[name] = any(obj).(*T)
	}
	return objects
}

// Sorted lists one namespace by name.
func Sorted[T any](s *Store, namespace string) []*T {
	objects := ByName[T](s, namespace)
	var all []*T
	for _, name := range slices.Sorted(maps.Keys(objects)) {
		all = append(all, objects[name])
	}
	return all
}

// All lists every namespace, in no order.
func All[T any](s *Store) []*T {
	if s == nil {
		return nil
	}
	s.mu.RLock()
	defer s.mu.RUnlock()
	var all []*T
	for _, objects := range s.byNamespace {
		for _, obj := range objects {
			all = append(all, any(obj).(*T))
		}
	}
	return all
}

// AllSorted lists every namespace, by namespace and name.
func AllSorted[T any](s *Store) []*T {
	all := All[T](s)
	slices.SortFunc(all, func(a, b *T) int {
		x, y := any(a).(metav1.Object), any(b).(metav1.Object)
		return cmp.Or(strings.Compare(x.GetNamespace(), y.GetNamespace()), strings.Compare(x.GetName(), y.GetName()))
	})
	return all
}
