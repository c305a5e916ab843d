package inventory

import (
	"context"
	"slices"
	"time"

	"berth/internal/k8s"
)

// cachePatience is how long a query waits for a cache that shows no progress before it lists live.
const cachePatience = 2 * time.Second

// sources says where a view's rows come from.
type sources struct {
	// cached is indexed by shelf number.
	cached []reach
	live   []scope
}

// A reach is the part of a shelf that is shown.
type reach struct {
	all        bool
	namespaces map[string]bool
}

func (v *view) sources(ctx context.Context) sources {
	// All the caches start before any is waited for.
	for _, s := range v.allowed {
		v.cluster.Cache(ctx, s.resource, s.namespace)
	}
	var from sources
	for _, s := range v.allowed {
		if shelf := v.shelf(ctx, s); shelf != nil {
			from.show(shelf, s.namespace)
		} else {
			from.live = append(from.live, s)
		}
	}
	return from
}

// shelf gives the shelf that holds a scope's rows as they are now, or nil if no cache does.
func (v *view) shelf(ctx context.Context, s scope) *shelf {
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
	if !cache.Reached(v.floor) {
		return nil
	}
	return cache
}

func (v *view) await(ctx context.Context, cache *k8s.Cache) bool {
	for !cache.Healthy() {
		waiting, cancel := context.WithDeadline(ctx, v.patience)
		err := cache.Wait(waiting)
		cancel()
		if err == nil || ctx.Err() != nil || !cache.Filling() || time.Now().Before(v.patience) {
			return err == nil
		}
		v.patience = time.Now().Add(cachePatience)
	}
	return true
}

func (from *sources) show(s *shelf, namespace string) {
	for len(from.cached) <= s.number {
		from.cached = append(from.cached, reach{namespaces: map[string]bool{}})
	}
	from.cached[s.number].all = namespace == ""
	from.cached[s.number].namespaces[namespace] = true
}

func (from *sources) shows(w *Workload) bool {
	n := w.shelf.number
	return n < len(from.cached) && (from.cached[n].all || from.cached[n].namespaces[w.Namespace])
}

// collect gives the rows that pass, by name, and the kinds that could not be read. It fails if none could.
func (v *view) collect(ctx context.Context, passes func(*Workload) bool) ([]*Workload, []Gap, error) {
	from := v.sources(ctx)
	var rows []*Workload
	for _, row := range v.index.rows() {
		if passes(row) && from.shows(row) {
			rows = append(rows, row)
		}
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
