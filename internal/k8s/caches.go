package k8s

import (
	"context"
	"slices"
	"sync"

	"k8s.io/apimachinery/pkg/runtime/schema"
)

// A cacheTable holds a cluster's caches. One resource may have several: by version, and by namespace.
type cacheTable struct {
	mu  sync.RWMutex
	all map[schema.GroupResource][]*Cache
}

func (t *cacheTable) of(resource Resource) []*Cache {
	t.mu.RLock()
	defer t.mu.RUnlock()
	return t.all[resource.GroupResource()]
}

// observe shows the caches an object that came from the API server, maybe ahead of their watches.
func (t *cacheTable) observe(resource Resource, obj *Object) {
	for _, cache := range t.of(resource) {
		if cache.namespace == "" || cache.namespace == obj.Namespace {
			cache.observe(obj, cache.resource == resource)
		}
	}
}

// Cache gives the cache that holds a kind's objects in a namespace ("" for all), and starts it on first
// use. That is the cache of all namespaces, unless the kubeconfig may watch only this one. It is nil for
// a kind that is not cacheable.
func (c *Cluster) Cache(ctx context.Context, resource Resource, namespace string) *Cache {
	if !c.registry.options.Cacheable(resource.GroupKind()) {
		return nil
	}
	everywhere := c.cache(resource, "")
	if resource.Namespaced && isSegment(namespace) && everywhere.Forbidden() &&
		// An API server that is starting refuses for a moment, and a namespace's cache is kept for good.
		!c.mayWatch(ctx, resource.In("")) && c.mayWatch(ctx, resource.In(namespace)) {
		return c.cache(resource, namespace)
	}
	return everywhere
}

func (c *Cluster) cache(resource Resource, namespace string) *Cache {
	matches := func(cache *Cache) bool { return cache.resource == resource && cache.namespace == namespace }
	started := c.caches.of(resource)
	if i := slices.IndexFunc(started, matches); i >= 0 {
		return started[i]
	}
	c.caches.mu.Lock()
	defer c.caches.mu.Unlock()
	started = c.caches.all[resource.GroupResource()]
	if i := slices.IndexFunc(started, matches); i >= 0 {
		return started[i]
	}
	if c.caches.all == nil {
		c.caches.all = map[schema.GroupResource][]*Cache{}
	}
	cache := newCache(c, resource, namespace)
	c.caches.all[resource.GroupResource()] = append(started, cache)
	return cache
}
