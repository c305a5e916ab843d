package placement

import (
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"
)

// poolLabels name the pool that a node was made from.
var poolLabels = []string{
	KarpenterPoolLabel, "eks.amazonaws.com/nodegroup", "alpha.eksctl.io/nodegroup-name", "cloud.google.com/gke-nodepool",
	"kubernetes.azure.com/agentpool", "kops.k8s.io/instancegroup", "doks.digitalocean.com/node-pool", "worker.gardener.cloud/pool",
}

// PoolOf names the pool that a node came from, or is empty.
func PoolOf(node *corev1.Node, pools []Pool) string {
	for _, key := range poolLabels {
		if name := node.Labels[key]; name != "" {
			return name
		}
	}
	if at := slices.IndexFunc(pools, func(pool Pool) bool { return pool.Declared && pool.made(node) }); at >= 0 {
		return pools[at].Name
	}
	return ""
}

func (p *Pool) made(node *corev1.Node) bool {
	if !p.Declared {
		return node.Labels[KarpenterPoolLabel] == p.Name
	}
	return len(p.Labels) > 0 && labels.ValidatedSetSelector(p.Labels).Matches(labels.Set(node.Labels))
}

// ShowsAutoscaler reports whether the nodes bear the marks of Karpenter, and of the Cluster Autoscaler.
func (m *Model) ShowsAutoscaler() (karpenter, clusterAutoscaler bool) {
	m.mu.RLock()
	defer m.mu.RUnlock()
	return m.labelKeys[KarpenterPoolLabel] > 0, slices.ContainsFunc(m.nodes, func(h *host) bool {
		return slices.ContainsFunc(h.api.Spec.Taints, func(t corev1.Taint) bool { return strings.HasSuffix(t.Key, "ClusterAutoscaler") })
	})
}
