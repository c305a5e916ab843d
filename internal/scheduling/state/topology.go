package state

// NoDomain is the domain of the nodes that lack a topology's key.
const NoDomain = -1

// A Topology numbers the values that nodes have for one label key.
type Topology struct {
	Key string
	// Values is indexed by domain.
	Values []string
	// PerNode is true where no two nodes share a value, as with host names.
	PerNode bool

	domainOfSlot  []int32
	domainOfValue map[string]int32
	// slots lists the nodes without the key, then those of each domain.
	slots [][]int32
}

// A Domain is the nodes that have one value of a topology's key, or that lack the key.
type Domain struct {
	Topology *Topology
	Index    int
}

// Slots lists the domain's nodes, in the order of their names.
func (d Domain) Slots() []int32 { return d.Topology.slots[d.Index+1] }

// Topology divides the nodes by a label.
func (s *Snapshot) Topology(key string) *Topology {
	if known, found := s.names.topologies.Load(key); found {
		return known.(*Topology)
	}
	t := &Topology{Key: key, PerNode: true, domainOfSlot: make([]int32, s.Slots()), domainOfValue: map[string]int32{}, slots: [][]int32{nil}}
	for _, n := range s.Nodes() {
		domain := int32(NoDomain)
		if value, found := n.Object.Labels[key]; found {
			domain = t.number(value)
		}
		t.domainOfSlot[n.Slot] = domain
		t.slots[domain+1] = append(t.slots[domain+1], int32(n.Slot))
	}
	if len(t.Values) > 0 { // a key that is still being typed is not worth keeping
		s.names.topologies.Store(key, t)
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

// NodesWith lists the nodes that have a label, by name.
func (s *Snapshot) NodesWith(key, value string) []*NodeInfo {
	if s.CountLabelled(key) == 0 {
		return nil
	}
	t := s.Topology(key)
	domain, found := t.domainOfValue[value]
	if !found {
		return nil
	}
	slots := Domain{t, int(domain)}.Slots()
	nodes := make([]*NodeInfo, len(slots))
	for i, slot := range slots {
		nodes[i] = s.infos.bySlot[slot]
	}
	return nodes
}
