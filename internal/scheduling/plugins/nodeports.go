package plugins

import (
	"context"
	"fmt"

	corev1 "k8s.io/api/core/v1"

	"berth/internal/i18n"
	"berth/internal/scheduling/state"
)

// nodePorts wants each of the pod's host ports free.
type nodePorts struct {
	wanted []corev1.ContainerPort
	// moved corrects, for each wanted port, the conflicts that the snapshot has on a node.
	moved map[portOnNode]int
}

type portOnNode struct{ slot, port int }

func newNodePorts(_ context.Context, c *cycleState) filter {
	return &nodePorts{c.pod.HostPorts(), map[portOnNode]int{}}
}

func conflicts(wanted corev1.ContainerPort, held []corev1.ContainerPort) int {
	count := 0
	for _, other := range held {
		sameAddress := wanted.HostIP == other.HostIP || wanted.HostIP == state.AnyAddress || other.HostIP == state.AnyAddress
		if wanted.HostPort == other.HostPort && wanted.Protocol == other.Protocol && sameAddress {
			count++
		}
	}
	return count
}

// taken is the index of the first wanted port that is in use, or -1.
func (f *nodePorts) taken(n *state.NodeInfo) int {
	for i, port := range f.wanted {
		if conflicts(port, n.UsedPorts)+f.moved[portOnNode{n.Slot, i}] > 0 {
			return i
		}
	}
	return -1
}

func (f *nodePorts) passes(n *state.NodeInfo) bool { return f.taken(n) < 0 }

func (f *nodePorts) full(n *state.NodeInfo) bool { return !f.passes(n) }

func (f *nodePorts) update(p *state.Pod, n *state.NodeInfo, delta int) {
	for i, port := range f.wanted {
		f.moved[portOnNode{n.Slot, i}] += delta * conflicts(port, p.HostPorts())
	}
}

func (f *nodePorts) reasonKey(n *state.NodeInfo) string {
	port := f.wanted[f.taken(n)]
	return fmt.Sprintf("%d/%s", port.HostPort, port.Protocol)
}

func (f *nodePorts) reason(n *state.NodeInfo) Reason {
	return Reason{Message: i18n.T("host port %s is in use", f.reasonKey(n))}
}
