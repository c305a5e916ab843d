package state

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
)

// Marks are what kubectl drain or an autoscaler heeds of a pod or a node, and the scheduler does not.
type Marks uint8

// A pod may have the first three, and a node the last and DoNotDisrupt.
const (
	UsesEmptyDir Marks = 1 << iota
	DoNotDisrupt
	NotSafeToEvict
	ScaleDownDisabled
)

// The annotations behind them.
const (
	DoNotDisruptAnnotation      = "karpenter.sh/do-not-disrupt"
	SafeToEvictAnnotation       = "cluster-autoscaler.kubernetes.io/safe-to-evict"
	ScaleDownDisabledAnnotation = "cluster-autoscaler.kubernetes.io/scale-down-disabled"
)

// Has reports whether any of the other marks is among these.
func (m Marks) Has(other Marks) bool { return m&other != 0 }

func marksOf(annotations map[string]string, volumes []corev1.Volume) (marks Marks) {
	if slices.ContainsFunc(volumes, func(v corev1.Volume) bool { return v.EmptyDir != nil }) {
		marks |= UsesEmptyDir
	}
	// Karpenter also takes a duration, and the Cluster Autoscaler on-completion.
	if value := annotations[DoNotDisruptAnnotation]; value != "" && value != "false" {
		marks |= DoNotDisrupt
	}
	if value := annotations[SafeToEvictAnnotation]; value == "false" || value == "on-completion" {
		marks |= NotSafeToEvict
	}
	if annotations[ScaleDownDisabledAnnotation] == "true" {
		marks |= ScaleDownDisabled
	}
	return marks
}
