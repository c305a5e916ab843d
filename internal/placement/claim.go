package placement

import (
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// bindCompleted is the annotation by which the volume controller says that it has bound a claim.
const bindCompleted = "pv.kubernetes.io/bind-completed"

type claimState int

const (
	claimBound claimState = iota
	// claimWaiting gets its volume once the pod has a node, so nothing is known of it yet.
	claimWaiting
	claimUnbound
	claimLost
	claimDeleting
	claimMissing
)

// A Claim is what a volume claim, and the volume behind it, ask of a node.
type Claim struct {
	state    claimState
	affinity *corev1.NodeSelector
	zones    []requirement
	// onePod is the access mode ReadWriteOncePod.
	onePod bool
}

// zoneLabels are those that tie a volume to a zone or region, each with the label that succeeded it.
var zoneLabels = map[string]string{
	corev1.LabelFailureDomainBetaZone:   corev1.LabelTopologyZone,
	corev1.LabelFailureDomainBetaRegion: corev1.LabelTopologyRegion,
	corev1.LabelTopologyZone:            corev1.LabelTopologyZone,
	corev1.LabelTopologyRegion:          corev1.LabelTopologyRegion,
}

// NewClaim reads a claim. Its volume is nil if there is none; waits is true if its storage class
// binds only for a first consumer.
func NewClaim(claim *corev1.PersistentVolumeClaim, volume *corev1.PersistentVolume, waits bool) Claim {
	c := Claim{onePod: slices.Contains(claim.Spec.AccessModes, corev1.ReadWriteOncePod)}
	bound := claim.Spec.VolumeName != "" && metav1.HasAnnotation(claim.ObjectMeta, bindCompleted)
	switch {
	case claim.Status.Phase == corev1.ClaimLost || bound && volume == nil:
		c.state = claimLost
	case claim.DeletionTimestamp != nil:
		c.state = claimDeleting
	case bound:
		c.readVolume(volume)
	case waits && claim.Spec.VolumeName == "":
		c.state = claimWaiting
	default:
		c.state = claimUnbound
	}
	return c
}

func (c *Claim) readVolume(volume *corev1.PersistentVolume) {
	if volume.Spec.NodeAffinity != nil {
		c.affinity = volume.Spec.NodeAffinity.Required
	}
	for _, r := range asRequirements(volume.Labels) {
		if zoneLabels[r.Key] != "" {
			c.zones = append(c.zones, oneOf(r.Key, strings.Split(r.Values[0], "__")...))
		}
	}
}

// inZone passes a node that has no zone or region at all, as in a cluster of one zone.
func (c *Claim) inZone(h *host) bool {
	for _, r := range c.zones {
		value, present := h.api.Labels[r.Key]
		if !present {
			value, present = h.api.Labels[zoneLabels[r.Key]]
		}
		if !satisfies(r, value, present) {
			return !zoned(h)
		}
	}
	return true
}

func zoned(h *host) bool {
	for key := range zoneLabels {
		if _, present := h.api.Labels[key]; present {
			return true
		}
	}
	return false
}

// uncheckedVolumes keeps a stub of each volume that restricts placement by other means than a
// claim of its own: one that is made with the pod, or a disk attached without a claim.
func uncheckedVolumes(volumes []corev1.Volume) []corev1.Volume {
	var stubs []corev1.Volume
	for i := range volumes {
		switch v := &volumes[i]; {
		case v.Ephemeral != nil:
			stubs = append(stubs, corev1.Volume{Name: v.Name, VolumeSource: corev1.VolumeSource{Ephemeral: &corev1.EphemeralVolumeSource{}}})
		case v.GCEPersistentDisk != nil || v.AWSElasticBlockStore != nil || v.AzureDisk != nil || v.ISCSI != nil || v.RBD != nil:
			stubs = append(stubs, corev1.Volume{Name: v.Name})
		}
	}
	return stubs
}
