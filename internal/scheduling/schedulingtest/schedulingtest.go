// Package schedulingtest builds the nodes and pods of tests from short YAML.
package schedulingtest

import (
	"context"
	"fmt"
	"strings"
	"sync"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/yaml"

	"berth/internal/scheduling/state"
)

// Parse reads the inside of a flow YAML mapping.
func Parse[T any](t testing.TB, inside string) *T {
	t.Helper()
	value := new(T)
	if err := yaml.UnmarshalStrict([]byte("{"+inside+"}"), value); err != nil {
		t.Fatal(err)
	}
	return value
}

// Node has 4 CPUs and room for 110 pods.
func Node(t testing.TB, name, labels, spec string) *corev1.Node {
	return Parse[corev1.Node](t, fmt.Sprintf(
		"metadata: {name: %s, labels: {kubernetes.io/hostname: %[1]s, %s}}, spec: {%s}, status: {allocatable: {cpu: 4, pods: 110}}", name, labels, spec))
}

// Zones makes a cluster of nodes named node00000 and up, in three runs with the labels zone=z0 to z2.
func Zones(t testing.TB, nodes int) *state.Snapshot {
	snapshot, node := state.NewSnapshot(), Node(t, "any", "", "")
	for i := range nodes {
		node.Name = NodeName(i)
		node.Labels = map[string]string{corev1.LabelHostname: node.Name, "zone": fmt.Sprint("z", 3*i/nodes)}
		snapshot.SetNode(state.NewNode(node))
	}
	return snapshot
}

// NodeName names a node of Zones.
func NodeName(i int) string { return fmt.Sprintf("node%05d", i) }

// Pod belongs to the Deployment app, in the namespace "ns".
func Pod(t testing.TB, app, spec string) *corev1.Pod {
	pod := &corev1.Pod{Spec: *Parse[corev1.PodSpec](t, spec)}
	if pod.Spec.Containers == nil {
		pod.Spec.Containers = []corev1.Container{{}}
	}
	pod.ObjectMeta = metav1.ObjectMeta{Namespace: "ns", Labels: map[string]string{"app": app, "pod-template-hash": "old"}, OwnerReferences: []metav1.OwnerReference{
		{APIVersion: "apps/v1", Kind: "ReplicaSet", Name: app + "-old", Controller: new(true)},
	}}
	return pod
}

// Running gives a copy of a pod that is ready on a node.
func Running(pod *corev1.Pod, name, node string) *state.Pod {
	running := *pod
	running.Name, running.Spec.NodeName = name, node
	running.Status.Conditions = []corev1.PodCondition{{Type: corev1.PodReady, Status: corev1.ConditionTrue}}
	return state.NewPod(&running)
}

// CPU is the part of a pod spec that requests so much.
func CPU(amount string) string {
	return "containers: [{name: main, resources: {requests: {cpu: " + amount + "}}}]"
}

// NodeAffinity is the part of a pod spec that requires one of these terms.
func NodeAffinity(terms string) string {
	return "affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: [" + terms + "]}}}"
}

// Affinity is the part of a pod spec that requires a pod of an app in the same domain.
func Affinity(key, app string) string {
	return fmt.Sprintf("affinity: {podAffinity: {requiredDuringSchedulingIgnoredDuringExecution: [{topologyKey: %s, labelSelector: {matchLabels: {app: %s}}}]}}", key, app)
}

// AntiAffinity is the part of a pod spec that keeps away from an app.
func AntiAffinity(key, app string) string {
	return strings.Replace(Affinity(key, app), "podAffinity", "podAntiAffinity", 1)
}

// Spread is the part of a pod spec that holds an app's skew to one.
func Spread(key, app string) string {
	return fmt.Sprintf("topologySpreadConstraints: [{topologyKey: %s, maxSkew: 1, whenUnsatisfiable: DoNotSchedule, labelSelector: {matchLabels: {app: %s}}}]", key, app)
}

// Shapes are pods of the apps a and b, with every rule that depends on other pods.
func Shapes(t testing.TB) []*corev1.Pod {
	var shapes []*corev1.Pod
	for _, app := range []string{"a", "b"} {
		for _, spec := range []string{
			CPU("1"), AntiAffinity("zone", "a"), AntiAffinity(corev1.LabelHostname, "b"), Spread("zone", app) + ", " + CPU("500m"), Spread(corev1.LabelHostname, "a"),
			Affinity("zone", app) + ", " + CPU("2"),
			strings.Replace(AntiAffinity(corev1.LabelHostname, "a"), "topologyKey", "namespaceSelector: {}, topologyKey", 1),
			"containers: [{name: main, ports: [{containerPort: 80, hostPort: 80}]}]",
			"volumes: [{name: data, persistentVolumeClaim: {claimName: data}}]",
		} {
			shapes = append(shapes, Pod(t, app, spec))
		}
	}
	return shapes
}

// A Countdown is a context that ends once it has been asked so many times. A question asks it for
// each node that it tries, so it also counts work. It is not safe for concurrent use.
type Countdown struct {
	context.Context
	Limit, Asked int

	mu sync.Mutex
}

// Err implements context.Context.
func (c *Countdown) Err() error {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.Asked++; c.Asked > c.Limit {
		return context.Canceled
	}
	return nil
}
