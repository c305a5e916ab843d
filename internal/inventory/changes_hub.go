package inventory

import (
	"sync"

	"berth/internal/k8s"
)

// maxNamedChanges is how many objects one signal names before it speaks only of kinds and namespaces.
const maxNamedChanges = 100

// A changeHub tells a cluster's open streams what has changed.
type changeHub struct {
	mu      sync.Mutex
	inboxes map[*inbox]struct{}
}

// An inbox gathers what one stream has yet to send. It grows with kinds and namespaces, not with changes.
type inbox struct {
	changed map[k8s.Ref]struct{}
}

// announce notes that an object has changed. Each stream checks for itself who may hear of it.
func (h *changeHub) announce(resource k8s.Resource, key k8s.Key) {
	h.mu.Lock()
	defer h.mu.Unlock()
	for in := range h.inboxes {
		ref := k8s.Ref{Resource: resource, Namespace: key.Namespace, Name: key.Name}
		if _, noted := in.changed[ref]; !noted && len(in.changed) >= maxNamedChanges {
			ref.Name = ""
		}
		in.changed[ref] = struct{}{}
	}
}

func (h *changeHub) subscribe() *inbox {
	h.mu.Lock()
	defer h.mu.Unlock()
	in := &inbox{changed: map[k8s.Ref]struct{}{}}
	h.inboxes[in] = struct{}{}
	return in
}

func (h *changeHub) unsubscribe(in *inbox) {
	h.mu.Lock()
	defer h.mu.Unlock()
	delete(h.inboxes, in)
}

func (h *changeHub) take(in *inbox) map[k8s.Ref]struct{} {
	h.mu.Lock()
	defer h.mu.Unlock()
	changed := in.changed
	in.changed = map[k8s.Ref]struct{}{}
	return changed
}
