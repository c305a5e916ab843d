package plugins

import (
	"context"

	corev1 "k8s.io/api/core/v1"

	"berth/internal/i18n"
	"berth/internal/scheduling/state"
)

// nodeUnschedulable keeps a pod off cordoned nodes, unless it tolerates the cordon's taint,
// whether or not the node has that taint.
type nodeUnschedulable struct{ passingNodes }

func newNodeUnschedulable(ctx context.Context, c *cycleState) filter {
	if c.pod.Node != "" || ToleratesCordon(c.pod.Spec.Tolerations) {
		return nil
	}
	return nodeUnschedulable{passingNodes{c.selectNodes(ctx, selectionKey{kind: NodeUnschedulable}, func() state.NodeCondition {
		return func(n *state.Node) bool { return !n.Object.Spec.Unschedulable }
	})}}
}

// ToleratesCordon reports whether the tolerations let a pod onto a cordoned node.
func ToleratesCordon(tolerations []corev1.Toleration) bool {
	return Tolerates(tolerations, &corev1.Taint{Key: corev1.TaintNodeUnschedulable, Effect: corev1.TaintEffectNoSchedule})
}

func (nodeUnschedulable) reasonKey(*state.NodeInfo) string { return "" }

func (nodeUnschedulable) reason(*state.NodeInfo) Reason {
	return Reason{Message: i18n.T("the node is cordoned")}
}
