package placement

import "slices"

// A hostSet has one bit for each slot of a model.
type hostSet []uint64

func (m *Model) noHosts() hostSet { return make(hostSet, (m.slots+63)/64) }

func (m *Model) allHosts() hostSet { return slices.Repeat(hostSet{^uint64(0)}, (m.slots+63)/64) }

func (m *Model) hostsWhere(holds func(*host) bool) hostSet {
	set := m.noHosts()
	for _, h := range m.nodes {
		if holds(h) {
			set.add(h)
		}
	}
	return set
}

func (s hostSet) add(h *host) { s[h.slot/64] |= 1 << (h.slot % 64) }

func (s hostSet) has(h *host) bool { return s[h.slot/64]&(1<<(h.slot%64)) != 0 }

func (s hostSet) unite(other hostSet) {
	for i := range s {
		s[i] |= other[i]
	}
}

func (s hostSet) intersect(other hostSet) {
	for i := range s {
		s[i] &= other[i]
	}
}

// where keeps the hosts for which something holds, in their order.
func where(hosts []*host, holds func(*host) bool) []*host {
	var kept []*host
	for i, h := range hosts {
		if holds(h) {
			kept = append(slices.Grow(kept, len(hosts)-i), h) // one allocation, at the first that holds
		}
	}
	return kept
}
