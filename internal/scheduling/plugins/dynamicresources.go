package plugins

import (
	"context"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	resourcev1 "k8s.io/api/resource/v1"

	"berth/internal/i18n"
	"berth/internal/scheduling/state"
)

// dynamicResources wants the node to reach the devices of the pod's allocated claims, and to have free ones for the rest.
type dynamicResources struct {
	*deviceHoldings
	pod    *state.Pod
	search deviceSearch
	// stated is the claims of the pod's spec, and lack why it cannot have them on any node.
	stated []*deviceClaim
	lack   i18n.Text
	// verdicts is by slot.
	verdicts map[int]*deviceVerdict
}

// A deviceVerdict is what a pod would get on a node.
type deviceVerdict struct {
	holding
	// failure is zero if the node passes.
	failure i18n.Text
	// changes is the count of the holdings when it was reached.
	changes int
}

func newDynamicResources(ctx context.Context, c *cycleState) filter {
	if c.pod.Node != "" || !claimsDevices(c.snapshot, c.pod.PodClass) {
		return nil
	}
	classes, devices := deviceClasses(c.snapshot), readDevices(c.snapshot)
	if classes == nil || devices == nil || needsUnknownClaims(c, devices) {
		return nil
	}
	if c.holdings == nil {
		c.holdings = newDeviceHoldings(ctx, c.Handle, devices, classes)
	}
	f := &dynamicResources{deviceHoldings: c.holdings, pod: c.pod, search: newDeviceSearch(ctx), verdicts: map[int]*deviceVerdict{}}
	f.stated, f.lack = f.claims.stated(c.pod)
	c.devices = f
	return f
}

func readDevices(snapshot *state.Snapshot) *state.Devices {
	if read := snapshot.Objects.Devices.Rest; read != nil {
		return read()
	}
	return nil
}

// needsUnknownClaims is false where no pod could have a claim that was not read, as in files that hold none.
func needsUnknownClaims(c *cycleState, devices *state.Devices) bool {
	if slices.ContainsFunc(c.pod.Spec.ResourceClaims, func(entry corev1.PodResourceClaim) bool {
		return entry.ResourceClaimName != nil && devices.ClaimsUnknown || entry.ResourceClaimName == nil && devices.Template == nil
	}) {
		return true
	}
	return devices.ClaimsUnknown && (c.snapshot.Objects.SomePods || c.anyHoldsDevices())
}

// doubt is the first thing met that could not be evaluated, for the pods on nodes or for this one.
func (f *dynamicResources) doubt() i18n.Text {
	if doubt := f.placed.doubt; !doubt.IsZero() {
		return doubt
	}
	return f.search.doubt
}

func (f *dynamicResources) verdict(n *state.NodeInfo) *deviceVerdict {
	if !f.lack.IsZero() {
		return &deviceVerdict{failure: f.lack}
	}
	verdict := f.verdicts[n.Slot]
	if verdict == nil || verdict.changes < f.lastChange(n, f.stated) {
		verdict = f.search.judge(f.allocator, f.claims.withExtended(f.stated, f.pod, n), n)
		f.verdicts[n.Slot], verdict.changes = verdict, f.changes
	}
	return verdict
}

func (f *dynamicResources) passes(n *state.NodeInfo) bool { return f.verdict(n).failure.IsZero() }

// full is never true where a pod that leaves another node can help.
func (f *dynamicResources) full(n *state.NodeInfo) bool {
	shares := func(entry corev1.PodResourceClaim) bool { return entry.ResourceClaimName != nil }
	return f.claims.devices.AllLocal() && !slices.ContainsFunc(f.pod.Spec.ResourceClaims, shares) && !f.passes(n)
}

func (f *dynamicResources) reasonKey(n *state.NodeInfo) string { return f.verdict(n).failure.String() }

func (f *dynamicResources) reason(n *state.NodeInfo) Reason {
	return Reason{Message: f.verdict(n).failure}
}

// HasDevices reports whether a node can serve the pod's device claims as pods stand now. The scheduler preempts
// only on such a node, since it does not count on the devices of its victims.
func (f *Framework) HasDevices(n *state.NodeInfo) bool {
	return f.cycle.devices == nil || f.cycle.devices.passes(n)
}

// firstAvailableRelease is the first whose scheduler scores the alternatives of a device request.
const firstAvailableRelease = 35

func scoreDynamicResources(_ context.Context, c *cycleState) scorer {
	if c.devices == nil || c.snapshot.OlderThan(firstAvailableRelease) {
		return nil
	}
	return deviceScore{c.devices.verdict}
}

// deviceScore prefers the nodes on which requests get the earliest of their alternatives.
type deviceScore struct {
	verdict func(*state.NodeInfo) *deviceVerdict
}

func (s deviceScore) score(nodes []*state.NodeInfo, into []int64) {
	clear(into)
	for i, n := range nodes {
		verdict := s.verdict(n)
		for at, claim := range verdict.claims {
			for _, request := range claim.object.Spec.Devices.Requests {
				into[i] += rankOfAlternative(&request, verdict.allocations[at])
			}
		}
	}
	scaleToHighest(into)
}

func rankOfAlternative(request *resourcev1.DeviceRequest, allocation *resourcev1.AllocationResult) int64 {
	for i, alternative := range request.FirstAvailable {
		if slices.ContainsFunc(allocation.Devices.Results, func(r resourcev1.DeviceRequestAllocationResult) bool {
			parent, name, _ := strings.Cut(r.Request, "/")
			return parent == request.Name && name == alternative.Name
		}) {
			return int64(resourcev1.FirstAvailableDeviceRequestMaxSize - i)
		}
	}
	return 0
}
