package world

import (
	"context"
	"fmt"

	"golang.org/x/sync/errgroup"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/rest"

	"berth/test/sandbox"
)

const largeNodes, largeDeployments = 5000, 240

// Large is one cluster with the most nodes that Kubernetes supports, in the zones a, b and c.
// Its Deployments have two pods each, and every other one runs only in zone a.
type Large struct{ *sandbox.Cluster }

// StartLarge returns when every workload is up.
func StartLarge(ctx context.Context) (Large, error) {
	options := sandbox.Full()
	// The controllers that tend nodes would write each one several times.
	options.ControllerFlags = []string{"--controllers=deployment-controller,replicaset-controller,serviceaccount-controller"}
	cluster, err := sandbox.Start(options)
	if err != nil {
		return Large{}, err
	}
	if err := fillLarge(ctx, cluster); err != nil {
		cluster.Stop()
		return Large{}, err
	}
	return Large{cluster}, nil
}

// Contexts returns the administrator's credentials, as the context "large".
func (l Large) Contexts() map[string]*rest.Config { return map[string]*rest.Config{"large": l.Config} }

func fillLarge(ctx context.Context, cluster *sandbox.Cluster) error {
	if err := concurrently(largeNodes, func(i int) error { return cluster.AddNode(ctx, largeNode(i)) }); err != nil {
		return err
	}
	if err := concurrently(largeDeployments, func(i int) error {
		_, err := cluster.Client.AppsV1().Deployments(metav1.NamespaceDefault).Create(ctx, largeDeployment(i), metav1.CreateOptions{})
		return err
	}); err != nil {
		return err
	}
	return sandbox.AwaitContext(ctx, func() error { return settled(ctx, cluster) })
}

func concurrently(count int, create func(i int) error) error {
	var group errgroup.Group
	group.SetLimit(32)
	for i := range count {
		group.Go(func() error { return create(i) })
	}
	return group.Wait()
}

func largeNode(i int) sandbox.Node {
	return sandbox.Node{
		Name:   fmt.Sprintf("node-%04d", i),
		Labels: map[string]string{corev1.LabelTopologyZone: string("abc"[i%3]), "rack": fmt.Sprintf("rack-%03d", i/40)},
	}
}

func largeDeployment(i int) *appsv1.Deployment {
	name := fmt.Sprintf("app-%03d", i)
	labels := map[string]string{"app": name}
	pod := corev1.PodSpec{Containers: []corev1.Container{{Name: "main", Image: "main"}}}
	if i%2 == 0 {
		pod.NodeSelector = map[string]string{corev1.LabelTopologyZone: "a"}
	}
	return &appsv1.Deployment{
		ObjectMeta: metav1.ObjectMeta{Name: name},
		Spec: appsv1.DeploymentSpec{
			Replicas: new(int32(2)),
			Selector: &metav1.LabelSelector{MatchLabels: labels},
			Template: corev1.PodTemplateSpec{ObjectMeta: metav1.ObjectMeta{Labels: labels}, Spec: pod},
		},
	}
}
