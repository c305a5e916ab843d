package state

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
)

// A Usage is what a node has, and what the pods on it take of that.
type Usage struct {
	// CPU, memory and pods are in no list, since every pod is judged by them on every node.
	allocatableCompute, requestedCompute Compute
	allocatablePods, pods                int64
	// Defaulted is the sum of that of its pods.
	Defaulted Compute

	// Volumes is the sum of the pods' CountVolumes.
	Volumes   int
	UsedPorts []corev1.ContainerPort
	// otherRequests is the sum of the pods' OtherRequests.
	otherRequests Resources
}

func (u *Usage) setAllocatable(allocatable Resources) {
	u.allocatableCompute, u.allocatablePods = allocatable.Compute(), allocatable.Of(corev1.ResourcePods)
}

// Clone gives a copy that may be modified.
func (u *Usage) Clone() Usage {
	clone := *u
	clone.UsedPorts, clone.otherRequests = slices.Clone(u.UsedPorts), slices.Clone(u.otherRequests)
	return clone
}

// Update counts a pod that has come (+1) or left (-1).
func (u *Usage) Update(p *Pod, delta int) {
	u.pods, u.Volumes = u.pods+int64(delta), u.Volumes+delta*p.CountVolumes()
	u.requestedCompute, u.Defaulted = u.requestedCompute.Plus(p.Compute, delta), u.Defaulted.Plus(p.Defaulted, delta)
	u.otherRequests = u.otherRequests.Plus(p.OtherRequests, delta)
	for _, port := range p.HostPorts() {
		if delta > 0 {
			u.UsedPorts = append(u.UsedPorts, port)
		} else {
			u.UsedPorts = without(u.UsedPorts, port)
		}
	}
}

// Compute gives the CPU and memory that the node has, and those that its pods request.
func (u *Usage) Compute() (allocatable, requested Compute) {
	return u.allocatableCompute, u.requestedCompute
}

// Requested is what the pods request of a resource.
func (u *Usage) Requested(name corev1.ResourceName) int64 {
	switch name {
	case corev1.ResourceCPU:
		return u.requestedCompute.CPU
	case corev1.ResourceMemory:
		return u.requestedCompute.Memory
	case corev1.ResourcePods:
		return u.pods
	default:
		return u.otherRequests.Of(name)
	}
}

// Room is what the pods leave free.
func (u *Usage) Room() Room {
	return Room{u.allocatableCompute.Plus(u.requestedCompute, -1), u.allocatablePods - u.pods}
}

// A Room is so much CPU and memory, for so many pods. Each is below zero on an overcommitted node.
type Room struct {
	compute Compute
	pods    int64
}

// Holds reports whether one more pod fits, with these requests.
func (r Room) Holds(wanted Compute) bool {
	return r.pods > 0 && wanted.CPU <= max(r.compute.CPU, 0) && wanted.Memory <= max(r.compute.Memory, 0)
}

// Update counts a pod that has come (+1) or left (-1).
func (r *Room) Update(p *Pod, delta int) {
	r.compute, r.pods = r.compute.Plus(p.Compute, -delta), r.pods-int64(delta)
}
