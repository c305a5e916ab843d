package inventory

import (
	"sync"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"berth/internal/k8s"
	"berth/internal/source"
	"berth/internal/source/live"
)

// A historyIndex finds the table of histories for each of a cluster's kinds. A table is filled from its first use on.
type historyIndex struct {
	cluster     *k8s.Cluster
	changes     *broadcaster
	nodes, pods historyTable

	mu      sync.Mutex
	cached  map[*k8s.Cache]*historyTable
	watched map[k8s.Resource]*watchedHistories
}

func newHistoryIndex(c *k8s.Cluster, changes *broadcaster) *historyIndex {
	return &historyIndex{cluster: c, changes: changes, cached: map[*k8s.Cache]*historyTable{}, watched: map[k8s.Resource]*watchedHistories{}}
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
// Streams hear of the edits of pods and policies from here, since nothing else signals those.
func (x *historyIndex) ofUncached(src *live.Source, resource k8s.Resource) (*historyTable, *k8s.Watch) {
	broadcast := func(key k8s.Key) { x.changes.broadcast(resource, key) }
	switch resource.GroupVersionResource {
	case source.Nodes:
		return &x.nodes, src.NodeWatch()
	case source.Pods:
		x.pods.onEdit(broadcast)
		return &x.pods, src.PodWatch()
	}
	x.mu.Lock()
	defer x.mu.Unlock()
	w := x.watched[resource]
	if w == nil {
		w = &watchedHistories{}
		w.table.onEdit(broadcast)
		w.watch = k8s.StartWatch[unstructured.Unstructured](x.cluster, resource.In(""), &live.IndexSink[*unstructured.Unstructured]{Index: &w.table})
		x.watched[resource] = w
	}
	return &w.table, w.watch
}

// watchedHistories are those of a kind that nothing else watches.
type watchedHistories struct {
	table historyTable
	watch *k8s.Watch
}
