package sandbox

import (
	"context"
	"slices"
	"time"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/fields"
	coreinformers "k8s.io/client-go/informers/core/v1"
	"k8s.io/client-go/tools/cache"
	"k8s.io/client-go/util/retry"
)

// NeverReady is the annotation of a pod that starts and never passes its readiness probe. Any value will do.
const NeverReady = "sandbox.berth/never-ready"

const byNode = "node"

// startKubelet plays the kubelet of every node at once.
func (c *Cluster) startKubelet(ctx context.Context, delay time.Duration) {
	nodeOf := func(pod any) ([]string, error) { return []string{pod.(*corev1.Pod).Spec.NodeName}, nil }
	pods := coreinformers.NewFilteredPodInformer(c.Client, metav1.NamespaceAll, 0, cache.Indexers{byNode: nodeOf},
		func(options *metav1.ListOptions) {
			options.FieldSelector = fields.OneTermNotEqualSelector("spec.nodeName", "").String()
		})
	kubelet := &standIn[*corev1.Pod]{informer: pods, wants: c.awaitsKubelet, sync: c.tendPod, delay: delay}
	kubelet.start(ctx)
	c.wakeKubelet = func(node string) {
		for _, pod := range must(pods.GetIndexer().ByIndex(byNode, node)) {
			kubelet.enqueue(pod)
		}
	}
	if c.csi != nil {
		c.csi.onAttach(c.wakeKubelet)
	}
	go pods.RunWithContext(ctx)
}

// awaitsKubelet leaves a pod alone once it has left Pending, so that a test can give it another status.
func (c *Cluster) awaitsKubelet(pod *corev1.Pod) bool {
	_, stopped := c.stoppedNodes.Load(pod.Spec.NodeName)
	return !stopped && (pod.DeletionTimestamp != nil || pod.Status.Phase == corev1.PodPending)
}

func (c *Cluster) tendPod(ctx context.Context, pod *corev1.Pod) error {
	pods := c.Client.CoreV1().Pods(pod.Namespace)
	if pod.DeletionTimestamp != nil {
		// A Job with a failure policy keeps its pod until that has ended.
		if slices.Contains(pod.Finalizers, batchv1.JobTrackingFinalizer) && pod.Status.Phase != corev1.PodSucceeded {
			if err := c.changeStatus(ctx, pod.Namespace, pod.Name, func(pod *corev1.Pod) { pod.Status.Phase = corev1.PodFailed }); err != nil {
				return err
			}
		}
		return pods.Delete(ctx, pod.Name, metav1.DeleteOptions{
			GracePeriodSeconds: new(int64), Preconditions: metav1.NewUIDPreconditions(string(pod.UID)),
		})
	}
	if c.csi != nil {
		if attached, err := c.csi.attached(pod); !attached {
			return err
		}
	}
	started := Running(pod)
	if metav1.HasAnnotation(pod.ObjectMeta, NeverReady) {
		failProbe(started)
	}
	_, err := pods.UpdateStatus(ctx, started, metav1.UpdateOptions{})
	return err
}

// FailProbe makes a running pod unready for good. The pod that replaces it becomes ready as usual.
func (c *Cluster) FailProbe(ctx context.Context, namespace, name string) error {
	return c.changeStatus(ctx, namespace, name, failProbe)
}

func (c *Cluster) changeStatus(ctx context.Context, namespace, name string, change func(*corev1.Pod)) error {
	pods := c.Client.CoreV1().Pods(namespace)
	return retry.RetryOnConflict(retry.DefaultRetry, func() error {
		pod, err := pods.Get(ctx, name, metav1.GetOptions{})
		if err == nil {
			change(pod)
			_, err = pods.UpdateStatus(ctx, pod, metav1.UpdateOptions{})
		}
		return err
	})
}

func failProbe(pod *corev1.Pod) {
	setFalse(pod, corev1.ContainersReady, corev1.PodReady)
	for i := range pod.Status.ContainerStatuses {
		pod.Status.ContainerStatuses[i].Ready = false
	}
}

func setFalse(pod *corev1.Pod, conditions ...corev1.PodConditionType) {
	for i := range pod.Status.Conditions {
		if condition := &pod.Status.Conditions[i]; slices.Contains(conditions, condition.Type) {
			condition.Status, condition.LastTransitionTime = corev1.ConditionFalse, metav1.Now()
		}
	}
}

// Running gives a pod the status that a kubelet reports once it has started.
func Running(pending *corev1.Pod) *corev1.Pod {
	pod, now := pending.DeepCopy(), metav1.Now()
	status := &pod.Status
	status.Phase, status.StartTime, status.Conditions = corev1.PodRunning, &now, nil
	for _, condition := range []corev1.PodConditionType{corev1.PodScheduled, corev1.PodInitialized, corev1.ContainersReady, corev1.PodReady} {
		status.Conditions = append(status.Conditions, corev1.PodCondition{Type: condition, Status: corev1.ConditionTrue, LastTransitionTime: now})
	}
	status.ContainerStatuses = nil
	for _, container := range pod.Spec.Containers {
		status.ContainerStatuses = append(status.ContainerStatuses, corev1.ContainerStatus{
			Name: container.Name, Image: container.Image, Ready: true, Started: new(true),
			State: corev1.ContainerState{Running: &corev1.ContainerStateRunning{StartedAt: now}},
		})
	}
	return pod
}
