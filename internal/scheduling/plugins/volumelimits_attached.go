package plugins

import (
	"math"
	"strconv"

	storagev1 "k8s.io/api/storage/v1"

	"berth/internal/scheduling/state"
)

// attachments counts the CSI volumes of nodes as pods stand now, for all the frameworks of a handle.
type attachments struct {
	// nodes is filled as they are asked about.
	nodes map[int]*volumesOnNode
	// preempting is true while pods are tried as victims, and victims has those that have left the node which is being tried.
	preempting bool
	victims    []placement
	// beforeDetach counts the attachments of pods that have left, and detachMattered is set once one of those has failed a node.
	beforeDetach, detachMattered bool
}

type volumesOnNode struct {
	csiNode *storagev1.CSINode
	// spare is how many more volumes surely fit: what the lowest limit leaves if no two mounts or attachments are of one volume.
	spare int
	// mounted is the volumes of the node's pods. It is nil until spare is too rough an answer.
	mounted map[state.CSIVolume]bool
	// inUse counts volumes by driver, and detaching those that only pods which have left are attached for.
	inUse, detaching map[string]int
}

// Preempting runs a function in which the pods that leave are only tried as victims. The scheduler still counts their
// attachments then, so preemption cannot free one.
func (v *Volumes) Preempting(try func()) {
	v.attached.preempting = true
	try()
	v.attached.preempting, v.attached.victims = false, v.attached.victims[:0]
}

// BeforeDetach runs a function in which the volumes of pods that have left are still attached. It reports whether a node failed for that.
func (v *Volumes) BeforeDetach(try func()) (mattered bool) {
	v.attached.beforeDetach, v.attached.detachMattered = true, false
	try()
	v.attached.beforeDetach = false
	return v.attached.detachMattered
}

// update is for a pod with volumes.
func (b *binder) update(p *state.Pod, n *state.NodeInfo, delta int) {
	for _, name := range p.Claims {
		users := b.usersOf(p.Namespace, name)
		users.moved, users.moves = users.moved+delta, users.moves+1
	}
	a := &b.attached
	if delete(a.nodes, n.Slot); a.preempting && delta < 0 {
		if len(a.victims) > 0 && a.victims[0].node != n {
			a.victims = a.victims[:0]
		}
		a.victims = append(a.victims, placement{p, n})
	}
}

func (b *binder) volumesOn(n *state.NodeInfo) *volumesOnNode {
	return memo(&b.attached.nodes, n.Slot, func(int) *volumesOnNode {
		on := &volumesOnNode{csiNode: b.storage.CSINode(n.Name), spare: math.MaxInt}
		if on.csiNode != nil {
			for i := range on.csiNode.Spec.Drivers {
				on.spare = min(on.spare, state.AttachLimit(&on.csiNode.Spec.Drivers[i]))
			}
			on.spare -= b.mostVolumesOn(n)
		}
		return on
	})
}

// mostVolumesOn counts a node's volumes as if no two mounts or attachments were of one.
func (b *binder) mostVolumesOn(n *state.NodeInfo) int {
	return b.handle.usage(n).Volumes + b.storage.CountAttached(n.Name)
}

// countVolumes finds the distinct volumes on a node. An attachment that no pod of the snapshot explains stays.
func (b *binder) countVolumes(n *state.NodeInfo, on *volumesOnNode) {
	on.mounted, on.inUse, on.detaching = map[state.CSIVolume]bool{}, map[string]int{}, map[string]int{}
	left := map[state.CSIVolume]bool{}
	for p, copies := range b.handle.volumePodsOn(n) {
		for i := range max(1, copies) {
			for _, volume := range b.volumesOf(p, i) {
				if copies <= 0 {
					left[volume] = true
				} else if !on.mounted[volume] {
					on.mounted[volume] = true
					on.inUse[volume.Driver]++
				}
			}
		}
	}
	for _, victim := range b.attached.victims {
		if victim.node == n {
			for _, volume := range b.volumesOf(victim.pod, 0) {
				delete(left, volume)
			}
		}
	}
	for _, volume := range b.storage.Attached(n.Name) {
		switch {
		case on.mounted[volume]:
		case left[volume]:
			on.detaching[volume.Driver]++
		default:
			on.inUse[volume.Driver]++
		}
	}
}

// volumesOf lists the volumes of one copy of a pod. Those that count against no limit have no driver.
func (b *binder) volumesOf(p *state.Pod, copyNumber int) []state.CSIVolume {
	all := p.InlineVolumes()
	for _, name := range p.Claims {
		all = append(all, b.handle.Claim(p.Namespace, name).Volume)
	}
	for i := range p.Spec.Volumes {
		if volume := &p.Spec.Volumes[i]; volume.Ephemeral != nil {
			claim := b.handle.Claim(p.Namespace, p.EphemeralClaim(volume))
			if claim.Phase == state.ClaimMissing {
				claim = b.newClaim(p.Namespace, p.EphemeralClaim(volume)+"/"+strconv.Itoa(copyNumber), volume.Ephemeral.VolumeClaimTemplate)
			}
			all = append(all, claim.Volume)
		}
	}
	return all
}
