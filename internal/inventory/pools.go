package inventory

import (
	"context"
	"slices"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"berth/internal/k8s"
	"berth/internal/placement"
)

var (
	nodePoolSource = k8s.Collection{Resource: schema.GroupVersionResource{Group: "karpenter.sh", Version: "v1", Resource: "nodepools"}}
	// The Cluster Autoscaler leaves this ConfigMap even where it runs out of sight, in a managed control plane.
	autoscalerStatusSource = k8s.Collection{
		Resource: corev1.SchemeGroupVersion.WithResource("configmaps"), Namespace: metav1.NamespaceSystem,
		FieldSelector: "metadata.name=cluster-autoscaler-status",
	}
	systemDeploymentSource = k8s.Collection{Resource: appsv1.SchemeGroupVersion.WithResource("deployments"), Namespace: metav1.NamespaceSystem}
)

// A nodePool is the part of Karpenter's NodePool that says which nodes it can make.
type nodePool struct {
	metav1.ObjectMeta `json:"metadata"`
	Spec              struct {
		Limits   corev1.ResourceList `json:"limits"`
		Replicas *int64              `json:"replicas"`
		Template struct {
			metav1.ObjectMeta `json:"metadata"`
			Spec              struct {
				Requirements []corev1.NodeSelectorRequirement `json:"requirements"`
				Taints       []corev1.Taint                   `json:"taints"`
			} `json:"spec"`
		} `json:"template"`
	} `json:"spec"`
	Status struct {
		Resources  corev1.ResourceList `json:"resources"`
		Conditions []struct {
			Type   string `json:"type"`
			Status string `json:"status"`
		} `json:"conditions"`
	} `json:"status"`
}

// pools lists the cluster's autoscaler pools, and says whether an autoscaler runs whose pools are not among them.
func (s *Site) pools(ctx context.Context, model *placement.Model) (pools []placement.Pool, unknown bool) {
	karpenter, clusterAutoscaler := model.ShowsAutoscaler()
	nodePools := mirrored[unstructured.Unstructured](ctx, s, nodePoolSource, "")
	unknown = karpenter && nodePools == nil
	for _, stored := range nodePools.sorted("") {
		var read nodePool
		if runtime.DefaultUnstructuredConverter.FromUnstructured(stored.Object, &read) != nil {
			unknown = true
			continue
		}
		pools = append(pools, read.pool(!s.mayList(ctx, nodePoolSource)))
	}
	unknown = unknown || len(s.Declared) == 0 && (clusterAutoscaler || s.runsClusterAutoscaler(ctx))
	return slices.Concat(pools, s.Declared), unknown
}

func (s *Site) runsClusterAutoscaler(ctx context.Context) bool {
	if len(mirrored[corev1.ConfigMap](ctx, s, autoscalerStatusSource, "").byName(metav1.NamespaceSystem)) > 0 {
		return true
	}
	for name := range mirrored[appsv1.Deployment](ctx, s, systemDeploymentSource, "").byName(metav1.NamespaceSystem) {
		if strings.Contains(name, "cluster-autoscaler") {
			return true
		}
	}
	return false
}

func (n *nodePool) pool(hidden bool) placement.Pool {
	template := &n.Spec.Template
	metav1.SetMetaDataLabel(&template.ObjectMeta, placement.KarpenterPoolLabel, n.Name)
	return placement.Pool{
		Name: n.Name, Labels: template.Labels, Requirements: template.Spec.Requirements, Taints: template.Spec.Taints,
		Exhausted: n.exhausted(), Hidden: hidden,
	}
}

// exhausted is true for a pool that adds no node for a pending pod: of a fixed size, not ready, or at a limit.
func (n *nodePool) exhausted() bool {
	for _, condition := range n.Status.Conditions {
		if condition.Type == "Ready" && condition.Status == string(metav1.ConditionFalse) {
			return true
		}
	}
	for _, name := range []corev1.ResourceName{corev1.ResourceCPU, corev1.ResourceMemory, "nodes"} {
		if limit, limited := n.Spec.Limits[name]; limited && limit.Cmp(n.Status.Resources[name]) <= 0 {
			return true
		}
	}
	return n.Spec.Replicas != nil || n.DeletionTimestamp != nil
}
