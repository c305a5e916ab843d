package findings

import (
	"context"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"berth/internal/i18n"
	"berth/internal/preview"
	"berth/internal/problem"
	"berth/internal/scheduling/state"
)

var singleNode = &rule{
	code: problem.SingleNode, check: checkSingleNode,
	title: i18n.T("All replicas are on one node"),
	why:   i18n.T("If that node fails, the workload is down."),
	fixes: func(ctx context.Context, s *subject, msg i18n.Text) ([]preview.Fix, i18n.Text) {
		if nodes := s.nodeSummary(); nodes.zones > 1 {
			return s.fixBySpread(ctx, msg, corev1.LabelHostname, nodes.zoneKey)
		}
		return s.fixBySpread(ctx, msg, corev1.LabelHostname)
	},
}

func allOnOne(nodes []*state.NodeInfo) bool {
	return len(nodes) > 0 && !slices.ContainsFunc(nodes, func(n *state.NodeInfo) bool { return n.Name != nodes[0].Name })
}

func checkSingleNode(ctx context.Context, s *subject) (Severity, i18n.Text) {
	if s.nodeSummary().workers < 2 || s.keptTogether(corev1.LabelHostname) {
		return none()
	}
	switch nodes, running := s.replicaNodes(ctx, allOnOne); {
	case !allOnOne(nodes):
		return none()
	case !running:
		return Warning, i18n.T("Its rules allow only node %s, so its %d pods will all run there.", nodes[0].Name, s.Side.Replicas).
			Or(i18n.T("Its rules allow only one node, so its %d pods will all run there.", s.Side.Replicas))
	default:
		where := s.ifSeesPods(i18n.T("Its %d pods all run on node %s.", len(nodes), nodes[0].Name), i18n.T("Its %d pods all run on one node.", len(nodes)))
		return Warning, s.withPin(ctx, corev1.LabelHostname, where)
	}
}
