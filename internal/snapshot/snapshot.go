// Package snapshot writes down what placement needs of a cluster, for package offline to read.
package snapshot

import (
	"context"
	"maps"
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"berth/internal/i18n"
	"berth/internal/inventory"
	"berth/internal/k8s"
	"berth/internal/kinds"
	"berth/internal/offline"
	"berth/internal/problem"
	"berth/internal/scheduling/state"
	"berth/internal/source"
	"berth/internal/source/live"
)

// A Request asks for a snapshot of a cluster, as one caller may list it.
type Request struct {
	Cluster   *k8s.Cluster
	Caller    k8s.Caller
	Catalogue *kinds.Catalogue
	Workloads *inventory.Workloads
	// Pools are the declared ones.
	Pools []state.Pool
}

// A Snapshot is one whose header is known, and whose objects are yet to be listed.
type Snapshot struct {
	Request
	header offline.Header
	parts  []part
}

// A part is the objects of one resource that a snapshot lists.
type part struct {
	k8s.Resource
	request k8s.Collection
}

var (
	nodeKind     = schema.GroupKind{Kind: "Node"}
	podKind      = schema.GroupKind{Kind: "Pod"}
	eventKind    = schema.GroupKind{Kind: "Event"}
	revisionKind = schema.GroupKind{Group: "apps", Kind: "ControllerRevision"}
)

// Begin finds out what the cluster serves and what the caller may list of it.
func Begin(ctx context.Context, request Request) (*Snapshot, error) {
	c := request.Cluster
	served, err := c.Served(ctx, request.Caller)
	if err != nil {
		return nil, err
	}
	if err := request.checkGroups(served); err != nil {
		return nil, err
	}
	wanted := request.wanted(served)
	accesses := make([]k8s.Access, len(wanted))
	for i, p := range wanted {
		accesses[i] = p.request.Access("list")
	}
	allowed, err := c.CanEach(ctx, request.Caller, accesses)
	if err != nil {
		return nil, err
	}
	s := &Snapshot{Request: request, header: offline.Header{
		TypeMeta: offline.HeaderType, Format: offline.Format, Time: c.Now().UTC().Truncate(time.Second), Cluster: c.Name(), Namespace: c.Namespace(),
	}}
	for i, p := range wanted {
		described := offline.Resource{
			Group: p.Group, Version: p.Version, Kind: p.Kind, Name: p.GroupResource().Resource, Namespaced: p.Namespaced, ShortNames: served.ShortNames[p.GroupKind()],
		}
		switch {
		case allowed[i]:
			s.parts, s.header.Listed = append(s.parts, p), append(s.header.Listed, described)
		case p.GroupKind() == nodeKind || p.GroupKind() == podKind:
			return nil, request.refusal(p.GroupResource())
		default:
			s.header.Forbidden = append(s.header.Forbidden, described)
		}
	}
	s.header.Declare(request.Pools)
	s.header.Version, err = c.Version(ctx, request.Caller)
	return s, err
}

func (r *Request) refusal(resource schema.GroupResource) error {
	if why := r.Cluster.Lacks(resource); !why.IsZero() {
		return problem.New(problem.NotFound, "a snapshot needs the nodes and the pods, and %s", why)
	}
	return problem.New(problem.Forbidden, "a snapshot needs the nodes and the pods of all namespaces, and %s may not list all %s", r.Caller.Name(), resource.String())
}

// checkGroups keeps the kinds of a group that is down from passing for ones that the cluster does not have.
func (r *Request) checkGroups(served *k8s.Served) error {
	for _, kind := range slices.Concat(r.Catalogue.GroupKinds(), bearingKinds()) {
		for _, down := range served.Down {
			if strings.HasPrefix(down, kind.Group+"/") && len(served.Kinds[kind]) == 0 {
				return problem.New(problem.KindNotReady, "the API group %s is registered but does not answer; check its APIService and the pods behind it", down)
			}
		}
	}
	return nil
}

func bearingKinds() (all []schema.GroupKind) {
	for _, name := range slices.Sorted(maps.Keys(source.Kinds)) {
		all = append(all, schema.ParseGroupKind(name))
	}
	return all
}

// wanted lists the parts in the order in which they are written. Pods come before the revisions and events that they make worth keeping.
func (r *Request) wanted(served *k8s.Served) (parts []part) {
	add := func(kind schema.GroupKind, request k8s.Collection) {
		for _, resource := range served.Kinds[kind] {
			if resource.GroupVersionResource == request.Resource {
				parts = append(parts, part{resource, request})
			}
		}
	}
	add(nodeKind, k8s.Collection{Resource: source.Nodes})
	add(podKind, live.UnfinishedPods)
	for _, resource := range r.Workloads.Resources(served) {
		add(resource.GroupKind(), resource.In(""))
	}
	add(revisionKind, k8s.Collection{Resource: schema.GroupVersionResource{Group: revisionKind.Group, Version: "v1", Resource: kinds.Plural(revisionKind.Kind)}})
	for _, kind := range bearingKinds() {
		if !r.Catalogue.IsWorkload(kind) {
			add(kind, live.RequestFor(source.Kinds[kind.String()].Collection))
		}
	}
	add(eventKind, live.NotableEvents(""))
	return parts
}

// Warnings name what the snapshot will lack.
func (s *Snapshot) Warnings() (all []i18n.Text) {
	for _, resource := range s.header.Forbidden {
		why := s.Cluster.Lacks(resource.GroupResource())
		if why.IsZero() {
			why = i18n.T("%s may not list all %s", s.Caller.Name(), resource.GroupResource().String())
		}
		all = append(all, i18n.T("the snapshot is incomplete: %s", why))
	}
	return all
}
