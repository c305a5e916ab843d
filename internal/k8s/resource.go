package k8s

import (
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"berth/internal/problem"
)

// A Resource is a kind as one cluster serves it.
type Resource struct {
	schema.GroupVersionResource
	Kind       string
	Namespaced bool
}

// GroupKind names the kind whatever its version.
func (r Resource) GroupKind() schema.GroupKind { return schema.GroupKind{Group: r.Group, Kind: r.Kind} }

// GroupVersionKind names the kind in this version.
func (r Resource) GroupVersionKind() schema.GroupVersionKind {
	return r.GroupVersion().WithKind(r.Kind)
}

// A Ref names one object. The Namespace of a cluster-scoped one is ignored.
type Ref struct {
	Resource
	Namespace, Name string
}

// A Key names an object among those of its kind.
type Key struct{ Namespace, Name string }

func (r Ref) key() Key {
	if !r.Namespaced {
		return Key{Name: r.Name}
	}
	return Key{r.Namespace, r.Name}
}

// Access is the right to do verb to this object; without a Name, to all in its Namespace.
func (r Ref) Access(verb string) Access {
	return Access{Verb: verb, Group: r.Group, Resource: r.GroupVersionResource.Resource, Namespace: r.key().Namespace, Name: r.Name}
}

// check refuses a name that no object can have, before it can alter a request's path.
func (r Ref) check() error {
	switch {
	case r.Namespaced && r.Namespace == "":
		return problem.New(problem.NotFound, "a %s lives in a namespace; name it", r.Kind)
	case r.Namespaced && !isSegment(r.Namespace):
		return problem.New(problem.NotFound, "there is no namespace named %q", r.Namespace)
	case !isSegment(r.Name):
		return problem.New(problem.NotFound, "there is no %s named %q", r.Kind, r.Name)
	}
	return nil
}

func isSegment(name string) bool {
	const longestName = 253
	return name != "" && name != "." && name != ".." && len(name) <= longestName && !strings.ContainsAny(name, "/%")
}
