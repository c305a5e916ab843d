package plugins

import (
	"context"

	corev1 "k8s.io/api/core/v1"

	"berth/internal/scheduling/state"
)

// volumeBinding wants each claim to be bound to a volume that the node can reach, or to be able to get one there.
type volumeBinding struct{ volumes *Volumes }

func newVolumeBinding(_ context.Context, c *cycleState) filter { return volumeBinding{c.volumes} }

func mountable(claim state.Claim) bool {
	switch claim.Phase {
	case state.ClaimBound, state.ClaimWaiting, state.ClaimImmediate, state.ClaimUnknown:
		return true
	default:
		return false
	}
}

func (b *binder) reachableNodes(claim state.Claim) state.Bitset {
	if !mountable(claim) {
		return b.none
	}
	return b.nodesMatching(claim.NodeAffinity)
}

// unreachable is the first claim that a node cannot have, or nil.
func (f volumeBinding) unreachable(n *state.NodeInfo) *mountedClaim {
	mounts := f.volumes.replicas[0]
	for _, m := range mounts {
		if !m.claim.reachable.Has(n) {
			return m.claim
		}
	}
	if unbound := unboundClaims(mounts); len(unbound) > 0 {
		if set := f.volumes.requestSetOf(unbound); !set.nodes.Has(n) {
			return unbound[len(set.match(n.Slot))]
		}
	}
	return nil
}

func (f volumeBinding) passes(n *state.NodeInfo) bool {
	return f.volumes.Allowed().Has(n) || f.unreachable(n) == nil
}

func (f volumeBinding) nodeSelectors() []corev1.NodeSelector {
	var all []corev1.NodeSelector
	for _, m := range f.volumes.replicas[0] {
		selector := m.claim.NodeAffinity
		switch {
		case !mountable(m.claim.Claim):
			return []corev1.NodeSelector{{}}
		case m.claim.request != nil:
			selector = m.claim.request.nodeSelector()
		}
		if selector != nil {
			all = append(all, *selector)
		}
	}
	return all
}

// nodeSelector is what a new node must match for a volume to be had there, or nil if any will do.
func (r *volumeRequest) nodeSelector() *corev1.NodeSelector {
	var options []*corev1.NodeSelector
	if r.class != nil && r.selectedNode == "" {
		options = append(options, allowedTopologies(r.class))
	}
	for _, group := range r.groups {
		if group.left > 0 {
			options = append(options, state.RequiredByVolume(group.volumes[0].PersistentVolume))
		}
	}
	either := &corev1.NodeSelector{}
	for _, option := range options {
		if option == nil {
			return nil
		}
		either.NodeSelectorTerms = append(either.NodeSelectorTerms, option.NodeSelectorTerms...)
	}
	return either
}
