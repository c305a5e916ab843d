package inventory

import (
	"context"
	"sync"
	"time"

	corev1 "k8s.io/api/core/v1"

	"berth/internal/k8s"
	"berth/internal/placement"
)

// loadPatience is how long a request waits for a first list. One of 150,000 pods takes a while.
const loadPatience = 20 * time.Second

var (
	nodeSource = k8s.Collection{Resource: corev1.SchemeGroupVersion.WithResource("nodes")}
	// Pods that have finished hold no room, and batch clusters keep many.
	podSource = k8s.Collection{
		Resource:      corev1.SchemeGroupVersion.WithResource("pods"),
		FieldSelector: "status.phase!=Succeeded,status.phase!=Failed",
	}
)

// PlacementSources lists the cluster-wide collections that previews are made from.
func PlacementSources() []k8s.Collection {
	return []k8s.Collection{
		nodeSource, podSource, namespaceSource, limitRangeSource, claimSource, volumeSource,
		storageClassSource, runtimeClassSource, priorityClassSource, budgetSource, nodePoolSource,
	}
}

// live is a cluster's model of nodes and pods, and the watches that feed it. Each starts on first use.
type live struct {
	model       *placement.Model
	nodeSink    *nodeSink
	podSink     *podSink
	nodes, pods func() *k8s.Watch
	// listing admits one request at a time to list every pod for itself.
	listing chan struct{}
}

func liveOf(c *k8s.Cluster) *live {
	return k8s.Attached(c, func(c *k8s.Cluster) *live {
		model := placement.NewModel()
		sink, pods := &nodeSink{model: model, changes: changesOf(c)}, &podSink{model: model}
		return &live{
			nodeSink: sink,
			podSink:  pods,
			model:    model,
			nodes:    sync.OnceValue(func() *k8s.Watch { return k8s.StartWatch[corev1.Node](c, nodeSource, sink) }),
			pods:     sync.OnceValue(func() *k8s.Watch { return k8s.StartWatch[corev1.Pod](c, podSource, pods) }),
			listing:  make(chan struct{}, 1),
		}
	})
}

// awaitLoad reports whether a watch runs. One that does gives an error only if it is still loading
// when patience ends.
func awaitLoad(ctx context.Context, watch *k8s.Watch) (runs bool, err error) {
	if watch.Healthy() {
		return true, nil
	}
	ctx, cancel := context.WithTimeout(ctx, loadPatience)
	defer cancel()
	err = watch.Wait(ctx)
	return err == nil || ctx.Err() != nil, err
}

type podSink struct {
	relist
	model     *placement.Model
	histories historyTable
}

func (s *podSink) Upsert(pod *corev1.Pod) {
	s.note(pod.Namespace, pod.Name)
	s.histories.upsert(pod)
	s.model.SetPod(placement.NewPod(pod))
}

func (s *podSink) Delete(pod *corev1.Pod) {
	s.model.RemovePod(pod.Namespace, pod.Name)
	s.histories.remove(pod)
}

func (s *podSink) Synced() {
	s.model.KeepPods(s.named)
	s.histories.keep(s.named)
	s.listed = nil
}
