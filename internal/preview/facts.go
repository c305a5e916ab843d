package preview

import (
	"context"

	corev1 "k8s.io/api/core/v1"

	"berth/internal/async"
	"berth/internal/placement"
	"berth/internal/source"
)

// gatherFacts reads what bears on placement in one namespace, but for volume claims. What is unreadable is unchecked.
func gatherFacts(ctx context.Context, src source.Source, snapshot source.Snapshot, namespace string) placement.Facts {
	budgets := async.Start(func() ([]placement.DisruptionBudget, error) { return namedBudgets(ctx, src, namespace), nil })
	namespaces := async.Start(func() (*source.Store, error) { return src.List(ctx, source.Namespaces, ""), nil })
	seesPods := async.Start(func() (func(string) bool, error) {
		everywhere := src.MayList(ctx, source.Pods.GroupResource(), "")
		here := src.MayList(ctx, source.Pods.GroupResource(), namespace)
		return func(asked string) bool { return everywhere || here && asked == namespace }, nil
	})
	facts := placement.Facts{SomePods: snapshot.SomePods}
	facts.Pools, facts.PoolsUnknown = source.Pools(ctx, src, snapshot.Model)
	facts.Budgets, _ = budgets()
	facts.SeesPods, _ = seesPods()
	if store, _ := namespaces(); store != nil {
		facts.NamespaceLabels = func(name string) map[string]string {
			if found := source.Get[corev1.Namespace](store, "", name); found != nil {
				return found.Labels
			}
			return nil
		}
	}
	return facts
}

// namedBudgets leaves out the names that the caller may not list.
func namedBudgets(ctx context.Context, src source.Source, namespace string) (budgets []placement.DisruptionBudget) {
	if namespace == "" {
		return nil
	}
	stored, _ := source.BudgetsIn(ctx, src, namespace)
	for _, pdb := range stored {
		budget := placement.DisruptionBudget{Spec: &pdb.Spec}
		if src.MayList(ctx, source.Budgets.GroupResource(), namespace) {
			budget.Name = pdb.Name
		}
		budgets = append(budgets, budget)
	}
	return budgets
}
