package world

import (
	"fmt"
	"maps"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"

	"berth/test/sandbox"
)

type pool struct {
	name string
	// zones has one letter for each node.
	zones       string
	machine     string
	labels      map[string]string
	taints      []corev1.Taint
	allocatable corev1.ResourceList
}

func pools() []pool {
	const controlPlane = "node-role.kubernetes.io/control-plane"
	noSchedule := func(key, value string) []corev1.Taint {
		return []corev1.Taint{{Key: key, Value: value, Effect: corev1.TaintEffectNoSchedule}}
	}
	return []pool{
		{name: "control-plane", zones: "a", machine: "m6i.2xlarge",
			labels: map[string]string{controlPlane: "", "disk": "ssd"}, taints: noSchedule(controlPlane, "")},
		{name: "general", zones: "abc", machine: "m6i.2xlarge", labels: map[string]string{"disk": "ssd"}},
		{name: "storage", zones: "abc", machine: "i4i.2xlarge", labels: map[string]string{"disk": "nvme"},
			allocatable: corev1.ResourceList{"memory": resource.MustParse("64Gi")}},
		{name: "spot", zones: "abc", machine: "m6a.2xlarge", labels: map[string]string{"disk": "ssd"}, taints: noSchedule("spot", "true")},
		{name: "gpu", zones: "ab", machine: "g5.12xlarge", labels: map[string]string{"disk": "nvme", "gpu": "true"}, taints: noSchedule("gpu", "true"),
			allocatable: corev1.ResourceList{
				"cpu": resource.MustParse("48"), "memory": resource.MustParse("192Gi"), "nvidia.com/gpu": resource.MustParse("4"),
			}},
	}
}

func nodes() []sandbox.Node {
	var nodes []sandbox.Node
	for _, p := range pools() {
		for _, zone := range p.zones {
			labels := map[string]string{
				"pool":                         p.name,
				corev1.LabelTopologyRegion:     "eu-west-1",
				corev1.LabelTopologyZone:       fmt.Sprintf("eu-west-1%c", zone),
				corev1.LabelInstanceTypeStable: p.machine,
			}
			maps.Copy(labels, p.labels)
			nodes = append(nodes, sandbox.Node{Name: fmt.Sprintf("%s-%c", p.name, zone), Labels: labels, Taints: p.taints, Allocatable: p.allocatable})
		}
	}
	return nodes
}
