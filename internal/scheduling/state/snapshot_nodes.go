package state

import (
	"cmp"
	"iter"
	"maps"
	"reflect"
	"slices"
	"strings"
)

// Nodes lists the nodes by name.
func (s *Snapshot) Nodes() []*NodeInfo { return s.infos.byName }

// NodeInfo is nil for a name that neither a node nor a pod has.
func (s *Snapshot) NodeInfo(name string) *NodeInfo {
	if slot, found := s.names.slots[name]; found {
		return s.infos.bySlot[slot]
	}
	return nil
}

// NodeAt gives the node of a slot that a set of nodes holds.
func (s *Snapshot) NodeAt(slot int) *NodeInfo { return s.infos.bySlot[slot] }

// NodeOf is nil for a pod that is pending, or whose node is gone.
func (s *Snapshot) NodeOf(p *Pod) *NodeInfo {
	if n := s.NodeInfo(p.Node); n != nil && n.Node != nil {
		return n
	}
	return nil
}

// Bound yields each of the pods that is on a node, with that node.
func (s *Snapshot) Bound(pods []*Pod) iter.Seq2[*Pod, *NodeInfo] {
	return func(yield func(*Pod, *NodeInfo) bool) {
		for _, p := range pods {
			if n := s.NodeOf(p); n != nil && !yield(p, n) {
				return
			}
		}
	}
}

// Slots is the length of an array that is indexed by NodeInfo.Slot.
func (s *Snapshot) Slots() int { return len(s.infos.bySlot) }

// LabelKeys yields each key that some node has.
func (s *Snapshot) LabelKeys() iter.Seq[string] { return maps.Keys(s.labels.keys) }

// CountLabelled counts the nodes that have a key.
func (s *Snapshot) CountLabelled(key string) int { return s.labels.keys[key] }

// HasPodBelow reports whether a pod of a lower priority than this is bound to any node.
func (s *Snapshot) HasPodBelow(priority int32) bool {
	for other := range s.infos.priorities {
		if other < priority {
			return true
		}
	}
	return false
}

// SetNode adds or replaces a node. It reports whether the node is new, or has other labels, taints or cordon.
func (s *Snapshot) SetNode(node *Node) bool {
	n := s.writableNode(node.Object.Name)
	if n.Node == nil {
		at, _ := s.findNode(n.Name)
		s.infos.byName = slices.Insert(s.infos.byName, at, n)
	}
	relabelled := n.Node == nil || !maps.Equal(n.Object.Labels, node.Object.Labels)
	changed := relabelled || !reflect.DeepEqual(n.Object.Spec, node.Object.Spec)
	if relabelled {
		s.countLabels(n.Node, -1)
		s.countLabels(node, 1)
		s.layout, s.beforeRemovals = &layout{}, nil
	}
	if !reflect.DeepEqual(n.Node, node) {
		s.versions = s.versions.withChanged(n.Slot)
	}
	n.Node = node
	n.setAllocatable(node.Allocatable)
	return changed
}

// RemoveNode forgets a node. Its pods stay until they are removed too.
func (s *Snapshot) RemoveNode(name string) {
	if s.beforeRemovals == nil {
		s.beforeRemovals = s.Fork()
	}
	s.removeNode(name)
}

// withRemovedNodes is the snapshot before RemoveNode. Its layout serves this one too, so forks that only remove nodes share one.
func (s *Snapshot) withRemovedNodes() *Snapshot { return cmp.Or(s.beforeRemovals, s) }

func (s *Snapshot) removeNode(name string) {
	at, found := s.findNode(name)
	if !found {
		return
	}
	n := s.writableNode(name)
	s.infos.byName = slices.Delete(s.infos.byName, at, at+1)
	s.countLabels(n.Node, -1)
	n.Node, s.layout, s.versions = nil, &layout{}, s.versions.withChanged(n.Slot)
	s.dropIfEmpty(n)
}

func (s *Snapshot) findNode(name string) (int, bool) {
	return slices.BinarySearchFunc(s.infos.byName, name, func(n *NodeInfo, name string) int { return strings.Compare(n.Name, name) })
}

func (s *Snapshot) countLabels(node *Node, delta int) {
	if node == nil {
		return
	}
	if s.labels.generation != s.generation {
		s.labels = &nodeLabels{s.generation, maps.Clone(s.labels.keys)}
	}
	for key := range node.Object.Labels {
		tally(s.labels.keys, key, delta)
	}
}

// writableNode gives this snapshot's own NodeInfo of that name, and leaves s.infos writable too.
func (s *Snapshot) writableNode(name string) *NodeInfo {
	infos, n := s.writableInfos(), s.NodeInfo(name)
	switch {
	case n == nil:
		n = &NodeInfo{Name: name, Slot: s.takeSlot(name), generation: s.generation}
	case n.generation != s.generation:
		n = n.clone(s.generation)
		if at, found := s.findNode(name); found {
			infos.byName[at] = n
		}
	}
	infos.bySlot[n.Slot] = n
	return n
}

func (s *Snapshot) takeSlot(name string) int {
	names, slot := s.writableNames(), s.Slots()
	if last := len(names.spareSlots) - 1; last >= 0 {
		slot, names.spareSlots = names.spareSlots[last], names.spareSlots[:last]
	} else {
		s.infos.bySlot = append(s.infos.bySlot, nil)
	}
	names.slots[name], s.layout, s.beforeRemovals = slot, &layout{}, nil
	return slot
}

func (s *Snapshot) dropIfEmpty(n *NodeInfo) {
	if n.Node == nil && len(n.Pods)+len(n.NominatedPods) == 0 {
		names := s.writableNames()
		delete(names.slots, n.Name)
		names.spareSlots = append(names.spareSlots, n.Slot)
		s.infos.bySlot[n.Slot] = nil
	}
}
