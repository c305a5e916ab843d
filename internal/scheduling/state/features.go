package state

import (
	"strconv"
	"unique"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/version"
	"k8s.io/component-helpers/nodedeclaredfeatures"
)

// schedulerVersion is the newest scheduler that Berth follows.
var schedulerVersion = version.MajorMinor(1, 37)

// neededFeatures lists what a node must declare to run a pod.
func neededFeatures(pod *corev1.Pod) []string {
	known := nodedeclaredfeatures.DefaultFramework
	needed, _ := known.InferForPodScheduling(&nodedeclaredfeatures.PodInfo{Spec: &pod.Spec}, schedulerVersion) // fails only without a version
	if needed.IsEmpty() {
		return nil
	}
	names, _ := known.Unmap(needed) // fails only for another framework's set
	return names
}

func declaredFeatures(node *corev1.Node) []string {
	var names []string
	for _, name := range node.Status.DeclaredFeatures {
		names = append(names, unique.Make(name).Value())
	}
	return names
}

func releaseOf(node *corev1.Node) uint {
	kubelet, err := version.ParseGeneric(node.Status.NodeInfo.KubeletVersion)
	if err != nil {
		return 0
	}
	return kubelet.Minor()
}

// HasRelease reports whether the cluster is known to run Kubernetes 1.minor or later, going by the newest kubelet.
func (s *Snapshot) HasRelease(minor uint) bool {
	return !s.SelectBy("release "+strconv.Itoa(int(minor)), func(n *Node) bool { return n.Release >= minor }).Empty()
}

// OlderThan reports whether the cluster is known to be older than Kubernetes 1.minor.
func (s *Snapshot) OlderThan(minor uint) bool { return !s.HasRelease(minor) && s.HasRelease(1) }
