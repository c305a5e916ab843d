package findings

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/duke-git/lancet/v2/slice"

	"berth/internal/async"
	"berth/internal/inventory"
	"berth/internal/k8s"
	"berth/internal/kinds"
	"berth/internal/preview"
	"berth/internal/problem"
	"berth/internal/source/live"
)

// A Service examines live clusters, as a caller may know them.
type Service struct {
	Clusters  *k8s.Registry
	Workloads *inventory.Workloads
	Source    func(*k8s.Cluster, k8s.Caller) *live.Source

	tally tally
}

// List gives the findings of one cluster.
func (s *Service) List(ctx context.Context, c *k8s.Cluster, caller k8s.Caller, query ClusterQuery) (*List, error) {
	r, err := query.check()
	if err != nil {
		return nil, err
	}
	if r.floor, err = k8s.Floor(query.After); err != nil {
		return nil, err
	}
	ctx, done := c.UntilLost(ctx)
	defer done()
	report, err := s.examine(ctx, c, caller, r)
	if err != nil {
		return nil, err
	}
	return r.list(ctx, report), nil
}

func (s *Service) examine(ctx context.Context, c *k8s.Cluster, caller k8s.Caller, r *request) (*Report, error) {
	src, began := s.Source(c, caller), time.Now()
	listed, survey, err := s.load(ctx, c, caller, src, r)
	if err != nil {
		return nil, cmp.Or(k8s.Lost(ctx), err)
	}
	rows := listed.Rows
	if r.named != nil {
		rows = slices.DeleteFunc(rows, func(w *inventory.Workload) bool { return !r.named[[2]string{w.Namespace, w.Name}] })
	}
	report, err := ExamineOn(ctx, src, survey, slice.Map(rows, func(_ int, w *inventory.Workload) Workload { return workloadOf(src, w) }), r.selection)
	if err := cmp.Or(k8s.Lost(ctx), err, src.Outage()); err != nil {
		return nil, err
	}
	report.warn(listed.Warnings...)
	for _, gap := range listed.Gaps {
		report.gaps = append(report.gaps, Gap{Gap: gap})
	}
	// Berth's own account sees all that can be counted, and so does a caller who has missed nothing.
	if r.isForAll() && survey.Unknown() == nil && !survey.HidesNodes() && (caller.AsKubeconfig || len(report.gaps)+len(report.warnings) == 0) {
		s.tally.keep(c, report, began)
	}
	return report, nil
}

// Load gives all the workloads that the caller may list, and a survey of their cluster. If gaps is true, there may be others.
func (s *Service) Load(ctx context.Context, c *k8s.Cluster, caller k8s.Caller, src *live.Source) (all []Workload, gaps bool, survey *preview.Survey, err error) {
	listed, survey, err := s.load(ctx, c, caller, src, &request{})
	if problem.Is(err, problem.Forbidden) {
		return nil, true, survey, nil
	} else if err != nil {
		return nil, true, nil, err
	}
	return slice.Map(listed.Rows, func(_ int, w *inventory.Workload) Workload { return workloadOf(src, w) }), len(listed.Gaps)+len(listed.Warnings) > 0, survey, nil
}

// load lets the nodes and pods arrive while the workloads do.
func (s *Service) load(ctx context.Context, c *k8s.Cluster, caller k8s.Caller, src *live.Source, r *request) (*inventory.WorkloadList, *preview.Survey, error) {
	if r.patience > 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, r.patience)
		defer cancel()
	}
	started := async.Start(func() (*preview.Survey, error) { return preview.NewSurvey(ctx, src), nil })
	listed, err := s.Workloads.SelectAfter(ctx, c, caller, r.filter(), r.floor)
	survey, _ := started()
	if err == nil && survey.HidesNodes() {
		survey.Include(ctx, namespacesOf(slice.Map(listed.Rows, func(_ int, w *inventory.Workload) Workload { return Workload{Namespace: w.Namespace} })))
	}
	if unknown := survey.Unknown(); err == nil && unknown != nil && problem.From(unknown).Loading {
		err = unknown
	}
	if ctx.Err() != nil {
		err = problem.New(problem.ClusterUnavailable, "the cluster %q is slow to answer or still loading; try again shortly", c.Name()).Because(ctx.Err())
	}
	return listed, survey, err
}

func workloadOf(src *live.Source, w *inventory.Workload) Workload {
	withParent := func(ctx context.Context, object *kinds.Object) *kinds.Object {
		if name := object.ParentName(); name != "" {
			if parent := src.Workload(ctx, w.Ref().GroupVersion().WithKind(object.Kind.Inherits.Kind), w.Namespace, name); parent != nil {
				return object.WithParent(parent.Content)
			}
		}
		return object
	}
	return Workload{
		Group: w.Group, Version: w.Version, Kind: w.Kind, Namespace: w.Namespace, Name: w.Name,
		Read: func(ctx context.Context) *kinds.Object { return withParent(ctx, w.Inspect(w.Cached())) },
		ReadWhole: func(ctx context.Context) *kinds.Object {
			whole := src.Whole(w.Ref(), w.Cached())
			if whole == nil || whole.ResourceVersion != w.Cached().ResourceVersion {
				var err error
				if whole, err = src.Get(ctx, w.Ref()); err != nil {
					return nil
				}
			}
			return w.Inspect(whole)
		},
	}
}
