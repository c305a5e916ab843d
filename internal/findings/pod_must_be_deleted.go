package findings

import (
	"context"

	"berth/internal/i18n"
	"berth/internal/problem"
)

var podMustBeDeleted = &rule{
	code: problem.PodMustBeDeleted, placement: true, fixes: fixTrouble,
	title: i18n.T("A pod is stuck on an older template"),
	why:   i18n.T("Its controller waits for that pod, and will not replace it."),
	check: func(ctx context.Context, s *subject) (Severity, i18n.Text) {
		if s.trouble(ctx) != problem.PodMustBeDeleted {
			return none()
		}
		return Error, s.describeTrouble(ctx)
	},
}
