package findings

import (
	"context"

	"berth/internal/i18n"
	"berth/internal/preview"
	"berth/internal/problem"
	"berth/internal/scheduling/simulate"
)

var nextRolloutStalls = &rule{
	code: problem.NextRolloutStalls, placement: true, check: checkNextRolloutStalls,
	title: i18n.T("The next rollout stalls"),
	why:   i18n.T("All is well until the next deployment or restart, which will not finish."),
	fixes: func(ctx context.Context, s *subject, _ i18n.Text) ([]preview.Fix, i18n.Text) {
		next := s.Next(ctx)
		return next.Fixes(ctx, next.Describe(ctx))
	},
}

func checkNextRolloutStalls(ctx context.Context, s *subject) (Severity, i18n.Text) {
	if s.trouble(ctx) != "" {
		return none()
	}
	next := s.Next(ctx)
	if next == nil || !next.Stalls() {
		return none()
	}
	msg := i18n.Sentence(next.Describe(ctx))
	switch result := next.Result(); {
	case result.Outcome == simulate.Stalls:
		return Error, msg
	case len(result.DependsOn) > 0:
		return Info, i18n.AndThen(msg, i18n.T("It depends on %s.", i18n.Join(result.DependsOn)))
	}
	return Warning, msg
}
