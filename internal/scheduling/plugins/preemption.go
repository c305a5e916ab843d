package plugins

import (
	"iter"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"berth/internal/scheduling/state"
)

// Conflicting yields the pods of the snapshot that can keep this one out of a topology domain. Preempting any
// other cannot open that domain. A class may come more than once.
func (f *Framework) Conflicting() iter.Seq[*state.Members] {
	snapshot, pod := f.cycle.snapshot, f.cycle.pod
	var all []*state.Members
	for _, term := range pod.AntiAffinity {
		all = slices.AppendSeq(all, snapshot.MatchingTerm(term, pod.Namespace))
	}
	for _, constraint := range pod.Spec.TopologySpreadConstraints {
		if constraint.WhenUnsatisfiable == corev1.DoNotSchedule {
			all = slices.AppendSeq(all, snapshot.Matching(pod.Namespace, state.ParseSelector(constraint.LabelSelector)))
		}
	}
	for _, other := range snapshot.AntiAffinityAgainst(pod) {
		all = append(all, other.Members)
	}
	return slices.Values(all)
}

// SpansNodes reports whether one such pod, by taking a node, can change the verdict on another node.
func (f *Framework) SpansNodes() bool {
	pod := f.cycle.pod
	wide := func(term state.AffinityTerm) bool { return !f.cycle.snapshot.SharedTopology(term.TopologyKey).PerNode }
	return len(pod.Affinity) > 0 || slices.ContainsFunc(pod.AntiAffinity, wide) || hasHardSpread(pod) || pod.HasClaims() || f.cycle.devices != nil
}
