package plugins

import (
	"slices"
	"strings"

	"berth/internal/i18n"
	"berth/internal/scheduling/state"
)

// UncheckedVolumes says which volume filters lack the objects that they judge by.
func (f *Framework) UncheckedVolumes() []i18n.Text {
	switch v := f.cycle.volumes; {
	case slices.ContainsFunc(v.claims, func(c *mountedClaim) bool { return c.Phase == state.ClaimUnknown }):
		return []i18n.Text{i18n.T("Berth cannot read volume claims, so where their volumes are is not evaluated")}
	case slices.ContainsFunc(v.claims, v.limitsUnknown):
		return []i18n.Text{i18n.T("Berth cannot read the CSI objects, so attach limits and storage capacity are not evaluated")}
	}
	return nil
}

func (v *Volumes) limitsUnknown(c *mountedClaim) bool {
	return v.storage.CSIUnknown && c.Volume.Driver != ""
}

// uncertainVolumes is the part of Uncertain that the claims mounted so far give. It names the first claim of each kind of doubt.
func (f *Framework) uncertainVolumes() []i18n.Text {
	v := f.cycle.volumes
	var all []i18n.Text
	first := func(applies func(*mountedClaim) bool, text func(name i18n.Public) i18n.Text) {
		if i := slices.IndexFunc(v.claims, applies); i >= 0 {
			all = append(all, text(i18n.Public(v.claims[i].name)))
		}
	}
	if disks := v.pod.InlineDisks(); len(disks) > 0 {
		all = append(all, i18n.T("where the disk of volume %s can be attached, which no claim says", i18n.Public(disks[0].Name)))
	}
	first(func(c *mountedClaim) bool { return c.Phase == state.ClaimUnknown },
		func(name i18n.Public) i18n.Text {
			return i18n.T("the volume of claim %s: Berth cannot read the claim, its volume or its storage class", name)
		})
	if v.pod.Node != "" {
		first(v.unusableOnNamedNode, func(name i18n.Public) i18n.Text {
			return i18n.T("whether claim %s gets a volume on the node that the pod names, which the scheduler does not see to", name)
		})
		return all
	}
	if len(v.claims) == 0 || v.storage.StorageObjects == nil {
		return all
	}
	first(v.limitsUnknown,
		func(name i18n.Public) i18n.Text {
			return i18n.T("the attach limits and storage capacity for claim %s, which Berth cannot read", name)
		})
	first(f.mayLackDriver, func(name i18n.Public) i18n.Text {
		return i18n.T("whether the pod lands on a node that does not run the CSI driver of claim %s", name)
	})
	first(f.placeMatters(), func(name i18n.Public) i18n.Text {
		return i18n.T("where claim %s gets its volume, which is chosen with no regard to the pod", name)
	})
	first(v.mayExhaustCapacity(), func(name i18n.Public) i18n.Text {
		return i18n.T("whether the storage class of claim %s has the capacity for every replica", name)
	})
	first(v.sharedWithUnknownReach, func(name i18n.Public) i18n.Text {
		return i18n.T("which nodes reach the volume that is made for claim %s", name)
	})
	return all
}

func (v *Volumes) unusableOnNamedNode(c *mountedClaim) bool {
	n := v.snapshot.NodeInfo(v.pod.Node)
	return c.request != nil || n != nil && !c.reachable.Has(n)
}

// sharedWithUnknownReach is true of a claim of all replicas whose provisioner is no CSI driver, and so states no topology.
func (v *Volumes) sharedWithUnknownReach(c *mountedClaim) bool {
	return c.request != nil && c.request.class != nil && c.Phase == state.ClaimWaiting && slices.Contains(v.pod.Claims, c.name) &&
		state.DriverOf(c.Class) == "" && !slices.Contains(nodeLocalProvisioners, c.Class.Provisioner)
}

// mayLackDriver is true of a claim that the scheduler would take to a node on which it cannot be mounted.
func (f *Framework) mayLackDriver(c *mountedClaim) bool {
	b, driver := f.cycle.binder, c.Volume.Driver
	if driver == "" || !b.storage.RunsOnSome(driver) || b.requiresDriver(driver) {
		return false
	}
	reached := slices.Clone(memo(&b.withoutDriver, driver, b.nodesWithout))
	if reached.And(c.reachable); c.request != nil {
		reached.And(c.request.provisionable)
	}
	return reached.Intersects(f.isEligible)
}

// nodesWithout is those whose CSINode does not list a driver.
func (b *binder) nodesWithout(driver string) state.Bitset {
	return b.snapshot.NodeSet(state.Where(b.snapshot.Nodes(), func(n *state.NodeInfo) bool {
		csiNode := b.storage.CSINode(n.Name)
		return csiNode != nil && driverOn(csiNode, driver) == nil
	})...)
}

func (v *Volumes) claimsByRequest() map[*volumeRequest]int64 {
	counts := map[*volumeRequest]int64{}
	for _, c := range v.claims {
		counts[c.request]++
	}
	return counts
}

// mayExhaustCapacity finds claims that each fit the reported capacity, which is all that the scheduler checks, and not together.
func (v *Volumes) mayExhaustCapacity() func(*mountedClaim) bool {
	counts := v.claimsByRequest()
	return func(c *mountedClaim) bool {
		return c.request != nil && c.request.room > 0 && len(c.request.groups) == 0 && counts[c.request] > c.request.room
	}
}

// placeMatters finds claims that are bound as soon as they are made, in one of several places that are not all as good.
func (f *Framework) placeMatters() func(*mountedClaim) bool {
	v := f.cycle.volumes
	counts, judged := v.claimsByRequest(), map[*volumeRequest]bool{}
	return func(c *mountedClaim) bool {
		if c.Phase != state.ClaimImmediate || c.request == nil || judged[c.request] {
			return false
		}
		judged[c.request] = true
		places := v.placesOf(c.request)
		if len(places) < 2 {
			return false
		}
		return c.ephemeral || f.placedByOtherPods() || v.otherwiseTied(c) ||
			slices.ContainsFunc(places, func(nodes state.Bitset) bool { return !f.hasRoom(nodes, counts[c.request]) })
	}
}

// placesOf lists the distinct sets of nodes that a request's volume could be tied to.
func (v *Volumes) placesOf(r *volumeRequest) []state.Bitset {
	var places []state.Bitset
	seen := map[*uint64]bool{}
	add := func(nodes state.Bitset) {
		if !seen[&nodes[0]] {
			seen[&nodes[0]], places = true, append(places, nodes)
		}
	}
	for _, group := range r.groups {
		add(group.nodes)
	}
	for _, n := range v.snapshot.Nodes() {
		if r.provisionable.Has(n) {
			add(v.nodesMatching(v.provisionedAffinity(r.class, n)))
		}
	}
	return places
}

func (f *Framework) placedByOtherPods() bool {
	pod := f.cycle.pod
	return len(pod.Affinity)+len(pod.AntiAffinity)+len(pod.HostPorts()) > 0 || hasHardSpread(pod)
}

// otherwiseTied reports whether the pod of a claim has another that not every node can have.
func (v *Volumes) otherwiseTied(c *mountedClaim) bool {
	return slices.ContainsFunc(v.mountedWith(c), func(other *mountedClaim) bool {
		return other != c && (other.request != nil || other.NodeAffinity != nil || len(other.Zones) > 0)
	})
}

// mountedWith lists the shared claims and those of the same replica, whose names end alike.
func (v *Volumes) mountedWith(c *mountedClaim) []*mountedClaim {
	ordinal := c.name[max(0, strings.LastIndexByte(c.name, '-')):]
	return slices.DeleteFunc(slices.Clone(v.claims), func(other *mountedClaim) bool {
		return !strings.HasSuffix(other.name, ordinal) && !slices.ContainsFunc(v.Shared, func(m Mount) bool { return m.claim == other })
	})
}

// hasRoom reports whether so many more pods fit some nodes.
func (f *Framework) hasRoom(nodes state.Bitset, pods int64) bool {
	for slot := range nodes.All() {
		if n := f.cycle.snapshot.NodeAt(slot); pods > 0 && f.isEligible.Has(n) && f.fitsButForClaims(n) {
			pods -= f.Capacity(n)
		}
	}
	return pods <= 0
}

func (f *Framework) fitsButForClaims(n *state.NodeInfo) bool {
	return !slices.ContainsFunc(f.dynamic, func(one registered) bool {
		return one.plugin != VolumeBinding && one.plugin != VolumeZone && !one.passes(n)
	})
}
