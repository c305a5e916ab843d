package plugins

import (
	"context"
	"slices"
	"strconv"

	"berth/internal/i18n"
	"berth/internal/scheduling/state"
)

// nodeVolumeLimits wants a node to have no more volumes of a CSI driver than its CSINode allows.
type nodeVolumeLimits struct {
	volumes *Volumes
	// most is the largest number of volumes that a replica in use has.
	most int
	// required is the drivers of the first replica that keep pods from nodes where they do not run.
	required []string
	// byVolume and bySlot find replicas that may fit a node, where several are in use.
	byVolume map[state.CSIVolume]int
	bySlot   map[int]int
}

func newNodeVolumeLimits(_ context.Context, c *cycleState) filter {
	if c.volumes.storage.StorageObjects == nil {
		return nil
	}
	c.volumes.limits = &nodeVolumeLimits{volumes: c.volumes}
	c.volumes.limits.use()
	return c.volumes.limits
}

// AwaitsDetach reports whether a node that passes does so only once the volumes of pods that have left are detached.
func (v *Volumes) AwaitsDetach(n *state.NodeInfo) bool {
	if v.limits == nil || len(v.handle.movedVolumePods(n)) == 0 {
		return false
	}
	passes := false
	v.BeforeDetach(func() { passes = v.limits.passes(n) })
	return !passes
}

// use follows Volumes.Use.
func (f *nodeVolumeLimits) use() {
	f.most, f.required, f.byVolume, f.bySlot = 0, nil, nil, nil
	for i, mounts := range f.volumes.replicas {
		wanted := f.wanted(mounts)
		f.most = max(f.most, len(wanted))
		for _, volume := range wanted {
			if i == 0 && f.volumes.requiresDriver(volume.Driver) {
				f.required = append(f.required, volume.Driver)
			}
		}
	}
}

// requiresDriver reports whether a driver keeps pods from the nodes on which it does not run.
func (b *binder) requiresDriver(name string) bool {
	driver := b.storage.CSIDriver(name)
	return driver != nil && driver.Spec.PreventPodSchedulingIfMissing != nil && *driver.Spec.PreventPodSchedulingIfMissing && !b.storage.CSIUnknown
}

// wanted lists the distinct volumes of the pod with these mounts.
func (f *nodeVolumeLimits) wanted(mounts []Mount) []state.CSIVolume {
	wanted := f.volumes.pod.InlineVolumes()
	for _, m := range mounts {
		volume := m.claim.Volume
		if m.claim.ephemeral {
			volume.Handle = "new " + m.Name
		}
		if volume.Driver != "" && !slices.Contains(wanted, volume) {
			wanted = append(wanted, volume)
		}
	}
	return wanted
}

// exceeds reports whether the pod, with these mounts, brings a node more volumes than it can take.
func (f *nodeVolumeLimits) exceeds(on *volumesOnNode, mounts []Mount) bool {
	added := slices.DeleteFunc(f.wanted(mounts), func(volume state.CSIVolume) bool { return on.mounted[volume] })
	return slices.ContainsFunc(added, func(volume state.CSIVolume) bool {
		total := on.inUse[volume.Driver]
		for _, other := range added {
			if other.Driver == volume.Driver {
				total++
			}
		}
		limit, attached := state.AttachLimit(driverOn(on.csiNode, volume.Driver)), &f.volumes.attached
		if attached.beforeDetach && total <= limit && total+on.detaching[volume.Driver] > limit {
			attached.detachMattered = true
			return true
		}
		return total > limit
	})
}

func (f *nodeVolumeLimits) lacksDriver(n *state.NodeInfo) bool {
	return !n.Planned && slices.ContainsFunc(f.required, func(driver string) bool { return driverOn(f.volumes.volumesOn(n).csiNode, driver) == nil })
}

func (f *nodeVolumeLimits) passes(n *state.NodeInfo) bool {
	// Few nodes are near any limit, and the others need no look at their own.
	if f.most == 0 || f.required == nil && f.most+f.volumes.mostVolumesOn(n) <= f.volumes.storage.LowestLimit() {
		return true
	}
	on := f.volumes.volumesOn(n)
	if lacks := f.lacksDriver(n); lacks || f.most <= on.spare {
		return !lacks
	}
	if on.mounted == nil {
		f.volumes.countVolumes(n, on)
	}
	if len(f.volumes.replicas) == 1 {
		return !f.exceeds(on, f.volumes.replicas[0])
	}
	return f.someReplicaFits(n, on)
}

// someReplicaFits tries the first replica whose volumes the node reaches, and each that has one there already.
func (f *nodeVolumeLimits) someReplicaFits(n *state.NodeInfo, on *volumesOnNode) bool {
	if f.byVolume == nil {
		f.indexReplicas()
	}
	for volume := range on.mounted {
		if i, found := f.byVolume[volume]; found && !f.exceeds(on, f.volumes.replicas[i]) {
			return true
		}
	}
	return !f.exceeds(on, f.volumes.replicas[f.bySlot[n.Slot]])
}

func (f *nodeVolumeLimits) indexReplicas() {
	v := f.volumes
	f.byVolume, f.bySlot = map[state.CSIVolume]int{}, map[int]int{}
	suited, seen := v.snapshot.NodeSet(), v.snapshot.NodeSet()
	for i, mounts := range v.replicas {
		for _, volume := range f.wanted(mounts) {
			f.byVolume[volume] = i
		}
		v.suitedNodes(mounts, suited)
		suited.AndNot(seen)
		seen.Or(suited)
		for slot := range suited.All() {
			f.bySlot[slot] = i
		}
	}
}

func (f *nodeVolumeLimits) reasonKey(n *state.NodeInfo) string {
	return strconv.FormatBool(f.lacksDriver(n))
}

func (f *nodeVolumeLimits) reason(n *state.NodeInfo) Reason {
	if f.lacksDriver(n) {
		return Reason{Message: i18n.T("the CSI driver of one of the pod's volumes does not run on the node")}
	}
	return Reason{Message: i18n.T("the pod's volumes would take the node past its limit of attached volumes")}
}
