package e2e

import (
	"fmt"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"berth/test/harness"
	"berth/test/sandbox"
)

func TestATolerationPlacesAPendingDeployment(t *testing.T) {
	w := live(t)
	node, namespace := unique("gpu"), w.namespace(t)
	must(t, w.cluster.AddNode(t.Context(), sandbox.Node{
		Name: node, Labels: map[string]string{"pool": node}, Taints: []corev1.Taint{{Key: node, Value: "true", Effect: "NoSchedule"}},
	}))
	app := w.workload(t, "Deployment", namespace, "replicas: 2", "nodeSelector: {pool: "+node+"}")
	awaitPods := func(want string) {
		must(t, sandbox.Await(func() error {
			pods, err := w.cluster.Client.CoreV1().Pods(namespace).List(t.Context(), metav1.ListOptions{})
			if err != nil {
				return err
			}
			var got []string
			for _, pod := range pods.Items {
				got = append(got, string(pod.Status.Phase)+"@"+pod.Spec.NodeName)
			}
			if fmt.Sprint(got) != want {
				return fmt.Errorf("pods are %v, want %s", got, want)
			}
			return nil
		}))
	}
	awaitPods("[Pending@ Pending@]")

	result := app.post("add_tolerations", fmt.Sprintf(`{key: %s, value: "true", effect: NoSchedule}`, node)).OK(t)
	harness.Same(t, []any{result.At("changed"), result.At("restartsPods")}, "[true, true]")
	awaitPods(fmt.Sprintf("[Running@%s Running@%s]", node, node))
}
