package findings

import (
	"context"

	"berth/internal/i18n"
	"berth/internal/kinds"
	"berth/internal/patch"
	"berth/internal/preview"
	"berth/internal/problem"
)

var podsPreempted = &rule{
	code:  problem.PodsPreempted,
	title: i18n.T("The next rollout preempts pods"),
	why:   i18n.T("A routine deployment would delete pods of lower priority."),
	check: func(ctx context.Context, s *subject) (Severity, i18n.Text) {
		if s.Applied != nil && !s.Applied.Preempted.IsZero() {
			return Warning, i18n.AndThen(i18n.T("Its rollout finds no free room."), s.Applied.Preempted)
		}
		if s.trouble(ctx) != "" {
			return none()
		}
		next := s.Next(ctx)
		if next == nil || len(next.Result().Preempted) == 0 || next.Result().MaySpare {
			return none()
		}
		return Warning, i18n.AndThen(i18n.T("The next restart finds no free room."), next.Warning(problem.PodsPreempted))
	},
	fixes: func(_ context.Context, s *subject, msg i18n.Text) ([]preview.Fix, i18n.Text) {
		if s.Applied != nil && !s.Applied.Preempted.IsZero() { // its victims are gone from the snapshot that a fix is tried on
			return nil, msg
		}
		return []preview.Fix{{
			Summary: i18n.T("Stop each old pod before its successor starts."),
			Edits:   []patch.Edit{setRollout(kinds.MaxUnavailable, int64(1)), setRollout(kinds.MaxSurge, int64(0))},
		}}, i18n.AndThen(msg, i18n.T("Add a node, or make room."))
	},
}
