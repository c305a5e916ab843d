package preview

import (
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"berth/internal/i18n"
	"berth/internal/kinds"
	"berth/internal/patch"
	"berth/internal/problem"
	"berth/internal/scheduling/plugins"
	"berth/internal/scheduling/simulate"
	"berth/internal/scheduling/state"
)

// warnOfRules points out rules that are valid and seldom meant.
func (r *report) warnOfRules() {
	spec := r.change.After.Template
	// An edit that brings such a toleration has its own warning.
	if slices.ContainsFunc(spec.Tolerations, func(t corev1.Toleration) bool {
		return t.Key == "" && slices.ContainsFunc(r.change.Before.Template.Tolerations, func(was corev1.Toleration) bool { return was.MatchToleration(&t) })
	}) {
		r.warn(problem.ToleratesEverything, i18n.T("A toleration with no key tolerates taints whatever they were set for, those of control-plane, cordoned and failing nodes too."))
	}
	if !r.change.Controller.Interchangeable() || r.change.RevisionLabel == "" || r.change.After.Style == kinds.Recreate {
		return
	}
	for _, c := range spec.TopologySpreadConstraints {
		hard := c.WhenUnsatisfiable == corev1.DoNotSchedule
		if !hard || slices.Contains(c.MatchLabelKeys, r.change.RevisionLabel) || !state.ParseSelector(c.LabelSelector).Matches(r.change.After.Pod.Labels) {
			continue
		}
		r.warn(problem.UnevenSpread, i18n.T("Outgoing pods count towards the spread over %s, so a rollout can leave it uneven. Set matchLabelKeys: [%s] to count only the new ones.", c.TopologyKey, r.change.RevisionLabel))
		c.MatchLabelKeys = append(slices.Clone(c.MatchLabelKeys), r.change.RevisionLabel)
		r.remedies = append(r.remedies, Remedy{
			problem.UnevenSpread, i18n.T("Count only the new pods in the spread over %s.", c.TopologyKey), []patch.Edit{edit("update", "topology_spread", rowOf(&c))},
		})
	}
}

// warnOfLooseToleration says when a toleration opens a pool and nothing sends the pods there.
func (r *report) warnOfLooseToleration(before, after *simulate.Simulation) {
	if r.change.Controller.PinsPods() {
		return
	}
	known := looseTaints(before)
	loose := looseTaints(after)
	for _, words := range slices.Sorted(maps.Keys(loose)) {
		if _, old := known[words]; old && r.change.edited {
			continue
		}
		r.warn(problem.AllowedNotRequired, i18n.T("Tolerating %s allows those nodes, but nothing sends the pods there: they can still run on others.", words).
			Or(i18n.T("A toleration allows some tainted nodes, but nothing sends the pods there: they can still run on others.")))
		if key, value, found := labelOf(after, loose[words]); found {
			r.remedies = append(r.remedies, Remedy{
				problem.AllowedNotRequired, i18n.T("Run only on nodes with label %s=%s.", key, value), []patch.Edit{edit("add", "node_selector", row{"key": key, "value": value})},
			})
		}
	}
}

// looseTaints gives, for each taint that the template tolerates by name without seeking it, the eligible nodes that have it.
func looseTaints(s *simulate.Simulation) map[string][]*state.NodeInfo {
	named := slices.DeleteFunc(slices.Clone(s.Side.Template.Tolerations), func(one corev1.Toleration) bool { return one.Key == "" })
	tainted := map[string][]*state.NodeInfo{}
	opens := func(taint corev1.Taint) bool {
		return taint.Effect != corev1.TaintEffectPreferNoSchedule && plugins.Tolerates(named, &taint) && !state.IsSystemTaint(taint.Key)
	}
	elsewhere := false
	for _, n := range s.Framework.Eligible() {
		elsewhere = elsewhere || !slices.ContainsFunc(n.Object.Spec.Taints, opens)
		for _, taint := range n.Object.Spec.Taints {
			if opens(taint) {
				tainted[taint.ToString()] = append(tainted[taint.ToString()], n)
			}
		}
	}
	if !elsewhere {
		return nil
	}
	for _, pool := range s.Pools {
		for _, taint := range pool.Taints {
			if _, known := tainted[taint.ToString()]; !known && !pool.Hidden && opens(taint) {
				tainted[taint.ToString()] = nil
			}
		}
	}
	if prefers := plugins.PreferredNodeAffinity(&s.Side.Pod.Spec); prefers != nil {
		maps.DeleteFunc(tainted, func(_ string, nodes []*state.NodeInfo) bool {
			return slices.ContainsFunc(nodes, func(n *state.NodeInfo) bool { return prefers(n) > 0 })
		})
	}
	return tainted
}

// labelOf finds a label that these nodes have, and no other eligible node. One that names their taint comes first.
func labelOf(s *simulate.Simulation, nodes []*state.NodeInfo) (key, value string, found bool) {
	if len(nodes) == 0 {
		return "", "", false
	}
	first := nodes[0].Object
	var keys []string
	for _, taint := range first.Spec.Taints {
		keys = append(keys, taint.Key)
	}
	for _, key := range slices.Concat(keys, slices.Sorted(maps.Keys(first.Labels))) {
		value, labelled := first.Labels[key]
		if labelled && key != corev1.LabelHostname && slices.Equal(state.Where(s.Snapshot.NodesWith(key, value), s.Framework.EligibleSet().Has), nodes) {
			return key, value, true
		}
	}
	return "", "", false
}
