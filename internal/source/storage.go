package source

import (
	"cmp"
	"context"
	"slices"
	"sync"

	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	volumehelper "k8s.io/component-helpers/storage/volume"

	"berth/internal/async"
	"berth/internal/scheduling/state"
)

// storage reads the stores behind a state.Storage.
type storage struct {
	state.Storage
	claims, volumes, classes, drivers, csiNodes, capacities, attachments *Store

	claimsHidden bool
	defaultClass func() *storagev1.StorageClass
	nodeDrivers  func() *nodeDrivers
}

// StorageIn gives the value of state.Objects.Storage, for pods of one namespace or with "" of all. Its watches can be
// large, so it is asked for only where a pod mounts a volume.
func StorageIn(ctx context.Context, src Source, namespace string) state.Storage {
	s := &storage{}
	rights := async.Start(func() ([2]bool, error) {
		return [2]bool{src.MayList(ctx, Claims.GroupResource(), namespace), src.MayList(ctx, StorageClasses.GroupResource(), "")}, nil
	})
	// The claims of every namespace count against a node's attach limit.
	stores := ListAll(ctx, src, "", Claims, Volumes, StorageClasses, CSIDrivers, CSINodes, Capacities, Attachments)
	s.claims, s.volumes, s.classes = stores[Claims], stores[Volumes], stores[StorageClasses]
	s.drivers, s.csiNodes, s.capacities, s.attachments = stores[CSIDrivers], stores[CSINodes], stores[Capacities], stores[Attachments]
	s.CSIUnknown = slices.Contains([]*Store{s.claims, s.drivers, s.csiNodes, s.capacities, s.attachments}, nil)
	if s.claims == nil && namespace != "" {
		s.claims = src.List(ctx, Claims, namespace)
	}
	if s.claims != nil {
		s.Claim = s.claim
	}
	mayList, _ := rights()
	s.claimsHidden, s.ClassesHidden = !mayList[0], !mayList[1]
	s.StorageObjects, s.defaultClass, s.nodeDrivers = s, sync.OnceValue(s.findDefaultClass), sync.OnceValue(s.csiNodes.nodeDrivers)
	return s.Storage
}

func (s *storage) claim(namespace, name string) (state.Claim, bool) {
	claim := Get[corev1.PersistentVolumeClaim](s.claims, namespace, name)
	if claim == nil {
		return state.Claim{}, false
	}
	var c state.Claim
	switch volume := Get[corev1.PersistentVolume](s.volumes, "", claim.Spec.VolumeName); {
	case !IsBound(claim) && s.claims.unmade[claim]:
		c = s.NewClaim(claim)
	case !IsBound(claim):
		c = s.unbound(claim, state.ClaimUnbound)
		if c.Hidden = s.claimsHidden; volume != nil { // the scheduler counts the volume that it names, whatever its class would make
			c.Volume = s.BoundClaim(claim, volume).Volume
		}
	case s.volumes == nil:
		c.Phase = state.ClaimUnknown
	case volume == nil:
		c.Phase = state.ClaimLost
	default:
		c = s.BoundClaim(claim, volume)
	}
	if claim.Status.Phase == corev1.ClaimLost {
		c.Phase = state.ClaimLost
	} else if claim.DeletionTimestamp != nil {
		c.Phase = state.ClaimDeleting
	}
	return c, true
}

// IsBound reports whether the volume controller has finished binding a claim.
func IsBound(claim *corev1.PersistentVolumeClaim) bool {
	return claim.Spec.VolumeName != "" && metav1.HasAnnotation(claim.ObjectMeta, volumehelper.AnnBindCompleted)
}

func (s *storage) unbound(claim *corev1.PersistentVolumeClaim, phase state.ClaimPhase) state.Claim {
	class := volumehelper.GetPersistentVolumeClaimClass(claim)
	c := s.UnboundClaim(claim, Get[storagev1.StorageClass](s.classes, "", class), phase)
	if s.classes == nil || s.volumes == nil && c.Phase != state.ClaimUnbound {
		c.Phase = state.ClaimUnknown
	}
	return c
}

// NewClaim gives a claim the default class, as admission does.
func (s *storage) NewClaim(claim *corev1.PersistentVolumeClaim) state.Claim {
	if class := s.defaultClass(); class != nil && !volumehelper.PersistentVolumeClaimHasClass(claim) {
		claim = new(*claim)
		claim.Spec.StorageClassName = &class.Name
	}
	return s.unbound(claim, state.ClaimImmediate)
}

// findDefaultClass takes the newest where several claim to be the default.
func (s *storage) findDefaultClass() *storagev1.StorageClass {
	defaults := slices.DeleteFunc(Sorted[storagev1.StorageClass](s.classes, ""), func(class *storagev1.StorageClass) bool {
		return class.Annotations["storageclass.kubernetes.io/is-default-class"] != "true" &&
			class.Annotations["storageclass.beta.kubernetes.io/is-default-class"] != "true"
	})
	if len(defaults) == 0 {
		return nil
	}
	return slices.MaxFunc(defaults, func(a, b *storagev1.StorageClass) int {
		return cmp.Compare(a.CreationTimestamp.Unix(), b.CreationTimestamp.Unix())
	})
}

func (s *storage) AvailableVolumes(class string) []*corev1.PersistentVolume {
	return indexed[corev1.PersistentVolume](s.volumes, class)
}

func (s *storage) Capacities(class string) []*storagev1.CSIStorageCapacity {
	return indexed[storagev1.CSIStorageCapacity](s.capacities, class)
}

func (s *storage) CSIDriver(name string) *storagev1.CSIDriver {
	return Get[storagev1.CSIDriver](s.drivers, "", name)
}

func (s *storage) CSINode(name string) *storagev1.CSINode {
	return Get[storagev1.CSINode](s.csiNodes, "", name)
}

func (s *storage) Attached(node string) []state.CSIVolume {
	var attached []state.CSIVolume
	for _, a := range indexed[storagev1.VolumeAttachment](s.attachments, node) {
		if volume := Get[corev1.PersistentVolume](s.volumes, "", *a.Spec.Source.PersistentVolumeName); volume != nil && volume.Spec.CSI != nil {
			attached = append(attached, state.CSIVolume{Driver: a.Spec.Attacher, Handle: volume.Spec.CSI.VolumeHandle})
		}
	}
	return attached
}

func (s *storage) LowestLimit() int { return s.nodeDrivers().lowestLimit }

func (s *storage) RunsOnSome(driver string) bool {
	all := s.nodeDrivers()
	return all.listing[driver] > 0 && all.listing[driver] < all.nodes
}

func (s *storage) CountAttached(node string) int { return s.attachments.countIndexed(node) }
