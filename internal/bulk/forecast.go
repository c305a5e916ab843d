package bulk

import (
	"context"
	"maps"
	"slices"

	"github.com/duke-git/lancet/v2/slice"

	"berth/internal/editor"
	"berth/internal/preview"
	"berth/internal/problem"
)

// A PoolDemand is a set of nodes in one cluster, and what the plan asks of it.
type PoolDemand struct {
	Cluster string `json:"cluster" validate:"required"`
	preview.Demand
} // @name BulkPool

// forecasts holds one snapshot of each cluster on which a plan changes a workload.
type forecasts struct {
	*client
	byCluster map[string]*preview.Forecast
}

// place adds the rows' workloads, in order, to their clusters' snapshots, and the warnings of that to the rows.
func (f forecasts) place(ctx context.Context, rows []Row, results []*editor.Result) {
	changed := slice.Filter(indexesOf(rows), func(_, i int) bool {
		return results[i] != nil && results[i].Changed && len(results[i].Stored.Templates) > 0
	})
	for cluster, indexes := range slice.GroupWith(changed, func(i int) string { return rows[i].Cluster }) {
		forecast, err := f.of(ctx, cluster)
		if err == nil {
			forecast.Prepare(ctx, slice.Map(indexes, func(_, i int) string { return results[i].Stored.Namespace() }))
		}
		for _, i := range indexes {
			if err != nil {
				rows[i].Warnings = append(rows[i].Warnings, problem.Warning{Code: problem.PlacementUnknown, Msg: problem.From(err).Msg})
			} else {
				rows[i].Warnings = append(rows[i].Warnings, forecast.Add(ctx, results[i].Plan.Before, results[i].Stored)...)
			}
		}
	}
}

func (f forecasts) of(ctx context.Context, name string) (*preview.Forecast, error) {
	if f.byCluster[name] == nil {
		cluster, err := f.editor.Clusters.Cluster(f.caller, name)
		if err != nil {
			return nil, err
		}
		f.byCluster[name] = preview.NewForecast(ctx, f.editor.Source(cluster, f.caller))
	}
	return f.byCluster[name], nil
}

func (f forecasts) pools() (pools []PoolDemand) {
	for _, cluster := range slices.Sorted(maps.Keys(f.byCluster)) {
		for _, demand := range f.byCluster[cluster].Demands() {
			pools = append(pools, PoolDemand{cluster, demand})
		}
	}
	return pools
}
