package inventory

import (
	"context"
	"slices"

	"berth/internal/i18n"
	"berth/internal/k8s"
	"berth/internal/kinds"
	"berth/internal/problem"
	"berth/internal/source/live"
)

// histories gives those of the objects in view, by kind, and the kinds that could not be read. It fails if none could.
func (v *view) histories(ctx context.Context) (map[k8s.Resource][]*history, []Gap, error) {
	tables, live, gaps := v.historyTables(ctx)
	byKind := map[k8s.Resource][]*history{}
	for table, shown := range tables {
		byKind[shown.resource] = append(byKind[shown.resource], slices.DeleteFunc(table.all(), func(h *history) bool {
			return !shown.namespaces[""] && !shown.namespaces[h.Namespace]
		})...)
	}
	listed, errs := listLive(ctx, v, live, func(_ scope, obj *k8s.Object) (*history, bool) {
		h := newHistory(obj.Key, obj.Content)
		return h, len(h.entries()) > 0
	})
	if len(tables) == 0 && len(live) > 0 && !slices.Contains(errs, nil) {
		return nil, nil, errs[0]
	}
	for i, s := range live {
		byKind[s.resource] = append(byKind[s.resource], listed[i]...)
	}
	return byKind, append(gaps, failedKinds(live, errs)...), nil
}

// shownHistories is the part of a table that is in view. The namespace "" stands for all.
type shownHistories struct {
	resource   k8s.Resource
	namespaces map[string]bool
}

// historyTables sorts the scopes in view into those that a watch holds, those to list live, and kinds that are still loading.
func (v *view) historyTables(ctx context.Context) (tables map[*historyTable]shownHistories, live []scope, loading []Gap) {
	index := v.clusters.Indexes(v.cluster).histories
	// All the watches start before any is waited for.
	for _, s := range v.allowed {
		if v.cluster.Cache(ctx, s.resource, s.namespace) == nil {
			index.ofUncached(v.source, s.resource)
		}
	}
	tables = map[*historyTable]shownHistories{}
	waited := map[k8s.Resource]bool{}
	for _, s := range v.allowed {
		switch table, loads := v.historyTable(ctx, index, s); {
		case table != nil:
			if _, seen := tables[table]; !seen {
				tables[table] = shownHistories{s.resource, map[string]bool{}}
			}
			tables[table].namespaces[s.namespace] = true
		case !loads:
			live = append(live, s)
		case !waited[s.resource]:
			waited[s.resource] = true
			loading = append(loading, Gap{
				Group: kinds.GroupName(s.resource.Group), Kind: s.resource.Kind, Reason: problem.KindNotReady,
				Msg: i18n.T("%s are still being loaded", s.resource.GroupResource().String()),
			})
		}
	}
	return tables, live, loading
}

// historyTable is nil if no watch holds a scope as it is now. If loads is set one soon will, and listing beside it,
// which for pods takes as long again, is not worth it.
func (v *view) historyTable(ctx context.Context, index *historyIndex, s scope) (table *historyTable, loads bool) {
	if v.catalogue.IsWorkload(s.resource.GroupKind()) {
		if cache := v.currentCache(ctx, s); cache != nil {
			return index.ofCache(cache), false
		}
		return nil, false
	}
	table, watch := index.ofUncached(v.source, s.resource)
	ctx, cancel := context.WithDeadline(ctx, v.waitUntil)
	defer cancel()
	if runs, err := live.AwaitLoad(ctx, watch); err != nil {
		return nil, runs
	}
	return table, false
}
