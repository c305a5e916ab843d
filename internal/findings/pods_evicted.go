package findings

import (
	"context"

	"berth/internal/i18n"
	"berth/internal/problem"
)

// Only a manifest that is applied can have this finding.
var podsEvicted = &rule{
	code:  problem.PodsEvicted,
	title: i18n.T("The change takes a DaemonSet off nodes"),
	why:   i18n.T("Its pods there are deleted at once, whatever its rollout allows."),
	check: func(ctx context.Context, s *subject) (Severity, i18n.Text) {
		if s.Applied == nil || s.Applied.Evicted == 0 || s.Wanted(ctx) == 0 {
			return none()
		}
		return Warning, i18n.T("Its rules no longer allow the nodes of %d of its %d pods, which are deleted at once.", s.Applied.Evicted, s.Applied.HadPods)
	},
}
