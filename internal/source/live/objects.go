package live

import (
	"context"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"berth/internal/k8s"
	"berth/internal/kinds"
	"berth/internal/problem"
	"berth/internal/scheduling/simulate"
	"berth/internal/scheduling/state"
	"berth/internal/source"
)

// An objectKey has the resource because an object reads differently in each version of its API.
type objectKey struct {
	resource k8s.Resource
	uid      string
}

// Get reads an object whole from the API server, as the caller, and keeps it for Whole.
func (s *Source) Get(ctx context.Context, ref k8s.Ref) (*k8s.Object, error) {
	whole, err := s.api.Get(ctx, s.caller, ref)
	if err == nil {
		s.objects.Add(objectKey{ref.Resource, whole.UID}, whole)
	}
	return whole, err
}

// Whole gives what Get last read of an object that the caller has just read from a cache. It may be older, or nil.
func (s *Source) Whole(ref k8s.Ref, cached *k8s.Object) *k8s.Object {
	whole, _ := s.objects.Get(objectKey{ref.Resource, cached.UID})
	return whole
}

// Revision reads each once.
func (s *Source) Revision(ctx context.Context, revision source.Revision) *corev1.PodTemplateSpec {
	if template, found := s.revisions.Get(revision); found {
		return template
	}
	stored, err := s.api.Get(ctx, s.caller, refTo(revision.GroupVersionKind, revision.Namespace, revision.Name))
	if err != nil {
		return nil
	}
	template := revision.TemplateIn(stored.Content())
	if template != nil {
		s.revisions.Add(revision, template)
	}
	return template
}

func refTo(kind schema.GroupVersionKind, namespace, name string) k8s.Ref {
	resource := k8s.Resource{GroupVersionResource: kind.GroupVersion().WithResource(kinds.Plural(kind.Kind)), Kind: kind.Kind, Namespaced: true}
	return k8s.Ref{Resource: resource, Namespace: namespace, Name: name}
}

// Workload reads from the shared cache where it can.
func (s *Source) Workload(ctx context.Context, kind schema.GroupVersionKind, namespace, name string) *kinds.Object {
	stored, _, err := s.api.Read(ctx, s.caller, refTo(kind, namespace, name), "")
	if err != nil {
		return nil
	}
	return s.options.Catalogue.Inspect(kind, stored.Content())
}

// Controller reads from the shared cache, once that has loaded. It asks the API server for one that another workload controls.
func (s *Source) Controller(ctx context.Context, ref state.Ref) *kinds.Object {
	kind := schema.GroupKind{Group: ref.Group, Kind: ref.Kind}
	if !s.options.Catalogue.IsWorkload(kind) {
		return nil
	}
	served, err := s.served(ctx)
	if s.noteOutage(err); err != nil || len(served.Kinds[kind]) == 0 {
		return nil
	}
	address := k8s.Ref{Resource: served.Kinds[kind][0], Namespace: ref.Namespace, Name: ref.Name}
	if cache := s.api.Cache(ctx, address.Resource, ref.Namespace); cache != nil {
		_, _ = AwaitLoad(ctx, cache.Watch) // Read does without it
	}
	stored, _, err := s.api.Read(ctx, k8s.Caller{AsKubeconfig: true}, address, "")
	if s.caller.Token != "" && err != nil && !problem.Is(err, problem.NotFound) {
		stored, _, err = s.api.Read(ctx, s.caller, address, "")
	}
	if s.noteOutage(err); err != nil {
		return nil
	}
	return s.options.Catalogue.Inspect(address.GroupVersionKind(), stored.Content())
}

// served asks once for each request.
func (s *Source) served(ctx context.Context) (*k8s.Served, error) {
	s.discovery.Do(func() { s.discovery.served, s.discovery.err = s.api.Served(ctx, s.caller) })
	return s.discovery.served, s.discovery.err
}

// Unfinished reads from the shared caches, so they count whoever asks.
func (s *Source) Unfinished(ctx context.Context, namespace string) (objects []*kinds.Object) {
	reader := k8s.Caller{AsKubeconfig: true}
	for _, ref := range s.options.Unfinished(ctx, reader, namespace) {
		if stored, _, err := s.api.Read(ctx, reader, ref, ""); err == nil {
			objects = append(objects, s.options.Catalogue.Inspect(ref.GroupVersionKind(), stored.Content()))
		}
	}
	return objects
}

// ReplicaSets lists live, since no cache holds them.
func (s *Source) ReplicaSets(ctx context.Context, deployment *kinds.Object) (sets []*kinds.Object) {
	kind := appsv1.SchemeGroupVersion.WithKind("ReplicaSet")
	own := refTo(kind, "", "").In(deployment.Namespace())
	own.LabelSelector = metav1.FormatLabelSelector(deployment.Templates[0].Selector())
	_ = s.api.ListObjects(ctx, k8s.Caller{AsKubeconfig: true}, own, func(set *k8s.Object) { // the Deployment speaks for them otherwise
		sets = append(sets, s.options.Catalogue.Inspect(kind, set.Content()))
	})
	return sets
}

// Templates reads from the shared caches, so they count whoever asks.
func (s *Source) Templates(ctx context.Context, idle bool) (templates []simulate.Template, complete bool, err error) {
	reader := k8s.Caller{AsKubeconfig: true}
	refs, complete, err := s.options.Workloads(ctx, reader, idle)
	if s.caller.Token != "" && !complete {
		reader = s.caller
		refs, complete, err = s.options.Workloads(ctx, reader, idle)
	}
	if problem.Is(err, problem.Forbidden) {
		return nil, false, nil
	} else if err != nil {
		return nil, false, err
	}
	for _, ref := range refs {
		stored, _, err := s.api.Read(ctx, reader, ref, "")
		if err == nil {
			templates = append(templates, source.TemplatesOf(s.options.Catalogue.Inspect(ref.GroupVersionKind(), stored.Content()))...)
		} else if !problem.Is(err, problem.NotFound) {
			return templates, false, nil
		}
	}
	return templates, complete, nil
}
