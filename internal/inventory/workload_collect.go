package inventory

import (
	"context"
	"slices"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"berth/internal/k8s"
	"berth/internal/problem"
)

const (
	listsAtOnce = 16
	// liveListTimeout and cachePatience together keep a dead cluster's answer within ten seconds.
	liveListTimeout = 7 * time.Second
)

// sources says where a view's rows come from.
type sources struct {
	// cached is indexed by shelf number.
	cached []reach
	live   []scope
}

// A reach is the part of a shelf that is shown.
type reach struct {
	all        bool
	namespaces map[string]bool
}

func (v *view) sources(ctx context.Context) sources {
	// All the caches start before any is waited for.
	for _, s := range v.allowed {
		v.cluster.Cache(ctx, s.resource, s.namespace)
	}
	var from sources
	for _, s := range v.allowed {
		if shelf := v.shelf(ctx, s); shelf != nil {
			from.show(shelf, s.namespace)
		} else {
			from.live = append(from.live, s)
		}
	}
	return from
}

func (from *sources) show(s *shelf, namespace string) {
	for len(from.cached) <= s.number {
		from.cached = append(from.cached, reach{namespaces: map[string]bool{}})
	}
	from.cached[s.number].all = namespace == ""
	from.cached[s.number].namespaces[namespace] = true
}

func (from *sources) shows(w *Workload) bool {
	n := w.shelf.number
	return n < len(from.cached) && (from.cached[n].all || from.cached[n].namespaces[w.Namespace])
}

// collect gives the rows that pass, by name, and the kinds that could not be read. It fails if none could.
func (v *view) collect(ctx context.Context, passes func(*Workload) bool) ([]*Workload, []Gap, error) {
	from := v.sources(ctx)
	var rows []*Workload
	for _, row := range v.index.rows() {
		if passes(row) && from.shows(row) {
			rows = append(rows, row)
		}
	}
	if len(from.live) == 0 {
		return rows, nil, nil
	}
	listed, errs := v.listLive(ctx, from.live, passes)
	if len(from.cached) == 0 && !slices.Contains(errs, nil) {
		return nil, nil, errs[0]
	}
	rows = append(rows, listed...)
	slices.SortFunc(rows, byName)
	return rows, failedKinds(from.live, errs), nil
}

// listLive asks the API server, as the caller, and gives an error or nil for each scope.
func (v *view) listLive(ctx context.Context, scopes []scope, passes func(*Workload) bool) (rows []*Workload, errs []error) {
	ctx, cancel := context.WithTimeout(ctx, liveListTimeout)
	defer cancel()
	errs = make([]error, len(scopes))
	var mu sync.Mutex
	var lists errgroup.Group
	lists.SetLimit(listsAtOnce)
	for i, s := range scopes {
		from := &shelf{resource: s.resource, kind: v.describe(s.resource)}
		lists.Go(func() error {
			errs[i] = v.cluster.ListObjects(ctx, v.caller, s.resource, s.namespace, func(obj *k8s.Object) {
				if v.catalogue.IsWorkload(obj.Controller()) {
					return
				}
				if row := from.workload(obj); passes(row) {
					mu.Lock()
					defer mu.Unlock()
					rows = append(rows, row)
				}
			})
			return nil
		})
	}
	_ = lists.Wait() // one kind's failure must not hide the others, so each is kept in errs
	return rows, errs
}

func failedKinds(scopes []scope, errs []error) []Gap {
	var gaps []Gap
	reported := map[k8s.Resource]bool{}
	for i, err := range errs {
		// A kind whose CRD has just gone has no objects to miss.
		if r := scopes[i].resource; err != nil && !reported[r] && !problem.Is(err, problem.KindNotFound) {
			reported[r] = true
			gaps = append(gaps, Gap{Group: groupName(r), Kind: r.Kind, Reason: problem.From(err).Reason, Msg: problem.From(err).Msg})
		}
	}
	return gaps
}
