package findings

import (
	"context"

	"berth/internal/i18n"
	"berth/internal/preview"
	"berth/internal/problem"
)

var unevenSpread = &rule{
	code: problem.UnevenSpread, static: true,
	title: i18n.T("A rollout can leave the spread uneven"),
	why:   i18n.T("Outgoing pods count towards the spread, and nothing evens it out once they are gone."),
	check: func(_ context.Context, s *subject) (Severity, i18n.Text) {
		if s.Side.Replicas < 2 {
			return none()
		}
		msg, _ := s.RuleWarning(problem.UnevenSpread)
		return ifSaid(Info, msg)
	},
	fixes: func(_ context.Context, s *subject, msg i18n.Text) ([]preview.Fix, i18n.Text) {
		_, fixes := s.RuleWarning(problem.UnevenSpread)
		return fixes, msg
	},
}
