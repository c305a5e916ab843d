package sandbox

import (
	"context"
	"maps"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/client-go/util/retry"
)

// A Node describes a simulated node.
type Node struct {
	Name string
	// Labels are added to kubernetes.io/hostname, os and arch.
	Labels   map[string]string
	Taints   []corev1.Taint
	Cordoned bool
	// Allocatable is laid over 8 cpu, 32Gi of memory and 110 pods.
	Allocatable corev1.ResourceList
}

// AddNode registers a node that is Ready until StopNode.
func (c *Cluster) AddNode(ctx context.Context, node Node) error {
	labels := map[string]string{corev1.LabelHostname: node.Name, corev1.LabelOSStable: "linux", corev1.LabelArchStable: "amd64"}
	maps.Copy(labels, node.Labels)
	room := corev1.ResourceList{
		corev1.ResourceCPU:    resource.MustParse("8"),
		corev1.ResourceMemory: resource.MustParse("32Gi"),
		corev1.ResourcePods:   resource.MustParse("110"),
	}
	maps.Copy(room, node.Allocatable)
	meta, now := metav1.ObjectMeta{Name: node.Name, Labels: labels}, metav1.Now()
	if c.csi != nil {
		metav1.SetMetaDataAnnotation(&meta, "volumes.kubernetes.io/controller-managed-attach-detach", "true")
	}
	c.stoppedNodes.Delete(node.Name)
	_, err := c.Client.CoreV1().Nodes().Create(ctx, &corev1.Node{
		ObjectMeta: meta,
		Spec:       corev1.NodeSpec{Taints: node.Taints, Unschedulable: node.Cordoned},
		Status: corev1.NodeStatus{Capacity: room, Allocatable: room, NodeInfo: corev1.NodeSystemInfo{KubeletVersion: c.version}, Conditions: []corev1.NodeCondition{{
			Type: corev1.NodeReady, Status: corev1.ConditionTrue, Reason: "KubeletReady", LastHeartbeatTime: now, LastTransitionTime: now,
		}}},
	}, metav1.CreateOptions{})
	c.wakeKubelet(node.Name)
	return err
}

// RemoveNode ends a node's kubelet and deletes the Node. Its pods stay until the pod garbage collector takes them, in about a minute.
func (c *Cluster) RemoveNode(ctx context.Context, name string) error {
	c.stoppedNodes.Store(name, true)
	return c.Client.CoreV1().Nodes().Delete(ctx, name, metav1.DeleteOptions{})
}

// CollectPod does at once what the pod garbage collector does to a pod whose node is gone. The pod is said to have
// been unready for an hour, so that a Job does not wait before it makes another.
func (c *Cluster) CollectPod(ctx context.Context, namespace, name string) error {
	err := c.changeStatus(ctx, namespace, name, func(pod *corev1.Pod) {
		pod.Status.Phase, pod.Status.Conditions = corev1.PodFailed, []corev1.PodCondition{
			{Type: corev1.PodReady, Status: corev1.ConditionFalse, LastTransitionTime: metav1.NewTime(time.Now().Add(-time.Hour))},
			{Type: corev1.DisruptionTarget, Status: corev1.ConditionTrue, Reason: "DeletionByPodGC"},
		}
	})
	if err != nil {
		return err
	}
	return c.Client.CoreV1().Pods(namespace).Delete(ctx, name, metav1.DeleteOptions{GracePeriodSeconds: new(int64)})
}

// StopNode ends a node's kubelet, and does at once what the node controller does when the heartbeats
// stay away: the node is unreachable and tainted so, and its pods are unready. Pods bound to it no
// longer start, and deleted ones stay terminating.
func (c *Cluster) StopNode(ctx context.Context, name string) error {
	c.stoppedNodes.Store(name, true)
	if err := retry.RetryOnConflict(retry.DefaultRetry, func() error { return c.markUnreachable(ctx, name) }); err != nil {
		return err
	}
	pods, err := c.Client.CoreV1().Pods(metav1.NamespaceAll).List(ctx, metav1.ListOptions{
		FieldSelector: fields.OneTermEqualSelector("spec.nodeName", name).String(),
	})
	if err != nil {
		return err
	}
	for _, pod := range pods.Items {
		if err := c.changeStatus(ctx, pod.Namespace, pod.Name, func(pod *corev1.Pod) { setFalse(pod, corev1.PodReady) }); err != nil {
			return err
		}
	}
	return nil
}

func (c *Cluster) markUnreachable(ctx context.Context, name string) error {
	nodes, now := c.Client.CoreV1().Nodes(), metav1.Now()
	node, err := nodes.Get(ctx, name, metav1.GetOptions{})
	if err != nil {
		return err
	}
	node.Status.Conditions = []corev1.NodeCondition{{
		Type: corev1.NodeReady, Status: corev1.ConditionUnknown, Reason: "NodeStatusUnknown", LastHeartbeatTime: now, LastTransitionTime: now,
	}}
	if node, err = nodes.UpdateStatus(ctx, node, metav1.UpdateOptions{}); err != nil {
		return err
	}
	node.Spec.Taints = append(
		slices.DeleteFunc(node.Spec.Taints, func(taint corev1.Taint) bool { return taint.Key == corev1.TaintNodeUnreachable }),
		corev1.Taint{Key: corev1.TaintNodeUnreachable, Effect: corev1.TaintEffectNoSchedule, TimeAdded: &now},
		corev1.Taint{Key: corev1.TaintNodeUnreachable, Effect: corev1.TaintEffectNoExecute, TimeAdded: &now})
	_, err = nodes.Update(ctx, node, metav1.UpdateOptions{})
	return err
}
