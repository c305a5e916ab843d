package findings

import (
	"context"
	"slices"

	"berth/internal/i18n"
	"berth/internal/problem"
	"berth/internal/scheduling/state"
)

var noNodeFits = &rule{
	code: problem.NoNodeFits, placement: true, idle: true, check: checkNoNodeFits, fixes: fixTrouble,
	title: i18n.T("No node fits"),
	why:   i18n.T("Each new pod stays pending."),
}

// A DaemonSet that no node qualifies for is ordinary: many wait for a kind of node that the cluster lacks. But a manifest
// must not take one off all its nodes, nor mistype the label of a new one's.
func checkNoNodeFits(ctx context.Context, s *subject) (Severity, i18n.Text) {
	if s.isDaemonSet() && s.Applied != nil && s.Wanted(ctx) == 0 {
		if s.Applied.HadPods > 0 || slices.ContainsFunc(s.unknownLabels(), func(use labelUse) bool { return use.meant != nil }) {
			return Error, s.describeTrouble(ctx)
		}
	}
	if s.isDaemonSet() || s.trouble(ctx) != problem.NoNodeFits {
		return none()
	}
	framework := s.Now(ctx).Simulation().Framework
	onlyFull := slices.ContainsFunc(framework.Eligible(), framework.LargeEnough) && !s.Side.Pod.HasClaims()
	waits := slices.ContainsFunc(s.Pods, (*state.Pod).Pending)
	switch {
	case onlyFull && (s.isIdle() || s.isBatch() && !waits):
		return none() // there may be room by the time that it runs
	case s.isBatch() && !s.hasOverduePod() && (onlyFull || len(s.Pods) > 0 && !waits):
		return Warning, s.describeTrouble(ctx)
	}
	return s.wantOfRoom(ctx), s.describeTrouble(ctx)
}
