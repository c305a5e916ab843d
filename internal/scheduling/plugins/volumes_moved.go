package plugins

import (
	"iter"
	"slices"

	"berth/internal/scheduling/state"
)

// movedPods has how often each pod has come to one node, less how often it has left. It keeps no zeros.
type movedPods []movedPod

type movedPod struct {
	pod   *state.Pod
	delta int
}

func (m movedPods) index(p *state.Pod) int {
	return slices.IndexFunc(m, func(one movedPod) bool { return one.pod == p })
}

func (m *movedPods) update(p *state.Pod, delta int) {
	if at := m.index(p); at < 0 {
		*m = append(*m, movedPod{p, delta})
	} else if (*m)[at].delta += delta; (*m)[at].delta == 0 {
		*m = slices.Delete(*m, at, at+1)
	}
}

// movedVolumePods is the pods with volumes that have come to a node or left it.
func (h *Handle) movedVolumePods(n *state.NodeInfo) movedPods {
	if moved := h.nodes.get(n); moved != nil {
		return moved.volumePods
	}
	return nil
}

// volumePodsOn yields each pod with volumes that is on a node or has left it, and how many copies of it are there.
func (h *Handle) volumePodsOn(n *state.NodeInfo) iter.Seq2[*state.Pod, int] {
	return func(yield func(*state.Pod, int) bool) {
		moved := h.movedVolumePods(n)
		for _, p := range n.Pods {
			if p.HasClaims() && moved.index(p) < 0 && !yield(p, 1) {
				return
			}
		}
		for _, one := range moved {
			if slices.Contains(n.Pods, one.pod) {
				one.delta++
			}
			if !yield(one.pod, one.delta) {
				return
			}
		}
	}
}
