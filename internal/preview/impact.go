package preview

import (
	"cmp"
	"slices"

	"berth/internal/i18n"
	"berth/internal/problem"
	"berth/internal/scheduling/simulate"
	"berth/internal/scheduling/state"
)

// Disclose counts an impact, then keeps the names that the caller may list, in order and up to a limit.
func Disclose(whole simulate.Impact, limit int, mayList func(state.Ref) bool) Impact {
	names := func(refs []state.Ref) (named []Ref) {
		for _, ref := range refs {
			if mayList(ref) {
				named = append(named, Ref(ref))
			}
		}
		slices.SortFunc(named, func(a, b Ref) int {
			return cmp.Or(cmp.Compare(a.Namespace, b.Namespace), cmp.Compare(a.Name, b.Name), cmp.Compare(a.Kind, b.Kind))
		})
		return capped(named, limit)
	}
	var evicted []Eviction
	for _, e := range whole.Evicted {
		if mayList(state.Ref{Kind: "Pod", Namespace: e.Pod.Namespace}) {
			evicted = append(evicted, Eviction{e.Pod.Namespace, e.Pod.Name, e.Pod.Node, e.AfterSeconds})
		}
	}
	slices.SortFunc(evicted, func(a, b Eviction) int {
		return cmp.Or(cmp.Compare(a.Namespace, b.Namespace), cmp.Compare(a.Name, b.Name))
	})
	return Impact{
		Evictions: Evictions{capped(evicted, limit), len(whole.Evicted)},
		Stranded:  names(whole.Stranded), StrandedCount: len(whole.Stranded),
		BlockedDaemonSets: names(whole.BlockedDaemonSets), BlockedDaemonSetCount: len(whole.BlockedDaemonSets),
	}
}

func (i *Impact) warnings() []problem.Warning {
	r := &report{}
	if i.EvictedCount > 0 {
		r.warn(problem.PodsEvicted, i18n.T("This deletes running pods (%d), whatever their rollout or disruption budgets say.", i.EvictedCount))
	}
	if i.StrandedCount > 0 {
		r.warn(problem.WorkloadsStranded, i18n.T("This leaves workloads (%d) with no node to run on.", i.StrandedCount))
	}
	if i.BlockedDaemonSetCount > 0 {
		r.warn(problem.DaemonSetsBlocked, i18n.T("This keeps DaemonSets (%d) from starting a pod on this node.", i.BlockedDaemonSetCount))
	}
	return r.warnings
}
