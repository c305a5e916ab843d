package k8s

import (
	"strconv"
	"sync"
	"time"
)

// stalledAfter is how long a watch may stay silent about a change that is known to have happened.
const stalledAfter = 5 * time.Second

// A Cache holds the trimmed objects of one kind. It leaves out those that a cacheable kind controls,
// such as a Deployment's ReplicaSets: they are many and seldom read.
type Cache struct {
	*Watch
	resource  Resource
	namespace string

	mu      sync.RWMutex
	objects map[Key]*Object
	// ahead holds what this process has seen and the watch has not reached yet.
	ahead map[Key]sighting
	// reached is the watch's last revision; moved, when it last advanced or began to lag.
	reached uint64
	moved   time.Time
	// unseen holds, during a relist, the objects that the list has not confirmed.
	unseen    map[Key]struct{}
	observers []func(Key, *Object)
}

// A sighting has no object if it was of another version of the kind.
type sighting struct {
	revision uint64
	object   *Object
}

// revision orders resource versions. It is 0 for one that is not a number, which is never cached.
func revision(resourceVersion string) uint64 {
	n, err := strconv.ParseUint(resourceVersion, 10, 64)
	if err != nil {
		return 0
	}
	return n
}

func newCache(c *Cluster, resource Resource, namespace string) *Cache {
	cache := &Cache{resource: resource, namespace: namespace, objects: map[Key]*Object{}, ahead: map[Key]sighting{}}
	cache.Watch = newWatch(c, resource.In(namespace), objectFeed(cacheSink{cache}))
	cache.start()
	return cache
}

// Healthy reports whether the cache is current. It restarts a watch that has failed to deliver a change
// which this process knows of.
func (c *Cache) Healthy() bool {
	if !c.Watch.Healthy() {
		return false
	}
	c.mu.RLock()
	defer c.mu.RUnlock()
	stalled := len(c.ahead) > 0 && min(time.Since(c.moved), time.Since(c.state.Load().since)) > stalledAfter
	if stalled {
		c.restart()
	}
	return !stalled
}

// Filling reports whether a list is under way and objects keep arriving: waiting for it beats listing again.
func (c *Cache) Filling() bool {
	c.mu.RLock()
	defer c.mu.RUnlock()
	return c.state.Load().err == nil && c.unseen != nil && c.reached > 0 && time.Since(c.moved) < stalledAfter
}

// Reached reports whether the watch has delivered every change up to a Floor.
func (c *Cache) Reached(floor uint64) bool {
	c.mu.RLock()
	defer c.mu.RUnlock()
	return c.reached >= floor
}

// find gives an object no older than floor, or nil where only a live read can tell.
func (c *Cache) find(key Key, floor uint64) *Object {
	if c == nil || !c.Healthy() {
		return nil
	}
	c.mu.RLock()
	defer c.mu.RUnlock()
	obj, asOf := c.objects[key], c.reached
	if seen, ok := c.ahead[key]; ok {
		obj, asOf = seen.object, seen.revision
	}
	if asOf == 0 || asOf < floor {
		return nil
	}
	return obj
}

func (c *Cache) observe(obj *Object, sameVersion bool) {
	seen := sighting{revision: revision(obj.ResourceVersion)}
	c.mu.Lock()
	defer c.mu.Unlock()
	// A watch that has failed for good lists afresh before it is believed again.
	if c.state.Load().failed() || seen.revision <= max(c.reached, c.ahead[obj.Key].revision) {
		return
	}
	if len(c.ahead) == 0 {
		c.moved = time.Now()
	}
	if sameVersion && c.keeps(obj) {
		kept := *obj
		kept.memos, seen.object = c.cluster.registry.memos, &kept
		c.notify(obj.Key, &kept)
	}
	c.ahead[obj.Key] = seen
}

func (c *Cache) keeps(obj *Object) bool {
	return obj.controller.Empty() || !c.cluster.registry.options.Cacheable(obj.controller)
}

// Observe calls changed for each object now held, and from then on for each change, this process's own
// writes included. A deleted object is nil. It is called under the cache's lock, so it must be quick.
func (c *Cache) Observe(changed func(Key, *Object)) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.observers = append(c.observers, changed)
	for key, obj := range c.objects {
		changed(key, obj)
	}
	for key, seen := range c.ahead {
		if seen.object != nil {
			changed(key, seen.object)
		}
	}
}

func (c *Cache) notify(key Key, obj *Object) {
	for _, changed := range c.observers {
		changed(key, obj)
	}
}
