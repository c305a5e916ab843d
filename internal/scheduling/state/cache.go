package state

import "sync"

// A Cache is what watches write to. It is safe for concurrent use.
type Cache struct {
	mu      sync.Mutex
	current *Snapshot
}

// NewCache makes the cache of an empty cluster.
func NewCache() *Cache { return &Cache{current: NewSnapshot()} }

// Snapshot gives the cluster as it is now. The result is the caller's own.
func (c *Cache) Snapshot() *Snapshot {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.current.Fork()
}

func (c *Cache) write(change func(*Snapshot)) {
	c.mu.Lock()
	defer c.mu.Unlock()
	change(c.current)
}

// SetNode adds or replaces a node. It reports whether the node is new, or has other labels, taints or cordon.
func (c *Cache) SetNode(node *Node) (changed bool) {
	c.write(func(s *Snapshot) { changed = s.SetNode(node) })
	return changed
}

// RemoveNode forgets a node. Its pods stay until they are removed too.
func (c *Cache) RemoveNode(name string) { c.write(func(s *Snapshot) { s.removeNode(name) }) }

// SetPod adds or replaces a pod. One that has finished holds no room, and is removed.
func (c *Cache) SetPod(pod *Pod) { c.write(func(s *Snapshot) { s.SetPod(pod) }) }

// RemovePod forgets a pod.
func (c *Cache) RemovePod(namespace, name string) {
	c.write(func(s *Snapshot) { s.RemovePod(namespace, name) })
}

// KeepNodes removes every node that a fresh list did not name.
func (c *Cache) KeepNodes(listed func(name string) bool) {
	for _, n := range c.Snapshot().Nodes() {
		if !listed(n.Name) {
			c.RemoveNode(n.Name)
		}
	}
}

// KeepPods removes every pod that a fresh list did not name.
func (c *Cache) KeepPods(listed func(namespace, name string) bool) {
	for p := range c.Snapshot().Pods() {
		if !listed(p.Namespace, p.Name) {
			c.RemovePod(p.Namespace, p.Name)
		}
	}
}
