package placement

import (
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	corehelper "k8s.io/component-helpers/scheduling/corev1"
	"k8s.io/klog/v2"

	"berth/internal/i18n"
	"berth/internal/patch"
)

const taintRule = "TaintToleration"

// guardedTaints begin the keys of taints that keep pods off a control plane, or off a node that is
// cordoned, sick, starting or about to go. Tolerating one is never offered as a fix.
var guardedTaints = []string{
	"node-role.kubernetes.io/control-plane", "node-role.kubernetes.io/controlplane",
	"node-role.kubernetes.io/master", "node-role.kubernetes.io/etcd", "CriticalAddonsOnly",
	"node.kubernetes.io/", "node.cloudprovider.kubernetes.io/", "node.cluster.x-k8s.io/", "readiness.k8s.io/",
	"karpenter.sh/", "ToBeDeletedByClusterAutoscaler", "DeletionCandidateOfClusterAutoscaler",
	"startup-taint.cluster-autoscaler.kubernetes.io/", "status-taint.cluster-autoscaler.kubernetes.io/",
	"aws-node-termination-handler/", "cloud.google.com/impending-node-termination",
}

func guarded(taint corev1.Taint) bool {
	return strings.HasSuffix(taint.Key, "/agent-not-ready") ||
		slices.ContainsFunc(guardedTaints, func(prefix string) bool { return strings.HasPrefix(taint.Key, prefix) })
}

// tolerates honours Lt and Gt, which a cluster stores only if it honours them too.
func tolerates(tolerations []corev1.Toleration, taint *corev1.Taint) bool {
	return corehelper.TolerationsTolerateTaint(klog.Logger{}, tolerations, taint, true)
}

// taintFilter wants a toleration for each NoSchedule and NoExecute taint.
type taintFilter struct {
	tolerations []corev1.Toleration
	// placed is true for a pod that has its node already. NoSchedule does not stop it.
	placed bool
}

func newTaintFilter(p *Pod) *taintFilter { return &taintFilter{p.spec.Tolerations, p.Node != ""} }

func (f *taintFilter) stoppedBy(taint corev1.Taint) bool {
	applies := taint.Effect == corev1.TaintEffectNoExecute || taint.Effect == corev1.TaintEffectNoSchedule && !f.placed
	return applies && !tolerates(f.tolerations, &taint)
}

func (f *taintFilter) passes(h *host) bool {
	return !slices.ContainsFunc(h.api.Spec.Taints, f.stoppedBy)
}

func (f *taintFilter) obstacles(taints []corev1.Taint) []corev1.Taint {
	return slices.DeleteFunc(slices.Clone(taints), func(taint corev1.Taint) bool { return !f.stoppedBy(taint) })
}

func (f *taintFilter) cause(h *host) string { return taintWords(f.obstacles(h.api.Spec.Taints)) }

func (f *taintFilter) explain(h *host) Rejection {
	obstacles := f.obstacles(h.api.Spec.Taints)
	details := make([]i18n.Text, len(obstacles))
	for i, taint := range obstacles {
		details[i] = i18n.T("taint %s is not tolerated", taint.ToString())
	}
	return Rejection{Rule: taintRule, Detail: joined(details), Fix: tolerate(obstacles)}
}

func taintWords(taints []corev1.Taint) string {
	words := make([]string, len(taints))
	for i, taint := range taints {
		words[i] = taint.ToString()
	}
	slices.Sort(words)
	return strings.Join(words, ", ")
}

// tolerate gives the edits that tolerate all the taints, or none if one of them is guarded.
func tolerate(taints []corev1.Taint) []patch.Edit {
	if slices.ContainsFunc(taints, guarded) {
		return nil
	}
	var edits []patch.Edit
	for _, taint := range taints {
		toleration := corev1.Toleration{Key: taint.Key, Operator: corev1.TolerationOpEqual, Value: taint.Value, Effect: taint.Effect}
		if taint.Value == "" {
			toleration.Operator = corev1.TolerationOpExists
		}
		edits = append(edits, edit("add", "tolerations", rowOf(&toleration)))
	}
	return edits
}
