package inventory

import (
	"context"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"berth/internal/k8s"
	"berth/internal/kinds"
	"berth/internal/problem"
)

const (
	listsAtOnce = 16
	// liveIdleTimeout and cacheWait together keep a dead cluster's answer within ten seconds.
	liveIdleTimeout = 7 * time.Second
)

// listWorkloads is listLive for the workloads that pass.
func (v *view) listWorkloads(ctx context.Context, scopes []scope, passes func(*Workload) bool) ([]*Workload, []error) {
	stores := map[scope]*store{}
	for _, s := range scopes {
		stores[s] = &store{resource: s.resource, kind: v.describe(s.resource)}
	}
	rows, errs := listLive(ctx, v, scopes, func(s scope, obj *k8s.Object) (*Workload, bool) {
		row := stores[s].workload(obj)
		return row, passes(row)
	})
	return slices.Concat(rows...), errs
}

// listLive asks the API server, as the caller, and gives for each scope all of its rows or an error. As a cache does,
// it leaves out the workloads that another controls. It goes on for as long as answers keep coming.
func listLive[Row any](ctx context.Context, v *view, scopes []scope, rowOf func(scope, *k8s.Object) (Row, bool)) ([][]Row, []error) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	idle := time.AfterFunc(liveIdleTimeout, cancel)
	defer idle.Stop()
	rows, errs := make([][]Row, len(scopes)), make([]error, len(scopes))
	var lists errgroup.Group
	lists.SetLimit(listsAtOnce)
	for i, s := range scopes {
		lists.Go(func() error {
			var found []Row
			ofWorkloads := v.catalogue.IsWorkload(s.resource.GroupKind())
			errs[i] = v.cluster.ListObjects(ctx, v.caller, s.resource.In(s.namespace), func(obj *k8s.Object) {
				if idle.Reset(liveIdleTimeout); ofWorkloads && v.catalogue.IsWorkload(obj.Controller()) {
					return
				}
				if row, wanted := rowOf(s, obj); wanted {
					found = append(found, row)
				}
			})
			if errs[i] == nil {
				idle.Reset(liveIdleTimeout)
				rows[i] = found
			}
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
			gaps = append(gaps, Gap{Group: kinds.GroupName(r.Group), Kind: r.Kind, Reason: problem.From(err).Reason, Msg: problem.From(err).Msg})
		}
	}
	return gaps
}
