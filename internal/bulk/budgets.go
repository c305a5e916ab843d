package bulk

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"sync"

	"k8s.io/apimachinery/pkg/labels"

	"berth/internal/kinds"
	"berth/internal/scheduling/state"
	"berth/internal/source"
)

var errBudgetsUnknown = errors.New("the PodDisruptionBudgets cannot be listed")

// budgets reads each namespace's PodDisruptionBudgets once.
type budgets struct {
	*client
	reads sync.Map // [cluster, namespace] to a budgetRead
}

type budgetRead = func() ([]state.DisruptionBudget, error)

// over identifies the budgets that cover a workload's pods. If they cannot be read, one is assumed over the namespace.
func (b *budgets) over(ctx context.Context, cluster string, object *kinds.Object) (guards []string, known bool) {
	namespace := object.Namespace()
	if namespace == "" || len(object.Templates) == 0 {
		return nil, true
	}
	stored, _ := b.reads.LoadOrStore([2]string{cluster, namespace}, sync.OnceValues(func() ([]state.DisruptionBudget, error) {
		return withRetry(ctx, b.client, cluster, func() ([]state.DisruptionBudget, error) { return b.read(ctx, cluster, namespace) })
	}))
	read, _ := stored.(budgetRead)
	all, err := read()
	if err != nil {
		return []string{cluster + "/" + namespace}, false
	}
	for _, budget := range all {
		if slices.ContainsFunc(object.Templates, func(t *kinds.Template) bool { return budget.Covers(namespace, labels.Set(t.Labels())) }) {
			guards = append(guards, string(budget.UID))
		}
	}
	return guards, true
}

// read includes the budgets that the caller may not list: they count, and are never named.
func (b *budgets) read(ctx context.Context, name, namespace string) ([]state.DisruptionBudget, error) {
	cluster, err := b.editor.Clusters.Cluster(b.caller, name)
	if err != nil {
		return nil, err
	}
	src := b.editor.Source(cluster, b.caller)
	stored, known := source.BudgetsIn(ctx, src, namespace)
	if !known {
		return nil, cmp.Or(src.Outage(), errBudgetsUnknown)
	}
	return stored, nil
}
