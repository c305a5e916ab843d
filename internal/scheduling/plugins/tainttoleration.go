package plugins

import (
	"context"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	corehelper "k8s.io/component-helpers/scheduling/corev1"
	"k8s.io/klog/v2"

	"berth/internal/i18n"
	"berth/internal/scheduling/state"
)

// UntoleratedTaints is the taints that keep a pod off a node.
type UntoleratedTaints []corev1.Taint

func (u UntoleratedTaints) String() string {
	words := make([]string, len(u))
	for i, taint := range u {
		words[i] = taint.ToString()
	}
	slices.Sort(words)
	return strings.Join(words, ", ")
}

// Tolerates honours Lt and Gt, which a cluster stores only if it honours them too.
func Tolerates(tolerations []corev1.Toleration, taint *corev1.Taint) bool {
	return corehelper.TolerationsTolerateTaint(klog.Logger{}, tolerations, taint, true)
}

// Untolerated picks the NoSchedule and NoExecute taints that have no toleration. NoSchedule does not
// stop a pod that is bound already.
func Untolerated(tolerations []corev1.Toleration, taints []corev1.Taint, bound bool) UntoleratedTaints {
	var untolerated UntoleratedTaints
	for i, taint := range taints {
		applies := taint.Effect == corev1.TaintEffectNoExecute || taint.Effect == corev1.TaintEffectNoSchedule && !bound
		if applies && !Tolerates(tolerations, &taints[i]) {
			untolerated = append(untolerated, taint)
		}
	}
	return untolerated
}

// taintToleration wants a toleration for each NoSchedule and NoExecute taint.
type taintToleration struct {
	passingNodes
	pod *state.Pod
}

func newTaintToleration(_ context.Context, c *cycleState) filter {
	return taintToleration{passingNodes{c.tolerated}, c.pod}
}

func (h *Handle) toleratedNodes(ctx context.Context, pod *state.Pod) state.Bitset {
	key, tolerations, bound := selectionKey{TaintToleration, pod.TolerationsKey}, pod.Spec.Tolerations, pod.Node != ""
	if bound {
		key.kind = string(corev1.TaintEffectNoExecute)
	}
	return h.selectNodes(ctx, key, func() state.NodeCondition {
		return func(n *state.Node) bool { return len(Untolerated(tolerations, n.Object.Spec.Taints, bound)) == 0 }
	})
}

func (f taintToleration) untolerated(n *state.NodeInfo) UntoleratedTaints {
	return Untolerated(f.pod.Spec.Tolerations, n.Object.Spec.Taints, f.pod.Node != "")
}

func (f taintToleration) reasonKey(n *state.NodeInfo) string { return f.untolerated(n).String() }

func (f taintToleration) reason(n *state.NodeInfo) Reason {
	taints := f.untolerated(n)
	messages := make([]i18n.Text, len(taints))
	for i, taint := range taints {
		messages[i] = i18n.T("taint %s is not tolerated", taint.ToString())
	}
	return Reason{Message: i18n.Join(messages).Or(i18n.T("a taint is not tolerated")), Cause: taints}
}

// taintScore prefers the nodes with the fewest PreferNoSchedule taints that are not tolerated.
type taintScore struct {
	tolerations []corev1.Toleration
	// tainted is the nodes that have any such taint.
	tainted state.Bitset
}

func scoreTaintToleration(ctx context.Context, c *cycleState) scorer {
	tainted := c.selectNodes(ctx, selectionKey{kind: string(corev1.TaintEffectPreferNoSchedule)}, func() state.NodeCondition {
		return func(n *state.Node) bool { return countSoftTaints(n, nil) > 0 }
	})
	if tainted.Empty() {
		return nil
	}
	return taintScore{c.pod.Spec.Tolerations, tainted}
}

func countSoftTaints(n *state.Node, tolerations []corev1.Toleration) (untolerated int64) {
	for i, taint := range n.Object.Spec.Taints {
		if taint.Effect == corev1.TaintEffectPreferNoSchedule && !Tolerates(tolerations, &n.Object.Spec.Taints[i]) {
			untolerated++
		}
	}
	return untolerated
}

func (s taintScore) score(nodes []*state.NodeInfo, into []int64) {
	for i, n := range nodes {
		if into[i] = 0; s.tainted.Has(n) {
			into[i] = countSoftTaints(n.Node, s.tolerations)
		}
	}
	scaleToHighest(into)
	for i := range into {
		into[i] = maxScore - into[i]
	}
}
