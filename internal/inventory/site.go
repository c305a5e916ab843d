package inventory

import (
	"context"
	"strings"
	"sync/atomic"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"berth/internal/k8s"
	"berth/internal/kinds"
	"berth/internal/placement"
	"berth/internal/problem"
)

// A Site is a cluster's nodes and pods, and what else bears on placement, as one caller may know them.
type Site struct {
	Cluster *k8s.Cluster
	Caller  k8s.Caller
	// Declared is the cluster's pools in Berth's config.
	Declared []placement.Pool

	// floor is the revision that the nodes must be no older than.
	floor  uint64
	outage atomic.Pointer[problem.Error]
}

// A Ground is a model, and whether it holds only some of the cluster's pods.
type Ground struct {
	*placement.Model
	SomePods bool
}

// mayList takes a review that fails for a refusal. Once the cluster has not answered, it asks no more.
func (s *Site) mayList(ctx context.Context, source k8s.Collection) bool {
	if s.Outage() != nil {
		return false
	}
	allowed, err := s.Cluster.Can(ctx, s.Caller, source.Access("list"))
	s.noteOutage(err)
	return allowed
}

func (s *Site) noteOutage(err error) {
	if problem.Is(err, problem.ClusterUnavailable) {
		s.outage.Store(problem.From(err))
	}
}

// Outage is not nil if the cluster has failed to answer, so that what seemed forbidden may not be.
func (s *Site) Outage() error {
	if err := s.outage.Load(); err != nil {
		return err
	}
	return nil
}

// MayName reports whether the caller may list objects of that kind in that namespace.
func (s *Site) MayName(ctx context.Context, ref placement.Ref) bool {
	resource := schema.GroupVersionResource{Group: ref.Group, Resource: kinds.Plural(ref.Kind)}
	return s.mayList(ctx, k8s.Collection{Resource: resource}) || s.mayList(ctx, k8s.Collection{Resource: resource, Namespace: ref.Namespace})
}

// nodes gives a model that has the cluster's nodes, and whether it is the shared one.
func (s *Site) nodes(ctx context.Context) (model *placement.Model, shared bool, err error) {
	if err := s.needNodes(ctx); err != nil {
		return nil, false, err
	}
	l := liveOf(s.Cluster)
	if runs, err := awaitLoad(ctx, l.nodes()); runs && (err != nil || l.nodeSink.reaches(ctx, s.floor)) {
		return l.model, true, err
	}
	model = placement.NewModel()
	return model, false, s.ListNodes(ctx, model)
}

func (s *Site) needNodes(ctx context.Context) error {
	if err := s.Outage(); err != nil {
		return err
	}
	allowed, err := s.Cluster.Can(ctx, s.Caller, nodeSource.Access("list"))
	if err == nil && !allowed {
		return problem.New(problem.Forbidden, "%s may not list nodes", s.Caller.Name())
	}
	return err
}

// Ground gives the cluster's nodes and pods. It is Forbidden for a caller who may not list nodes.
// Where neither Berth nor the caller may list all pods, it holds those of one namespace, if any.
func (s *Site) Ground(ctx context.Context, namespace string) (Ground, error) {
	if err := s.needNodes(ctx); err != nil {
		return Ground{}, err
	}
	l := liveOf(s.Cluster)
	pods := l.pods() // it loads while the nodes do
	model, shared, err := s.nodes(ctx)
	if err != nil {
		return Ground{}, err
	}
	if shared {
		if runs, err := awaitLoad(ctx, pods); runs {
			return Ground{Model: model}, err
		}
		model = model.WithoutPods()
	}
	if s.mayList(ctx, podSource) {
		select {
		case l.listing <- struct{}{}:
			defer func() { <-l.listing }()
			return Ground{Model: model}, s.ListPods(ctx, model, k8s.Collection{})
		case <-ctx.Done():
			return Ground{}, s.Cluster.Explain(s.Caller, ctx.Err())
		}
	}
	if namespace != "" {
		if err := s.ListPods(ctx, model, k8s.Collection{Namespace: namespace}); !problem.Is(err, problem.Forbidden) {
			return Ground{model, true}, err
		}
	}
	return Ground{model, true}, nil
}

// ListNodes reads the nodes into a model, from the API server and as the caller.
func (s *Site) ListNodes(ctx context.Context, into *placement.Model) error {
	return k8s.List(ctx, s.Cluster, s.Caller, nodeSource, func(node *corev1.Node) { into.SetNode(placement.NewNode(node)) })
}

// ListPods is ListNodes for the unfinished pods that a source's namespace and selectors pick.
func (s *Site) ListPods(ctx context.Context, into *placement.Model, picked k8s.Collection) error {
	picked.Resource = podSource.Resource
	picked.FieldSelector = strings.TrimSuffix(podSource.FieldSelector+","+picked.FieldSelector, ",")
	return k8s.List(ctx, s.Cluster, s.Caller, picked, func(pod *corev1.Pod) { into.SetPod(placement.NewPod(pod)) })
}
