package state

import (
	"slices"
	"unique"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// A Node is what scheduling needs to know of a node. It never changes.
type Node struct {
	// Object holds the name, labels, taints, cordon and declared features, in the form that component-helpers match.
	Object      *corev1.Node
	Allocatable Resources
	// Down is true where the node reports that it is not ready, or has stopped reporting. No pod starts or stops there.
	Ready, Down bool
	// Planned is true of a node that a pool is yet to add or set up, and of which no CSI driver has said anything.
	Planned bool
	Marks   Marks
	// Release is the minor version of its kubelet, or zero if that is unknown.
	Release uint
}

// NewNode keeps of a node what scheduling needs.
func NewNode(node *corev1.Node) *Node {
	labels := make(map[string]string, len(node.Labels))
	for key, value := range node.Labels {
		labels[unique.Make(key).Value()] = unique.Make(value).Value()
	}
	var status corev1.ConditionStatus
	for _, condition := range node.Status.Conditions {
		if condition.Type == corev1.NodeReady {
			status = condition.Status
		}
	}
	return &Node{
		Object: &corev1.Node{
			ObjectMeta: metav1.ObjectMeta{Name: node.Name, Labels: labels},
			Spec:       corev1.NodeSpec{Taints: node.Spec.Taints, Unschedulable: node.Spec.Unschedulable},
			Status:     corev1.NodeStatus{DeclaredFeatures: declaredFeatures(node)},
		},
		Allocatable: NewResources(node.Status.Allocatable),
		Marks:       marksOf(node.Annotations, nil),
		Release:     releaseOf(node),
		Ready:       status == corev1.ConditionTrue, Down: status != "" && status != corev1.ConditionTrue,
	}
}

// A NodeInfo is a node and the pods bound to it. Pods can be seen before their node, or outlive
// it: then Node is nil, and the scheduler ignores them.
type NodeInfo struct {
	*Node
	Name string
	// Slot indexes the per-node arrays of plugins and topologies.
	Slot                int
	Pods, NominatedPods []*Pod
	Usage

	generation generation
}

func (n *NodeInfo) clone(owner generation) *NodeInfo {
	return &NodeInfo{
		Node: n.Node, Name: n.Name, Slot: n.Slot, Usage: n.Clone(), generation: owner,
		Pods: slices.Clone(n.Pods), NominatedPods: slices.Clone(n.NominatedPods),
	}
}

func (n *NodeInfo) add(p *Pod) {
	n.Pods = append(n.Pods, p)
	n.Update(p, 1)
}

func (n *NodeInfo) remove(p *Pod) {
	n.Pods = without(n.Pods, p)
	n.Update(p, -1)
}

// Free is what the pods' requests leave of a resource. It is below zero on an overcommitted node.
func (n *NodeInfo) Free(name corev1.ResourceName) int64 {
	return n.Allocatable.Of(name) - n.Requested(name)
}

// Available is what is free of each allocatable resource, and never below zero.
func (n *NodeInfo) Available() Resources {
	free := slices.Clone(n.Allocatable)
	for i := range free {
		free[i].Value = max(0, n.Free(free[i].Name))
	}
	return free
}

// Where keeps the nodes for which something holds, in their order.
func Where(nodes []*NodeInfo, holds func(*NodeInfo) bool) []*NodeInfo {
	var kept []*NodeInfo
	for i, n := range nodes {
		if holds(n) {
			kept = append(slices.Grow(kept, len(nodes)-i), n) // one allocation, at the first that holds
		}
	}
	return kept
}

// Names gives the names of the first nodes, up to a limit.
func Names(nodes []*NodeInfo, limit int) []string {
	names := make([]string, min(len(nodes), limit))
	for i := range names {
		names[i] = nodes[i].Name
	}
	return names
}
