package findings

import (
	"slices"

	corev1 "k8s.io/api/core/v1"

	"berth/internal/scheduling/state"
)

// A nodeSummary is what rules ask of all the nodes together.
type nodeSummary struct {
	// workers counts the nodes that are not kept for the control plane, and zones their zones.
	workers, zones int
	zoneKey        string
	// taints has each that a node has, and then those that only a pool gives its nodes.
	taints  []corev1.Taint
	onNodes int
}

// nodeTaints may be named to whoever has a snapshot, which those of a pool may not.
func (n *nodeSummary) nodeTaints() []corev1.Taint { return n.taints[:n.onNodes] }

func (s *subject) nodeSummary() *nodeSummary {
	return s.cluster.nodes.Get(struct{}{}, func() *nodeSummary { return summarizeNodes(s.Snapshot) })
}

func summarizeNodes(snapshot *state.Snapshot) *nodeSummary {
	summary := &nodeSummary{zoneKey: corev1.LabelTopologyZone}
	if snapshot.CountLabelled(summary.zoneKey) == 0 {
		summary.zoneKey = corev1.LabelFailureDomainBetaZone
	}
	zones, seen := map[string]bool{}, map[corev1.Taint]bool{}
	note := func(taints []corev1.Taint) {
		for _, taint := range taints {
			if taint.TimeAdded = nil; !seen[taint] {
				seen[taint], summary.taints = true, append(summary.taints, taint)
			}
		}
	}
	for _, n := range snapshot.Nodes() {
		note(n.Object.Spec.Taints)
		if slices.ContainsFunc(n.Object.Spec.Taints, func(taint corev1.Taint) bool { return state.IsControlPlaneTaint(taint.Key) }) {
			continue
		}
		summary.workers++
		if zone, labelled := n.Object.Labels[summary.zoneKey]; labelled {
			zones[zone] = true
		}
	}
	summary.onNodes = len(summary.taints)
	for _, pool := range snapshot.Objects.Pools {
		note(slices.Concat(pool.Taints, pool.StartupTaints))
	}
	summary.zones = len(zones)
	return summary
}
