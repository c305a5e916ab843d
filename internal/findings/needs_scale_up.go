package findings

import (
	"context"
	"slices"

	"berth/internal/i18n"
	"berth/internal/problem"
	"berth/internal/scheduling/state"
)

// To add nodes is what a pool is for, so this speaks only while a pod waits.
var needsScaleUp = &rule{
	code:  problem.NeedsScaleUp,
	title: i18n.T("Pods wait for a new node"),
	why:   i18n.T("They start only once an autoscaler has added one."),
	check: func(ctx context.Context, s *subject) (Severity, i18n.Text) {
		if s.Applied != nil && !s.Applied.NeedsScaleUp.IsZero() {
			return Info, s.Applied.NeedsScaleUp
		}
		if !slices.ContainsFunc(s.Pods, (*state.Pod).Pending) {
			return none()
		}
		msg := s.Now(ctx).Warning(problem.NeedsScaleUp)
		if !msg.IsZero() && s.hasOverduePod() {
			return Warning, i18n.AndThen(msg, i18n.T("A pod has waited for more than 15 minutes, so look at the autoscaler's events."))
		}
		return ifSaid(Info, msg)
	},
}
