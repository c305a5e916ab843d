package inventory

import (
	"context"
	"strings"

	"berth/internal/k8s"
	"berth/internal/scheduling/simulate"
)

// DaemonSets names the workloads that run a pod on each node and, with idle, also those that have no ready pod.
// complete is false if some kind could not be listed.
func (w *Workloads) DaemonSets(ctx context.Context, c *k8s.Cluster, caller k8s.Caller, idle bool) (refs []k8s.Ref, complete bool, err error) {
	var filter Filter
	if !idle {
		filter.Kind = w.perNodeKinds()
	}
	list, err := w.Select(ctx, c, caller, filter)
	if err != nil {
		return nil, false, err
	}
	for _, row := range list.Rows {
		if simulate.PinsPods(row.store.kind) || row.Ready == nil || *row.Ready == 0 {
			refs = append(refs, row.Ref())
		}
	}
	return refs, len(list.Gaps) == 0, nil
}

func (w *Workloads) perNodeKinds() string {
	var names []string
	for _, kind := range w.catalogue.GroupKinds() {
		if row := w.catalogue.Find(kind.WithVersion("")); row != nil && simulate.PinsPods(row) {
			names = append(names, kind.Kind)
		}
	}
	return strings.Join(names, ",")
}
