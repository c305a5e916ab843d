package inventory

import (
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"

	"berth/internal/scheduling/state"
)

// A NodeRow is one node of a listing.
type NodeRow struct {
	Name   string            `json:"name" validate:"required"`
	Labels map[string]string `json:"labels" validate:"required"`
	Taints []Taint           `json:"taints" validate:"required"`
	Ready  bool              `json:"ready" validate:"required"`
	// The node is cordoned.
	Unschedulable bool `json:"unschedulable" validate:"required"`
	// The pool that it came from, if any: an edit of the node is lost when the pool replaces it.
	Pool string `json:"pool,omitzero"`
	// What the node offers to pods, by resource.
	Allocatable map[string]string `json:"allocatable" validate:"required"`
	// What its pods' requests leave of that. Absent where Berth cannot list all pods.
	Free map[string]string `json:"free,omitzero"`
	// Pods on it. Absent where Berth cannot list all pods.
	Pods *int `json:"pods,omitzero" extensions:"x-nullable"`
} // @name Node

// A Taint keeps pods off a node unless they tolerate it.
type Taint struct {
	Key    string `json:"key" validate:"required"`
	Value  string `json:"value,omitzero"`
	Effect string `json:"effect" validate:"required" enums:"NoSchedule,PreferNoSchedule,NoExecute"`
} // @name NodeTaint

func newTaints(taints []corev1.Taint) []Taint {
	all := make([]Taint, len(taints))
	for i, t := range taints {
		all[i] = Taint{t.Key, t.Value, string(t.Effect)}
	}
	return all
}

// nodeNames lists, in order, the nodes that a selector matches and whose names hold some text.
func nodeNames(snapshot *state.Snapshot, selector labels.Selector, part string) []string {
	return state.Names(state.Where(snapshot.Nodes(), func(n *state.NodeInfo) bool {
		return strings.Contains(n.Name, part) && selector.Matches(labels.Set(n.Object.Labels))
	}), len(snapshot.Nodes()))
}

// nodeRows describes the named nodes.
func nodeRows(snapshot *state.Snapshot, names []string, pools []state.Pool) []NodeRow {
	rows := make([]NodeRow, 0, len(names))
	for _, name := range names {
		n := snapshot.NodeInfo(name)
		row := NodeRow{
			Name: name, Labels: n.Object.Labels, Taints: newTaints(n.Object.Spec.Taints), Ready: n.Ready,
			Unschedulable: n.Object.Spec.Unschedulable, Pool: state.PoolOf(n.Object, pools), Allocatable: n.Allocatable.Strings(),
		}
		if !snapshot.Objects.SomePods {
			row.Free, row.Pods = n.Available().Strings(), new(len(n.Pods))
		}
		rows = append(rows, row)
	}
	return rows
}

// A NodeGroup is the nodes that have one value of a label.
type NodeGroup struct {
	Value string `json:"value" validate:"required"`
	// These nodes do not have the label at all.
	Unlabelled bool     `json:"unlabelled,omitzero"`
	Nodes      []string `json:"nodes" validate:"required"`
} // @name NodeGroup

// nodeGroups divides the nodes by a label, in the order of its values. Those without it come last.
func nodeGroups(snapshot *state.Snapshot, key string) []NodeGroup {
	t := snapshot.Topology(key)
	groups := make([]NodeGroup, 0, len(t.Values)+1)
	for _, value := range slices.Sorted(slices.Values(t.Values)) {
		groups = append(groups, NodeGroup{Value: value, Nodes: state.Names(snapshot.NodesWith(key, value), len(snapshot.Nodes()))})
	}
	if rest := state.Where(snapshot.Nodes(), func(n *state.NodeInfo) bool { return !t.Covers(n) }); len(rest) > 0 {
		groups = append(groups, NodeGroup{Unlabelled: true, Nodes: state.Names(rest, len(rest))})
	}
	return groups
}
