package placement

import (
	"fmt"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/yaml"

	"berth/internal/kinds"
	"berth/internal/problem"
)

// parse reads the inside of a flow YAML mapping.
func parse[T any](t testing.TB, inside string) *T {
	t.Helper()
	value := new(T)
	if err := yaml.UnmarshalStrict([]byte("{"+inside+"}"), value); err != nil {
		t.Fatal(err)
	}
	return value
}

// testNode has 4 CPUs and room for 110 pods.
func testNode(t testing.TB, name, labels, spec string) *corev1.Node {
	return parse[corev1.Node](t, fmt.Sprintf(
		"metadata: {name: %s, labels: {kubernetes.io/hostname: %[1]s, %s}}, spec: {%s}, status: {allocatable: {cpu: 4, pods: 110}}", name, labels, spec))
}

// testPod belongs to the Deployment app, in the namespace "ns".
func testPod(t testing.TB, app, spec string) *corev1.Pod {
	pod := &corev1.Pod{Spec: *parse[corev1.PodSpec](t, spec)}
	if pod.Spec.Containers == nil {
		pod.Spec.Containers = []corev1.Container{{}}
	}
	pod.ObjectMeta = metav1.ObjectMeta{Namespace: "ns", Labels: map[string]string{"app": app, "pod-template-hash": "old"}, OwnerReferences: []metav1.OwnerReference{
		{APIVersion: "apps/v1", Kind: "ReplicaSet", Name: app + "-old", Controller: new(true)},
	}}
	return pod
}

func runOn(m *Model, pod *corev1.Pod, name, node string) {
	running := *pod
	running.Name, running.Spec.NodeName = name, node
	running.Status.Conditions = []corev1.PodCondition{{Type: corev1.PodReady, Status: corev1.ConditionTrue}}
	m.SetPod(NewPod(&running))
}

// testChange rolls a Deployment from one pod to another, with a surge of one and none down.
func testChange(before, after *corev1.Pod, replicas int) *Change {
	after = after.DeepCopy()
	after.Labels["pod-template-hash"] = "new"
	side := func(pod *corev1.Pod) Side {
		return Side{Pod: NewPod(pod), Template: &pod.Spec, Replicas: replicas, Style: kinds.Rolling, Budget: func(int) kinds.Budget { return kinds.Budget{Surge: 1} }}
	}
	return &Change{
		Workload: Workload{Owner: Owner{"apps", "Deployment", before.Labels["app"]}, Namespace: before.Namespace, RevisionLabel: "pod-template-hash"},
		Before:   side(before), After: side(after), Edited: true, Restarts: true,
	}
}

func codes(warnings []problem.Warning) []problem.Code {
	var all []problem.Code
	for _, warning := range warnings {
		all = append(all, warning.Code)
	}
	return all
}

func cpu(amount string) string {
	return "containers: [{name: main, resources: {requests: {cpu: " + amount + "}}}]"
}

func apart(key, app string) string {
	return fmt.Sprintf("affinity: {podAntiAffinity: {requiredDuringSchedulingIgnoredDuringExecution: [{topologyKey: %s, labelSelector: {matchLabels: {app: %s}}}]}}", key, app)
}

func spreadOver(key, app string) string {
	return fmt.Sprintf("topologySpreadConstraints: [{topologyKey: %s, maxSkew: 1, whenUnsatisfiable: DoNotSchedule, labelSelector: {matchLabels: {app: %s}}}]", key, app)
}
