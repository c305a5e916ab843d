package plugins

import (
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	resourcev1 "k8s.io/api/resource/v1"
	"k8s.io/component-helpers/scheduling/corev1/nodeaffinity"

	"berth/internal/i18n"
	"berth/internal/scheduling/state"
)

// allocationPatience is the time that a deviceSearch may take in all. One search can be exponential.
const allocationPatience = 3 * time.Second

// A deviceSearch finds devices for claims, node after node.
type deviceSearch struct {
	// ctx ends the searches, which are made as nodes are asked about.
	ctx      context.Context
	patience time.Duration
	// doubt is the first thing met that could not be evaluated.
	doubt i18n.Text
}

func newDeviceSearch(ctx context.Context) deviceSearch {
	return deviceSearch{ctx: ctx, patience: allocationPatience}
}

func (s *deviceSearch) noteDoubt(doubt i18n.Text) {
	if s.doubt.IsZero() {
		s.doubt = doubt
	}
}

// judge gives what some claims would get on a node.
func (s *deviceSearch) judge(a *deviceAllocator, claims []*deviceClaim, n *state.NodeInfo) *deviceVerdict {
	var open []*resourcev1.ResourceClaim
	for _, claim := range claims {
		if failure := a.rulesOut(claim, n); !failure.IsZero() {
			return &deviceVerdict{failure: failure}
		}
		if claim.allocation == nil {
			open = append(open, claim.object)
		}
	}
	results, failure := s.allocate(a, open, n)
	if len(results) < len(open) {
		return &deviceVerdict{failure: failure}
	}
	verdict := &deviceVerdict{}
	for _, claim := range claims {
		allocation := claim.allocation
		if allocation == nil {
			allocation, results = &results[0], results[1:]
		}
		verdict.add(claim, allocation)
		if slices.ContainsFunc(allocation.Devices.Results, func(r resourcev1.DeviceRequestAllocationResult) bool { return len(r.BindingConditions) > 0 }) {
			s.noteDoubt(i18n.T("the binding conditions of devices, which their driver must meet"))
		}
	}
	return verdict
}

// rulesOut gives what can be said against a node without a search.
func (a *deviceAllocator) rulesOut(claim *deviceClaim, n *state.NodeInfo) i18n.Text {
	if claim.allocation == nil {
		for _, name := range requestedClasses(claim.object) {
			if a.classes[name] == nil {
				return i18n.T("there is no DeviceClass named %s", i18n.Public(name))
			}
		}
		return i18n.Text{}
	}
	if claim.users >= resourcev1.ResourceClaimReservedForMaxSize {
		return i18n.T("the ResourceClaim %s is in use by as many pods as it may be", i18n.Public(claim.object.Name))
	}
	if selector := claim.allocation.NodeSelector; selector != nil {
		if matches, _ := nodeaffinity.NewLazyErrorNodeSelector(selector).Match(n.Object); !matches {
			return i18n.T("the devices of the ResourceClaim %s cannot be reached from the node", i18n.Public(claim.object.Name))
		}
	}
	return i18n.Text{}
}

// allocate gives no results and no failure for a search that did not end, which lets the node pass.
func (s *deviceSearch) allocate(a *deviceAllocator, open []*resourcev1.ResourceClaim, n *state.NodeInfo) ([]resourcev1.AllocationResult, i18n.Text) {
	if len(open) == 0 {
		return nil, i18n.Text{}
	}
	results, err := a.allocate(s.ctx, n, open, &s.patience)
	switch {
	case errors.Is(err, context.DeadlineExceeded), errors.Is(err, context.Canceled):
		s.noteDoubt(i18n.T("a search for devices that took too long"))
		return nil, i18n.Text{}
	case err != nil:
		// The scheduler gives up on the pod if it gets as far as this node.
		s.noteDoubt(i18n.T("a device claim that cannot be evaluated on every node"))
		return nil, i18n.T("the device claims cannot be evaluated: %s", err.Error()).Or(i18n.T("the device claims cannot be evaluated"))
	case results == nil:
		var classes []string
		for _, claim := range open {
			classes = append(classes, requestedClasses(claim)...)
		}
		slices.Sort(classes)
		return nil, i18n.T("the node has too few free devices of %s that suit the pod", i18n.Public(strings.Join(slices.Compact(classes), ", ")))
	}
	return results, i18n.Text{}
}
