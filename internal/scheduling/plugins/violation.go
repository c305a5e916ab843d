package plugins

import (
	"slices"

	"berth/internal/scheduling/state"
)

// ownRules are the plugins that heed a pod's rules when it is placed, and never again.
var ownRules = []string{NodeAffinity, InterPodAffinity, PodTopologySpread, TaintToleration}

// Violations gives the rules by which a running pod like this one could not have its node again, in the order of ownRules.
func (f *Framework) Violations(p *state.Pod, n *state.NodeInfo) (all []Rejection) {
	if f.EligibleSet().Has(n) && len(p.Affinity)+len(p.AntiAffinity)+len(p.Spec.TopologySpreadConstraints) == 0 {
		return nil
	}
	f.Update(p, n, -1)
	defer f.Update(p, n, 1)
	for _, one := range slices.Concat(f.static, f.dynamic) {
		if _, ofOthers := one.filter.(*existingAntiAffinity); !ofOthers && slices.Contains(ownRules, one.plugin) && !one.passes(n) {
			all = append(all, Rejection{Plugin: one.plugin, Reason: one.reason(n), Nodes: []*state.NodeInfo{n}})
		}
	}
	slices.SortStableFunc(all, func(a, b Rejection) int { return slices.Index(ownRules, a.Plugin) - slices.Index(ownRules, b.Plugin) })
	return all
}
