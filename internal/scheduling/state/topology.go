package state

import (
	"slices"
)

// NoDomain is the domain of the nodes that lack a topology's key.
const NoDomain = -1

// A Topology numbers the values that nodes have for one label key.
type Topology struct {
	Key string
	// Values is indexed by domain.
	Values []string
	// PerNode is true where no two nodes share a value, as with host names.
	PerNode bool

	// Labelled is the nodes that have the key.
	Labelled Bitset

	domainOfSlot  []int32
	domainOfValue map[string]int32
	// slots lists the nodes without the key, then those of each domain.
	slots [][]int32
	// sets has the same for the domains that are large enough to be worth a set.
	sets map[int]Bitset
}

// A Domain is the nodes that have one value of a topology's key, or that lack the key.
type Domain struct {
	Topology *Topology
	Index    int
}

// Slots lists the domain's nodes, in the order of their names.
func (d Domain) Slots() []int32 { return d.Topology.slots[d.Index+1] }

// RemoveFrom takes the domain's nodes out of a set.
func (d Domain) RemoveFrom(nodes Bitset) {
	if len(d.Slots()) >= wordSize {
		nodes.AndNot(d.Topology.sets[d.Index])
		return
	}
	for _, slot := range d.Slots() {
		nodes.Clear(int(slot))
	}
}

func (d Domain) intersects(nodes Bitset) bool {
	if len(d.Slots()) >= wordSize {
		return nodes.Intersects(d.Topology.sets[d.Index])
	}
	return slices.ContainsFunc(d.Slots(), func(slot int32) bool { return nodes.Test(int(slot)) })
}

// CountDomains counts the domains that a set of nodes reaches into. Each of those nodes must have the key.
func (t *Topology) CountDomains(nodes Bitset) (count int) {
	if t.PerNode {
		return nodes.Count()
	}
	for index := range t.Values {
		if (Domain{t, index}).intersects(nodes) {
			count++
		}
	}
	return count
}

// Topology divides the nodes by a label.
func (s *Snapshot) Topology(key string) *Topology {
	if known, found := s.layout.topologies.Load(key); found {
		return known.(*Topology)
	}
	if key != "" && s.CountLabelled(key) == 0 { // a key that is still being typed is not worth keeping
		unused := *s.Topology("")
		unused.Key = key
		return &unused
	}
	t, _ := s.layout.topologies.LoadOrStore(key, s.newTopology(key))
	return t.(*Topology)
}

// SharedTopology is Topology, but may still have the nodes that have been removed. A fork that removes some need not make it again.
func (s *Snapshot) SharedTopology(key string) *Topology { return s.withRemovedNodes().Topology(key) }

func (s *Snapshot) newTopology(key string) *Topology {
	t := &Topology{
		Key: key, PerNode: true, Labelled: s.NodeSet(),
		domainOfSlot: make([]int32, s.Slots()), domainOfValue: map[string]int32{}, slots: [][]int32{nil}, sets: map[int]Bitset{},
	}
	for _, n := range s.Nodes() {
		domain := int32(NoDomain)
		if value, found := n.Object.Labels[key]; found {
			domain = t.number(value)
			t.Labelled.Set(n.Slot)
		}
		t.domainOfSlot[n.Slot] = domain
		t.slots[domain+1] = append(t.slots[domain+1], int32(n.Slot))
	}
	for at, slots := range t.slots {
		if len(slots) >= wordSize {
			set := s.NodeSet()
			for _, slot := range slots {
				set.Set(int(slot))
			}
			t.sets[at-1] = set
		}
	}
	return t
}

func (t *Topology) number(value string) int32 {
	domain, found := t.domainOfValue[value]
	if found {
		t.PerNode = false
		return domain
	}
	domain = int32(len(t.Values))
	t.domainOfValue[value], t.Values, t.slots = domain, append(t.Values, value), append(t.slots, nil)
	return domain
}

// DomainOf gives a node's domain, whose index is NoDomain if the node lacks the key.
func (t *Topology) DomainOf(n *NodeInfo) Domain { return Domain{t, int(t.domainOfSlot[n.Slot])} }

// Covers reports whether a node has the key.
func (t *Topology) Covers(n *NodeInfo) bool { return t.domainOfSlot[n.Slot] != NoDomain }

// NodesWith lists the nodes that have a label, by name. It is nil if there are none.
func (s *Snapshot) NodesWith(key, value string) []*NodeInfo {
	if s.CountLabelled(key) == 0 {
		return nil
	}
	t := s.SharedTopology(key)
	domain, found := t.domainOfValue[value]
	if !found {
		return nil
	}
	var nodes []*NodeInfo
	for _, slot := range (Domain{t, int(domain)}).Slots() {
		if s.existingNode(int(slot)) != nil {
			nodes = append(nodes, s.NodeAt(int(slot)))
		}
	}
	return nodes
}
