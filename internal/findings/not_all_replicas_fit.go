package findings

import (
	"context"

	"berth/internal/i18n"
	"berth/internal/problem"
)

var notAllReplicasFit = &rule{
	code: problem.NotAllReplicasFit, placement: true, fixes: fixTrouble,
	title: i18n.T("Not all replicas fit"),
	why:   i18n.T("The workload cannot run as many pods as it wants."),
	check: func(ctx context.Context, s *subject) (Severity, i18n.Text) {
		if s.isDaemonSet() || s.isBatch() || s.trouble(ctx) != problem.NotAllReplicasFit {
			return none()
		}
		return s.wantOfRoom(ctx), s.describeTrouble(ctx)
	},
}
