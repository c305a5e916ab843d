package preview

import (
	"context"
	"errors"

	"github.com/duke-git/lancet/v2/slice"

	"berth/internal/async"
	"berth/internal/problem"
	"berth/internal/scheduling/state"
	"berth/internal/source"
)

// errPlacedByMembers is why a Karmada control plane has no snapshot to place workloads on.
var errPlacedByMembers = errors.New("the members of this Karmada control plane place its workloads")

// A scope is the nodes and pods on which a caller's workloads are placed, and the namespaces for which that is done.
type scope struct {
	snapshot *state.Snapshot
	// unknown is why there is no snapshot, if there is none.
	unknown error
	// granted is nil for a caller who may list nodes. For any other, the snapshot serves only these namespaces.
	granted map[string]bool
}

// newScope takes the snapshot for one namespace, or with "" for all.
func newScope(ctx context.Context, src source.Source, namespace string) scope {
	var s scope
	if s.take(ctx, src, src.Snapshot, namespace); namespace != "" {
		s.include(ctx, src, namespace)
	}
	return s
}

// take asks whether a cluster is a Karmada control plane only if it shows no nodes.
func (s *scope) take(ctx context.Context, src source.Source, read func(context.Context, string) (*state.Snapshot, error), namespace string) {
	s.snapshot, s.unknown = read(ctx, namespace)
	forbidden := problem.Is(s.unknown, problem.Forbidden)
	if forbidden && s.granted == nil {
		s.unknown, s.granted = source.MayNotPlace(""), map[string]bool{}
	}
	if (forbidden || s.unknown == nil && len(s.snapshot.Nodes()) == 0) && src.IsKarmada(ctx) {
		s.snapshot, s.unknown = nil, errPlacedByMembers
	}
}

// include grants those of some namespaces in which the caller may get placements. The first brings the snapshot.
func (s *scope) include(ctx context.Context, src source.Source, namespaces ...string) {
	if s.granted == nil {
		return
	}
	namespaces = slice.Filter(slice.Unique(namespaces), func(_ int, namespace string) bool { return !s.granted[namespace] })
	for i, may := range async.Map(namespaces, source.ReviewsAtOnce, func(namespace string) bool { return src.MayPlace(ctx, namespace) }) {
		if may && len(s.granted) == 0 {
			s.take(ctx, src, src.Placements, namespaces[i])
		}
		if may {
			s.granted[namespaces[i]] = true
		}
	}
}

func (s *scope) refuses(namespace string) bool { return s.granted != nil && !s.granted[namespace] }

// snapshotFor gives the snapshot for a namespace, or why there is none.
func (s *scope) snapshotFor(namespace string) (*state.Snapshot, error) {
	if s.refuses(namespace) && !errors.Is(s.unknown, errPlacedByMembers) {
		return nil, source.MayNotPlace(namespace)
	}
	return s.snapshot, s.unknown
}
