package inventory

import (
	"context"
	"slices"

	"berth/internal/i18n"
	"berth/internal/k8s"
	"berth/internal/kinds"
	"berth/internal/problem"
)

// Workloads lists the objects of every catalogued workload kind.
type Workloads struct {
	catalogue *kinds.Catalogue
	clusters  Clusters
}

// NewWorkloads lists the kinds of a catalogue.
func NewWorkloads(catalogue *kinds.Catalogue, clusters Clusters) *Workloads {
	return &Workloads{catalogue, clusters}
}

// A WorkloadQuery asks for one page of workloads.
type WorkloadQuery struct {
	Filter
	// In byte order; - reverses.
	Sort string `json:"sort,omitzero" enums:"name,-name,ns,-ns,kind,-kind,pending,-pending"`
	Paging
	Freshness
}

// A WorkloadList holds workloads, and says which kinds it may be missing.
type WorkloadList struct {
	// The total before paging.
	Count int         `json:"count" validate:"required"`
	Rows  []*Workload `json:"rows" validate:"required"`
	// Kinds that were not listed in full.
	Gaps []Gap `json:"gaps" validate:"required"`
	// API groups that do not answer.
	Warnings []problem.Warning `json:"warnings" validate:"required"`
} // @name WorkloadList

// A Gap is a kind whose objects may exist though the list does not show them.
type Gap struct {
	Group string `json:"group" validate:"required"`
	Kind  string `json:"kind" validate:"required"`
	// Forbidden, or why the list failed.
	Reason problem.Reason `json:"reason" validate:"required"`
	// True if the kind is listed in some namespaces.
	Partial bool      `json:"partial" validate:"required"`
	Msg     i18n.Text `json:"msg" validate:"required"`
} // @name Gap

// List gives a page of the workloads that the caller may list.
func (w *Workloads) List(ctx context.Context, c *k8s.Cluster, caller k8s.Caller, query WorkloadQuery) (*WorkloadList, error) {
	sorting, err := parseSort(query.Sort)
	if err != nil {
		return nil, err
	}
	if err := query.Paging.Check(); err != nil {
		return nil, err
	}
	floor, err := k8s.Floor(query.After)
	if err != nil {
		return nil, err
	}
	w.clusters.Indexes(c).unscheduled.watch() // it loads while the workloads do
	v, list, err := w.selectSince(ctx, c, caller, query.Filter, floor)
	if err != nil {
		return nil, err
	}
	list.Rows = sorting.page(list.Rows, query.Paging)
	if !query.Pending {
		v.countUnscheduled(ctx, list.Rows)
	}
	return list, nil
}

// Select gives all the workloads that pass a filter and that the caller may list, sorted by name.
// It is Forbidden if the caller may list none of the kinds.
func (w *Workloads) Select(ctx context.Context, c *k8s.Cluster, caller k8s.Caller, filter Filter) (*WorkloadList, error) {
	return w.SelectAfter(ctx, c, caller, filter, 0)
}

// SelectAfter is Select that is no older than a revision.
func (w *Workloads) SelectAfter(ctx context.Context, c *k8s.Cluster, caller k8s.Caller, filter Filter, floor uint64) (*WorkloadList, error) {
	_, list, err := w.selectSince(ctx, c, caller, filter, floor)
	return list, err
}

func (w *Workloads) selectSince(ctx context.Context, c *k8s.Cluster, caller k8s.Caller, filter Filter, floor uint64) (*view, *WorkloadList, error) {
	criteria, err := filter.parse()
	if err != nil {
		return nil, nil, err
	}
	v, err := w.view(ctx, c, caller, criteria.kinds, criteria.namespaces)
	if err != nil {
		return nil, nil, err
	}
	v.minRevision = floor
	rows, failures, err := v.collect(ctx, criteria.passes)
	if err == nil && criteria.pending {
		var unread []Gap
		rows, unread = v.keepPending(ctx, rows)
		failures = append(failures, unread...)
	}
	if err == nil && criteria.runningOn != nil {
		rows, err = v.keepRunningOn(ctx, rows, criteria.runningOn, criteria.namespaces)
	}
	if err != nil {
		return nil, nil, err
	}
	return v, &WorkloadList{Count: len(rows), Rows: rows, Gaps: slices.Concat(failures, v.gaps()), Warnings: groupsDown(v.served)}, nil
}

func (v *view) gaps() []Gap {
	var gaps []Gap
	for _, r := range v.refused {
		why := v.cluster.Lacks(r.GroupResource())
		if why.IsZero() {
			why = i18n.T("no access to %s", r.GroupResource().String())
		}
		gaps = append(gaps, Gap{kinds.GroupName(r.Group), r.Kind, problem.Forbidden, false, why})
	}
	for _, r := range v.partial {
		gaps = append(gaps, Gap{kinds.GroupName(r.Group), r.Kind, problem.Forbidden, true, i18n.T("no access to %s in some namespaces", r.GroupResource().String())})
	}
	return gaps
}
