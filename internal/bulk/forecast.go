package bulk

import (
	"context"
	"maps"
	"slices"

	"berth/internal/editor"
	"berth/internal/placement"
	"berth/internal/problem"
)

// A PoolDemand is a set of nodes in one cluster, and what the plan asks of it.
type PoolDemand struct {
	Cluster string `json:"cluster" validate:"required"`
	placement.Demand
} // @name BulkPool

// forecasts holds one snapshot of each cluster on which a plan changes a workload.
type forecasts struct {
	*client
	byCluster map[string]*editor.Forecast
}

// place adds a row's workload to its cluster's snapshot, and the warnings of that to the row.
func (f forecasts) place(ctx context.Context, row *Row, result *editor.Result) {
	if result == nil || !result.Changed || len(result.Stored.Templates) == 0 {
		return
	}
	if f.byCluster[row.Cluster] == nil {
		cluster, err := f.editor.Clusters.Cluster(f.caller, row.Cluster)
		if err != nil {
			row.Warnings = append(row.Warnings, problem.Warning{Code: problem.PlacementUnknown, Msg: problem.From(err).Msg})
			return
		}
		f.byCluster[row.Cluster] = f.editor.NewForecast(ctx, cluster, f.caller)
	}
	row.Warnings = append(row.Warnings, f.byCluster[row.Cluster].Add(ctx, result.Plan.Before, result.Stored)...)
}

func (f forecasts) pools() (pools []PoolDemand) {
	for _, cluster := range slices.Sorted(maps.Keys(f.byCluster)) {
		for _, demand := range f.byCluster[cluster].Demands() {
			pools = append(pools, PoolDemand{cluster, demand})
		}
	}
	return pools
}
