package inventory

import (
	"slices"
	"sync"

	"berth/internal/k8s"
	"berth/internal/kinds"
)

// mergeEvery bounds the deletions that wait for a query: Jobs come and go under ever new names.
const mergeEvery = 4096

// A store stands for one source of rows: a cache, or a live list.
type store struct {
	resource k8s.Resource
	kind     *kinds.Kind
	// number counts the stores of caches from 1.
	number int
}

type storeKey struct {
	store *store
	k8s.Key
}

// A workloadIndex keeps the rows of a cluster's caches in one list, sorted by name. A change is only
// noted when it arrives, and is worked in by the next query, so that edits pay nothing for the list.
type workloadIndex struct {
	changes *broadcaster

	mu     sync.Mutex
	stores map[*k8s.Cache]*store
	// sorted is replaced and never changed, so queries scan it without the lock.
	sorted []*Workload

	pendingMu sync.Mutex
	pending   map[storeKey]*k8s.Object
	deletions int
}

func newWorkloadIndex(changes *broadcaster) *workloadIndex {
	return &workloadIndex{changes: changes, stores: map[*k8s.Cache]*store{}, pending: map[storeKey]*k8s.Object{}}
}

// follow gives a cache's store, and on first use begins to take in its objects.
func (x *workloadIndex) follow(cache *k8s.Cache, resource k8s.Resource, kind *kinds.Kind) *store {
	x.mu.Lock()
	defer x.mu.Unlock()
	if s := x.stores[cache]; s != nil {
		return s
	}
	s := &store{resource: resource, kind: kind, number: len(x.stores) + 1}
	x.stores[cache] = s
	cache.Observe(func(key k8s.Key, obj *k8s.Object) {
		x.note(storeKey{s, key}, obj)
		x.changes.broadcast(resource, key)
	})
	return s
}

func (x *workloadIndex) note(key storeKey, obj *k8s.Object) {
	x.pendingMu.Lock()
	defer x.pendingMu.Unlock()
	x.pending[key] = obj
	if obj == nil {
		if x.deletions++; x.deletions%mergeEvery == 0 {
			go x.rows()
		}
	}
}

// rows gives every row, up to date, in the order of byName.
func (x *workloadIndex) rows() []*Workload {
	x.mu.Lock()
	defer x.mu.Unlock()
	x.pendingMu.Lock()
	pending := x.pending
	x.pending = map[storeKey]*k8s.Object{}
	x.pendingMu.Unlock()
	if len(pending) > 0 {
		x.sorted = merged(x.sorted, pending)
	}
	return x.sorted
}

func merged(sorted []*Workload, pending map[storeKey]*k8s.Object) []*Workload {
	changed := make([]*Workload, 0, len(pending))
	deleted := map[*Workload]bool{}
	for key, obj := range pending {
		if obj != nil {
			changed = append(changed, key.store.workload(obj))
			continue
		}
		gone := key.store.placeholder(key.Key)
		changed, deleted[gone] = append(changed, gone), true
	}
	slices.SortFunc(changed, byName)
	out := make([]*Workload, 0, len(sorted)+len(changed)-len(deleted))
	for _, row := range changed {
		at, found := slices.BinarySearchFunc(sorted, row, byName)
		out, sorted = append(out, sorted[:at]...), sorted[at:]
		if found {
			sorted = sorted[1:]
		}
		if !deleted[row] {
			out = append(out, row)
		}
	}
	return append(out, sorted...)
}
