package findings

import (
	"context"
	"slices"

	"berth/internal/scheduling/state"
	"berth/internal/source"
)

// This file has what the rules about PodDisruptionBudgets share.

// A coveringBudget covers some of a subject's pods, or if it has none, those that it would make.
type coveringBudget struct {
	*state.DisruptionBudget
	pods []*state.Pod
}

// budgets is empty for a DaemonSet, whose pods a drain leaves alone, and for a Job that does not run.
func (s *subject) budgets(ctx context.Context) (covering []coveringBudget) {
	namespace := s.Workload.Namespace
	all := s.Snapshot.Objects.Budgets(namespace)
	if len(all) == 0 && s.cluster.source.List(ctx, source.Budgets, namespace) == nil {
		s.cluster.lacksBudgets.Store(true)
	}
	if len(all) == 0 || s.isDaemonSet() {
		return nil
	}
	active := s.active()
	for i := range all {
		b := coveringBudget{DisruptionBudget: &all[i]}
		// Pods of one class lie together, and have the same labels.
		for covered, j := false, 0; j < len(active); j++ {
			if j == 0 || active[j].PodClass != active[j-1].PodClass {
				covered = b.Covers(namespace, &active[j].Labels)
			}
			if covered {
				b.pods = append(b.pods, active[j])
			}
		}
		if len(b.pods) > 0 || len(active) == 0 && !s.isBatch() && b.Covers(namespace, &s.Side.Pod.Labels) {
			covering = append(covering, b)
		}
	}
	return covering
}

// budgetCounts is what a budget covers in all.
type budgetCounts struct {
	state.BudgetStatus
	// active counts the pods that have not been deleted.
	active int
}

func (s *subject) countsOf(b *state.DisruptionBudget) budgetCounts {
	return s.cluster.budgets.Get([2]string{b.Namespace, b.Name}, func() budgetCounts {
		active, _ := s.Snapshot.CountCovered(b, nil)
		return budgetCounts{s.Snapshot.StatusOf(b), active}
	})
}

// anyHidden reports whether the caller may not list some of the budgets.
func anyHidden(budgets []coveringBudget) bool {
	return slices.ContainsFunc(budgets, func(b coveringBudget) bool { return b.Hidden })
}
