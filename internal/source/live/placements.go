package live

import (
	"context"

	"berth/internal/k8s"
	"berth/internal/problem"
	"berth/internal/scheduling/state"
	"berth/internal/source"
)

// placementsIn is a right alone: no API server has such a resource.
func placementsIn(namespace string) k8s.Access {
	return k8s.Access{Verb: "get", Group: "scheduling.berth", Resource: "placements", Namespace: namespace}
}

// MayPlace implements source.Source.
func (s *Source) MayPlace(ctx context.Context, namespace string) bool {
	return namespace != "" && s.can(ctx, s.caller, placementsIn(namespace))
}

// Placements needs Berth's own watch of the nodes.
func (s *Source) Placements(ctx context.Context, namespace string) (*state.Snapshot, error) {
	if !s.MayPlace(ctx, namespace) {
		return nil, source.MayNotPlace(namespace)
	}
	snapshot, err := s.snapshot(ctx, namespace)
	switch {
	case problem.Is(err, problem.Forbidden) && s.NodeWatch().Forbidden():
		return nil, problem.New(problem.Forbidden, "you may get placements here, but Berth's own account may not list nodes; ask a Berth server whose account may")
	case problem.Is(err, problem.Forbidden):
		return nil, problem.New(problem.ClusterUnavailable, "Berth's watch of the nodes is interrupted; try again shortly")
	case err != nil:
		return nil, err
	}
	snapshot.Objects.NodesHidden = true
	return snapshot, nil
}

// Unscheduled lists live, as the caller, unless the pods are watched already.
func (s *Source) Unscheduled(ctx context.Context, namespace string) *state.Snapshot {
	pods := state.NewSnapshot()
	if !s.MayList(ctx, source.Pods.GroupResource(), namespace) {
		return pods
	}
	if cached := s.Cached(); cached != nil {
		return cached.Unscheduled(namespace)
	}
	s.noteOutage(s.ListPods(ctx, pods, k8s.Collection{Namespace: namespace, FieldSelector: "spec.nodeName="}))
	return pods
}
