package findings

import (
	"context"

	"berth/internal/i18n"
	"berth/internal/problem"
)

var rolloutMayStall = &rule{
	code: problem.RolloutMayStall, placement: true, fixes: fixTrouble,
	title: i18n.T("The rollout may stall"),
	why:   i18n.T("Whether it finishes depends on the nodes that the scheduler chooses."),
	check: func(ctx context.Context, s *subject) (Severity, i18n.Text) {
		if s.trouble(ctx) != problem.RolloutMayStall {
			return none()
		}
		return Warning, s.describeTrouble(ctx)
	},
}
