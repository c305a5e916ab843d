// Package findings says what is at risk among a cluster's workloads today, and which edits would help. Each rule
// has a file. The rules ask a Source, and know of no connection to a cluster.
package findings

import "berth/internal/inventory"

// A Query asks for one page of findings.
type Query struct {
	inventory.Filter
	// A code in any letter case, or several with commas.
	Code string `json:"code,omitzero"`
	// error, warning or info, or several with commas.
	Severity string `json:"severity,omitzero"`
	// Only these workloads, each as NAMESPACE/NAME.
	Workloads []string `json:"workload,omitzero" collectionFormat:"multi"`
	// Search for no fixes, which is faster.
	Quick bool `json:"quick,omitzero"`
	// csv gives every row, unless a page is asked for.
	Format string `json:"format,omitzero" enums:"json,csv"`
	inventory.Paging
}

// A ClusterQuery asks about one cluster.
type ClusterQuery struct {
	Query
	inventory.Freshness
}
