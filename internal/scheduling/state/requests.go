package state

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	resourcehelper "k8s.io/component-helpers/resource"
)

// Compute is an amount of the two resources by which nodes are scored.
type Compute struct{ CPU, Memory int64 }

// Plus adds other, so many times.
func (c Compute) Plus(other Compute, times int) Compute {
	return Compute{c.CPU + other.CPU*int64(times), c.Memory + other.Memory*int64(times)}
}

// Compute picks CPU and memory.
func (r Resources) Compute() Compute {
	return Compute{r.Of(corev1.ResourceCPU), r.Of(corev1.ResourceMemory)}
}

// podRequests totals a pod's requests as the scheduler does. A container that lacks one of the defaults is given it.
func podRequests(pod *corev1.Pod, defaults corev1.ResourceList) corev1.ResourceList {
	resized := len(pod.Status.ContainerStatuses) > 0
	return resourcehelper.PodRequests(pod, resourcehelper.PodResourcesOptions{
		UseStatusResources: resized, InPlacePodLevelResourcesVerticalScalingEnabled: resized,
		UseDRANodeAllocatableResourceClaimStatus: true, NonMissingContainerRequests: defaults,
	})
}

// scoringDefaults keep pods that request nothing from all going to one node.
var scoringDefaults = corev1.ResourceList{corev1.ResourceCPU: resource.MustParse("100m"), corev1.ResourceMemory: resource.MustParse("200Mi")}

// defaultedRequests is what scoringDefaults add to a pod's total requests.
func defaultedRequests(pod *corev1.Pod, stated corev1.ResourceList) Compute {
	lacksOne := func(c corev1.Container) bool {
		_, cpu := c.Resources.Requests[corev1.ResourceCPU]
		_, memory := c.Resources.Requests[corev1.ResourceMemory]
		return !cpu || !memory
	}
	if !slices.ContainsFunc(pod.Spec.Containers, lacksOne) && !slices.ContainsFunc(pod.Spec.InitContainers, lacksOne) {
		return Compute{}
	}
	return computeOf(podRequests(pod, scoringDefaults)).Plus(computeOf(stated), -1)
}

// containerRequests has scoringDefaults, and not the requests of the pod as a whole.
func containerRequests(pod *corev1.Pod) Compute {
	return computeOf(resourcehelper.PodRequests(pod, resourcehelper.PodResourcesOptions{SkipPodLevelResources: true, NonMissingContainerRequests: scoringDefaults}))
}

func computeOf(list corev1.ResourceList) Compute {
	return Compute{list.Cpu().MilliValue(), list.Memory().Value()}
}
