package plugins

import (
	"math"
	"slices"

	"berth/internal/scheduling/state"
)

// SurelyTakes reports whether so many more such pods each find free room, whichever nodes the scheduler chooses and
// whichever pods leave meanwhile. It is a bound: false says nothing.
func (f *Framework) SurelyTakes(pods int) bool {
	perNode, wide, bounded := f.exclusions()
	if !bounded {
		return false
	}
	// One domain of a spread is always open, so it is enough that each could take them all.
	if wide == nil {
		room := 0
		for slot := range f.EligibleSet().All() {
			if room += min(perNode, f.sureRoomOn(f.cycle.snapshot.NodeAt(slot))); room >= pods {
				return true
			}
		}
		return false
	}
	domains := 0
	for index := range wide.counts.Values {
		room, counted := 0, false
		for _, slot := range (state.Domain{Topology: wide.counts.Topology, Index: index}).Slots() {
			if wide.included.Test(int(slot)) { // the topology may still have nodes that are gone
				if counted, room = true, room+min(perNode, f.sureRoomOn(f.cycle.snapshot.NodeAt(int(slot)))); room >= pods {
					domains++
					break
				}
			}
		}
		if counted && room < pods {
			return false
		}
	}
	return domains > 0
}

// exclusions says how one such pod keeps the next away: by a limit for each node, and by one spread over wider
// domains. bounded is false if it does so in another way too.
func (f *Framework) exclusions() (perNode int, wide *hardSpread, bounded bool) {
	snapshot, pod := f.cycle.snapshot, f.cycle.pod
	contended := func(m Mount) bool {
		return m.claim.Phase != state.ClaimBound || m.claim.SingleNode || m.claim.ReadWriteOncePod
	}
	if pod.Node != "" || len(pod.Affinity)+len(pod.Spec.Volumes) > 0 || f.cycle.devices != nil || slices.ContainsFunc(f.Volumes().Shared, contended) {
		return 0, nil, false
	}
	if perNode = math.MaxInt; len(pod.HostPorts()) > 0 {
		perNode = 1
	}
	for _, term := range pod.AntiAffinity {
		if !snapshot.TermMatches(term, pod.Namespace, pod.PodClass) {
			continue
		}
		if perNode = 1; !snapshot.Topology(term.TopologyKey).PerNode {
			return 0, nil, false
		}
	}
	for _, s := range f.hardSpreads() {
		switch {
		case s.counts.PerNode:
			perNode = 1
		case wide != nil || s.floored:
			return 0, nil, false
		default:
			wide = s
		}
	}
	return perNode, wide, true
}

func (f *Framework) hardSpreads() []*hardSpread {
	for _, one := range f.dynamic {
		if filter, is := one.filter.(*podTopologySpread); is {
			return filter.spreads
		}
	}
	return nil
}

// sureRoomOn is how many such pods a node has the resources for, if only a spread over wider domains can close it.
func (f *Framework) sureRoomOn(n *state.NodeInfo) int {
	closed := !f.EligibleSet().Has(n) || len(n.NominatedPods) > 0 ||
		slices.ContainsFunc(f.dynamic, func(one registered) bool { return one.plugin != PodTopologySpread && !one.passes(n) }) ||
		slices.ContainsFunc(f.hardSpreads(), func(s *hardSpread) bool { return !s.counts.Covers(n) || s.counts.PerNode && s.counts.around(n) > 0 })
	if closed {
		return 0
	}
	return int(f.Capacity(n))
}
