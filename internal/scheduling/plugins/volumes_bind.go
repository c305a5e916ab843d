package plugins

import (
	"encoding/binary"
	"slices"

	"berth/internal/scheduling/state"
)

// A binder holds claims as they stand in a simulation, for all the frameworks that take part in it.
type binder struct {
	handle    *Handle
	snapshot  *state.Snapshot
	storage   *state.Storage
	all, none state.Bitset
	// byName has the claims that outlive their pod, by namespace and name.
	byName map[[2]string]*mountedClaim
	// rebindings counts the bindings that have been made or taken back.
	rebindings int
	// users is by namespace and name.
	users    map[[2]string]*claimUsers
	attached attachments

	classes       map[string]*staticVolumes
	requests      map[requestKey]*volumeRequest
	provisionings map[provisioningKey]provisioning
	sets          map[string]*requestSet
	withoutDriver map[string]state.Bitset
}

func newBinder(h *Handle) *binder {
	return &binder{handle: h, snapshot: h.snapshot, storage: &h.snapshot.Objects.Storage, all: h.all, none: h.snapshot.NodeSet(), byName: map[[2]string]*mountedClaim{}}
}

// A requestSet is the unbound claims of one pod, which compete for a node's static volumes.
type requestSet struct {
	requests []*volumeRequest
	// nodes can serve them all.
	nodes state.Bitset
}

func (b *binder) requestSetOf(unbound []*mountedClaim) *requestSet {
	var key []byte
	for _, c := range unbound {
		key = binary.AppendUvarint(key, uint64(c.request.id))
	}
	return memo(&b.sets, string(key), func(string) *requestSet {
		set := &requestSet{nodes: slices.Clone(b.all)}
		for _, c := range unbound {
			set.requests, c.request.sets = append(set.requests, c.request), append(c.request.sets, set)
			set.nodes.And(c.request.provisionable)
		}
		for _, r := range set.requests {
			for slot := range r.groupsOn {
				set.judge(slot)
			}
		}
		return set
	})
}

// match gives each request a static volume, or nil for one to be provisioned. It stops at the first that can have neither.
func (s *requestSet) match(slot int) (volumes []*staticVolume) {
	for _, r := range s.requests {
		volume := r.smallestOn(slot, volumes)
		if volume == nil && !r.provisionable.Test(slot) {
			break
		}
		volumes = append(volumes, volume)
	}
	return volumes
}

func (s *requestSet) judge(slot int) { s.nodes.SetTo(slot, len(s.match(slot)) == len(s.requests)) }

func (s *staticVolume) setTaken(taken bool) {
	s.taken = taken
	for _, at := range s.places {
		if at.group.free.SetTo(at.index, !taken); taken {
			at.group.left--
		} else {
			at.group.left++
		}
	}
	for _, at := range s.places {
		for _, set := range at.group.request.sets {
			if at.group.left > len(set.requests) { // with or without this one, there is a volume for every claim
				continue
			}
			for _, slot := range at.group.slots {
				set.judge(slot)
			}
		}
	}
}

// Bind gives the claims in use that have no volume their volumes, for a pod on this node. They keep those
// when the pod has gone. It returns the bindings and what takes them back, which are nil if nothing changed.
func (v *Volumes) Bind(n *state.NodeInfo) (bindings []*state.Binding, undo func()) {
	unbound := unboundClaims(v.replicas[0])
	if len(unbound) == 0 || v.pod.Node != "" {
		return nil, nil
	}
	volumes := v.requestSetOf(unbound).match(n.Slot)
	before := make([]mountedClaim, len(volumes))
	for i, volume := range volumes {
		before[i] = *unbound[i]
		bindings = append(bindings, v.bind(unbound[i], volume, n))
	}
	v.rebound(n)
	return bindings, func() {
		for i, volume := range volumes {
			if *unbound[i] = before[i]; volume != nil {
				volume.setTaken(false)
			}
		}
		v.rebound(n)
	}
}

func (v *Volumes) bind(c *mountedClaim, volume *staticVolume, n *state.NodeInfo) *state.Binding {
	b := &state.Binding{Namespace: v.pod.Namespace}
	if volume != nil {
		volume.setTaken(true)
		b.Claim, b.Volume = v.storage.BoundClaim(c.Object, volume.PersistentVolume), volume.Name
	} else {
		b.Claim = state.Claim{
			NodeAffinity: v.provisionedAffinity(c.Class, n), ReadWriteOncePod: c.ReadWriteOncePod, SingleNode: c.SingleNode, Volume: c.Volume,
		}
	}
	if !c.ephemeral {
		b.Name = c.name
		v.setClaim(c, b.Claim)
	}
	return b
}

func (v *Volumes) rebound(n *state.NodeInfo) {
	v.Use(v.replicas...)
	delete(v.attached.nodes, n.Slot)
	v.rebindings++
}
