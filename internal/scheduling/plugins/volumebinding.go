package plugins

import (
	"context"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/component-helpers/scheduling/corev1/nodeaffinity"

	"berth/internal/i18n"
	"berth/internal/scheduling/state"
)

// volumeBinding wants each claim to be bound to a volume that the node can reach, or to wait for the pod.
type volumeBinding struct{ volumes *Volumes }

func newVolumeBinding(_ context.Context, c *cycleState) filter { return volumeBinding{c.volumes} }

func mountable(claim state.Claim) bool {
	return claim.Phase == state.ClaimBound || claim.Phase == state.ClaimWaiting
}

// reachableNodes shows a volume's affinity the node's labels and not its name, as the scheduler does.
func (v *Volumes) reachableNodes(claim state.Claim) state.Bitset {
	switch {
	case !mountable(claim):
		return v.none
	case claim.NodeAffinity == nil:
		return v.all
	}
	return v.remember(VolumeBinding, claim.NodeAffinity, func() state.Bitset {
		set, selector, nameless := v.snapshot.NodeSet(), nodeaffinity.NewLazyErrorNodeSelector(claim.NodeAffinity), &corev1.Node{}
		for _, term := range claim.NodeAffinity.NodeSelectorTerms {
			for _, n := range candidateNodes(v.snapshot, term) {
				nameless.Labels = n.Object.Labels
				if matches, _ := selector.Match(nameless); matches {
					set.Set(n.Slot)
				}
			}
		}
		return set
	})
}

// candidateNodes narrows the nodes by index, so that a local volume costs one node and not all.
func candidateNodes(snapshot *state.Snapshot, term corev1.NodeSelectorTerm) []*state.NodeInfo {
	for _, r := range term.MatchExpressions {
		if r.Operator == corev1.NodeSelectorOpIn {
			var nodes []*state.NodeInfo
			for _, value := range r.Values {
				nodes = append(nodes, snapshot.NodesWith(r.Key, value)...)
			}
			return nodes
		}
	}
	return snapshot.Nodes()
}

// unreachable is the first mount that a node cannot reach, or nil.
func (f volumeBinding) unreachable(n *state.NodeInfo) *Mount {
	for i := range f.volumes.explained {
		if m := &f.volumes.explained[i]; !m.reachable.Has(n) {
			return m
		}
	}
	return nil
}

func (f volumeBinding) passes(n *state.NodeInfo) bool {
	return f.volumes.allowed.Has(n) || f.unreachable(n) == nil
}

func (f volumeBinding) reasonKey(n *state.NodeInfo) string { return f.unreachable(n).Name }

func (f volumeBinding) reason(n *state.NodeInfo) Reason {
	switch m := f.unreachable(n); m.Claim.Phase {
	case state.ClaimMissing:
		return Reason{Message: i18n.T("claim %s does not exist", m.Name)}
	case state.ClaimDeleting:
		return Reason{Message: i18n.T("claim %s is being deleted", m.Name)}
	case state.ClaimLost:
		return Reason{Message: i18n.T("claim %s has lost its volume", m.Name)}
	case state.ClaimUnbound:
		return Reason{Message: i18n.T("claim %s is not bound to a volume yet", m.Name)}
	default:
		return Reason{Message: i18n.T("the volume of claim %s cannot be reached from this node", m.Name)}
	}
}

func (f volumeBinding) nodeSelectors() []corev1.NodeSelector {
	var all []corev1.NodeSelector
	for _, m := range f.volumes.explained {
		if !mountable(m.Claim) {
			return []corev1.NodeSelector{{}}
		}
		if m.Claim.NodeAffinity != nil {
			all = append(all, *m.Claim.NodeAffinity)
		}
	}
	return all
}
