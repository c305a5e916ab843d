package placement

import (
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"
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

// NodeNames lists, in order, the nodes that a selector matches and whose names hold some text.
func (m *Model) NodeNames(selector labels.Selector, part string) []string {
	m.mu.RLock()
	defer m.mu.RUnlock()
	return hostNames(where(m.nodes, func(h *host) bool {
		return strings.Contains(h.name, part) && selector.Matches(labels.Set(h.api.Labels))
	}), len(m.nodes))
}

// NodeRows describes those of the named nodes that still exist.
func (m *Model) NodeRows(names []string, facts Facts) []NodeRow {
	m.mu.RLock()
	defer m.mu.RUnlock()
	rows := make([]NodeRow, 0, len(names))
	for _, name := range names {
		h := m.hosts[name]
		if h == nil || h.Node == nil {
			continue
		}
		row := NodeRow{
			Name: name, Labels: h.api.Labels, Taints: newTaints(h.api.Spec.Taints), Ready: h.ready,
			Unschedulable: h.api.Spec.Unschedulable, Pool: PoolOf(h.api, facts.Pools), Allocatable: h.allocatable.words(),
		}
		if !facts.SomePods {
			row.Free, row.Pods = h.room().words(), new(len(h.pods))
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

// NodeGroups divides the nodes by a label, in the order of its values. Those without it come last.
func (m *Model) NodeGroups(key string) []NodeGroup {
	m.mu.RLock()
	defer m.mu.RUnlock()
	t := m.topology(key)
	groups := make([]NodeGroup, 0, len(t.values)+1)
	for _, value := range slices.Sorted(slices.Values(t.values)) {
		groups = append(groups, NodeGroup{Value: value, Nodes: hostNames(t.having(value), len(m.nodes))})
	}
	if rest := where(m.nodes, func(h *host) bool { return !t.covers(h) }); len(rest) > 0 {
		groups = append(groups, NodeGroup{Unlabelled: true, Nodes: hostNames(rest, len(rest))})
	}
	return groups
}
