package bulk

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"sync"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	"berth/internal/kinds"
	"berth/internal/source"
)

var errBudgetsUnknown = errors.New("the PodDisruptionBudgets cannot be listed")

// budgets reads each namespace's PodDisruptionBudgets once.
type budgets struct {
	*client
	reads sync.Map // [cluster, namespace] to a budgetRead
}

type budgetRead = func() (map[string]labels.Selector, error)

// over identifies the budgets that cover a workload's pods. If they cannot be read, one is assumed over the namespace.
func (b *budgets) over(ctx context.Context, cluster string, object *kinds.Object) (guards []string, known bool) {
	namespace := object.Namespace()
	if namespace == "" || len(object.Templates) == 0 {
		return nil, true
	}
	stored, _ := b.reads.LoadOrStore([2]string{cluster, namespace}, sync.OnceValues(func() (map[string]labels.Selector, error) {
		return withRetry(ctx, b.client, cluster, func() (map[string]labels.Selector, error) { return b.read(ctx, cluster, namespace) })
	}))
	read, _ := stored.(budgetRead)
	selectors, err := read()
	if err != nil {
		return []string{cluster + "/" + namespace}, false
	}
	for uid, selector := range selectors {
		if slices.ContainsFunc(object.Templates, func(t *kinds.Template) bool { return selector.Matches(labels.Set(t.Labels())) }) {
			guards = append(guards, uid)
		}
	}
	return guards, true
}

// read gives the selectors by UID. A budget that the caller may not list counts, and is never named.
func (b *budgets) read(ctx context.Context, name, namespace string) (map[string]labels.Selector, error) {
	cluster, err := b.editor.Clusters.Cluster(b.caller, name)
	if err != nil {
		return nil, err
	}
	src := b.editor.Source(cluster, b.caller)
	stored, known := source.BudgetsIn(ctx, src, namespace)
	if !known {
		return nil, cmp.Or(src.Outage(), errBudgetsUnknown)
	}
	selectors := map[string]labels.Selector{}
	for _, budget := range stored {
		if selector, err := metav1.LabelSelectorAsSelector(budget.Spec.Selector); err == nil {
			selectors[string(budget.UID)] = selector
		}
	}
	return selectors, nil
}
