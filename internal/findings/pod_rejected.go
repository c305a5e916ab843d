package findings

import (
	"context"

	"berth/internal/i18n"
	"berth/internal/problem"
)

var podRejected = &rule{
	code: problem.PodRejected, placement: true, fixes: fixTrouble,
	title: i18n.T("The cluster refuses the pods"),
	why:   i18n.T("A pod that is refused is never made, so nothing replaces one that stops."),
	check: func(ctx context.Context, s *subject) (Severity, i18n.Text) {
		if s.trouble(ctx) != problem.PodRejected {
			return none()
		}
		if s.isBatch() && !s.Now(ctx).Refused() { // a quota has room again once other pods end
			return Warning, s.describeTrouble(ctx)
		}
		return Error, s.describeTrouble(ctx)
	},
}
