package plugins

import (
	"context"
	"slices"

	resourcev1 "k8s.io/api/resource/v1"

	"berth/internal/i18n"
	"berth/internal/scheduling/state"
)

// deviceHoldings knows which pod has which devices, for all the frameworks of a handle.
type deviceHoldings struct {
	snapshot  *state.Snapshot
	claims    *deviceClaims
	allocator *deviceAllocator
	// placed finds devices for the pods that are on a node and have none.
	placed deviceSearch
	// held has what each pod holds, and released what it held last. A pod may be placed more than once.
	held     map[holder][]*holding
	released map[holder]*holding
	// changes counts those to claims and devices. nodeChanged has the count at the last one to a node's own devices,
	// by slot, and allChanged at the last one to any other.
	changes, allChanged int
	nodeChanged         map[int]int
}

func newDeviceHoldings(ctx context.Context, h *Handle, devices *state.Devices, classes state.DeviceClasses) *deviceHoldings {
	d := &deviceHoldings{
		snapshot: h.snapshot, claims: newDeviceClaims(h.snapshot, devices), allocator: newDeviceAllocator(devices, classes, h.snapshot.OlderThan(wholePoolsRelease)),
		placed: newDeviceSearch(ctx), held: map[holder][]*holding{}, released: map[holder]*holding{}, nodeChanged: map[int]int{},
	}
	if d.bookExisting(); devices.UseNodeResources {
		d.placed.noteDoubt(i18n.T("the CPU and memory that devices take from their nodes"))
	}
	for _, m := range h.movesSoFar() {
		d.update(m.pod, m.node, m.delta)
	}
	return d
}

// A holding is the claims of one pod on one node, each with its devices.
type holding struct {
	claims      []*deviceClaim
	allocations []*resourcev1.AllocationResult
	// existing is true for a pod of the snapshot, which always comes back to the same devices.
	existing bool
	// left is the allocator's digest just after the pod last went.
	left uint64
}

// A holder is a pod on a node. The simulator tells of one pod through several copies of it.
type holder struct {
	namespace, name string
	constraints     *state.Constraints
	node            *state.NodeInfo
}

func (at placement) holder() holder {
	return holder{at.pod.Namespace, at.pod.Name, at.pod.Constraints, at.node}
}

func (h *holding) add(claim *deviceClaim, allocation *resourcev1.AllocationResult) {
	h.claims, h.allocations = append(h.claims, claim), append(h.allocations, allocation)
}

// boundWithDevices lists the pods that are on a node and have, or should have, devices there.
func boundWithDevices(snapshot *state.Snapshot) []placement {
	var all []placement
	for members := range snapshot.Classes() {
		if !claimsDevices(snapshot, members.Class) {
			continue
		}
		for p, n := range snapshot.Bound(members.Pods) {
			if len(p.Spec.ResourceClaims) > 0 || slices.ContainsFunc(p.Requests, func(want state.Resource) bool { return n.Allocatable.Of(want.Name) == 0 }) {
				all = append(all, placement{p, n})
			}
		}
	}
	return all
}

// bookExisting takes the devices of the allocated claims. Then it finds some for each bound pod that no claim is
// reserved for, such as one that an earlier step of a plan has placed.
func (d *deviceHoldings) bookExisting() {
	reserved := map[placement]*holding{}
	for _, object := range d.claims.devices.Claims {
		if object.Status.Allocation != nil {
			d.readReservations(d.claims.named(object.Namespace, object.Name), reserved)
		}
	}
	for at, h := range reserved {
		d.hold(at.holder(), h)
	}
	for _, at := range boundWithDevices(d.snapshot) {
		if reserved[at] == nil {
			h := d.newHolding(at)
			h.existing = true
			d.hold(at.holder(), h)
		}
	}
}

// readReservations leaves a claim free if all its pods have gone, as its controller is about to.
func (d *deviceHoldings) readReservations(claim *deviceClaim, reserved map[placement]*holding) {
	snapshot, status := d.snapshot, &claim.object.Status
	claim.kept = len(status.ReservedFor) == 0
	for _, user := range status.ReservedFor {
		isPod := user.APIGroup == "" && user.Resource == "pods"
		switch p := snapshot.Pod(claim.object.Namespace, user.Name); {
		case !isPod, p == nil && snapshot.Objects.SomePods:
			claim.kept = true
		case p == nil, p.Node != "" && snapshot.NodeOf(p) == nil: // it has gone, or goes with its node
		case !d.elsewhere(status.Allocation, p):
			at := placement{p, snapshot.NodeOf(p)} // with no node while it is being bound
			if reserved[at] == nil {
				reserved[at] = &holding{existing: true}
			}
			reserved[at].add(claim, status.Allocation)
		}
	}
	if claim.kept {
		d.book(claim, status.Allocation, 1)
	}
}

// elsewhere reports whether devices are on another node than a pod, which then has only the name of the one that had them.
func (d *deviceHoldings) elsewhere(allocation *resourcev1.AllocationResult, p *state.Pod) bool {
	return p.Node != "" && slices.ContainsFunc(allocation.Devices.Results, func(r resourcev1.DeviceRequestAllocationResult) bool {
		node := d.claims.devices.NodeOfPool(r.Driver, r.Pool)
		return node != "" && node != p.Node
	})
}

func (d *deviceHoldings) newHolding(at placement) *holding {
	stated, _ := d.claims.stated(at.pod)
	return &d.placed.judge(d.allocator, d.claims.withExtended(stated, at.pod, at.node), at.node).holding
}

func (d *deviceHoldings) update(p *state.Pod, n *state.NodeInfo, delta int) {
	at := placement{p, n}.holder()
	switch last := d.released[at]; {
	case p.Nominated(): // it holds room, and no devices
	case delta < 0:
		d.release(at)
	case last != nil && (last.existing || last.left == d.allocator.digest):
		delete(d.released, at)
		d.hold(at, last)
	case claimsDevices(d.snapshot, p.PodClass):
		d.hold(at, d.newHolding(placement{p, n}))
	}
}

func (d *deviceHoldings) hold(at holder, h *holding) {
	d.held[at] = append(d.held[at], h)
	for i, claim := range h.claims {
		if d.use(claim, 1); claim.allocation == nil {
			d.book(claim, h.allocations[i], 1)
		}
	}
}

func (d *deviceHoldings) release(at holder) {
	last := len(d.held[at]) - 1
	if last < 0 {
		return
	}
	h := d.held[at][last]
	d.held[at], d.released[at] = d.held[at][:last], h
	for _, claim := range h.claims {
		if d.use(claim, -1); claim.users == 0 && !claim.kept {
			d.book(claim, claim.allocation, -1)
		}
	}
	h.left = d.allocator.digest
}

func (d *deviceHoldings) use(claim *deviceClaim, delta int) {
	d.changes++
	claim.users, claim.changed = claim.users+delta, d.changes
}

// book gives a claim its devices (+1) or takes them away (-1).
func (d *deviceHoldings) book(claim *deviceClaim, allocation *resourcev1.AllocationResult, delta int) {
	d.changes++
	if claim.allocation = allocation; delta < 0 {
		claim.allocation = nil
	}
	for i := range allocation.Devices.Results {
		result := &allocation.Devices.Results[i]
		d.allocator.book(result, delta)
		if n := d.snapshot.NodeInfo(d.claims.devices.NodeOfPool(result.Driver, result.Pool)); n != nil {
			d.nodeChanged[n.Slot] = d.changes
		} else {
			d.allChanged = d.changes
		}
	}
}

// lastChange is the count of changes when a node's devices, or some claims, last did. An earlier verdict no longer holds.
func (d *deviceHoldings) lastChange(n *state.NodeInfo, claims []*deviceClaim) int {
	last := max(d.allChanged, d.nodeChanged[n.Slot])
	for _, claim := range claims {
		last = max(last, claim.changed)
	}
	return last
}
