package live

import (
	"context"
	"sync"
	"sync/atomic"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"berth/internal/k8s"
	"berth/internal/karmada"
	"berth/internal/kinds"
	"berth/internal/problem"
	"berth/internal/scheduling/state"
	"berth/internal/source"
)

// routineEvents keeps the bulk of a namespace's events from being sent. A field selector has no OR.
const routineEvents = "reason!=Scheduled,reason!=Pulling,reason!=Pulled,reason!=Created,reason!=Started,reason!=Killing," +
	"reason!=SuccessfulCreate,reason!=SuccessfulDelete,reason!=ScalingReplicaSet,reason!=Unhealthy,reason!=BackOff"

// A Source is a Cluster as one caller may know it. It serves one request.
type Source struct {
	*Cluster
	// Floor is the revision that the nodes must be no older than.
	Floor uint64

	caller k8s.Caller
	outage atomic.Pointer[problem.Error]
	// lists holds what was listed for want of a watch, by k8s.Collection.
	lists     sync.Map
	discovery struct {
		sync.Once
		served *k8s.Served
		err    error
	}
	// assumed is nil unless AssumeRights has been called.
	assumed *assumptions
}

var _ source.Source = (*Source)(nil)

// As gives the cluster to one request of a caller.
func (c *Cluster) As(caller k8s.Caller) *Source { return &Source{Cluster: c, caller: caller} }

// MayList asks about all namespaces first, since that answer spares a question for each.
func (s *Source) MayList(ctx context.Context, resource schema.GroupResource, namespace string) bool {
	everywhere := k8s.Access{Verb: "list", Group: resource.Group, Resource: resource.Resource}
	here := everywhere
	here.Namespace = namespace
	return s.may(ctx, everywhere) || namespace != "" && s.may(ctx, here)
}

func (s *Source) may(ctx context.Context, access k8s.Access) bool {
	if allowed, assumed := s.assume(ctx, access); assumed {
		return allowed
	}
	return s.can(ctx, s.caller, access)
}

// can takes a review that fails for a refusal. Once the cluster has not answered, it asks no more.
func (s *Source) can(ctx context.Context, who k8s.Caller, access k8s.Access) bool {
	if s.Outage() != nil {
		return false
	}
	allowed, err := s.api.Can(ctx, who, access)
	s.noteOutage(err)
	return allowed
}

func (s *Source) noteOutage(err error) {
	if problem.Is(err, problem.ClusterUnavailable) {
		s.outage.Store(problem.From(err))
	}
}

// Outage is not nil if the cluster has failed to answer, so that what seemed forbidden may not be.
func (s *Source) Outage() error {
	if err := s.outage.Load(); err != nil {
		return err
	}
	return nil
}

// Now implements source.Source.
func (s *Source) Now() time.Time { return s.api.Now() }

// DeclaredPools are those of Berth's config.
func (s *Source) DeclaredPools() []state.Pool { return s.options.Pools() }

// Events lists live, as the caller. An answer stands without them, so a list that fails only leaves them out.
func (s *Source) Events(ctx context.Context, namespace string) (events []*corev1.Event) {
	_ = k8s.List(ctx, s.api, s.caller, NotableEvents(namespace), func(event *corev1.Event) { events = append(events, event) })
	return events
}

// NotableEvents are those of a namespace, or with "" of all, that are not routine.
func NotableEvents(namespace string) k8s.Collection {
	return k8s.Collection{Resource: corev1.SchemeGroupVersion.WithResource("events"), Namespace: namespace, FieldSelector: routineEvents}
}

// DryRunPod asks as the caller.
func (s *Source) DryRunPod(ctx context.Context, pod *corev1.Pod) (*corev1.Pod, error) {
	if s.api.FromFiles() {
		return nil, source.ErrNoDryRun
	}
	admitted, err := s.api.DryRunPod(ctx, s.caller, pod)
	if k8s.LacksRight(err) {
		return nil, source.ErrMayNotCreate
	}
	return admitted, err
}

// IsKarmada implements source.Source.
func (s *Source) IsKarmada(ctx context.Context) bool { return s.api.IsKarmada(ctx, s.caller) }

// Bindings lists live, as the caller.
func (s *Source) Bindings(ctx context.Context, namespace string) ([]*karmada.Binding, error) {
	client, err := s.api.Dynamic(ctx, s.caller)
	if err != nil {
		return nil, err
	}
	return karmada.Client{Interface: client}.Bindings(ctx, namespace)
}

// PolicyImpact goes by the members and bindings that the caller may read.
func (s *Source) PolicyImpact(ctx context.Context, before, after *kinds.Object, limit int) (*karmada.Impact, error) {
	client, err := s.api.Dynamic(ctx, s.caller)
	if err != nil {
		return nil, err
	}
	impact, err := karmada.Client{Interface: client}.Review(ctx, before.Content, after.Content, limit)
	return impact, s.api.Explain(s.caller, err)
}
