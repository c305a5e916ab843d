package placement

import (
	corev1 "k8s.io/api/core/v1"

	"berth/internal/i18n"
)

// resourceFilter wants each of the pod's requests to be free. Being one more pod is a request too.
type resourceFilter struct {
	wanted amounts
	// free holds, for each slot, what is left of each wanted resource.
	free []int64
}

func newResourceFilter(f *fitter) *resourceFilter {
	filter := &resourceFilter{wanted: f.pod.requests, free: make([]int64, f.slots*len(f.pod.requests))}
	for _, h := range f.eligible {
		for i, want := range filter.wanted {
			filter.on(h)[i] = h.free(want.name)
		}
	}
	return filter
}

func (f *resourceFilter) on(h *host) []int64 { return f.free[h.slot*len(f.wanted):][:len(f.wanted)] }

func (f *resourceFilter) passes(h *host) bool {
	for i, free := range f.on(h) {
		if f.wanted[i].value > free {
			return false
		}
	}
	return true
}

func (f *resourceFilter) follow(p *Pod, h *host, delta int) {
	for i, want := range f.wanted {
		f.on(h)[i] -= int64(delta) * p.requests.of(want.name)
	}
}

// copies is how many such pods a node has room for.
func (f *resourceFilter) copies(h *host) int64 {
	const plenty = 1 << 20
	copies := int64(plenty)
	for i, free := range f.on(h) {
		copies = min(copies, free/f.wanted[i].value)
	}
	return max(copies, 0)
}

func (f *resourceFilter) cause(h *host) string {
	var cause []byte
	for i, free := range f.on(h) {
		if want := f.wanted[i]; want.value > h.allocatable.of(want.name) {
			cause = append(cause, byte(i), 'n')
		} else if want.value > free {
			cause = append(cause, byte(i), 'f')
		}
	}
	return string(cause)
}

func (f *resourceFilter) explain(h *host) Rejection {
	var details []i18n.Text
	for i, free := range f.on(h) {
		switch want := f.wanted[i]; {
		case want.value <= free:
		case want.name == corev1.ResourcePods:
			details = append(details, i18n.T("the node runs as many pods as it may"))
		case want.value > h.allocatable.of(want.name):
			details = append(details, i18n.T("insufficient %s: the pod requests %s, more than the node has in all", string(want.name), want.quantity().String()))
		default:
			details = append(details, i18n.T("insufficient %s: the pod requests %s, more than other pods leave free", string(want.name), want.quantity().String()))
		}
	}
	return Rejection{Rule: "NodeResourcesFit", Detail: joined(details)}
}
