package findings

import (
	"context"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"berth/internal/i18n"
	"berth/internal/preview"
	"berth/internal/problem"
	"berth/internal/scheduling/state"
)

var allowedNotRequired = &rule{
	code:  problem.AllowedNotRequired,
	title: i18n.T("Tolerated nodes are not required"),
	why:   i18n.T("A toleration only allows nodes; the pods may run anywhere else too."),
	check: func(ctx context.Context, s *subject) (Severity, i18n.Text) {
		opens := func(t corev1.Toleration) bool { return t.Key != "" && !state.IsSystemTaint(t.Key) && s.isUsed(t) }
		if s.isDaemonSet() || !slices.ContainsFunc(s.Side.Template.Tolerations, opens) {
			return none()
		}
		msg, _ := s.LooseToleration(ctx)
		return ifSaid(Info, msg)
	},
	fixes: func(ctx context.Context, s *subject, msg i18n.Text) ([]preview.Fix, i18n.Text) {
		_, fixes := s.LooseToleration(ctx)
		return fixes, i18n.AndThen(msg, i18n.T("If they belong there, those nodes need a label of their own, and room for them."))
	},
}
