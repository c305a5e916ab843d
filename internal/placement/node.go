package placement

import (
	"maps"
	"slices"
	"strings"
	"unique"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// A Node is what placement needs to know of a node. It never changes.
type Node struct {
	// api holds the name, labels, taints and cordon, in the form that component-helpers match.
	api         *corev1.Node
	allocatable amounts
	ready       bool
}

// NewNode keeps of a node what placement needs.
func NewNode(node *corev1.Node) *Node {
	labels := make(map[string]string, len(node.Labels))
	for key, value := range node.Labels {
		labels[unique.Make(key).Value()] = unique.Make(value).Value()
	}
	return &Node{
		api: &corev1.Node{
			ObjectMeta: metav1.ObjectMeta{Name: node.Name, Labels: labels},
			Spec:       corev1.NodeSpec{Taints: node.Spec.Taints, Unschedulable: node.Spec.Unschedulable},
		},
		allocatable: newAmounts(node.Status.Allocatable),
		ready: slices.ContainsFunc(node.Status.Conditions, func(c corev1.NodeCondition) bool {
			return c.Type == corev1.NodeReady && c.Status == corev1.ConditionTrue
		}),
	}
}

// A host is a node's name and the pods bound to it. Pods can be seen before their node, or outlive
// it: then Node is nil, and the scheduler ignores them.
type host struct {
	*Node
	name string
	// slot indexes the per-node arrays of filters and topologies.
	slot     int
	pods     []*Pod
	nominees []*Pod
	used     amounts
	ports    []corev1.ContainerPort
}

func compareHostName(h *host, name string) int { return strings.Compare(h.name, name) }

func (h *host) add(p *Pod) {
	h.pods = append(h.pods, p)
	h.used = h.used.plus(p.requests, 1)
	h.ports = append(h.ports, p.ports()...)
}

func (h *host) remove(p *Pod) {
	h.pods = without(h.pods, p)
	h.used = h.used.plus(p.requests, -1)
	for _, port := range p.ports() {
		h.ports = without(h.ports, port)
	}
}

func (h *host) free(name corev1.ResourceName) int64 { return h.allocatable.of(name) - h.used.of(name) }

func (h *host) room() amounts {
	room := slices.Clone(h.allocatable)
	for i := range room {
		room[i].value = max(0, h.free(room[i].name))
	}
	return room
}

func (n *Node) sameLabels(other *Node) bool { return maps.Equal(n.api.Labels, other.api.Labels) }

// without removes one occurrence in place, and does not keep the order.
func without[T comparable](all []T, one T) []T {
	at, last := slices.Index(all, one), len(all)-1
	if at < 0 {
		return all
	}
	all[at] = all[last]
	clear(all[last:])
	return all[:last]
}

func hostNames(hosts []*host, limit int) []string {
	names := make([]string, min(len(hosts), limit))
	for i := range names {
		names[i] = hosts[i].name
	}
	return names
}
