package findings

import (
	"context"
	"slices"

	"berth/internal/i18n"
	"berth/internal/preview"
	"berth/internal/problem"
	"berth/internal/scheduling/state"
)

var singleZone = &rule{
	code: problem.SingleZone, check: checkSingleZone,
	title: i18n.T("All replicas are in one zone"),
	why:   i18n.T("If that zone fails, the workload is down."),
	fixes: func(ctx context.Context, s *subject, msg i18n.Text) ([]preview.Fix, i18n.Text) {
		return s.fixBySpread(ctx, msg, s.nodeSummary().zoneKey)
	},
}

// Pods that share a node are SingleNode's, but no fix of this finding may leave them so.
func checkSingleZone(ctx context.Context, s *subject) (Severity, i18n.Text) {
	key := s.nodeSummary().zoneKey
	if s.nodeSummary().zones < 2 || s.keptTogether(key) {
		return none()
	}
	inOneZone := func(nodes []*state.NodeInfo) bool {
		return len(nodes) > 0 && !slices.ContainsFunc(nodes, func(n *state.NodeInfo) bool {
			return n.Object.Labels[key] == "" || n.Object.Labels[key] != nodes[0].Object.Labels[key]
		})
	}
	nodes, running := s.replicaNodes(ctx, inOneZone)
	if !inOneZone(nodes) || allOnOne(nodes) && !s.Fixed {
		return none()
	}
	switch zone := nodes[0].Object.Labels[key]; {
	case !running:
		return Warning, i18n.T("Its rules allow only nodes in zone %s, so its %d pods will all run there.", zone, s.Side.Replicas).
			Or(i18n.T("Its rules allow only nodes in one zone, so its %d pods will all run there.", s.Side.Replicas))
	default:
		return Warning, s.withPin(ctx, key, s.ifSeesPods(i18n.T("Its %d pods all run in zone %s.", len(nodes), zone), i18n.T("Its %d pods all run in one zone.", len(nodes))))
	}
}
