package findings

import (
	"context"

	"berth/internal/i18n"
	"berth/internal/preview"
	"berth/internal/problem"
)

var exceedsDisruptionBudget = &rule{
	code:  problem.ExceedsDisruptionBudget,
	title: i18n.T("A rollout exceeds the disruption budget"),
	why:   i18n.T("Rollouts do not ask a PodDisruptionBudget, so it protects less than it seems to."),
	check: func(ctx context.Context, s *subject) (Severity, i18n.Text) {
		// To take one pod down is the least that a rollout with no surge can do.
		if len(s.budgets(ctx)) == 0 || s.Side.Budget(s.Wanted(ctx)).Unavailable < 2 {
			return none()
		}
		return ifSaid(Info, s.RestartWarning(ctx, problem.ExceedsDisruptionBudget))
	},
	fixes: func(ctx context.Context, s *subject, msg i18n.Text) ([]preview.Fix, i18n.Text) {
		return []preview.Fix{s.OneDown(ctx)}, i18n.AndThen(msg, i18n.T("Let the budget allow more, or the rollout fewer."))
	},
}
