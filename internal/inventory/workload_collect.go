package inventory

import (
	"context"
	"slices"
	"time"

	"berth/internal/k8s"
)

// cacheWait is how long a query waits for a cache that shows no progress before it lists live.
const cacheWait = 2 * time.Second

// origins says where a view's rows come from.
type origins struct {
	// cached is indexed by store number.
	cached []storeFilter
	live   []scope
}

// A storeFilter is the part of a store that is shown.
type storeFilter struct {
	all        bool
	namespaces map[string]bool
}

func (v *view) origins(ctx context.Context) origins {
	// All the caches start before any is waited for.
	for _, s := range v.allowed {
		v.cluster.Cache(ctx, s.resource, s.namespace)
	}
	var from origins
	for _, s := range v.allowed {
		if store := v.store(ctx, s); store != nil {
			from.show(store, s.namespace)
		} else {
			from.live = append(from.live, s)
		}
	}
	return from
}

// store gives the store that holds a scope's rows as they are now, or nil if no cache does.
func (v *view) store(ctx context.Context, s scope) *store {
	cache := v.currentCache(ctx, s)
	if cache == nil {
		return nil
	}
	return v.index.follow(cache, s.resource, v.describe(s.resource))
}

// currentCache gives the cache that holds a scope's objects as they are now, or nil if none does.
func (v *view) currentCache(ctx context.Context, s scope) *k8s.Cache {
	cache := v.cluster.Cache(ctx, s.resource, s.namespace)
	if cache == nil {
		return nil
	}
	if !v.await(ctx, cache) {
		// A refusal for all namespaces may leave a cache of this one.
		if cache = v.cluster.Cache(ctx, s.resource, s.namespace); !v.await(ctx, cache) {
			return nil
		}
	}
	if !cache.Reached(v.minRevision) {
		return nil
	}
	return cache
}

func (v *view) await(ctx context.Context, cache *k8s.Cache) bool {
	for !cache.Healthy() {
		waiting, cancel := context.WithDeadline(ctx, v.waitUntil)
		err := cache.Wait(waiting)
		cancel()
		if err == nil || ctx.Err() != nil || !cache.Filling() || time.Now().Before(v.waitUntil) {
			return err == nil
		}
		v.waitUntil = time.Now().Add(cacheWait)
	}
	return true
}

func (from *origins) show(s *store, namespace string) {
	for len(from.cached) <= s.number {
		from.cached = append(from.cached, storeFilter{namespaces: map[string]bool{}})
	}
	from.cached[s.number].all = namespace == ""
	from.cached[s.number].namespaces[namespace] = true
}

func (from *origins) shows(w *Workload) bool {
	n := w.store.number
	return n < len(from.cached) && (from.cached[n].all || from.cached[n].namespaces[w.Namespace])
}

// collect gives the rows that pass, by name, and the kinds that could not be read. It fails if none could.
func (v *view) collect(ctx context.Context, passes func(*Workload) bool) ([]*Workload, []Gap, error) {
	from := v.origins(ctx)
	var rows []*Workload
	indexed := v.index.rows()
	for i, row := range indexed {
		if !passes(row) || !from.shows(row) {
			continue
		}
		if len(rows) == cap(rows) {
			// Room for as many again as will pass at this rate, since append would copy a long list many times.
			rows = slices.Grow(rows, (len(rows)+1)*(len(indexed)-i)/(i+1))
		}
		rows = append(rows, row)
	}
	if len(from.live) == 0 {
		return rows, nil, nil
	}
	listed, errs := v.listWorkloads(ctx, from.live, passes)
	if len(from.cached) == 0 && !slices.Contains(errs, nil) {
		return nil, nil, errs[0]
	}
	rows = append(rows, listed...)
	slices.SortFunc(rows, byName)
	return rows, failedKinds(from.live, errs), nil
}
