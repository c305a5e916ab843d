package placement

import (
	"unique"

	corev1 "k8s.io/api/core/v1"
)

// FailedScheduling is the reason under which the scheduler reports a pod that it cannot place.
const FailedScheduling = "FailedScheduling"

// A Pod is what placement needs to know of a pod. It never changes, and what it has in common with
// its siblings is held once.
type Pod struct {
	*traits
	Name string
	// Node is empty while the pod is pending.
	Node      string
	nominated string
	claims    []string
	created   int64
	// excuse is the scheduler's last word on a pod that it could not place.
	excuse      *Observation
	ready       bool
	terminating bool
	finished    bool
}

// NewPod keeps of a pod what placement needs.
func NewPod(pod *corev1.Pod) *Pod {
	p := &Pod{
		traits:      sharedTraits(pod),
		Name:        pod.Name,
		Node:        unique.Make(pod.Spec.NodeName).Value(),
		nominated:   pod.Status.NominatedNodeName,
		created:     pod.CreationTimestamp.Unix(),
		terminating: pod.DeletionTimestamp != nil,
		finished:    pod.Status.Phase == corev1.PodSucceeded || pod.Status.Phase == corev1.PodFailed,
	}
	for _, volume := range pod.Spec.Volumes {
		if claim := volume.PersistentVolumeClaim; claim != nil {
			p.claims = append(p.claims, claim.ClaimName)
		}
	}
	for _, condition := range pod.Status.Conditions {
		p.ready = p.ready || condition.Type == corev1.PodReady && condition.Status == corev1.ConditionTrue
		if condition.Type == corev1.PodScheduled && condition.Reason == corev1.PodReasonUnschedulable && p.Pending() {
			p.excuse = &Observation{FailedScheduling, condition.Message, "Pod", pod.Name, condition.LastTransitionTime.UTC()}
		}
	}
	return p
}

// Pending reports whether the pod still waits for a node.
func (p *Pod) Pending() bool { return p.Node == "" && !p.terminating }

// isNominee reports whether the pod waits for room that preemption is making on one node.
func (p *Pod) isNominee() bool { return p.Node == "" && p.nominated != "" }

// Terminating reports whether the pod is being deleted.
func (p *Pod) Terminating() bool { return p.terminating }

// Excuse is why the scheduler says that the pod is pending, or nil.
func (p *Pod) Excuse() *Observation { return p.excuse }

// Label returns the value of one of the pod's labels.
func (p *Pod) Label(key string) string { return p.labels.Get(key) }

// Owner returns the pod's own controller: for a Deployment's pod, the ReplicaSet.
func (p *Pod) Owner() Owner { return p.owner }

func (p *Pod) priority() int32 {
	if p.spec.Priority == nil {
		return 0
	}
	return *p.spec.Priority
}
