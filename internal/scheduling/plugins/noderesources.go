package plugins

import (
	"context"
	"math"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"berth/internal/i18n"
	"berth/internal/scheduling/state"
)

// nodeResources wants each of the pod's requests to be free. Being one more pod is a request too.
type nodeResources struct {
	handle *Handle
	*state.Constraints
	// byClass is the requests that a DeviceClass serves on the nodes that do not advertise them.
	byClass []corev1.ResourceName
}

func newNodeResources(_ context.Context, c *cycleState) filter {
	f := &nodeResources{handle: c.Handle, Constraints: c.pod.Constraints}
	for _, want := range f.OtherRequests {
		if c.pod.Node == "" && servingClass(c.snapshot, want.Name) != nil {
			f.byClass = append(f.byClass, want.Name)
		}
	}
	return f
}

func (f *nodeResources) full(n *state.NodeInfo) bool { return !f.passes(n) }

func (f *nodeResources) free(n *state.NodeInfo, name corev1.ResourceName) int64 {
	has := n.Allocatable.Of(name)
	if has == 0 && slices.Contains(f.byClass, name) {
		return math.MaxInt64 // DynamicResources judges it
	}
	return has - f.handle.usage(n).Requested(name)
}

func (f *nodeResources) passes(n *state.NodeInfo) bool {
	for _, want := range f.OtherRequests {
		if want.Value > f.free(n, want.Name) {
			return false
		}
	}
	return f.handle.usage(n).Room().Holds(f.Compute)
}

// capacity is how many such pods a node has room for.
func (f *nodeResources) capacity(n *state.NodeInfo) int64 {
	const plenty = 1 << 20
	capacity := int64(plenty)
	for _, want := range f.Requests {
		capacity = min(capacity, f.free(n, want.Name)/want.Value)
	}
	return max(capacity, 0)
}

func (f *nodeResources) reasonKey(n *state.NodeInfo) string {
	var key []byte
	for i, want := range f.Requests {
		switch {
		case want.Value <= f.free(n, want.Name):
		case want.Value > n.Allocatable.Of(want.Name):
			key = append(key, byte(i), 'n')
		default:
			key = append(key, byte(i), 'f')
		}
	}
	return string(key)
}

func (f *nodeResources) reason(n *state.NodeInfo) Reason {
	var messages []i18n.Text
	for _, want := range f.Requests {
		switch {
		case want.Value <= f.free(n, want.Name):
		case want.Name == corev1.ResourcePods:
			messages = append(messages, i18n.T("the node runs as many pods as it may"))
		case want.Value > n.Allocatable.Of(want.Name):
			messages = append(messages, i18n.T("insufficient %s: the pod requests %s, more than the node has in all", string(want.Name), want.Quantity().String()).Public())
		default:
			messages = append(messages, i18n.T("insufficient %s: the pod requests %s, more than other pods leave free", string(want.Name), want.Quantity().String()).Public())
		}
	}
	return Reason{Message: i18n.Join(messages)}
}

// Lacking gives a request that a node could not hold even if it were empty, or nil.
func (f *Framework) Lacking(n *state.NodeInfo) *state.Resource {
	for i, want := range f.cycle.pod.Requests {
		if want.Value > n.Allocatable.Of(want.Name) && want.Name != corev1.ResourcePods && servingClass(f.cycle.snapshot, want.Name) == nil {
			return &f.cycle.pod.Requests[i]
		}
	}
	return nil
}

// LargeEnough reports whether a node could hold the pod if it were empty.
func (f *Framework) LargeEnough(n *state.NodeInfo) bool { return f.Lacking(n) == nil }
