package inventory

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"time"

	"berth/internal/k8s"
	"berth/internal/kinds"
	"berth/internal/problem"
	"berth/internal/source"
	"berth/internal/source/live"
)

const (
	signalEvery = 500 * time.Millisecond
	// reviewEvery is how often a stream looks again at the caller's rights and at the kinds served.
	reviewEvery = 3 * time.Second
)

// A Signal says what to read again. It carries no content.
type Signal struct {
	Changes []Change `json:"changes" validate:"required"`
	// Berth cannot watch some of what the caller sees, so anything may have changed.
	Resync bool `json:"resync" validate:"required"`
} // @name ChangeSignal

// A Change names an object that was made, changed or deleted.
type Change struct {
	Group   string `json:"group" validate:"required"`
	Version string `json:"version" validate:"required"`
	Kind    string `json:"kind" validate:"required"`
	// "-" for a cluster-scoped object.
	Namespace string `json:"ns" validate:"required"`
	// Absent if so many changed that they are not named.
	Name string `json:"name,omitzero"`
} // @name ChangedObject

// A Stream follows the changes that one caller may see. Close it after use.
type Stream struct {
	workloads  *Workloads
	cluster    *k8s.Cluster
	caller     k8s.Caller
	namespaces []string
	changes    *changeHub
	inbox      *inbox

	reviewed time.Time
	visible  map[scope]bool
}

// Follow opens a stream of changes in some namespaces, written as in a Filter, or in all.
func (w *Workloads) Follow(ctx context.Context, c *k8s.Cluster, caller k8s.Caller, namespaces string) (*Stream, error) {
	criteria, err := Filter{Namespace: namespaces}.parse()
	if err != nil {
		return nil, err
	}
	s := &Stream{workloads: w, cluster: c, caller: caller, namespaces: criteria.namespaces}
	if _, err := s.review(ctx); err != nil {
		return nil, err
	}
	s.changes = w.clusters.Indexes(c).changes
	s.inbox = s.changes.subscribe()
	return s, nil
}

// Close ends the stream.
func (s *Stream) Close() { s.changes.unsubscribe(s.inbox) }

// Next waits a moment and gives what has changed, or nil if nothing has. An error ends the stream:
// the caller has lost all rights, or the cluster is gone.
func (s *Stream) Next(ctx context.Context) (signal *Signal, err error) {
	select {
	case <-time.After(signalEvery):
	case <-ctx.Done():
		return nil, ctx.Err()
	case <-s.cluster.Context().Done():
		return nil, problem.New(problem.ClusterUnavailable, "the context %q has changed; open the stream again", s.cluster.Name())
	}
	signal = &Signal{}
	if time.Since(s.reviewed) > reviewEvery {
		if signal.Resync, err = s.review(ctx); err != nil {
			return nil, err
		}
	}
	for ref := range s.changes.take(s.inbox) {
		if s.visible[scope{ref.Resource, ""}] || s.visible[scope{ref.Resource, ref.Namespace}] {
			signal.Changes = append(signal.Changes, Change{kinds.GroupName(ref.Group), ref.Version, ref.Kind, cmp.Or(ref.Namespace, kinds.NoNamespace), ref.Name})
		}
	}
	if len(signal.Changes) == 0 && !signal.Resync {
		return nil, nil
	}
	slices.SortFunc(signal.Changes, func(a, b Change) int {
		return cmp.Or(cmp.Compare(a.Namespace, b.Namespace), cmp.Compare(a.Kind, b.Kind), cmp.Compare(a.Name, b.Name))
	})
	return signal, nil
}

// review starts the caches of what the caller may list, and reports whether a change could go unsignalled.
func (s *Stream) review(ctx context.Context) (blind bool, err error) {
	s.reviewed = time.Now()
	v, err := s.workloads.view(ctx, s.cluster, s.caller, nil, s.namespaces)
	if v == nil || err != nil && !problem.Is(err, problem.Forbidden) {
		return false, err
	}
	visible := make(map[scope]bool, len(v.allowed))
	if len(s.namespaces) == 0 && v.source.MayList(ctx, source.Nodes.GroupResource(), "") {
		visible[scope{nodeResource, ""}], blind = true, !watchNodes(ctx, v.source)
	} else if err != nil {
		return false, err
	}
	for _, allowed := range v.allowed {
		visible[allowed] = true
	}
	blind = len(v.sources(ctx).live) > 0 || blind || !maps.Equal(visible, s.visible)
	s.visible = visible
	return blind, nil
}

// watchNodes starts the watch of nodes, and not that of pods, and reports whether it is current.
func watchNodes(ctx context.Context, src *live.Source) bool {
	ctx, cancel := context.WithTimeout(ctx, cachePatience)
	defer cancel()
	runs, err := live.AwaitLoad(ctx, src.NodeWatch())
	return runs && err == nil
}
