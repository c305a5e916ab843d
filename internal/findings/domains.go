package findings

import (
	"context"
	"slices"

	"github.com/duke-git/lancet/v2/slice"
	corev1 "k8s.io/api/core/v1"

	"berth/internal/i18n"
	"berth/internal/preview"
	"berth/internal/scheduling/plugins"
	"berth/internal/scheduling/state"
)

// This file has what SingleNode and SingleZone share. They go by where the pods are, whatever rule put them there.

// replicaNodes gives the node of each of several replicas. If there are no pods yet, it gives the nodes that the rules allow.
// It is nil for a workload with one replica, or whose pods do not stand in for each other.
// After a fix it gives nodes that are together, if a tie or the timing can lead to that.
func (s *subject) replicaNodes(ctx context.Context, together func([]*state.NodeInfo) bool) (nodes []*state.NodeInfo, running bool) {
	if s.Side.Replicas < 2 || s.isDaemonSet() || s.isBatch() {
		return nil, false
	}
	// Where simulated pods have landed is only likely.
	if objects := &s.Snapshot.Objects; len(s.Pods) == 0 || s.Applied != nil {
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
			for landing := range played.Simulation().Landings(ctx) {
				if together(landing) {
					return landing, true
				}
			}
			return nil, true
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

// pinnedBy gives the requirement that allows only one value of a label, or nil.
func (s *subject) pinnedBy(ctx context.Context, key string) *plugins.NodeRequirement {
	required, _ := s.Prepared(ctx).Framework.NodeRequirements()
	for i, r := range required {
		if r.Key == key && r.Operator == corev1.NodeSelectorOpIn && len(r.Values) == 1 {
			return &required[i]
		}
	}
	return nil
}

// withPin adds to a message the requirement that is the cause, if there is one.
func (s *subject) withPin(ctx context.Context, key string, msg i18n.Text) i18n.Text {
	if pin := s.pinnedBy(ctx, key); pin != nil {
		return i18n.AndThen(msg, i18n.Sentence(pin.Message()))
	}
	return msg
}

// fixBySpread drops a requirement that pins the pods to one value of a key, and spreads them.
func (s *subject) fixBySpread(ctx context.Context, msg i18n.Text, key string, further ...string) ([]preview.Fix, i18n.Text) {
	drop, freed := preview.Fix{}, s.Present
	if pin := s.pinnedBy(ctx, key); pin != nil {
		for _, fix := range s.FixRequirement(ctx, *pin) {
			if without := s.With(&fix); without != nil {
				drop, freed = fix, without
			}
		}
	}
	candidates := slice.Map(freed.SpreadOver(ctx, key, further...), func(_ int, spread preview.Fix) preview.Fix { return both(drop, spread) })
	return candidates, i18n.AndThen(msg, s.whyNoSpread())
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
