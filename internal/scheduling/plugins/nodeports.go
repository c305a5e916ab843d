package plugins

import (
	"context"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"berth/internal/i18n"
	"berth/internal/scheduling/state"
)

// nodePorts wants each of the pod's host ports free.
type nodePorts struct {
	handle *Handle
	wanted []corev1.ContainerPort
}

func newNodePorts(_ context.Context, c *cycleState) filter {
	if len(c.pod.HostPorts()) == 0 {
		return nil
	}
	return &nodePorts{c.Handle, c.pod.HostPorts()}
}

func portsConflict(a, b corev1.ContainerPort) bool {
	sameAddress := a.HostIP == b.HostIP || a.HostIP == state.AnyAddress || b.HostIP == state.AnyAddress
	return a.HostPort == b.HostPort && a.Protocol == b.Protocol && sameAddress
}

// taken is the index of the first wanted port that is in use, or -1.
func (f *nodePorts) taken(n *state.NodeInfo) int {
	return slices.IndexFunc(f.wanted, func(port corev1.ContainerPort) bool {
		return slices.ContainsFunc(f.handle.usage(n).UsedPorts, func(used corev1.ContainerPort) bool { return portsConflict(port, used) })
	})
}

func (f *nodePorts) passes(n *state.NodeInfo) bool { return f.taken(n) < 0 }

func (f *nodePorts) full(n *state.NodeInfo) bool { return !f.passes(n) }

func (f *nodePorts) reasonKey(n *state.NodeInfo) string {
	port := f.wanted[f.taken(n)]
	return fmt.Sprintf("%d/%s", port.HostPort, port.Protocol)
}

func (f *nodePorts) reason(n *state.NodeInfo) Reason {
	return Reason{Message: i18n.T("host port %s is in use", i18n.Public(f.reasonKey(n)))}
}
