package inventory

import (
	"sync"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"berth/internal/k8s"
)

// A historyIndex finds the table of histories for each of a cluster's kinds. A table is filled from its first use on.
type historyIndex struct {
	cluster *k8s.Cluster

	mu      sync.Mutex
	cached  map[*k8s.Cache]*historyTable
	watched map[k8s.Resource]*historySink
}

func historyIndexOf(c *k8s.Cluster) *historyIndex {
	return k8s.Attached(c, func(c *k8s.Cluster) *historyIndex {
		return &historyIndex{cluster: c, cached: map[*k8s.Cache]*historyTable{}, watched: map[k8s.Resource]*historySink{}}
	})
}

func (x *historyIndex) ofCache(cache *k8s.Cache) *historyTable {
	x.mu.Lock()
	defer x.mu.Unlock()
	if x.cached[cache] == nil {
		x.cached[cache] = &historyTable{}
		cache.Observe(x.cached[cache].observe)
	}
	return x.cached[cache]
}

// ofUncached is for a kind that is no workload. Nodes and pods share the watches that feed previews.
func (x *historyIndex) ofUncached(resource k8s.Resource) (*historyTable, *k8s.Watch) {
	switch l := liveOf(x.cluster); resource.GroupVersionResource {
	case nodeSource.Resource:
		return &l.nodeSink.histories, l.nodes()
	case podSource.Resource:
		return &l.podSink.histories, l.pods()
	}
	x.mu.Lock()
	defer x.mu.Unlock()
	sink := x.watched[resource]
	if sink == nil {
		sink = &historySink{}
		sink.watch = k8s.StartWatch[unstructured.Unstructured](x.cluster, resource.In(""), sink)
		x.watched[resource] = sink
	}
	return &sink.histories, sink.watch
}

// A historySink keeps the histories of a kind that nothing else watches.
type historySink struct {
	relist
	histories historyTable
	watch     *k8s.Watch
}

func (s *historySink) Upsert(obj *unstructured.Unstructured) {
	s.note(obj.GetNamespace(), obj.GetName())
	s.histories.upsert(obj)
}

func (s *historySink) Delete(obj *unstructured.Unstructured) { s.histories.remove(obj) }

func (s *historySink) Synced() {
	s.histories.keep(s.named)
	s.listed = nil
}
