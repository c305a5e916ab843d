package offline

import (
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"berth/internal/async"
	"berth/internal/i18n"
	"berth/internal/kinds"
	"berth/internal/manifest"
)

// unnamed is the name of a cluster whose files have no header.
const unnamed = "files"

// Read takes a snapshot, or objects as kubectl get writes them or kubectl apply takes them, or both.
// An object replaces an earlier one of the same name.
func Read(catalogue *kinds.Catalogue, files ...manifest.File) (*Cluster, error) {
	objects, err := manifest.Parse(files...)
	if err != nil {
		return nil, blameTruncation(files, err)
	}
	c := &Cluster{resources: map[schema.GroupKind]*resource{}}
	if c.Header, err = readHeader(objects); err != nil {
		return nil, err
	}
	for _, r := range slices.Concat(c.Header.Listed, c.Header.Forbidden, builtInResources()) {
		c.declare(r)
	}
	if err := c.add(catalogue, objects); err != nil {
		return nil, err
	}
	c.markUnknown(catalogue)
	if c.Header.Format == 0 {
		c.Header.Cluster, c.Header.Time = unnamed, c.dumpedAt()
	}
	return c, c.reserveNamedVolumes()
}

// An entry is an object of a file on its way into a resource.
type entry struct {
	written *manifest.Object
	into    *resource
	stored  *Object
	err     error
}

func (c *Cluster) add(catalogue *kinds.Catalogue, objects []*manifest.Object) error {
	definitions, err := readDefinitions(objects)
	if err != nil {
		return err
	}
	var entries []entry
	for _, object := range objects {
		_, bears := kindOf(object)
		if object.Name == "" && !bears && catalogue.Find(object.GroupVersionKind) == nil {
			continue // such as a Kustomization
		}
		r := c.resourceOf(object, definitions)
		if r == nil {
			continue
		}
		if catalogue.Find(object.GroupVersionKind) != catalogue.Find(r.groupKind().WithVersion(r.Version)) {
			return object.Refuse(i18n.T("other objects of this kind are written as %s, which keeps its fields elsewhere; use one version for all", r.Version), "apiVersion")
		}
		entries = append(entries, entry{written: object, into: r})
	}
	async.Compute(entries, func(i int, e entry) { entries[i].stored, entries[i].err = e.into.admit(e.written, c.Header.Namespace) })
	for _, e := range entries {
		if e.err != nil {
			return e.err
		}
		e.into.objects = append(e.into.objects, e.stored)
	}
	for _, r := range c.resources {
		slices.Reverse(r.objects) // so that the last of each name is kept
		slices.SortStableFunc(r.objects, byKey)
		r.objects = slices.CompactFunc(r.objects, func(a, b *Object) bool { return byKey(a, b) == 0 })
	}
	return nil
}

// dumpedAt tells the time of a dump, to within the few minutes between a node's reports. Files that were written by hand are of now.
func (c *Cluster) dumpedAt() time.Time {
	newest := func(resources ...string) (at time.Time) {
		for _, name := range resources {
			for _, object := range c.resource(schema.GroupResource{Resource: name}).objects {
				if object.seen.After(at) {
					at = object.seen
				}
			}
		}
		return at
	}
	if newest("nodes").IsZero() {
		return time.Now()
	}
	return newest("nodes", "pods", "events")
}
