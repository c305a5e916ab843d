package findings

import (
	"context"
	"math"
	"strings"
	"time"

	"berth/internal/inventory"
	"berth/internal/kinds"
)

// A request is a query that has been checked.
type request struct {
	Query
	selection Selection
	// named is nil unless some workloads are asked for, by namespace and name.
	named map[[2]string]bool
	floor uint64
	// patience, unless zero, bounds the wait for the workloads, nodes and pods.
	patience time.Duration
}

// isForAll reports whether the request leaves no finding out.
func (r *request) isForAll() bool {
	return r.Filter == inventory.Filter{} && r.named == nil && r.selection.rules == nil && r.selection.severities == nil
}

// filter narrows the query to the namespaces of the named workloads, so that no gap elsewhere is told.
func (r *request) filter() inventory.Filter {
	filter := r.Filter
	if filter.Namespace != "" || r.named == nil {
		return filter
	}
	var namespaces []string
	for name := range r.named {
		if name[0] == kinds.NoNamespace {
			return filter
		}
		namespaces = append(namespaces, name[0])
	}
	filter.Namespace = strings.Join(namespaces, ",")
	return filter
}

func (r *request) list(ctx context.Context, report *Report) *List {
	page, withFixes := &r.Paging, math.MaxInt
	if r.Format.IsFile() && r.Paging == (inventory.Paging{}) {
		page = nil
	}
	if r.Quick {
		withFixes = 0
	}
	return report.List(ctx, page, withFixes)
}
