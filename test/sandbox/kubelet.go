package sandbox

import (
	"context"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/client-go/tools/cache"
	"k8s.io/client-go/util/workqueue"
)

// startKubelet plays the kubelet of every node at once.
func (c *Cluster) startKubelet() {
	ctx, cancel := context.WithCancel(context.Background())
	queue := workqueue.NewTypedRateLimitingQueue(workqueue.DefaultTypedItemBasedRateLimiter[string]())
	c.cleanups = append(c.cleanups, cancel, queue.ShutDown)

	enqueue := func(pod any) { queue.Add(cache.MetaObjectToName(pod.(*corev1.Pod)).String()) }
	bound := fields.OneTermNotEqualSelector("spec.nodeName", "")
	pods, informer := cache.NewInformerWithOptions(cache.InformerOptions{
		ListerWatcher: cache.NewListWatchFromClient(c.Client.CoreV1().RESTClient(), "pods", metav1.NamespaceAll, bound),
		ObjectType:    &corev1.Pod{},
		Handler:       cache.ResourceEventHandlerFuncs{AddFunc: enqueue, UpdateFunc: func(_, pod any) { enqueue(pod) }},
	})
	go informer.RunWithContext(ctx)
	for range 4 {
		go c.tendPods(ctx, queue, pods)
	}
}

func (c *Cluster) tendPods(ctx context.Context, queue workqueue.TypedRateLimitingInterface[string], pods cache.Store) {
	for key, closed := queue.Get(); !closed; key, closed = queue.Get() {
		if pod, found, _ := pods.GetByKey(key); found && c.tendPod(ctx, pod.(*corev1.Pod)) != nil {
			queue.AddRateLimited(key)
		} else {
			queue.Forget(key)
		}
		queue.Done(key)
	}
}

// tendPod leaves a pod alone once it has left Pending, so that a test can give it another status.
func (c *Cluster) tendPod(ctx context.Context, pod *corev1.Pod) (err error) {
	pods := c.Client.CoreV1().Pods(pod.Namespace)
	switch {
	case pod.DeletionTimestamp != nil:
		err = pods.Delete(ctx, pod.Name, metav1.DeleteOptions{
			GracePeriodSeconds: new(int64), Preconditions: metav1.NewUIDPreconditions(string(pod.UID)),
		})
	case pod.Status.Phase == corev1.PodPending:
		_, err = pods.UpdateStatus(ctx, Running(pod), metav1.UpdateOptions{})
	}
	if apierrors.IsNotFound(err) {
		return nil
	}
	return err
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
