package source

import (
	"context"
	"slices"
	"strings"

	"github.com/duke-git/lancet/v2/slice"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"berth/internal/scheduling/state"
)

// NodeClasses are the node classes that say in which zones a pool can add nodes: those of Karpenter on AWS, and of
// EKS Auto Mode. They hold unstructured objects.
var NodeClasses = []Collection{
	{GroupVersionResource: schema.GroupVersionResource{Group: "karpenter.k8s.aws", Version: "v1", Resource: "ec2nodeclasses"}},
	{GroupVersionResource: schema.GroupVersionResource{Group: "eks.amazonaws.com", Version: "v1", Resource: "nodeclasses"}},
}

// A nodePool is the part of Karpenter's NodePool that says which nodes it can make.
type nodePool struct {
	metav1.ObjectMeta `json:"metadata"`
	Spec              struct {
		Limits   corev1.ResourceList `json:"limits"`
		Replicas *int64              `json:"replicas"`
		Template struct {
			metav1.ObjectMeta `json:"metadata"`
			Spec              struct {
				Requirements  []corev1.NodeSelectorRequirement `json:"requirements"`
				Taints        []corev1.Taint                   `json:"taints"`
				StartupTaints []corev1.Taint                   `json:"startupTaints"`
				NodeClassRef  struct {
					Group string `json:"group"`
					Kind  string `json:"kind"`
					Name  string `json:"name"`
				} `json:"nodeClassRef"`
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
		pool := read.pool(!s.MayList(ctx, NodePools.GroupResource(), ""))
		pool.Zones, pool.ZoneIDs = read.zones(ctx, s)
		pools = append(pools, pool)
	}
	unknown = unknown || len(declared) == 0 && (clusterAutoscaler || runsClusterAutoscaler(stores))
	pools = slices.Concat(pools, declared)
	for i := range pools {
		pools[i].Hidden = pools[i].Hidden || snapshot.Objects.NodesHidden // a pool's name is a label of its nodes
	}
	return pools, unknown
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
	template, class := &n.Spec.Template, n.Spec.Template.Spec.NodeClassRef
	metav1.SetMetaDataLabel(&template.ObjectMeta, state.KarpenterPoolLabel, n.Name)
	if class.Group != "" {
		template.Labels[class.Group+"/"+strings.ToLower(class.Kind)] = class.Name
	}
	return state.Pool{
		Name: n.Name, Labels: template.Labels, Requirements: template.Spec.Requirements,
		Taints: template.Spec.Taints, StartupTaints: template.Spec.StartupTaints, Provider: class.Group,
		Limits: n.Spec.Limits, Used: n.Status.Resources, Exhausted: n.exhausted(), Hidden: hidden,
	}
}

// zones gives those in which the pool's node class has a subnet. There are none if it does not say or cannot be read.
func (n *nodePool) zones(ctx context.Context, s Source) (names, ids []string) {
	ref := n.Spec.Template.Spec.NodeClassRef
	at := slices.IndexFunc(NodeClasses, func(c Collection) bool { return c.Group == ref.Group })
	if at < 0 {
		return nil, nil
	}
	class := Get[unstructured.Unstructured](s.List(ctx, NodeClasses[at], ""), "", ref.Name)
	if class == nil {
		return nil, nil
	}
	subnets, _, _ := unstructured.NestedSlice(class.Object, "status", "subnets")
	each := func(field string) []string {
		return slice.Unique(slice.FilterMap(subnets, func(_ int, subnet any) (string, bool) {
			fields, _ := subnet.(map[string]any)
			value, found := fields[field].(string)
			return value, found
		}))
	}
	return each("zone"), each("zoneID")
}

// exhausted is true for a pool that adds no node for a pending pod: one of a fixed size, going, or not ready.
func (n *nodePool) exhausted() bool {
	for _, condition := range n.Status.Conditions {
		if condition.Type == "Ready" && condition.Status == string(metav1.ConditionFalse) {
			return true
		}
	}
	return n.Spec.Replicas != nil || n.DeletionTimestamp != nil
}
