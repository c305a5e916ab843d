package placement

import (
	corev1 "k8s.io/api/core/v1"

	"berth/internal/i18n"
)

// unschedulableFilter keeps a pod off cordoned nodes, unless it tolerates the cordon's taint,
// whether or not the node has that taint.
type unschedulableFilter struct{ exempt bool }

func newUnschedulableFilter(p *Pod) unschedulableFilter {
	return unschedulableFilter{exempt: p.Node != "" || toleratesCordon(p.spec.Tolerations)}
}

func toleratesCordon(tolerations []corev1.Toleration) bool {
	return tolerates(tolerations, &corev1.Taint{Key: corev1.TaintNodeUnschedulable, Effect: corev1.TaintEffectNoSchedule})
}

func (f unschedulableFilter) passes(h *host) bool { return f.exempt || !h.api.Spec.Unschedulable }

func (unschedulableFilter) cause(*host) string { return "" }

func (unschedulableFilter) explain(*host) Rejection {
	return Rejection{Rule: "NodeUnschedulable", Detail: i18n.T("the node is cordoned")}
}
