package findings

import (
	"context"
	"errors"
	"time"

	"berth/internal/async"
	"berth/internal/k8s"
	"berth/internal/problem"
)

// Among all clusters, each has so long to give its workloads, nodes and pods, and so long in all. It goes on loading for the next request.
const fleetPatience, fleetTimeout = 5 * time.Second, 15 * time.Second

// ListAll gives the findings of every cluster that the caller may use. One that fails is a warning.
func (s *Service) ListAll(ctx context.Context, caller k8s.Caller, query Query) (*List, error) {
	r, err := query.check()
	if err != nil {
		return nil, err
	}
	r.patience = fleetPatience
	timeout := fleetTimeout
	if deadline, limited := ctx.Deadline(); limited {
		timeout = min(timeout, time.Until(deadline)/2)
	}
	// What a cluster's workloads share is read when it is first needed, which may be for a fix.
	ctx, done := context.WithCancel(ctx)
	defer done()
	names := s.Clusters.Names(caller)
	reports, errs := make([]*Report, len(names)), make([]error, len(names))
	async.Each(names, len(names)+1, func(i int, name string) { reports[i], errs[i] = s.examineWithin(ctx, timeout, caller, name, r) })
	all := &Report{}
	for i, name := range names {
		if problem.Is(errs[i], problem.BadRequest) {
			return nil, errs[i]
		} else if errs[i] != nil {
			reports[i] = &Report{}
			reports[i].warn(whyLeftOut(name, errs[i]))
		}
		all.add(name, reports[i])
	}
	return r.list(ctx, all), nil
}

// examineWithin ends the cluster's work at the timeout only if it has not finished by then.
func (s *Service) examineWithin(ctx context.Context, timeout time.Duration, caller k8s.Caller, name string, r *request) (*Report, error) {
	c, err := s.Clusters.Cluster(caller, name)
	if err != nil {
		return nil, err
	}
	own, done := c.UntilLost(ctx)
	context.AfterFunc(ctx, done)
	defer time.AfterFunc(timeout, done).Stop()
	return s.examine(own, c, caller, r)
}

func whyLeftOut(name string, err error) problem.Warning {
	switch cutShort := errors.Is(err, context.DeadlineExceeded) || errors.Is(err, context.Canceled); {
	case problem.Is(err, problem.Forbidden):
		return problem.Warn(problem.LacksRights, "Cluster %s was not examined: %s", name, problem.From(err).Msg)
	case cutShort && problem.Is(err, problem.Internal):
		return problem.Warn(problem.ClusterDown, "Cluster %s was not examined, because that takes too long among all clusters. Ask it alone.", name)
	case cutShort:
		return problem.Warn(problem.ClusterDown, "Cluster %s was not examined, because it is slow to answer or still loading. Ask again, or ask it alone.", name)
	}
	return problem.Warn(problem.ClusterDown, "Cluster %s was not examined: %s", name, problem.From(err).Msg)
}
