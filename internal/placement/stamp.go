package placement

import (
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"berth/internal/kinds"
)

// Stamp makes the Pod that the workload's controller would ask the API server for.
func (w *Workload) Stamp(template *corev1.PodTemplateSpec, revision string) *corev1.Pod {
	template = template.DeepCopy()
	pod := &corev1.Pod{
		TypeMeta:   metav1.TypeMeta{APIVersion: "v1", Kind: "Pod"},
		ObjectMeta: metav1.ObjectMeta{GenerateName: w.Name + "-", Namespace: w.Namespace, Labels: template.Labels, Annotations: template.Annotations},
		Spec:       template.Spec,
	}
	if w.RevisionLabel != "" {
		metav1.SetMetaDataLabel(&pod.ObjectMeta, w.RevisionLabel, revision)
	}
	if w.Pods == kinds.PerNode {
		pod.Spec = *daemonSpec(&pod.Spec)
	}
	for _, name := range w.ClaimTemplates {
		// Each ordinal's own claim is placed apart; this volume only keeps the mounts valid.
		pod.Spec.Volumes = slices.DeleteFunc(pod.Spec.Volumes, func(v corev1.Volume) bool { return v.Name == name })
		pod.Spec.Volumes = append(pod.Spec.Volumes, corev1.Volume{Name: name, VolumeSource: corev1.VolumeSource{
			PersistentVolumeClaim: &corev1.PersistentVolumeClaimVolumeSource{ClaimName: w.ordinalClaim(name, w.FirstOrdinal)},
		}})
	}
	return pod
}

func (w *Workload) ordinalClaim(template string, ordinal int) string {
	return fmt.Sprintf("%s-%s-%d", template, w.Name, ordinal)
}

// Incoming reads a Pod that the API server has made, or would make, of the workload's template.
func (w *Workload) Incoming(pod *corev1.Pod) *Pod {
	p := NewPod(pod)
	for _, name := range w.ClaimTemplates {
		p.claims = without(p.claims, w.ordinalClaim(name, w.FirstOrdinal))
	}
	return p
}

// daemonSpec adds the tolerations that the DaemonSet controller gives its pods.
func daemonSpec(template *corev1.PodSpec) *corev1.PodSpec {
	spec := *template
	spec.Tolerations = slices.Clone(spec.Tolerations)
	add := func(effect corev1.TaintEffect, keys ...string) {
		for _, key := range keys {
			added := corev1.Toleration{Key: key, Operator: corev1.TolerationOpExists, Effect: effect}
			spec.Tolerations = append(slices.DeleteFunc(spec.Tolerations, func(t corev1.Toleration) bool { return t.MatchToleration(&added) }), added)
		}
	}
	add(corev1.TaintEffectNoExecute, corev1.TaintNodeNotReady, corev1.TaintNodeUnreachable)
	add(corev1.TaintEffectNoSchedule, corev1.TaintNodeDiskPressure, corev1.TaintNodeMemoryPressure, corev1.TaintNodePIDPressure, corev1.TaintNodeUnschedulable)
	if spec.HostNetwork {
		add(corev1.TaintEffectNoSchedule, corev1.TaintNodeNetworkUnavailable)
	}
	return &spec
}
