package live

import (
	"context"
	"fmt"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"berth/internal/k8s"
	"berth/internal/problem"
	"berth/internal/scheduling/state"
	"berth/internal/source"
)

// Nodes gives a snapshot that has the cluster's nodes, and maybe no pods. It is Forbidden for a caller who may not list them.
func (s *Source) Nodes(ctx context.Context) (*state.Snapshot, error) {
	if err := s.NeedNodes(ctx); err != nil {
		return nil, err
	}
	if watched, err := s.nodesWatched(ctx); watched {
		return s.cache.Snapshot(), err
	}
	snapshot := state.NewSnapshot()
	return snapshot, s.ListNodes(ctx, snapshot)
}

// MayListNodes tells a refusal from a review that failed.
func (s *Source) MayListNodes(ctx context.Context) (bool, error) {
	return s.api.Can(ctx, s.caller, allNodes.Access("list"))
}

// NeedNodes is Forbidden for a caller who may not list nodes.
func (s *Source) NeedNodes(ctx context.Context) error {
	if err := s.Outage(); err != nil {
		return err
	}
	if why := s.api.Lacks(source.Nodes.GroupResource()); !why.IsZero() {
		return &problem.Error{Reason: problem.NotFound, Msg: why}
	}
	if _, assumed := s.assume(ctx, allNodes.Access("list")); assumed {
		return nil
	}
	allowed, err := s.MayListNodes(ctx)
	if err == nil && !allowed {
		return problem.New(problem.Forbidden, "%s may not list nodes", s.caller.Name())
	}
	return err
}

func (s *Source) nodesWatched(ctx context.Context) (bool, error) {
	runs, err := AwaitLoad(ctx, s.NodeWatch())
	return runs && (err != nil || s.nodeSink.reaches(ctx, s.Floor)), err
}

// Snapshot gives one of the shared cache, or where Berth cannot watch, one that the caller lists.
func (s *Source) Snapshot(ctx context.Context, namespace string) (*state.Snapshot, error) {
	if err := s.NeedNodes(ctx); err != nil {
		return nil, err
	}
	return s.snapshot(ctx, namespace)
}

func (s *Source) snapshot(ctx context.Context, namespace string) (*state.Snapshot, error) {
	pods := s.PodWatch() // it loads while the nodes do
	nodesWatched, err := s.nodesWatched(ctx)
	if err != nil && nodesWatched {
		return nil, err
	}
	if nodesWatched {
		if runs, err := AwaitLoad(ctx, pods); runs {
			return s.cache.Snapshot(), err
		}
	}
	part := ownPart{nodesWatched: nodesWatched, allPods: s.can(ctx, s.caller, UnfinishedPods.Access("list")), floor: s.Floor}
	if !part.allPods {
		part.namespace = namespace
	}
	return s.shareList(ctx, part)
}

// Cached gives the shared snapshot if both its watches are healthy, or else nil. It asks about no right, and does not
// start the watch of pods.
func (c *Cluster) Cached() *state.Snapshot {
	if c.watchesPods.Load() && c.PodWatch().Healthy() && c.NodeWatch().Healthy() {
		return c.cache.Snapshot()
	}
	return nil
}

// shareList joins a list that another request of the caller has under way. If that request leaves, it lists again.
func (s *Source) shareList(ctx context.Context, part ownPart) (*state.Snapshot, error) {
	for ctx.Err() == nil {
		listed := s.ownLists.DoChan(fmt.Sprintf("%#v %#v", s.caller, part), func() (any, error) {
			snapshot, err := s.listOwn(ctx, part)
			if ctx.Err() != nil {
				return nil, nil
			}
			return snapshot, err
		})
		select {
		case result := <-listed:
			if result.Err != nil {
				return nil, result.Err
			}
			if snapshot, finished := result.Val.(*state.Snapshot); finished {
				return snapshot.Fork(), nil
			}
		case <-ctx.Done():
		}
	}
	return nil, s.api.Explain(s.caller, ctx.Err())
}

// An ownPart is what a caller must list for want of watches.
type ownPart struct {
	nodesWatched, allPods bool
	namespace             string
	floor                 uint64
}

func (s *Source) listOwn(ctx context.Context, part ownPart) (*state.Snapshot, error) {
	snapshot := state.NewSnapshot()
	if part.nodesWatched {
		snapshot = s.cache.Snapshot().WithoutPods()
	} else if err := s.ListNodes(ctx, snapshot); err != nil {
		return nil, err
	}
	snapshot.Objects.SomePods = !part.allPods
	switch {
	case part.allPods:
		if err := s.listing.Acquire(ctx, 1); err != nil {
			return snapshot, err
		}
		defer s.listing.Release(1)
		return snapshot, s.ListPods(ctx, snapshot, k8s.Collection{})
	case part.namespace != "":
		if err := s.ListPods(ctx, snapshot, k8s.Collection{Namespace: part.namespace}); !problem.Is(err, problem.Forbidden) {
			return snapshot, err
		}
	}
	return snapshot, nil
}

// ListNodes reads the nodes into a snapshot, from the API server and as the caller.
func (s *Source) ListNodes(ctx context.Context, into *state.Snapshot) error {
	return k8s.List(ctx, s.api, s.caller, allNodes, func(node *corev1.Node) { into.SetNode(state.NewNode(node)) })
}

// ListPods is ListNodes for the unfinished pods that a collection's namespace and selectors pick.
func (s *Source) ListPods(ctx context.Context, into *state.Snapshot, picked k8s.Collection) error {
	picked.Resource = UnfinishedPods.Resource
	picked.FieldSelector = strings.TrimSuffix(UnfinishedPods.FieldSelector+","+picked.FieldSelector, ",")
	return k8s.List(ctx, s.api, s.caller, picked, func(pod *corev1.Pod) { into.SetPod(state.NewPod(pod)) })
}
