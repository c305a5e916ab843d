package state

import (
	"encoding/binary"

	corev1 "k8s.io/api/core/v1"
)

// Derived is what scheduling reads from the containers and volumes one by one, and so cannot from a trimmed spec.
type Derived struct {
	// Defaulted is what scoring adds to the requests of a pod on a node, for containers that state none.
	Defaulted Compute
	// Incoming is what LeastAllocated takes the pod that it places to request. It overlooks the pod's own spec.resources.
	Incoming Compute
	// Features is those that a node must declare to run the pod.
	Features []string
	// ClaimsAfter has, for each ephemeral volume, how many claims follow it. Those before it differ with a controller's own.
	ClaimsAfter []int
}

func derive(pod *corev1.Pod, requests corev1.ResourceList) Derived {
	d := Derived{Defaulted: defaultedRequests(pod, requests), Features: neededFeatures(pod), ClaimsAfter: claimsAfterEphemeral(pod.Spec.Volumes)}
	if d.Incoming = computeOf(requests).Plus(d.Defaulted, 1); pod.Spec.Resources != nil {
		d.Incoming = containerRequests(pod)
	}
	return d
}

func claimsAfterEphemeral(volumes []corev1.Volume) (counts []int) {
	for i := range volumes {
		if volumes[i].Ephemeral != nil {
			counts = append(counts, 0)
		} else if volumes[i].PersistentVolumeClaim != nil {
			for j := range counts {
				counts[j]++
			}
		}
	}
	return counts
}

func (d Derived) appendTo(key []byte) []byte {
	for _, count := range d.ClaimsAfter {
		key = binary.AppendVarint(key, int64(count))
	}
	for _, amount := range [...]int64{d.Defaulted.CPU, d.Defaulted.Memory, d.Incoming.CPU, d.Incoming.Memory} {
		key = binary.AppendVarint(key, amount)
	}
	return appendWords(key, d.Features...)
}
