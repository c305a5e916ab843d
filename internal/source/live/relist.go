package live

import "berth/internal/k8s"

// A relist notes what a fresh list names, so that a sink can drop the rest.
type relist struct{ listed map[k8s.Key]struct{} }

func (r *relist) BeginRelist() { r.listed = map[k8s.Key]struct{}{} }

// note takes in an object, if a list is under way.
func (r *relist) note(namespace, name string) {
	if r.listed != nil {
		r.listed[k8s.Key{Namespace: namespace, Name: name}] = struct{}{}
	}
}

// endRelist gives the test of whether the list named an object.
func (r *relist) endRelist() func(namespace, name string) bool {
	listed := r.listed
	r.listed = nil
	return func(namespace, name string) bool {
		_, found := listed[k8s.Key{Namespace: namespace, Name: name}]
		return found
	}
}
