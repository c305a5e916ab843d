package plugins

import (
	"context"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"berth/internal/i18n"
	"berth/internal/scheduling/state"
)

// diskConflicts wants no pod on the node to have a disk that this pod names without a claim, unless both may share it.
type diskConflicts struct {
	disks  []corev1.Volume
	handle *Handle
}

func newDiskConflicts(_ context.Context, c *cycleState) filter {
	disks := c.pod.InlineDisks()
	if len(disks) == 0 {
		return nil
	}
	return &diskConflicts{disks, c.Handle}
}

func disksConflict(a, b *corev1.Volume) bool {
	switch {
	case a.AWSElasticBlockStore != nil && b.AWSElasticBlockStore != nil:
		return a.AWSElasticBlockStore.VolumeID == b.AWSElasticBlockStore.VolumeID
	case a.GCEPersistentDisk != nil && b.GCEPersistentDisk != nil:
		return a.GCEPersistentDisk.PDName == b.GCEPersistentDisk.PDName && eitherWrites(a.GCEPersistentDisk.ReadOnly, b.GCEPersistentDisk.ReadOnly)
	case a.ISCSI != nil && b.ISCSI != nil:
		return a.ISCSI.IQN == b.ISCSI.IQN && eitherWrites(a.ISCSI.ReadOnly, b.ISCSI.ReadOnly)
	case a.RBD != nil && b.RBD != nil:
		return sameImage(a.RBD, b.RBD) && eitherWrites(a.RBD.ReadOnly, b.RBD.ReadOnly)
	}
	return false
}

func eitherWrites(readOnly, otherReadOnly bool) bool { return !readOnly || !otherReadOnly }

func sameImage(a, b *corev1.RBDVolumeSource) bool {
	return a.RBDPool == b.RBDPool && a.RBDImage == b.RBDImage &&
		slices.ContainsFunc(a.CephMonitors, func(monitor string) bool { return slices.Contains(b.CephMonitors, monitor) })
}

// taken is the index of the first disk that is in use, or -1.
func (f *diskConflicts) taken(n *state.NodeInfo) int {
	for i := range f.disks {
		for p, copies := range f.handle.volumePodsOn(n) {
			if copies > 0 && slices.ContainsFunc(p.Spec.Volumes, func(other corev1.Volume) bool { return disksConflict(&f.disks[i], &other) }) {
				return i
			}
		}
	}
	return -1
}

func (f *diskConflicts) passes(n *state.NodeInfo) bool { return f.taken(n) < 0 }

func (f *diskConflicts) full(n *state.NodeInfo) bool { return !f.passes(n) }

func (f *diskConflicts) reasonKey(n *state.NodeInfo) string { return f.disks[f.taken(n)].Name }

func (f *diskConflicts) reason(n *state.NodeInfo) Reason {
	return Reason{Message: i18n.T("another pod on the node has the disk of volume %s", i18n.Public(f.reasonKey(n)))}
}
