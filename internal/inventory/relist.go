package inventory

import "berth/internal/k8s"

// A relist notes what a fresh list names, so that a sink can drop the rest.
type relist struct{ listed map[k8s.Key]struct{} }

func (r *relist) BeginRelist() { r.listed = map[k8s.Key]struct{}{} }

func (r *relist) note(namespace, name string) {
	if r.listed != nil {
		r.listed[k8s.Key{Namespace: namespace, Name: name}] = struct{}{}
	}
}

func (r *relist) named(namespace, name string) bool {
	_, found := r.listed[k8s.Key{Namespace: namespace, Name: name}]
	return found
}
