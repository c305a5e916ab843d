// Package editor holds the use cases on one object: read, edit, preview and undo.
// Every kind and section goes through the one write path in write.go.
package editor

import (
	"context"
	"log/slog"
	"strings"

	"berth/internal/impact"
	"berth/internal/k8s"
	"berth/internal/kinds"
	"berth/internal/patch"
	"berth/internal/problem"
	"berth/internal/source/live"
)

// An Editor reads and changes the scheduling of objects, as their callers.
type Editor struct {
	Clusters  *k8s.Registry
	Catalogue *kinds.Catalogue
	// Version is the release that edits are stamped with.
	Version  string
	ReadOnly bool
	// Key makes and reads impact tokens.
	Key impact.Key
	// Audit gets one record for each write.
	Audit *slog.Logger
	// Count, if set, is told the outcome of each.
	Count func(outcome string)
	// Source gives a cluster as a caller may know it, for one request.
	Source func(*k8s.Cluster, k8s.Caller) *live.Source

	writers queues
}

// A Target names one object, as a URL does.
type Target struct {
	// The context's name.
	Cluster string `json:"cluster" validate:"required"`
	// The API group; core for the core group.
	Group   string `json:"group" validate:"required"`
	Version string `json:"version" validate:"required"`
	// In any letter case, singular or plural.
	Kind string `json:"kind" validate:"required"`
	// The namespace; a hyphen for a cluster-scoped object.
	Namespace string `json:"ns" validate:"required"`
	Name      string `json:"name" validate:"required"`
} // @name Target

// A subject is a target that has been found on its cluster, for one caller.
type subject struct {
	caller    k8s.Caller
	cluster   *k8s.Cluster
	ref       k8s.Ref
	catalogue *kinds.Catalogue
	parent    parent
}

func (e *Editor) locate(ctx context.Context, caller k8s.Caller, target Target) (*subject, error) {
	cluster, err := e.Clusters.Cluster(caller, target.Cluster)
	if err != nil {
		return nil, err
	}
	resource, err := cluster.Resolve(ctx, caller, kinds.APIGroup(strings.ToLower(target.Group)), target.Version, target.Kind)
	if err != nil {
		return nil, err
	}
	ref := k8s.Ref{Resource: resource, Name: target.Name}
	if resource.Namespaced {
		if ref.Namespace = target.Namespace; ref.Namespace == kinds.NoNamespace || ref.Namespace == "" {
			return nil, problem.InField(problem.BadRequest, "ns", "a %s lives in a namespace; name it", resource.Kind)
		}
	}
	s := &subject{caller: caller, cluster: cluster, ref: ref, catalogue: e.Catalogue}
	return s, s.findParent(ctx)
}

func (s *subject) inspect(snapshot *k8s.Object) *kinds.Object {
	return s.inspectContent(snapshot.Content())
}

func (s *subject) inspectContent(content map[string]any) *kinds.Object {
	return s.catalogue.Inspect(s.ref.GroupVersionKind(), content).WithParent(s.parent.content)
}

// applyOnBasis works out edits, unless the object's scheduling has changed since the basis was read.
func applyOnBasis(basis string, object *kinds.Object, edits []patch.Edit) (*patch.Plan, error) {
	if err := CheckBasis(basis, object); err != nil {
		return nil, err
	}
	return patch.Apply(object, edits)
}

// RefuseIfReadOnly is the refusal that every write gets from a read-only server.
func (e *Editor) RefuseIfReadOnly() error {
	switch {
	case !e.ReadOnly:
		return nil
	case e.Clusters.FromFiles():
		return problem.New(problem.Forbidden, "this Berth reads the cluster from files, so it cannot write; export the change, or use one that is connected to the cluster")
	}
	return problem.New(problem.Forbidden, "this Berth runs read-only; export the change, or use one that may write")
}
