package plugins

import (
	"context"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"berth/internal/i18n"
	"berth/internal/scheduling/state"
)

// volumeZone wants the node in the zone and region that each volume is labelled with. It runs
// after volumeBinding, so a node that is not allowed fails for its zone.
type volumeZone struct{ volumes *Volumes }

func newVolumeZone(_ context.Context, c *cycleState) filter { return volumeZone{c.volumes} }

func (b *binder) nodesInZone(claim state.Claim) state.Bitset {
	if len(claim.Zones) == 0 {
		return b.all
	}
	return b.handle.selectNodes(context.Background(), volumeKey(VolumeZone, new(state.AllOf(claim.Zones...))), func() state.NodeCondition {
		zones := claim.Zones
		return func(n *state.Node) bool { return inZone(zones, n) }
	})
}

// inZone passes a node that has no zone or region at all, as in a cluster of one zone.
func inZone(zones []state.Requirement, n *state.Node) bool {
	for _, r := range zones {
		value, present := n.Object.Labels[r.Key]
		if !present {
			value, present = n.Object.Labels[state.ZoneLabels[r.Key]]
		}
		if !state.Satisfies(r, value, present) {
			return !hasZone(n)
		}
	}
	return true
}

func hasZone(n *state.Node) bool {
	for key := range state.ZoneLabels {
		if _, present := n.Object.Labels[key]; present {
			return true
		}
	}
	return false
}

func (f volumeZone) passes(n *state.NodeInfo) bool { return f.volumes.Allowed().Has(n) }

func (f volumeZone) reasonKey(n *state.NodeInfo) string {
	mounts := f.volumes.replicas[0]
	return mounts[slices.IndexFunc(mounts, func(m Mount) bool { return !m.claim.inZone.Has(n) })].Name
}

func (f volumeZone) reason(n *state.NodeInfo) Reason {
	return Reason{Message: i18n.T("the volume of claim %s is in another zone or region", i18n.Public(f.reasonKey(n)))}
}

func (f volumeZone) nodeSelectors() []corev1.NodeSelector {
	var all []corev1.NodeSelector
	for _, m := range f.volumes.replicas[0] {
		for _, r := range m.claim.Zones {
			all = append(all, state.AllOf(state.In(state.ZoneLabels[r.Key], r.Values...)))
		}
	}
	return all
}
