package main

import (
	"cmp"
	"context"
	"fmt"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/watch"
	"k8s.io/client-go/tools/cache"
	watchtools "k8s.io/client-go/tools/watch"
)

// timeScheduler has a real kube-scheduler place the pods of the lost nodes, on a copy of the estate that lacks those nodes.
// The time is from its first binding to its last, so that neither its start nor the making of pods counts.
func (b *bench) timeScheduler(model *estate, lost func(node int) bool) (placed int, took time.Duration, err error) {
	e, err := b.host(*model)
	if err != nil {
		return 0, 0, err
	}
	if placed, err = b.displace(e, lost); err != nil {
		return 0, 0, err
	}
	ctx, cancel := context.WithTimeout(b.ctx, 10*time.Minute)
	defer cancel()
	unbound := cache.NewListWatchFromClient(e.cluster.Client.CoreV1().RESTClient(), "pods", metav1.NamespaceAll, fields.OneTermEqualSelector("spec.nodeName", ""))
	pending, err := unbound.ListWithContext(ctx, metav1.ListOptions{})
	if err != nil {
		return 0, 0, err
	}
	events, err := watchtools.NewRetryWatcherWithContext(ctx, pending.(*corev1.PodList).ResourceVersion, unbound)
	if err != nil {
		return 0, 0, err
	}
	defer events.Stop()
	// StartScheduler returns late, and the watch must be read meanwhile.
	started := make(chan error, 1)
	go func() { started <- e.cluster.StartScheduler("", nil) }()
	var first time.Time
	left := placed
	for event := range events.ResultChan() {
		if event.Type != watch.Deleted {
			continue
		}
		if first, left = cmp.Or(first, time.Now()), left-1; left == 0 {
			return placed, time.Since(first), <-started
		}
	}
	return 0, 0, cmp.Or(<-started, fmt.Errorf("the scheduler left %d of %d pods pending", left, placed))
}

// displace deletes the lost nodes, and puts a pending pod in the place of each of their pods. It says how many.
func (b *bench) displace(e *estate, lost func(node int) bool) (int, error) {
	var successors []*corev1.Pod
	for i := range e.pods {
		if lost(i % e.nodes) {
			pod := e.pod(i)
			pod.Spec.NodeName, pod.Status = "", corev1.PodStatus{Phase: corev1.PodPending}
			successors = append(successors, pod)
		}
	}
	return len(successors), cmp.Or(
		b.store(e.cluster, "pods", len(successors), func(i int) storable { return successors[i] }),
		b.inParallel(e.nodes, 16, func(node int) error {
			if !lost(node) {
				return nil
			}
			return e.cluster.RemoveNode(b.ctx, nodeName(node))
		}))
}
