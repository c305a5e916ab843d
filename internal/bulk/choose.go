package bulk

import (
	"cmp"
	"context"
	"slices"

	"github.com/duke-git/lancet/v2/slice"

	"berth/internal/async"
	"berth/internal/editor"
	"berth/internal/i18n"
	"berth/internal/inventory"
	"berth/internal/problem"
)

// A Choice picks workloads: those of some clusters that pass a filter, or else the ones that it names.
type Choice struct {
	Clusters []string `json:"clusters,omitzero"`
	inventory.Filter
	// In place of clusters and the filter.
	Targets []Row `json:"targets,omitzero"`
}

// A Gap is a cluster, or one kind in it, that could not be listed. It may hold workloads that the plan lacks.
type Gap struct {
	Cluster string `json:"cluster" validate:"required"`
	// Absent if it is the whole cluster.
	Kind   string         `json:"kind,omitzero"`
	Reason problem.Reason `json:"reason" validate:"required"`
	// True if the kind is listed in some namespaces.
	Partial bool      `json:"partial,omitzero"`
	Msg     i18n.Text `json:"msg" validate:"required"`
} // @name BulkGap

func (s *Service) choose(ctx context.Context, c *client, choice Choice) ([]Row, []Gap, error) {
	switch {
	case choice.Targets == nil && len(choice.Clusters) == 0:
		return nil, nil, problem.InField(problem.Invalid, "clusters", "must name at least one cluster, unless targets are sent")
	case choice.Targets == nil:
		return s.listAll(ctx, c, slice.Unique(choice.Clusters), choice.Filter)
	case choice.Filter != inventory.Filter{}:
		return nil, nil, problem.InField(problem.Invalid, "targets", "cannot be sent together with a filter")
	}
	return joinTargets(choice.Targets), nil, checkTargets(choice.Targets)
}

// listAll fails only for a mistake in the request, or if no cluster could be listed.
func (s *Service) listAll(ctx context.Context, c *client, clusters []string, filter inventory.Filter) (rows []Row, gaps []Gap, err error) {
	if err := filter.Check(); err != nil {
		return nil, nil, err
	}
	for _, name := range clusters {
		if _, err := s.Editor.Clusters.Cluster(c.caller, name); problem.Is(err, problem.ClusterNotFound) {
			return nil, nil, err
		}
	}
	lists, failures := make([]*inventory.WorkloadList, len(clusters)), make([]error, len(clusters))
	async.Each(clusters, len(clusters), func(i int, cluster string) { lists[i], failures[i] = s.list(ctx, c, cluster, filter) })
	if !slices.Contains(failures, nil) {
		return nil, nil, cmp.Or(failures...)
	}
	for i, name := range clusters {
		if failures[i] != nil {
			refusal := problem.From(failures[i])
			gaps = append(gaps, Gap{Cluster: name, Reason: refusal.Reason, Msg: refusal.Msg})
			continue
		}
		rows, gaps = append(rows, rowsIn(name, lists[i])...), append(gaps, gapsIn(name, lists[i])...)
	}
	return rows, gaps, checkCount(len(rows))
}

func (s *Service) list(ctx context.Context, c *client, name string, filter inventory.Filter) (*inventory.WorkloadList, error) {
	cluster, err := s.Editor.Clusters.Cluster(c.caller, name)
	if err != nil {
		return nil, err
	}
	return withRetry(ctx, c, name, func() (*inventory.WorkloadList, error) { return s.Workloads.Select(ctx, cluster, c.caller, filter) })
}

func rowsIn(cluster string, list *inventory.WorkloadList) []Row {
	return slice.Map(list.Rows, func(_ int, w *inventory.Workload) Row {
		return Row{Target: editor.Target{Cluster: cluster, Group: w.Group, Version: w.Version, Kind: w.Kind, Namespace: w.Namespace, Name: w.Name}}
	})
}

func gapsIn(cluster string, list *inventory.WorkloadList) (gaps []Gap) {
	for _, gap := range list.Gaps {
		gaps = append(gaps, Gap{Cluster: cluster, Kind: gap.Kind, Reason: gap.Reason, Partial: gap.Partial, Msg: gap.Msg})
	}
	for _, warning := range list.Warnings {
		gaps = append(gaps, Gap{Cluster: cluster, Reason: problem.KindNotReady, Msg: warning.Msg})
	}
	return gaps
}
