package state

import (
	"slices"
	"time"
	"unique"

	corev1 "k8s.io/api/core/v1"
)

// A Pod is what scheduling needs to know of a pod. It never changes, and what it has in common with
// its siblings is held once.
type Pod struct {
	*PodClass
	Name string
	// Node is empty while the pod is pending.
	Node, NominatedNode string
	// Claims names the volume claims that it mounts, once each.
	Claims []string
	// Created is in Unix seconds.
	Created int64
	// Unschedulable is the scheduler's last word on a pod that it could not place, or nil.
	Unschedulable      *Condition
	Ready, Terminating bool
	// Mounted is true once it has its volumes.
	Mounted bool
	Marks   Marks

	finished      bool
	startDeadline int64
}

// A Condition is what is kept of one of a pod's conditions.
type Condition struct {
	Message string
	Since   time.Time
}

// NewPod keeps of a pod what scheduling needs.
func NewPod(pod *corev1.Pod) *Pod {
	p := &Pod{
		PodClass:      classOf(pod),
		Name:          pod.Name,
		Node:          unique.Make(pod.Spec.NodeName).Value(),
		NominatedNode: pod.Status.NominatedNodeName,
		Created:       pod.CreationTimestamp.Unix(),
		Terminating:   pod.DeletionTimestamp != nil,
		Marks:         marksOf(pod.Annotations, pod.Spec.Volumes),
		finished:      pod.Status.Phase == corev1.PodSucceeded || pod.Status.Phase == corev1.PodFailed,
	}
	for _, volume := range pod.Spec.Volumes {
		if claim := volume.PersistentVolumeClaim; claim != nil && !slices.Contains(p.Claims, claim.ClaimName) {
			p.Claims = append(p.Claims, claim.ClaimName)
		}
	}
	for _, condition := range pod.Status.Conditions {
		p.Ready = p.Ready || condition.Type == corev1.PodReady && condition.Status == corev1.ConditionTrue
		if condition.Type == corev1.PodScheduled && condition.Reason == corev1.PodReasonUnschedulable && p.Pending() {
			p.Unschedulable = &Condition{condition.Message, condition.LastTransitionTime.UTC()}
		}
	}
	if p.Mounted = p.Ready || pod.Status.Phase == corev1.PodRunning; p.Node != "" && !p.Ready {
		p.startDeadline = startDeadline(pod)
	}
	return p
}

// Pending reports whether the pod still waits for a node.
func (p *Pod) Pending() bool { return p.Node == "" && !p.Terminating }

// Nominated reports whether the pod waits for room that preemption is making on one node.
func (p *Pod) Nominated() bool { return p.Node == "" && p.NominatedNode != "" }

// HasClaims reports whether the pod mounts any volume claim, or a disk without one.
func (p *Pod) HasClaims() bool { return p.CountVolumes() > 0 }

// CountVolumes counts the pod's claims, ephemeral volumes and inline disks.
func (p *Pod) CountVolumes() int { return len(p.Claims) + len(p.Spec.Volumes) }

// EphemeralClaims names the claims that are made with the pod.
func (p *Pod) EphemeralClaims() []string {
	var names []string
	for i := range p.Spec.Volumes {
		if volume := &p.Spec.Volumes[i]; volume.Ephemeral != nil {
			names = append(names, p.EphemeralClaim(volume))
		}
	}
	return names
}

// EphemeralClaim names the claim that is made with the pod for one of its volumes.
func (p *Pod) EphemeralClaim(volume *corev1.Volume) string { return p.Name + "-" + volume.Name }
