package inventory

import (
	"context"
	"slices"

	"k8s.io/apimachinery/pkg/labels"

	"berth/internal/kinds"
	"berth/internal/placement"
)

// podSelectors gives what finds a custom kind's pods. A built-in kind's are found by their owner.
func podSelectors(object *kinds.Object) []labels.Selector {
	var selectors []labels.Selector
	for _, template := range object.Templates {
		if selector := placement.NewWorkload(object, template).Selector; selector != nil {
			selectors = append(selectors, selector)
		}
	}
	return selectors
}

// keepRunningOn keeps the rows that have a pod on a node that the selector matches.
func (v *view) keepRunningOn(ctx context.Context, rows []*Workload, nodes labels.Selector, namespaces []string) ([]*Workload, error) {
	only := ""
	if len(namespaces) == 1 {
		only = namespaces[0]
	}
	site := &Site{Cluster: v.cluster, Caller: v.caller}
	runsThere, err := site.RunningOn(ctx, nodes, only)
	if err != nil {
		return nil, err
	}
	return slices.DeleteFunc(rows, func(row *Workload) bool {
		pods := placement.Workload{Owner: placement.Owner{Group: row.shelf.resource.Group, Kind: row.Kind, Name: row.Name}, Namespace: row.Namespace}
		return !runsThere(&pods) && !slices.ContainsFunc(row.podSelectors, func(selector labels.Selector) bool {
			pods.Selector = selector
			return runsThere(&pods)
		})
	}), nil
}
