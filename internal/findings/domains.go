package findings

import (
	"context"
	"slices"

	"berth/internal/i18n"
	"berth/internal/scheduling/state"
)

// This file has what SingleNode and SingleZone share. They go by where the pods are, whatever rule put them there.

// replicaNodes gives the node of each of several replicas. If there are no pods yet, it gives the nodes that the rules allow.
// It is nil for a workload with one replica, or whose pods do not stand in for each other.
func (s *subject) replicaNodes(ctx context.Context) (nodes []*state.NodeInfo, running bool) {
	if s.Side.Replicas < 2 || s.isDaemonSet() || s.isBatch() {
		return nil, false
	}
	if objects := &s.Snapshot.Objects; len(s.Pods) == 0 {
		if len(objects.Pools) > 0 || objects.PoolsUnknown || s.trouble(ctx) != "" {
			return nil, false
		}
		return s.Prepared(ctx).Framework.Eligible(), false
	}
	for _, n := range s.Snapshot.Bound(s.active()) {
		nodes = append(nodes, n)
	}
	if s.Fixed && s.Side.ReplacesPods() {
		if played := s.Played(ctx); played != nil {
			return played.Result().Landing, true
		}
	}
	// While it starts or scales up, the other replicas are yet to land.
	if len(nodes) < 2 || len(nodes) < s.Side.Replicas && s.trouble(ctx) == "" {
		return nil, false
	}
	return nodes, true
}

// keptTogether reports whether its own required affinity asks for all its pods to share a value of a label.
func (s *subject) keptTogether(key string) bool {
	pod := s.Side.Pod
	return slices.ContainsFunc(pod.Affinity, func(term state.AffinityTerm) bool {
		return term.TopologyKey == key && s.Snapshot.TermMatches(term, pod.Namespace, pod.PodClass)
	})
}

// whyNoSpread says what would help where a spread does not.
func (s *subject) whyNoSpread() i18n.Text {
	switch {
	case !s.Side.ReplacesPods():
		return i18n.T("An edit moves none of these pods, so add a spread and then replace them one by one.")
	case s.Side.Pod.HasClaims() || slices.ContainsFunc(s.Pods, (*state.Pod).HasClaims):
		return i18n.T("A spread alone does not move them: their volumes must be within reach elsewhere too.")
	}
	return i18n.T("A spread alone does not move them: they need room elsewhere, on nodes that their rules allow.")
}
