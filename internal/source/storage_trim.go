package source

import (
	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	volumehelper "k8s.io/component-helpers/storage/volume"
)

// trimStorage keeps what the volume filters read. A cluster can have as many volumes as pods.
func trimStorage(obj metav1.Object) {
	switch obj := obj.(type) {
	case *corev1.PersistentVolume:
		trimVolume(obj)
	case *corev1.PersistentVolumeClaim:
		trimClaim(obj)
	case *storagev1.CSINode:
		obj.ObjectMeta = metav1.ObjectMeta{Name: obj.Name}
	case *storagev1.CSIStorageCapacity:
		obj.ObjectMeta = metav1.ObjectMeta{Namespace: obj.Namespace, Name: obj.Name}
	case *storagev1.VolumeAttachment:
		obj.ObjectMeta, obj.Spec.Source.InlineVolumeSpec, obj.Status = metav1.ObjectMeta{Name: obj.Name}, nil, storagev1.VolumeAttachmentStatus{}
	}
}

func trimVolume(volume *corev1.PersistentVolume) {
	spec := &volume.Spec
	spec.StorageClassName, spec.MountOptions = volumehelper.GetPersistentVolumeClass(volume), nil
	volume.ObjectMeta = metav1.ObjectMeta{Name: volume.Name, Labels: volume.Labels, DeletionTimestamp: volume.DeletionTimestamp}
	volume.Status = corev1.PersistentVolumeStatus{Phase: volume.Status.Phase}
	if spec.CSI != nil {
		spec.CSI = &corev1.CSIPersistentVolumeSource{Driver: spec.CSI.Driver, VolumeHandle: spec.CSI.VolumeHandle}
	}
	if !IsUnbound(volume) {
		*spec = corev1.PersistentVolumeSpec{NodeAffinity: spec.NodeAffinity, AccessModes: spec.AccessModes, PersistentVolumeSource: spec.PersistentVolumeSource}
	}
}

// boundAnnotations is shared by all bound claims.
var boundAnnotations = map[string]string{volumehelper.AnnBindCompleted: "yes"}

func trimClaim(claim *corev1.PersistentVolumeClaim) {
	claim.Labels, claim.Finalizers, claim.OwnerReferences = nil, nil, nil
	claim.Status = corev1.PersistentVolumeClaimStatus{Phase: claim.Status.Phase}
	if IsBound(claim) {
		claim.Annotations = boundAnnotations
		claim.Spec = corev1.PersistentVolumeClaimSpec{AccessModes: claim.Spec.AccessModes, VolumeName: claim.Spec.VolumeName}
	}
}
