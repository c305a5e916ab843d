package state

import (
	"cmp"
	"crypto/sha256"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	resourcehelper "k8s.io/component-helpers/resource"
)

// AnyAddress is the host IP of a port that is open on every address of its node.
const AnyAddress = "0.0.0.0"

// Constraints is a pod spec cut down to what decides placement. Pods with different labels, such as
// a StatefulSet's, still share it.
type Constraints struct {
	// Spec has one container, which stands for all: it has their total requests and limits, and their host ports.
	Spec     corev1.PodSpec
	Requests Resources
	// Compute is the CPU and memory of Requests, and OtherRequests the rest but for the pod itself.
	Compute       Compute
	OtherRequests Resources
	// SelectorKey is equal for equal node selectors and required node affinities, and TolerationsKey for equal tolerations.
	SelectorKey, TolerationsKey string
	// Affinity and AntiAffinity are the required terms.
	Affinity, AntiAffinity []AffinityTerm
	// Preferred is the preferred terms of both.
	Preferred []WeightedTerm
	Derived
}

func newConstraints(spec *corev1.PodSpec, derived Derived) *Constraints {
	c := &Constraints{Spec: *spec.DeepCopy(), Requests: NewResources(spec.Containers[0].Resources.Requests), Derived: derived}
	c.Compute, c.OtherRequests = c.Requests.Compute(), slices.DeleteFunc(slices.Clone(c.Requests), func(r Resource) bool {
		return r.Name == corev1.ResourceCPU || r.Name == corev1.ResourceMemory || r.Name == corev1.ResourcePods
	})
	c.SelectorKey = keyOf(&corev1.PodSpec{NodeSelector: spec.NodeSelector, Affinity: &corev1.Affinity{
		NodeAffinity: &corev1.NodeAffinity{RequiredDuringSchedulingIgnoredDuringExecution: RequiredNodes(spec)},
	}})
	c.TolerationsKey = keyOf(&corev1.PodSpec{Tolerations: spec.Tolerations})
	c.Preferred = preferredTerms(&c.Spec)
	c.Affinity, c.AntiAffinity = newAffinityTerms(RequiredAffinity(&c.Spec)), newAffinityTerms(RequiredAntiAffinity(&c.Spec))
	return c
}

func keyOf(part *corev1.PodSpec) string {
	encoded, _ := part.Marshal() // generated code that cannot fail; maps are written in key order
	key := sha256.Sum256(encoded)
	return string(key[:])
}

// HostPorts lists the ports that the pod holds on its node.
func (c *Constraints) HostPorts() []corev1.ContainerPort { return c.Spec.Containers[0].Ports }

// ByDefaultScheduler reports whether the scheduler that Berth knows places the pod.
func (c *Constraints) ByDefaultScheduler() bool {
	return cmp.Or(c.Spec.SchedulerName, corev1.DefaultSchedulerName) == corev1.DefaultSchedulerName
}

// PrefersNodes reports whether the pod has preferred node affinity.
func (c *Constraints) PrefersNodes() bool {
	affinity := c.Spec.Affinity
	return affinity != nil && affinity.NodeAffinity != nil && len(affinity.NodeAffinity.PreferredDuringSchedulingIgnoredDuringExecution) > 0
}

// Priority is zero where none is set.
func (c *Constraints) Priority() int32 {
	if c.Spec.Priority == nil {
		return 0
	}
	return *c.Spec.Priority
}

// NeverPreempts reports whether the pod's preemptionPolicy is Never.
func (c *Constraints) NeverPreempts() bool {
	return c.Spec.PreemptionPolicy != nil && *c.Spec.PreemptionPolicy == corev1.PreemptNever
}

// trimSpec shares memory with the pod. Trimming twice gives the same as trimming once.
func trimSpec(pod *corev1.Pod) *corev1.PodSpec {
	requests := podRequests(pod, nil)
	requests[corev1.ResourcePods] = *resource.NewQuantity(1, resource.DecimalSI)
	from, limits := &pod.Spec, resourcehelper.PodLimits(pod, resourcehelper.PodResourcesOptions{})
	return &corev1.PodSpec{
		Containers:                []corev1.Container{{Resources: corev1.ResourceRequirements{Requests: requests, Limits: limits}, Ports: hostPorts(from)}},
		Volumes:                   trimVolumes(from.Volumes),
		NodeSelector:              from.NodeSelector,
		Affinity:                  from.Affinity,
		Tolerations:               from.Tolerations,
		TopologySpreadConstraints: from.TopologySpreadConstraints,
		SchedulerName:             from.SchedulerName,
		SchedulingGates:           from.SchedulingGates,
		Priority:                  from.Priority,
		PriorityClassName:         from.PriorityClassName,
		ActiveDeadlineSeconds:     from.ActiveDeadlineSeconds,
		PreemptionPolicy:          from.PreemptionPolicy,
		ResourceClaims:            from.ResourceClaims,
		SchedulingGroup:           from.SchedulingGroup,
	}
}

// hostPorts lists the ports that a pod holds on its node for as long as it runs.
func hostPorts(spec *corev1.PodSpec) []corev1.ContainerPort {
	var held []corev1.ContainerPort
	collect := func(container *corev1.Container) {
		for _, port := range container.Ports {
			if port.HostPort > 0 {
				held = append(held, corev1.ContainerPort{
					HostPort: port.HostPort, HostIP: cmp.Or(port.HostIP, AnyAddress), Protocol: cmp.Or(port.Protocol, corev1.ProtocolTCP),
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
