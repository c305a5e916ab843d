package live

import (
	"context"
	"sync/atomic"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/wait"

	"berth/internal/k8s"
	"berth/internal/scheduling/state"
)

// An Index is kept up to date by a watch.
type Index interface {
	Set(metav1.Object)
	Remove(namespace, name string)
	// Keep forgets the objects that a fresh list did not name.
	Keep(listed func(namespace, name string) bool)
}

// An IndexSink feeds an Index.
type IndexSink[P metav1.Object] struct {
	relist
	Index Index
}

// Upsert implements k8s.Sink.
func (s *IndexSink[P]) Upsert(obj P) {
	s.note(obj.GetNamespace(), obj.GetName())
	s.Index.Set(obj)
}

// Delete implements k8s.Sink.
func (s *IndexSink[P]) Delete(obj P) { s.Index.Remove(obj.GetNamespace(), obj.GetName()) }

// Synced implements k8s.Sink.
func (s *IndexSink[P]) Synced() { s.Index.Keep(s.endRelist()) }

// A nodeSink feeds the cache, and signals the nodes that come, go, or change for the scheduler.
type nodeSink struct {
	relist
	cache   *state.Cache
	index   Index
	changed func(name string)
	// reached is the newest revision of any node seen.
	reached atomic.Uint64
}

func (s *nodeSink) BeginRelist() {
	s.reached.Store(0)
	s.relist.BeginRelist()
}

func (s *nodeSink) Upsert(node *corev1.Node) {
	s.note("", node.Name)
	s.index.Set(node)
	if s.cache.SetNode(state.NewNode(node)) {
		s.changed(node.Name)
	}
	at, _ := k8s.Floor(node.ResourceVersion) // one that is no number reaches nothing
	s.reached.Store(max(at, s.reached.Load()))
}

func (s *nodeSink) Delete(node *corev1.Node) {
	s.cache.RemoveNode(node.Name)
	s.index.Remove("", node.Name)
	s.changed(node.Name)
}

func (s *nodeSink) Synced() {
	listed := s.endRelist()
	s.index.Keep(listed)
	s.cache.KeepNodes(func(name string) bool {
		if !listed("", name) {
			s.changed(name)
		}
		return listed("", name)
	})
}

// reaches waits a moment for the watch to get to a revision.
func (s *nodeSink) reaches(ctx context.Context, floor uint64) bool {
	there := func(context.Context) (bool, error) { return s.reached.Load() >= floor, nil }
	return floor == 0 || wait.PollUntilContextTimeout(ctx, 10*time.Millisecond, time.Second, true, there) == nil
}

type podSink struct {
	relist
	cache *state.Cache
	index Index
}

func (s *podSink) Upsert(pod *corev1.Pod) {
	s.note(pod.Namespace, pod.Name)
	s.index.Set(pod)
	s.cache.SetPod(state.NewPod(pod))
}

func (s *podSink) Delete(pod *corev1.Pod) {
	s.cache.RemovePod(pod.Namespace, pod.Name)
	s.index.Remove(pod.Namespace, pod.Name)
}

func (s *podSink) Synced() {
	listed := s.endRelist()
	s.cache.KeepPods(listed)
	s.index.Keep(listed)
}
