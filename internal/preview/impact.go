package preview

import (
	"cmp"
	"context"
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
	impact := Impact{
		Disruptions: discloseDisruptions(whole.Disrupted, limit, mayList),
		Evictions:   Evictions{capped(evicted, limit), len(whole.Evicted)},
		Stranded:    names(whole.Stranded), StrandedCount: len(whole.Stranded),
		BlockedDaemonSets: names(whole.BlockedDaemonSets), BlockedDaemonSetCount: len(whole.BlockedDaemonSets),
	}
	impact.nameVictims(whole.Preempted, limit, mayList)
	return impact
}

func (i *Impact) nameVictims(victims []*state.Pod, limit int, mayList func(state.Ref) bool) {
	var named []Victim
	for _, p := range victims {
		if mayList(state.Ref{Kind: "Pod", Namespace: p.Namespace}) {
			named = append(named, Victim{p.Namespace, p.Name, p.Node})
		}
	}
	slices.SortFunc(named, func(a, b Victim) int {
		return cmp.Or(cmp.Compare(a.Namespace, b.Namespace), cmp.Compare(a.Name, b.Name))
	})
	i.Preempted, i.PreemptedCount = capped(named, limit), len(victims)
}

// warnOfEvictions follows judge, and gives the change's whole impact.
func (r *report) warnOfEvictions(ctx context.Context) (Impact, error) {
	loss, err := r.loss(ctx)
	if err == nil {
		loss.Evicted, err = r.change.Evictions(ctx, r.facts.snapshot)
	}
	loss.MayEvict = r.change.MayEvict() && (r.facts.snapshot.Objects.SomePods || !r.facts.seesPods(r.change.Namespace))
	mayList := func(ref state.Ref) bool { return r.facts.seesPods(ref.Namespace) }
	impact := Disclose(simulate.Impact{Evicted: loss.Evicted, Preempted: r.result.Preempted}, r.facts.limit, mayList)
	impact.loss, r.warnings = loss, append(r.warnings, impact.warnings(i18n.Text{}, i18n.Text{})...)
	return impact, err
}

// describe says what a Node's change does.
func (i *Impact) describe() i18n.Text {
	does := i18n.T("this evicts no pod")
	switch {
	case i.PreemptedCount > 0:
		does = i18n.T("this evicts %s, and %s may be preempted in turn", podCount(i.EvictedCount), podCount(i.PreemptedCount))
	case i.EvictedCount > 0:
		does = i18n.T("this evicts %s", podCount(i.EvictedCount))
	}
	switch {
	case i.StrandedCount > 0:
		return i18n.T("%s, and the next pod of %s finds no node", does, workloadCount(i.StrandedCount))
	case i.BlockedDaemonSetCount > 0:
		return i18n.T("%s, and keeps DaemonSets (%d) off this node", does, i.BlockedDaemonSetCount)
	}
	return i18n.T("%s, and leaves every workload a node to run on", does)
}

// warnings takes what outages says, if anything.
func (i *Impact) warnings(lasting, passing i18n.Text) []problem.Warning {
	r := &report{}
	if i.StrandedCount == 0 {
		// Nothing replaces these pods.
		passing = i18n.AndThen(lasting, passing)
	}
	if i.EvictedCount > 0 {
		r.warn(problem.PodsEvicted, i18n.AndThen(i18n.T("This deletes running pods (%d), whatever their rollout or disruption budgets say.", i.EvictedCount), passing))
	}
	if i.PreemptedCount > 0 && i.DisruptedCount > 0 {
		r.warn(problem.PodsPreempted, i18n.T("The scheduler would preempt %s of lower priority to make room.", podCount(i.PreemptedCount)))
	}
	if i.StrandedCount > 0 {
		r.warn(problem.WorkloadsStranded, i18n.AndThen(i18n.T("The next pod of %s finds no node.", workloadCount(i.StrandedCount)), lasting))
	}
	if i.BlockedDaemonSetCount > 0 {
		r.warn(problem.DaemonSetsBlocked, i18n.T("This keeps DaemonSets (%d) from starting a pod on this node.", i.BlockedDaemonSetCount))
	}
	return r.warnings
}

func workloadCount(workloads int) i18n.Text {
	if workloads == 1 {
		return i18n.T("one workload")
	}
	return i18n.T("%d workloads", workloads)
}
