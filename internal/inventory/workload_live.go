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
	// liveSilence and cachePatience together keep a dead cluster's answer within ten seconds.
	liveSilence = 7 * time.Second
)

// listLive asks the API server, as the caller, and gives an error or nil for each scope.
// It goes on for as long as answers keep coming.
func (v *view) listLive(ctx context.Context, scopes []scope, passes func(*Workload) bool) ([]*Workload, []error) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	silence := time.AfterFunc(liveSilence, cancel)
	defer silence.Stop()
	rows, errs := make([][]*Workload, len(scopes)), make([]error, len(scopes))
	var lists errgroup.Group
	lists.SetLimit(listsAtOnce)
	for i, s := range scopes {
		lists.Go(func() error {
			rows[i], errs[i] = v.listScope(ctx, s, passes, func() { silence.Reset(liveSilence) })
			return nil
		})
	}
	_ = lists.Wait() // one kind's failure must not hide the others, so each is kept in errs
	return slices.Concat(rows...), errs
}

// listScope gives all of a scope's rows or none.
func (v *view) listScope(ctx context.Context, s scope, passes func(*Workload) bool, answered func()) ([]*Workload, error) {
	from := &shelf{resource: s.resource, kind: v.describe(s.resource)}
	var rows []*Workload
	err := v.cluster.ListObjects(ctx, v.caller, s.resource, s.namespace, func(obj *k8s.Object) {
		if answered(); v.catalogue.IsWorkload(obj.Controller()) {
			return
		}
		if row := from.workload(obj); passes(row) {
			rows = append(rows, row)
		}
	})
	if err != nil {
		return nil, err
	}
	answered()
	return rows, nil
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
