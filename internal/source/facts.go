package source

import (
	"context"

	corev1 "k8s.io/api/core/v1"
	nodev1 "k8s.io/api/node/v1"
	policyv1 "k8s.io/api/policy/v1"
	schedulingv1 "k8s.io/api/scheduling/v1"

	"berth/internal/async"
	"berth/internal/scheduling/admission"
	"berth/internal/scheduling/state"
)

// ListAll is List for several collections at once, so that those which are not cached cost one round trip together.
func ListAll(ctx context.Context, s Source, namespace string, collections ...Collection) map[Collection]*Store {
	lists := map[Collection]func() (*Store, error){}
	stores := make(map[Collection]*Store, len(collections))
	for _, collection := range collections {
		if stores[collection] = s.Held(collection); stores[collection] == nil {
			lists[collection] = async.Start(func() (*Store, error) { return s.List(ctx, collection, namespace), nil })
		}
	}
	for collection, wait := range lists {
		stores[collection], _ = wait()
	}
	return stores
}

// BudgetsIn lists a namespace's PodDisruptionBudgets by name, including those that the caller may not list.
func BudgetsIn(ctx context.Context, s Source, namespace string) (budgets []state.DisruptionBudget, known bool) {
	store := s.List(ctx, Budgets, namespace)
	return ReadBudgets(store, namespace), store != nil
}

// ReadBudgets parses those of one namespace, by name.
func ReadBudgets(store *Store, namespace string) (budgets []state.DisruptionBudget) {
	for _, pdb := range Sorted[policyv1.PodDisruptionBudget](store, namespace) {
		budgets = append(budgets, state.NewDisruptionBudget(pdb))
	}
	return budgets
}

// ReadAllBudgets parses those of every namespace, by namespace and name.
func ReadAllBudgets(store *Store) (budgets []state.DisruptionBudget) {
	for _, pdb := range AllSorted[policyv1.PodDisruptionBudget](store) {
		budgets = append(budgets, state.NewDisruptionBudget(pdb))
	}
	return budgets
}

// AdmissionIn gathers what the API server's built-in plugins would consult for a pod in a namespace.
func AdmissionIn(ctx context.Context, s Source, namespace string) *admission.Chain {
	stores := ListAll(ctx, s, namespace, RuntimeClasses, PriorityClasses, LimitRanges, Quotas)
	return &admission.Chain{
		RuntimeClasses:  ByName[nodev1.RuntimeClass](stores[RuntimeClasses], ""),
		PriorityClasses: ByName[schedulingv1.PriorityClass](stores[PriorityClasses], ""),
		LimitRanges:     Sorted[corev1.LimitRange](stores[LimitRanges], namespace),
		Quotas:          Sorted[corev1.ResourceQuota](stores[Quotas], namespace),
	}
}
