package placement

import (
	"reflect"
	"slices"
	"sync"
)

// A Model is a cluster's nodes and unfinished pods, indexed. It is safe for concurrent use.
type Model struct {
	mu    sync.RWMutex
	hosts map[string]*host
	// nodes is the hosts whose node exists, by name.
	nodes      []*host
	slots      int
	spareSlots []int
	namespaces map[string]*namespace
	repellers  repellers
	// priorities counts the bound pods at each priority.
	priorities map[int32]int
	// labelKeys counts the nodes that have each label.
	labelKeys map[string]int
	// topologies maps a label key to its *topology, until a node's labels change.
	topologies sync.Map
}

// NewModel makes a model of an empty cluster.
func NewModel() *Model {
	return &Model{
		hosts:      map[string]*host{},
		namespaces: map[string]*namespace{},
		repellers:  repellers{},
		priorities: map[int32]int{},
		labelKeys:  map[string]int{},
	}
}

// SetNode adds or replaces a node. It reports whether the node is new, or has other labels, taints or cordon.
func (m *Model) SetNode(node *Node) bool {
	m.mu.Lock()
	defer m.mu.Unlock()
	h := m.host(node.api.Name)
	if h.Node == nil {
		at, _ := slices.BinarySearchFunc(m.nodes, h.name, compareHostName)
		m.nodes = slices.Insert(m.nodes, at, h)
		h.slot = m.takeSlot()
	}
	relabelled := h.Node == nil || !h.sameLabels(node)
	changed := relabelled || !reflect.DeepEqual(h.api.Spec, node.api.Spec)
	if relabelled {
		m.countLabels(h.Node, -1)
		m.countLabels(node, 1)
	}
	h.Node = node
	return changed
}

func (m *Model) countLabels(node *Node, delta int) {
	if node == nil {
		return
	}
	m.topologies.Clear()
	for key := range node.api.Labels {
		tally(m.labelKeys, key, delta)
	}
}

// RemoveNode forgets a node. Its pods stay until they are removed too.
func (m *Model) RemoveNode(name string) {
	m.mu.Lock()
	defer m.mu.Unlock()
	at, found := slices.BinarySearchFunc(m.nodes, name, compareHostName)
	if !found {
		return
	}
	h := m.nodes[at]
	m.nodes = slices.Delete(m.nodes, at, at+1)
	m.spareSlots = append(m.spareSlots, h.slot)
	m.countLabels(h.Node, -1)
	h.Node = nil
	m.dropIfEmpty(h)
}

// SetPod adds or replaces a pod. One that has finished holds no room, and is removed.
func (m *Model) SetPod(pod *Pod) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.removePod(pod.Namespace, pod.Name)
	if !pod.finished {
		m.addPod(pod)
	}
}

// RemovePod forgets a pod.
func (m *Model) RemovePod(namespace, name string) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.removePod(namespace, name)
}

func (m *Model) addPod(p *Pod) {
	ns := m.namespaces[p.Namespace]
	if ns == nil {
		ns = newNamespace()
		m.namespaces[p.Namespace] = ns
	}
	if c := ns.add(p); len(c.pods) == 1 {
		m.repellers.add(c)
	}
	switch {
	case p.Node != "":
		m.host(p.Node).add(p)
		m.priorities[p.priority()]++
	case p.nominated != "":
		h := m.host(p.nominated)
		h.nominees = append(h.nominees, p)
	}
}

func (m *Model) removePod(namespace, name string) {
	ns := m.namespaces[namespace]
	if ns == nil || ns.pods[name] == nil {
		return
	}
	p := ns.pods[name]
	if c := ns.remove(p); len(c.pods) == 0 {
		m.repellers.remove(c)
	}
	if len(ns.pods) == 0 {
		delete(m.namespaces, namespace)
	}
	switch {
	case p.Node != "":
		m.hosts[p.Node].remove(p)
		m.dropIfEmpty(m.hosts[p.Node])
		tally(m.priorities, p.priority(), -1)
	case p.nominated != "":
		h := m.hosts[p.nominated]
		h.nominees = without(h.nominees, p)
		m.dropIfEmpty(h)
	}
}

func (m *Model) host(name string) *host {
	h := m.hosts[name]
	if h == nil {
		h = &host{name: name}
		m.hosts[name] = h
	}
	return h
}

// hostOf is nil for a pod that is pending, or whose node is gone.
func (m *Model) hostOf(p *Pod) *host {
	if h := m.hosts[p.Node]; h != nil && h.Node != nil {
		return h
	}
	return nil
}

func (m *Model) dropIfEmpty(h *host) {
	if h.Node == nil && len(h.pods)+len(h.nominees) == 0 {
		delete(m.hosts, h.name)
	}
}

func (m *Model) takeSlot() int {
	if last := len(m.spareSlots) - 1; last >= 0 {
		slot := m.spareSlots[last]
		m.spareSlots = m.spareSlots[:last]
		return slot
	}
	m.slots++
	return m.slots - 1
}

// tally keeps no zeros, so that the map holds only what exists.
func tally[K comparable](counts map[K]int, key K, delta int) {
	if counts[key] += delta; counts[key] == 0 {
		delete(counts, key)
	}
}
