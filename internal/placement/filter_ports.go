package placement

import (
	"cmp"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"berth/internal/i18n"
)

const anyAddress = "0.0.0.0"

// hostPorts lists the ports that a pod holds on its node for as long as it runs.
func hostPorts(spec *corev1.PodSpec) []corev1.ContainerPort {
	var held []corev1.ContainerPort
	collect := func(container *corev1.Container) {
		for _, port := range container.Ports {
			if port.HostPort > 0 {
				held = append(held, corev1.ContainerPort{
					HostPort: port.HostPort, HostIP: cmp.Or(port.HostIP, anyAddress), Protocol: cmp.Or(port.Protocol, corev1.ProtocolTCP),
				})
			}
		}
	}
	for i := range spec.InitContainers {
		if policy := spec.InitContainers[i].RestartPolicy; policy != nil && *policy == corev1.ContainerRestartPolicyAlways {
			collect(&spec.InitContainers[i])
		}
	}
	for i := range spec.Containers {
		collect(&spec.Containers[i])
	}
	return held
}

// portFilter wants each of the pod's host ports free.
type portFilter struct {
	wanted []corev1.ContainerPort
	// moved corrects, for each wanted port, the clashes that the model has on a node.
	moved map[portOnHost]int
}

type portOnHost struct{ slot, port int }

func newPortFilter(p *Pod) *portFilter { return &portFilter{p.ports(), map[portOnHost]int{}} }

func clashes(wanted corev1.ContainerPort, held []corev1.ContainerPort) int {
	count := 0
	for _, other := range held {
		sameAddress := wanted.HostIP == other.HostIP || wanted.HostIP == anyAddress || other.HostIP == anyAddress
		if wanted.HostPort == other.HostPort && wanted.Protocol == other.Protocol && sameAddress {
			count++
		}
	}
	return count
}

func (f *portFilter) taken(h *host) int {
	index := -1
	return slices.IndexFunc(f.wanted, func(port corev1.ContainerPort) bool {
		index++
		return clashes(port, h.ports)+f.moved[portOnHost{h.slot, index}] > 0
	})
}

func (f *portFilter) passes(h *host) bool { return len(f.wanted) == 0 || f.taken(h) < 0 }

func (f *portFilter) follow(p *Pod, h *host, delta int) {
	for i, port := range f.wanted {
		f.moved[portOnHost{h.slot, i}] += delta * clashes(port, p.ports())
	}
}

func (f *portFilter) cause(h *host) string {
	port := f.wanted[f.taken(h)]
	return fmt.Sprintf("%d/%s", port.HostPort, port.Protocol)
}

func (f *portFilter) explain(h *host) Rejection {
	return Rejection{Rule: "NodePorts", Detail: i18n.T("host port %s is in use", f.cause(h))}
}
