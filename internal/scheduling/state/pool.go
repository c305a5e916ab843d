package state

import (
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	corehelper "k8s.io/component-helpers/scheduling/corev1"
	"k8s.io/klog/v2"
)

// A Pool is a group of nodes to which an autoscaler can add one, even when it has none.
type Pool struct {
	Name string
	// Labels are those that all its nodes have, and Requirements bound the ones that vary.
	Labels       map[string]string
	Requirements []corev1.NodeSelectorRequirement
	Taints       []corev1.Taint
	// StartupTaints are lifted once a new node is set up, so pods need not tolerate them.
	StartupTaints []corev1.Taint
	// Provider is the API group of a Karpenter pool's node class. Zones and ZoneIDs are where that has subnets, if it says.
	Provider       string
	Zones, ZoneIDs []string
	// Limits bound the capacity of all its nodes together, and Used is what those have now.
	Limits, Used corev1.ResourceList
	// Allocatable is what one new node offers. It is nil where the autoscaler chooses among machine types.
	Allocatable corev1.ResourceList
	// Declared is true for a pool from Berth's config.
	Declared bool
	// Exhausted is true for a pool that adds no node whatever its limits, such as one that is not ready.
	Exhausted bool
	// Hidden is true if the caller may not list it: it counts, and is never named.
	Hidden bool
}

// An Outage is nodes that have been lost.
type Outage struct {
	// Before is the cluster with them.
	Before *Snapshot
	// Elsewhere, if set, is what a new node must match.
	Elsewhere *corev1.NodeSelector
}

// ResourceNodes is the limit on the number of a pool's nodes.
const ResourceNodes corev1.ResourceName = "nodes"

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
	for key, value := range p.Labels {
		if has, found := node.Labels[key]; !found || has != value {
			return false
		}
	}
	return len(p.Labels) > 0
}

// Serves reports whether the pool adds nodes at all for a pod with these tolerations.
func (p *Pool) Serves(tolerations []corev1.Toleration) bool {
	_, kept := corehelper.FindMatchingUntoleratedTaint(klog.Logger{}, p.Taints, tolerations, func(taint *corev1.Taint) bool {
		return taint.Effect != corev1.TaintEffectPreferNoSchedule
	}, true)
	return !p.Exhausted && !kept
}

// NodesOf lists the nodes that came from a pool, by name.
func (s *Snapshot) NodesOf(pool *Pool) []*NodeInfo {
	if !pool.Declared {
		return s.NodesWith(KarpenterPoolLabel, pool.Name)
	}
	if len(pool.Labels) == 0 {
		return nil
	}
	key := slices.Min(slices.Collect(maps.Keys(pool.Labels)))
	return Where(s.NodesWith(key, pool.Labels[key]), func(n *NodeInfo) bool { return pool.Made(n.Object) })
}

// Reserve notes that pods of a planned change will run on nodes that a pool is yet to add.
func (s *Snapshot) Reserve(pool string, requests Resources) {
	reserved := map[string]Resources{}
	maps.Copy(reserved, s.reserved) // forks share the map
	reserved[pool] = slices.Clone(reserved[pool]).Plus(requests, 1)
	s.reserved = reserved
}

// Reserved is what such pods request of a pool.
func (s *Snapshot) Reserved(pool string) Resources { return s.reserved[pool] }

// ShowsAutoscaler reports whether the nodes bear the marks of Karpenter, and of the Cluster Autoscaler.
func (s *Snapshot) ShowsAutoscaler() (karpenter, clusterAutoscaler bool) {
	return s.CountLabelled(KarpenterPoolLabel) > 0, slices.ContainsFunc(s.Nodes(), func(n *NodeInfo) bool {
		return slices.ContainsFunc(n.Object.Spec.Taints, func(t corev1.Taint) bool { return strings.HasSuffix(t.Key, "ClusterAutoscaler") })
	})
}
