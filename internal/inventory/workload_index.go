package inventory

import (
	"slices"
	"sync"

	"berth/internal/k8s"
	"berth/internal/kinds"
)

// settleEvery bounds the deletions that wait for a query: Jobs come and go under ever new names.
const settleEvery = 4096

// A shelf stands for one source of rows: a cache, or a live list.
type shelf struct {
	resource k8s.Resource
	kind     *kinds.Kind
	// number counts the shelves of caches from 1.
	number int
}

type shelfKey struct {
	shelf *shelf
	k8s.Key
}

// A workloadIndex keeps the rows of a cluster's caches in one list, sorted by name. A change is only
// noted when it arrives, and is worked in by the next query, so that edits pay nothing for the list.
type workloadIndex struct {
	changes *changeHub

	mu      sync.Mutex
	shelves map[*k8s.Cache]*shelf
	// sorted is replaced and never changed, so queries scan it without the lock.
	sorted []*Workload

	noting    sync.Mutex
	noted     map[shelfKey]*k8s.Object
	deletions int
}

func newWorkloadIndex(changes *changeHub) *workloadIndex {
	return &workloadIndex{changes: changes, shelves: map[*k8s.Cache]*shelf{}, noted: map[shelfKey]*k8s.Object{}}
}

// follow gives a cache's shelf, and on first use begins to take in its objects.
func (x *workloadIndex) follow(cache *k8s.Cache, resource k8s.Resource, kind *kinds.Kind) *shelf {
	x.mu.Lock()
	defer x.mu.Unlock()
	if s := x.shelves[cache]; s != nil {
		return s
	}
	s := &shelf{resource: resource, kind: kind, number: len(x.shelves) + 1}
	x.shelves[cache] = s
	cache.Observe(func(key k8s.Key, obj *k8s.Object) {
		x.note(shelfKey{s, key}, obj)
		x.changes.announce(resource, key)
	})
	return s
}

func (x *workloadIndex) note(key shelfKey, obj *k8s.Object) {
	x.noting.Lock()
	defer x.noting.Unlock()
	x.noted[key] = obj
	if obj == nil {
		if x.deletions++; x.deletions%settleEvery == 0 {
			go x.rows()
		}
	}
}

// rows gives every row, up to date, in the order of byName.
func (x *workloadIndex) rows() []*Workload {
	x.mu.Lock()
	defer x.mu.Unlock()
	x.noting.Lock()
	noted := x.noted
	x.noted = map[shelfKey]*k8s.Object{}
	x.noting.Unlock()
	if len(noted) > 0 {
		x.sorted = merged(x.sorted, noted)
	}
	return x.sorted
}

func merged(sorted []*Workload, noted map[shelfKey]*k8s.Object) []*Workload {
	changed := make([]*Workload, 0, len(noted))
	deleted := map[*Workload]bool{}
	for key, obj := range noted {
		if obj != nil {
			changed = append(changed, key.shelf.workload(obj))
			continue
		}
		gone := key.shelf.placeholder(key.Key)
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
