package state

import (
	"math"

	"cmp"
	"strings"

	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
)

// Storage finds a cluster's storage objects, without blocking. The zero value knows nothing.
type Storage struct {
	// Claim finds a volume claim. It is nil if claims are unknown.
	Claim func(namespace, name string) (Claim, bool)
	StorageObjects
	// CSIUnknown is set if Berth cannot read all that attach limits and storage capacity are judged by.
	CSIUnknown bool
	// ClassesHidden is set if the caller may not list storage classes.
	ClassesHidden bool
}

// StorageObjects is what lies behind the claims.
type StorageObjects interface {
	// NewClaim is what a claim would be if it were created now.
	NewClaim(*corev1.PersistentVolumeClaim) Claim
	// AvailableVolumes lists the volumes of a class that no claim is bound to, in no order.
	AvailableVolumes(class string) []*corev1.PersistentVolume
	Capacities(class string) []*storagev1.CSIStorageCapacity
	// CSIDriver and CSINode are nil where there is no such object.
	CSIDriver(name string) *storagev1.CSIDriver
	CSINode(name string) *storagev1.CSINode
	// LowestLimit is the lowest AttachLimit of any driver on any node.
	LowestLimit() int
	// RunsOnSome reports whether some CSINodes list a driver, and others do not.
	RunsOnSome(driver string) bool
	// Attached lists the volumes that have a VolumeAttachment for a node. CountAttached is at least their number.
	Attached(node string) []CSIVolume
	CountAttached(node string) int
}

// AttachLimit is how many volumes of a driver its node takes. The driver may be nil.
func AttachLimit(driver *storagev1.CSINodeDriver) int {
	if driver == nil || driver.Allocatable == nil || driver.Allocatable.Count == nil {
		return math.MaxInt
	}
	return int(*driver.Allocatable.Count)
}

// attaches is true of a CSI driver unless it says otherwise.
func (s *Storage) attaches(driver string) bool {
	if driver == "" {
		return false
	}
	found := s.CSIDriver(driver)
	return found == nil || found.Spec.AttachRequired == nil || *found.Spec.AttachRequired
}

// A Binding is a claim that a forecast has given a volume.
type Binding struct {
	// Name is empty for a claim that goes with its pod.
	Namespace, Name string
	Claim           Claim
	// Volume names the volume, unless it was provisioned for the claim.
	Volume string
}

func (a *Binding) less(b *Binding) bool {
	return cmp.Or(strings.Compare(a.Namespace, b.Namespace), strings.Compare(a.Name, b.Name)) < 0
}

// SetBinding makes a binding hold for all later questions.
func (s *Snapshot) SetBinding(b *Binding) {
	if b.Name != "" {
		s.bindings.ReplaceOrInsert(b)
	}
	if b.Volume != "" {
		s.boundVolumes.ReplaceOrInsert(b.Volume)
	}
}

// VolumeTaken reports whether SetBinding has given a volume away.
func (s *Snapshot) VolumeTaken(name string) bool { return s.boundVolumes.Has(name) }

// Claim finds a claim as SetBinding left it, or else as the cluster has it.
func (s *Snapshot) Claim(namespace, name string) Claim {
	if s.bindings.Len() > 0 {
		if b, found := s.bindings.Get(&Binding{Namespace: namespace, Name: name}); found {
			return b.Claim
		}
	}
	if s.Objects.Claim == nil {
		return Claim{Phase: ClaimUnknown}
	}
	claim, found := s.Objects.Claim(namespace, name)
	if !found {
		claim.Phase = ClaimMissing
	}
	return claim
}
