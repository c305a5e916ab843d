package preview

import (
	"context"

	corev1 "k8s.io/api/core/v1"

	"berth/internal/async"
	"berth/internal/i18n"
	"berth/internal/kinds"
	"berth/internal/scheduling/state"
	"berth/internal/source"
)

// facts is what one question is answered from.
type facts struct {
	// snapshot has the objects that the caller's source could read.
	snapshot *state.Snapshot
	// seesPods reports whether the caller may list pods in a namespace. It does not block.
	seesPods func(namespace string) bool
	// vocabulary is nil for a caller who may list nodes.
	vocabulary Vocabulary
	// unchecked is what is known beforehand not to be evaluated.
	unchecked []i18n.Text
	// limit caps each list of names.
	limit int
	// vary is set where fixes are wanted. See previewer.vary.
	vary func(tc *templateChange, object *kinds.Object, restart bool) *templateChange
}

// namespaceFacts is the part of the facts that holds for every workload of a namespace.
type namespaceFacts struct {
	objects  state.Objects
	seesPods func(namespace string) bool
}

// gatherFacts reads what bears on placement in one namespace, but for volume claims. What is unreadable is unchecked.
func gatherFacts(ctx context.Context, src source.Source, snapshot *state.Snapshot, namespace string) namespaceFacts {
	budgets := async.Start(func() (func(string) []state.DisruptionBudget, error) { return readBudgets(ctx, src, namespace), nil })
	quotas := async.Start(func() ([]state.Quota, error) { return readQuotas(ctx, src, snapshot, namespace), nil })
	namespaces := async.Start(func() (*source.Store, error) { return src.List(ctx, source.Namespaces, ""), nil })
	seesPods := async.Start(func() (func(string) bool, error) {
		everywhere := src.MayList(ctx, source.Pods.GroupResource(), "")
		here := src.MayList(ctx, source.Pods.GroupResource(), namespace)
		return func(asked string) bool { return everywhere || here && asked == namespace }, nil
	})
	objects := snapshot.Objects
	objects.Devices = source.Devices(ctx, src)
	objects.Pools, objects.PoolsUnknown = source.Pools(ctx, src, snapshot)
	objects.Budgets, _ = budgets()
	if objects.Quotas, _ = quotas(); len(objects.Quotas) > 0 {
		objects.Unmade = source.UnmadeIn(ctx, src, namespace)
	}
	objects.Now = src.Now().Unix()
	if store, _ := namespaces(); store != nil {
		objects.NamespaceLabels = func(name string) map[string]string {
			if found := source.Get[corev1.Namespace](store, "", name); found != nil {
				return found.Labels
			}
			return nil
		}
	}
	sees, _ := seesPods()
	return namespaceFacts{objects, sees}
}

// readBudgets hides those that the caller may not list. Those of other namespaces only steer preemption, and are never named.
func readBudgets(ctx context.Context, src source.Source, namespace string) func(string) []state.DisruptionBudget {
	store := src.List(ctx, source.Budgets, namespace)
	own := source.ReadBudgets(store, namespace)
	for i := range own {
		own[i].Hidden = !src.MayList(ctx, source.Budgets.GroupResource(), namespace)
	}
	return func(asked string) []state.DisruptionBudget {
		if asked == namespace {
			return own
		}
		return source.ReadBudgets(store, asked)
	}
}

// readQuotas hides those that the caller may not list.
func readQuotas(ctx context.Context, src source.Source, snapshot *state.Snapshot, namespace string) (quotas []state.Quota) {
	if namespace == "" {
		return nil
	}
	for _, stored := range source.Sorted[corev1.ResourceQuota](src.List(ctx, source.Quotas, namespace), namespace) {
		quota := state.NewQuota(stored, snapshot)
		quota.Hidden = !src.MayList(ctx, source.Quotas.GroupResource(), namespace)
		quotas = append(quotas, quota)
	}
	return quotas
}

// pendingWithClaims reports whether a pod of a namespace, or with "" of any, may compete for room and needs its volumes known.
func pendingWithClaims(snapshot *state.Snapshot, namespace string) bool {
	for p := range snapshot.Unsettled() {
		if p.Pending() && p.HasClaims() && (namespace == "" || p.Namespace == namespace) {
			return true
		}
	}
	return false
}
