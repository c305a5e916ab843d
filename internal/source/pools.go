package source

import (
	"context"
	"slices"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"

	"berth/internal/scheduling/state"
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

// Pools lists the cluster's autoscaler pools, and says whether an autoscaler runs whose pools are not among them.
func Pools(ctx context.Context, s Source, snapshot *state.Snapshot) (pools []state.Pool, unknown bool) {
	karpenter, clusterAutoscaler := snapshot.ShowsAutoscaler()
	declared, needed := s.DeclaredPools(), []Collection{NodePools}
	if len(declared) == 0 && !clusterAutoscaler {
		needed = append(needed, AutoscalerStatus, SystemDeployments)
	}
	stores := ListAll(ctx, s, "", needed...)
	unknown = karpenter && stores[NodePools] == nil
	for _, stored := range Sorted[unstructured.Unstructured](stores[NodePools], "") {
		var read nodePool
		if runtime.DefaultUnstructuredConverter.FromUnstructured(stored.Object, &read) != nil {
			unknown = true
			continue
		}
		pools = append(pools, read.pool(!s.MayList(ctx, NodePools.GroupResource(), "")))
	}
	unknown = unknown || len(declared) == 0 && (clusterAutoscaler || runsClusterAutoscaler(stores))
	return slices.Concat(pools, declared), unknown
}

func runsClusterAutoscaler(stores map[Collection]*Store) bool {
	if len(ByName[corev1.ConfigMap](stores[AutoscalerStatus], metav1.NamespaceSystem)) > 0 {
		return true
	}
	for name := range ByName[appsv1.Deployment](stores[SystemDeployments], metav1.NamespaceSystem) {
		if strings.Contains(name, "cluster-autoscaler") {
			return true
		}
	}
	return false
}

func (n *nodePool) pool(hidden bool) state.Pool {
	template := &n.Spec.Template
	metav1.SetMetaDataLabel(&template.ObjectMeta, state.KarpenterPoolLabel, n.Name)
	return state.Pool{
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
