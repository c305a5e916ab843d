package world

import (
	"context"
	"fmt"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"berth/test/sandbox"
)

// settled returns nil once the controllers have done what they can.
func settled(ctx context.Context, cluster *sandbox.Cluster) error {
	deployments, err := cluster.Client.AppsV1().Deployments("").List(ctx, metav1.ListOptions{})
	if err != nil {
		return err
	}
	for _, d := range deployments.Items {
		if want := *d.Spec.Replicas; d.Status.Replicas < want || d.Status.AvailableReplicas < want && d.Name != "trainer" {
			return fmt.Errorf("the Deployment %s/%s is not up", d.Namespace, d.Name)
		}
	}
	sets, err := cluster.Client.AppsV1().StatefulSets("").List(ctx, metav1.ListOptions{})
	if err != nil {
		return err
	}
	for _, s := range sets.Items {
		if s.Status.ReadyReplicas < *s.Spec.Replicas {
			return fmt.Errorf("the StatefulSet %s/%s is not up", s.Namespace, s.Name)
		}
	}
	return nil
}
