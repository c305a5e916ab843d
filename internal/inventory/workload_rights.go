package inventory

import (
	"context"
	"slices"
	"time"

	"berth/internal/k8s"
	"berth/internal/problem"
	"berth/internal/source/live"
)

// A scope is a kind in one namespace, or in all for "".
type scope struct {
	resource  k8s.Resource
	namespace string
}

// A view is a cluster's workloads as one caller may see them.
type view struct {
	*Workloads
	cluster *k8s.Cluster
	caller  k8s.Caller
	source  *live.Source
	index   *workloadIndex
	// waitUntil ends the wait for caches.
	waitUntil time.Time
	// minRevision is the revision that a cache must have reached. A quiet kind's never does, so none is waited for.
	minRevision uint64

	served  *k8s.Served
	allowed []scope
	// partial kinds may be listed in only some of the namespaces asked for; refused ones, in none.
	partial, refused []k8s.Resource
}

// A viewQuery says what to find the caller's rights for.
type viewQuery struct {
	// resources chooses among the kinds that are served.
	resources func(*k8s.Served) ([]k8s.Resource, error)
	// namespaces is empty for all.
	namespaces []string
	// sweptWithin is how old the sweep for a limited caller's namespaces may be.
	sweptWithin time.Duration
}

// emptySweepFor is how long a sweep that has found nothing stands: its caller is probably waiting for a first right.
const emptySweepFor = 10 * time.Second

// view finds where the caller may list the kinds named. It is Forbidden if that is nowhere.
func (w *Workloads) view(ctx context.Context, c *k8s.Cluster, caller k8s.Caller, kinds, namespaces []string) (*view, error) {
	query := viewQuery{w.named(kinds), namespaces, k8s.LongestSweep}
	v, err := w.viewOf(ctx, c, caller, query)
	if v != nil && problem.Is(err, problem.Forbidden) && len(kinds)+len(namespaces) == 0 {
		query.sweptWithin = emptySweepFor
		return w.viewOf(ctx, c, caller, query)
	}
	return v, err
}

// named chooses the workload kinds with those names, or with none, all.
func (w *Workloads) named(kinds []string) func(*k8s.Served) ([]k8s.Resource, error) {
	return func(served *k8s.Served) ([]k8s.Resource, error) { return w.ofKinds(w.Resources(served), kinds) }
}

// viewOf is view for any query.
func (w *Workloads) viewOf(ctx context.Context, c *k8s.Cluster, caller k8s.Caller, query viewQuery) (v *view, err error) {
	v = &view{Workloads: w, cluster: c, caller: caller, source: w.clusters.Source(c, caller), index: w.clusters.Indexes(c).workloads, waitUntil: time.Now().Add(cacheWait)}
	if v.served, err = c.Served(ctx, caller); err != nil {
		return nil, err
	}
	resources, err := query.resources(v.served)
	if err != nil {
		return nil, err
	}
	if len(query.namespaces) > 0 {
		resources = slices.DeleteFunc(resources, func(r k8s.Resource) bool { return !r.Namespaced })
		err = v.review(ctx, resources, query.namespaces)
	} else {
		err = v.reviewEverywhere(ctx, resources, query.sweptWithin)
	}
	if err == nil && len(v.allowed) == 0 && len(v.refused) > 0 {
		err = problem.New(problem.Forbidden, "%s may not list these workloads; if you have rights in one namespace, name it with ns", caller.Name())
	}
	return v, err
}

// review sorts kinds by whether the caller may list them in all, some or none of the namespaces.
func (v *view) review(ctx context.Context, resources []k8s.Resource, namespaces []string) error {
	allowed, err := mayList(ctx, v.cluster, v.caller, scopesOf(resources, namespaces))
	v.allowed = append(v.allowed, allowed...)
	counts := map[k8s.Resource]int{}
	for _, s := range allowed {
		counts[s.resource]++
	}
	for _, resource := range resources {
		if counts[resource] == 0 {
			v.refused = append(v.refused, resource)
		} else if counts[resource] < len(namespaces) {
			v.partial = append(v.partial, resource)
		}
	}
	return err
}

func (v *view) reviewEverywhere(ctx context.Context, resources []k8s.Resource, sweptWithin time.Duration) error {
	if err := v.review(ctx, resources, []string{""}); err != nil {
		return err
	}
	var narrow []k8s.Resource
	v.refused = slices.DeleteFunc(v.refused, func(r k8s.Resource) bool {
		if r.Namespaced {
			narrow = append(narrow, r)
		}
		return r.Namespaced
	})
	if len(narrow) == 0 {
		return nil
	}
	namespaces, err := v.allowedNamespaces(ctx, narrow, sweptWithin)
	if err == nil {
		err = v.review(ctx, narrow, namespaces)
	}
	v.partial = slices.DeleteFunc(narrow, func(r k8s.Resource) bool { return slices.Contains(v.refused, r) })
	return err
}

// allowedNamespaces finds those in which the caller may list any of the kinds. Kubernetes has no such
// question, so it asks about each namespace: for the first kind, and for others where they have objects.
func (v *view) allowedNamespaces(ctx context.Context, resources []k8s.Resource, sweptWithin time.Duration) ([]string, error) {
	everywhere := v.namespaceCandidates(ctx, v.cluster, v.caller)
	scopes := scopesOf(resources[:1], everywhere)
	cached := map[*store]bool{}
	for _, resource := range resources[1:] {
		if s := v.store(ctx, scope{resource, ""}); s != nil {
			cached[s] = true
		} else {
			scopes = append(scopes, scopesOf([]k8s.Resource{resource}, everywhere)...)
		}
	}
	// The namespaces may be hidden even from the kubeconfig, while the first kind's objects are not.
	cached[v.store(ctx, scope{resources[0], ""})] = true
	occupied := map[scope]bool{}
	for _, row := range v.index.rows() {
		if s := (scope{row.store.resource, row.Namespace}); cached[row.store] && !occupied[s] {
			occupied[s], scopes = true, append(scopes, s)
		}
	}
	answers, err := v.cluster.CanAmong(ctx, v.caller, toList(scopes), sweptWithin)
	return namespacesOf(granted(scopes, answers)), err
}

// mayList gives those of the scopes that the caller may list.
func mayList(ctx context.Context, c *k8s.Cluster, caller k8s.Caller, scopes []scope) ([]scope, error) {
	answers, err := c.CanEach(ctx, caller, toList(scopes))
	return granted(scopes, answers), err
}

func (s scope) access(verb string) k8s.Access { return s.resource.In(s.namespace).Access(verb) }

func toList(scopes []scope) []k8s.Access {
	accesses := make([]k8s.Access, len(scopes))
	for i, s := range scopes {
		accesses[i] = s.access("list")
	}
	return accesses
}

func granted(scopes []scope, answers []bool) []scope {
	var allowed []scope
	for i, yes := range answers {
		if yes {
			allowed = append(allowed, scopes[i])
		}
	}
	return allowed
}

func scopesOf(resources []k8s.Resource, namespaces []string) []scope {
	scopes := make([]scope, 0, len(resources)*len(namespaces))
	for _, resource := range resources {
		for _, namespace := range namespaces {
			scopes = append(scopes, scope{resource, namespace})
		}
	}
	return scopes
}

func namespacesOf(scopes []scope) []string {
	namespaces := make([]string, len(scopes))
	for i, s := range scopes {
		namespaces[i] = s.namespace
	}
	slices.Sort(namespaces)
	return slices.Compact(namespaces)
}
