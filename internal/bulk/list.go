package bulk

import (
	"context"
	"slices"

	"berth/internal/editor"
	"berth/internal/inventory"
	"berth/internal/k8s"
	"berth/internal/problem"
)

// A ListQuery picks batches.
type ListQuery struct {
	// Only batches with a target in this cluster.
	Cluster string `json:"cluster"`
	inventory.Paging
}

// A List holds batches, newest first.
type List struct {
	// The total before paging.
	Count int       `json:"count" validate:"required"`
	Rows  []Summary `json:"rows" validate:"required"`
	// Records that cannot be read, and clusters whose batches may be missing.
	Warnings []problem.Warning `json:"warnings" validate:"required"`
} // @name BatchList

// List gives the batches of which the caller may see a target.
func (s *Service) List(ctx context.Context, caller k8s.Caller, query ListQuery) (*List, error) {
	if err := query.Check(); err != nil {
		return nil, err
	}
	if query.Cluster != "" {
		if _, err := s.Editor.Clusters.Cluster(caller, query.Cluster); problem.Is(err, problem.ClusterNotFound) {
			return nil, err
		}
	}
	all, warnings, err := s.readHeaders(ctx)
	if err != nil {
		return nil, err
	}
	all = slices.DeleteFunc(all, func(h header) bool {
		return query.Cluster != "" && !slices.ContainsFunc(h.Scopes, func(s scopeCounts) bool { return s.Cluster == query.Cluster })
	})
	var scopes []editor.Target
	for _, h := range all {
		for _, scope := range h.Scopes {
			scopes = append(scopes, scope.Target)
		}
	}
	rights := &reviewer{client: s.clientFor(caller)}
	mayGet := rights.reviewAll(ctx, "get", rights.worthReviewing(ctx, scopes))
	var rows []Summary
	for _, h := range all {
		summary, err := s.summarize(ctx, h, rights, mayGet)
		if err != nil {
			warnings = append(warnings, problem.Warning{Code: problem.RecordUnreadable, Msg: problem.From(err).Msg})
		} else if summary.Count > 0 && (query.Cluster == "" || slices.Contains(summary.Clusters, query.Cluster)) {
			rights.withholdEdits(ctx, &summary)
			rows = append(rows, summary)
		}
	}
	for cluster := range rights.silent.Range {
		warnings = append(warnings, problem.Warn(problem.ClusterDown, "The cluster %q does not answer, so other people's batches there are not shown.", cluster))
	}
	return &List{Count: len(rows), Rows: inventory.PageOf(rows, query.Paging), Warnings: warnings}, interrupted(ctx)
}

// summarize counts from the header, unless the caller's own targets must be asked about by name.
func (s *Service) summarize(ctx context.Context, h header, rights *reviewer, mayGet map[editor.Target]right) (Summary, error) {
	h, err := s.confirmRunning(ctx, h)
	if err != nil {
		return Summary{}, err
	}
	summary := h.summary()
	if slices.ContainsFunc(h.Scopes, func(s scopeCounts) bool { return rights.named(s.NamedBy) && mayGet[s.Target] == denied }) {
		r, err := s.readParts(ctx, h, nil)
		if err != nil {
			return Summary{}, err
		}
		for _, it := range rights.visible(ctx, r.items) {
			summary.includeRow(it.rowFor(h.Action))
		}
		return summary, nil
	}
	for _, scope := range h.Scopes {
		if mayGet[scope.Target] == allowed || rights.named(scope.NamedBy) {
			summary.include(scope.Cluster, scope.Counts)
		}
	}
	return summary, nil
}
