package whatif

import (
	"context"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"berth/internal/kinds"
	"berth/internal/preview"
	"berth/internal/scheduling/state"
)

// spreadKeys lists the labels of which the lost nodes all have one value, those that they were chosen by first.
func (set nodeSet) spreadKeys() (keys []string) {
	if set.selector != nil {
		requirements, _ := set.selector.Requirements()
		for _, r := range requirements {
			keys = append(keys, r.Key())
		}
	}
	return slices.DeleteFunc(append(keys, corev1.LabelHostname, corev1.LabelTopologyZone), func(key string) bool {
		value, labelled := set.nodes[0].Object.Labels[key]
		return !labelled || slices.ContainsFunc(set.nodes, func(n *state.NodeInfo) bool { return n.Object.Labels[key] != value })
	})
}

// spreadFixes gives the spreads over the first key for which there are any.
func (q *inquiry) spreadFixes(ctx context.Context, object *kinds.Object, set nodeSet) (fixes []preview.Fix) {
	templates, _ := q.survey().Templates(ctx, object, true) // one that cannot be read gets no fix
	if len(templates) != 1 || templates[0].Snapshot == nil {
		return nil
	}
	for _, key := range set.spreadKeys() {
		if fixes = provenSpreads(ctx, templates[0], key, set.nodes[0].Object.Labels[key]); len(fixes) > 0 {
			break
		}
	}
	return fixes
}

// provenSpreads gives those whose rollout, on today's nodes, finishes with a pod in another domain than the lost one, however ties fall.
func provenSpreads(ctx context.Context, template *preview.Present, key, lost string) (fixes []preview.Fix) {
	noneElsewhere := func(landing []*state.NodeInfo) bool {
		return !slices.ContainsFunc(landing, func(n *state.NodeInfo) bool {
			value, labelled := n.Object.Labels[key]
			return labelled && value != lost
		})
	}
	for _, fix := range template.SpreadOver(ctx, key) {
		fixed := template.With(&fix)
		if fixed == nil || !fixed.Side.ReplacesPods() {
			continue
		}
		trial := fixed.Played(ctx)
		if trial == nil || !trial.Sound() || len(trial.Result().Preempted) > 0 {
			continue
		}
		if !slices.ContainsFunc(slices.Collect(trial.Simulation().Landings(ctx)), noneElsewhere) {
			fix.Placeable = len(trial.Simulation().Placed)
			fixes = append(fixes, fix)
		}
	}
	return fixes
}
