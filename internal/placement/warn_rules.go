package placement

import (
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"berth/internal/i18n"
	"berth/internal/kinds"
	"berth/internal/patch"
	"berth/internal/problem"
)

// warnOfRules points out rules that are valid and seldom meant.
func (v *verdict) warnOfRules() {
	spec := v.After.Template
	// An edit that brings such a toleration has its own warning.
	if slices.ContainsFunc(spec.Tolerations, func(t corev1.Toleration) bool {
		return t.Key == "" && slices.ContainsFunc(v.Before.Template.Tolerations, func(was corev1.Toleration) bool { return was.MatchToleration(&t) })
	}) {
		v.warn(problem.ToleratesEverything, i18n.T("A toleration with no key tolerates taints whatever they were set for, those of control-plane, cordoned and failing nodes too."))
	}
	if v.Pods != kinds.Replicated || v.RevisionLabel == "" || v.After.Style == kinds.Recreate {
		return
	}
	for _, c := range spec.TopologySpreadConstraints {
		hard := c.WhenUnsatisfiable == corev1.DoNotSchedule
		if !hard || slices.Contains(c.MatchLabelKeys, v.RevisionLabel) || !parseSelector(c.LabelSelector).Matches(v.After.Pod.labels) {
			continue
		}
		v.warn(problem.UnevenSpread, i18n.T("Outgoing pods count towards the spread over %s, so a rollout can leave it uneven. Set matchLabelKeys: [%s] to count only the new ones.", c.TopologyKey, v.RevisionLabel))
		c.MatchLabelKeys = append(slices.Clone(c.MatchLabelKeys), v.RevisionLabel)
		v.remedies = append(v.remedies, Remedy{
			problem.UnevenSpread, i18n.T("Count only the new pods in the spread over %s.", c.TopologyKey), []patch.Edit{edit("update", "topology_spread", rowOf(&c))},
		})
	}
}

// warnOfLooseToleration says when a toleration opens a pool and nothing sends the pods there.
func (v *verdict) warnOfLooseToleration(before, after *trial) {
	if v.Pods == kinds.PerNode {
		return
	}
	known := before.looseTaints()
	loose := after.looseTaints()
	for _, words := range slices.Sorted(maps.Keys(loose)) {
		if _, old := known[words]; old && v.Edited {
			continue
		}
		v.warn(problem.AllowedNotRequired, i18n.T("Tolerating %s allows those nodes, but nothing sends the pods there: they can still run on others.", words))
		if key, value, found := after.markOf(loose[words]); found {
			v.remedies = append(v.remedies, Remedy{
				problem.AllowedNotRequired, i18n.T("Run only on nodes with label %s=%s.", key, value), []patch.Edit{edit("add", "node_selector", row{"key": key, "value": value})},
			})
		}
	}
}

// looseTaints gives, for each taint that the template tolerates by name without seeking it, the eligible nodes that have it.
func (t *trial) looseTaints() map[string][]*host {
	named := slices.DeleteFunc(slices.Clone(t.template.Tolerations), func(one corev1.Toleration) bool { return one.Key == "" })
	bearers := map[string][]*host{}
	opens := func(taint corev1.Taint) bool {
		return taint.Effect != corev1.TaintEffectPreferNoSchedule && tolerates(named, &taint) && !guarded(taint)
	}
	elsewhere := false
	for _, h := range t.eligible {
		elsewhere = elsewhere || !slices.ContainsFunc(h.api.Spec.Taints, opens)
		for _, taint := range h.api.Spec.Taints {
			if opens(taint) {
				bearers[taint.ToString()] = append(bearers[taint.ToString()], h)
			}
		}
	}
	if !elsewhere {
		return nil
	}
	for _, pool := range t.pools {
		for _, taint := range pool.Taints {
			if !pool.Hidden && opens(taint) {
				fillIn(&bearers, map[string][]*host{taint.ToString(): nil})
			}
		}
	}
	if prefers := t.softNodeAffinity(); prefers != nil {
		maps.DeleteFunc(bearers, func(_ string, hosts []*host) bool {
			return slices.ContainsFunc(hosts, func(h *host) bool { return prefers(h) > 0 })
		})
	}
	return bearers
}

// markOf finds a label that these nodes have, and no other eligible node. One that names their taint comes first.
func (t *trial) markOf(hosts []*host) (key, value string, found bool) {
	if len(hosts) == 0 {
		return "", "", false
	}
	first := hosts[0].api
	var keys []string
	for _, taint := range first.Spec.Taints {
		keys = append(keys, taint.Key)
	}
	for _, key := range slices.Concat(keys, slices.Sorted(maps.Keys(first.Labels))) {
		value, labelled := first.Labels[key]
		if labelled && key != corev1.LabelHostname && slices.Equal(where(t.topology(key).having(value), t.isEligible.has), hosts) {
			return key, value, true
		}
	}
	return "", "", false
}
