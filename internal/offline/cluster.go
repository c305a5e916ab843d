// Package offline reads a cluster from files, a snapshot or what kubectl get writes, and serves it as an API server
// would. So the rest of Berth reads files the way it reads a cluster, and nothing is connected to.
package offline

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"berth/internal/i18n"
	"berth/internal/manifest"
)

// A Cluster is the objects of some files. It never changes.
type Cluster struct {
	// Header is the snapshot's. For other files it holds what can be told from them, and format 0.
	Header    Header
	resources map[schema.GroupKind]*resource
}

// A resource is the objects of one kind.
type resource struct {
	Resource
	// versions has Version first. Objects are served as they were written, in any of them.
	versions []string
	// objects are in the order of their keys.
	objects []*Object
	// lacks says why the objects are unknown. It is zero if they are known, though there may be none.
	lacks i18n.Text
}

// An Object is one as the API server would hold it.
type Object struct {
	// It has no place in a file, so that the file's text can be let go.
	manifest.Object
	labels labels.Set
	// fields are those that a selector can name, beside the namespace and the name.
	fields fields.Set
	// controller is the kind of the workload that made it, if it is a pod.
	controller schema.GroupKind
	// reserves is the volume that it is bound to, if it is a claim.
	reserves string
	// seen is the last time at which it shows the cluster at work.
	seen time.Time
}

func byKey(a, b *Object) int {
	return cmp.Or(strings.Compare(a.Namespace, b.Namespace), strings.Compare(a.Name, b.Name))
}

// from gives the index of the first object whose key is not before this one, and whether it has that key.
func (r *resource) from(namespace, name string) (int, bool) {
	return slices.BinarySearchFunc(r.objects, &Object{Object: manifest.Object{Namespace: namespace, Name: name}}, byKey)
}

// Kinds lists those that are served, by name.
func (c *Cluster) Kinds() []schema.GroupKind {
	return slices.SortedFunc(maps.Keys(c.resources), func(a, b schema.GroupKind) int { return strings.Compare(a.String(), b.String()) })
}

// Objects gives those of a kind by namespace and name, and whether they are all that the cluster has.
func (c *Cluster) Objects(kind schema.GroupKind) (objects []*Object, known bool) {
	r := c.resources[kind]
	if r == nil {
		return nil, false
	}
	return r.objects, r.lacks.IsZero()
}

func (c *Cluster) resource(name schema.GroupResource) *resource {
	for _, r := range c.resources {
		if r.Group == name.Group && r.Name == name.Resource {
			return r
		}
	}
	return nil
}

// lacks says why the objects of a resource are unknown, if they are.
func (c *Cluster) lacks(name schema.GroupResource) (why i18n.Text) {
	if r := c.resource(name); r != nil {
		return r.lacks
	}
	return why
}
