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

// spreadFixes gives the spreads whose rollout, on today's nodes, finishes with a pod beyond the nodes that would be lost.
func (q *inquiry) spreadFixes(ctx context.Context, object *kinds.Object, set nodeSet) (fixes []preview.Fix) {
	keys := set.spreadKeys()
	templates, _ := q.survey().Templates(ctx, object, true) // one that cannot be read gets no fix
	if len(keys) == 0 || len(templates) != 1 || templates[0].Snapshot == nil {
		return nil
	}
	lost := map[string]bool{}
	for _, n := range set.nodes {
		lost[n.Name] = true
	}
	for _, fix := range templates[0].SpreadOver(keys[0]) {
		fixed := templates[0].With(&fix)
		if fixed == nil || !fixed.Side.ReplacesPods() {
			continue
		}
		trial := fixed.Played(ctx)
		if trial != nil && trial.Sound() && len(trial.Result().Preempted) == 0 && slices.ContainsFunc(trial.Result().Landing, func(n *state.NodeInfo) bool { return !lost[n.Name] }) {
			fix.Placeable = len(trial.Simulation().Placed)
			fixes = append(fixes, fix)
		}
	}
	return fixes
}
