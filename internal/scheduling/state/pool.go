package state

import (
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"
)

// A Pool is a group of nodes to which an autoscaler can add one, even when it has none.
type Pool struct {
	Name string
	// Labels are those that all its nodes have, and Requirements bound the ones that vary.
	Labels       map[string]string
	Requirements []corev1.NodeSelectorRequirement
	Taints       []corev1.Taint
	// Allocatable is what one new node offers. It is nil where the autoscaler chooses among machine types.
	Allocatable corev1.ResourceList
	// Declared is true for a pool from Berth's config.
	Declared bool
	// Exhausted is true for a pool that is at its limit or not ready.
	Exhausted bool
	// Hidden is true if the caller may not list it: it counts, and is never named.
	Hidden bool
}

// KarpenterPoolLabel names the NodePool that a node came from.
const KarpenterPoolLabel = "karpenter.sh/nodepool"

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
	if at := slices.IndexFunc(pools, func(pool Pool) bool { return pool.Declared && pool.Made(node) }); at >= 0 {
		return pools[at].Name
	}
	return ""
}

// Made reports whether a node came from the pool.
func (p *Pool) Made(node *corev1.Node) bool {
	if !p.Declared {
		return node.Labels[KarpenterPoolLabel] == p.Name
	}
	return len(p.Labels) > 0 && labels.ValidatedSetSelector(p.Labels).Matches(labels.Set(node.Labels))
}

// ShowsAutoscaler reports whether the nodes bear the marks of Karpenter, and of the Cluster Autoscaler.
func (s *Snapshot) ShowsAutoscaler() (karpenter, clusterAutoscaler bool) {
	return s.CountLabelled(KarpenterPoolLabel) > 0, slices.ContainsFunc(s.Nodes(), func(n *NodeInfo) bool {
		return slices.ContainsFunc(n.Object.Spec.Taints, func(t corev1.Taint) bool { return strings.HasSuffix(t.Key, "ClusterAutoscaler") })
	})
}
