package findings

import (
	"context"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"berth/internal/i18n"
	"berth/internal/preview"
	"berth/internal/problem"
	"berth/internal/scheduling/plugins"
	"berth/internal/scheduling/state"
)

var daemonSetMissesNodes = &rule{
	code: problem.DaemonSetMissesNodes, placement: true, check: checkDaemonSetMissesNodes, fixes: fixDaemonSetMissesNodes,
	title: i18n.T("A DaemonSet misses nodes"),
	why:   i18n.T("Nodes that it selects go without its logs, metrics, network or storage."),
}

// platformTaints mark nodes that are virtual, or on which most images do not run.
var platformTaints = []string{"virtual-kubelet.io/provider", "eks.amazonaws.com/compute-type", corev1.LabelArchStable, corev1.LabelOSStable, "os"}

func hasSystemTaint(taints plugins.UntoleratedTaints) bool {
	return slices.ContainsFunc(taints, func(taint corev1.Taint) bool { return state.IsSystemTaint(taint.Key) })
}

func (s *subject) lacksRoomOnNodes(ctx context.Context) bool {
	return s.Wanted(ctx) > 0 && lacksRoom(s.trouble(ctx))
}

// taintedNodes lists those that a DaemonSet selects and that only somebody's own taints keep it off.
func (s *subject) taintedNodes(ctx context.Context) (nodes []*state.NodeInfo, taints plugins.UntoleratedTaints) {
	prepared := s.Prepared(ctx)
	systems, served := prepared.ProvenSystems(), s.Snapshot.NodeSet()
	for _, n := range s.Snapshot.Bound(s.Pods) {
		served.Set(n.Slot)
	}
	for _, n := range s.Snapshot.Nodes() {
		if served.Has(n) || !prepared.Framework.Selects(n) {
			continue
		}
		untolerated := plugins.Untolerated(s.Side.Pod.Spec.Tolerations, n.Object.Spec.Taints, false)
		otherPlatform := len(systems) > 0 && !slices.Contains(systems, n.Object.Labels[corev1.LabelOSStable]) ||
			slices.ContainsFunc(untolerated, func(taint corev1.Taint) bool { return slices.Contains(platformTaints, taint.Key) })
		if len(untolerated) > 0 && !otherPlatform && !hasSystemTaint(untolerated) {
			nodes, taints = append(nodes, n), addTaints(taints, untolerated)
		}
	}
	return nodes, taints
}

func checkDaemonSetMissesNodes(ctx context.Context, s *subject) (Severity, i18n.Text) {
	if !s.isDaemonSet() {
		return none()
	}
	if s.lacksRoomOnNodes(ctx) {
		return s.wantOfRoom(ctx), s.describeTrouble(ctx)
	}
	nodes, taints := s.taintedNodes(ctx)
	if len(nodes) == 0 {
		return none()
	}
	return Warning, i18n.T("It has no pod on %d of the nodes that it selects (%s), because it does not tolerate %s.",
		len(nodes), strings.Join(state.Names(nodes, maxNamed), ", "), firstFew(taints).String()).
		Or(i18n.T("It has no pod on %d of the nodes that it selects, because it does not tolerate their taints.", len(nodes)))
}

func fixDaemonSetMissesNodes(ctx context.Context, s *subject, msg i18n.Text) ([]preview.Fix, i18n.Text) {
	_, taints := s.taintedNodes(ctx)
	tolerate := preview.Tolerate(taints)
	if !s.lacksRoomOnNodes(ctx) {
		return tolerate, i18n.AndThen(msg, i18n.T("It needs a toleration and room there; if it is not meant for those nodes, leave them out by node affinity."))
	}
	candidates, otherwise := fixTrouble(ctx, s, msg)
	for i := 0; i < len(candidates) && len(tolerate) > 0; i++ {
		candidates[i] = both(candidates[i], tolerate[0])
	}
	return candidates, otherwise
}
