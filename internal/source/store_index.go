package source

import (
	"math"

	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	volumehelper "k8s.io/component-helpers/storage/volume"

	"berth/internal/scheduling/state"
)

// indexKey is what an object is looked up by, beside its name.
func indexKey(obj metav1.Object) (key string, indexed bool) {
	switch obj := obj.(type) {
	case *corev1.PersistentVolume:
		return volumehelper.GetPersistentVolumeClass(obj), IsUnbound(obj)
	case *storagev1.CSIStorageCapacity:
		return obj.StorageClassName, true
	case *storagev1.VolumeAttachment:
		return obj.Spec.NodeName, obj.Spec.Source.PersistentVolumeName != nil
	}
	return "", false
}

// IsUnbound reports whether a claim may yet take a volume.
func IsUnbound(volume *corev1.PersistentVolume) bool {
	return volume.Status.Phase == corev1.VolumeAvailable || volume.Status.Phase == corev1.VolumePending
}

func (s *Store) index(obj metav1.Object) {
	key, indexed := indexKey(obj)
	if !indexed {
		return
	}
	if s.byKey == nil {
		s.byKey = map[string]map[metav1.Object]struct{}{}
	}
	if s.byKey[key] == nil {
		s.byKey[key] = map[metav1.Object]struct{}{}
	}
	s.byKey[key][obj] = struct{}{}
}

// unindex takes nil for no object.
func (s *Store) unindex(obj metav1.Object) {
	s.drivers.Store(nil)
	if key, indexed := indexKey(obj); indexed {
		if delete(s.byKey[key], obj); len(s.byKey[key]) == 0 {
			delete(s.byKey, key)
		}
	}
}

// indexed lists the objects that have an indexKey, in no order.
func indexed[T any](s *Store, key string) []*T {
	if s == nil {
		return nil
	}
	s.mu.RLock()
	defer s.mu.RUnlock()
	all := make([]*T, 0, len(s.byKey[key]))
	for obj := range s.byKey[key] {
		all = append(all, any(obj).(*T))
	}
	return all
}

func (s *Store) countIndexed(key string) int {
	if s == nil {
		return 0
	}
	s.mu.RLock()
	defer s.mu.RUnlock()
	return len(s.byKey[key])
}

// nodeDrivers sums up the CSINodes.
type nodeDrivers struct {
	nodes, lowestLimit int
	// listing counts the nodes that list each driver.
	listing map[string]int
}

func (s *Store) nodeDrivers() *nodeDrivers {
	all := &nodeDrivers{lowestLimit: math.MaxInt, listing: map[string]int{}}
	if s == nil {
		return all
	}
	s.mu.RLock()
	defer s.mu.RUnlock()
	if known := s.drivers.Load(); known != nil {
		return known
	}
	for _, obj := range s.byNamespace[""] {
		all.nodes++
		for _, driver := range obj.(*storagev1.CSINode).Spec.Drivers {
			all.lowestLimit = min(all.lowestLimit, state.AttachLimit(&driver))
			all.listing[driver.Name]++
		}
	}
	s.drivers.Store(all)
	return all
}
