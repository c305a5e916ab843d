package inventory

import (
	"context"

	nodev1 "k8s.io/api/node/v1"
	schedulingv1 "k8s.io/api/scheduling/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"berth/internal/source"
	"berth/internal/source/live"
)

// Suggestions are the names that a cluster's rules can refer to.
type Suggestions struct {
	Vocabulary
	PriorityClasses []PriorityClass `json:"priorityClasses" validate:"required"`
	RuntimeClasses  []string        `json:"runtimeClasses" validate:"required"`
	// What the caller may not list, so that an empty list above says nothing: nodes, priorityclasses, runtimeclasses.
	Forbidden []string `json:"forbidden" validate:"required"`
} // @name Suggestions

// A PriorityClass is a name for a priority.
type PriorityClass struct {
	Name  string `json:"name" validate:"required"`
	Value int32  `json:"value" validate:"required"`
	// Pods that name no class get this one.
	Default bool `json:"default" validate:"required"`
} // @name PriorityClass

// Suggest lists what the caller may know of the cluster's labels, taints, pools and classes.
func Suggest(ctx context.Context, src *live.Source) (*Suggestions, error) {
	all := &Suggestions{}
	permitted := func(resource schema.GroupResource) bool {
		allowed := src.MayList(ctx, resource, "")
		if !allowed {
			all.Forbidden = append(all.Forbidden, resource.Resource)
		}
		return allowed
	}
	// A refusal of the review itself, as where impersonation is not honoured, is no mere gap.
	if _, err := src.MayListNodes(ctx); err != nil {
		return nil, err
	}
	if permitted(source.Nodes.GroupResource()) {
		snapshot, err := src.Nodes(ctx)
		if err != nil {
			return nil, err
		}
		pools, _ := source.Pools(ctx, src, snapshot)
		all.Vocabulary = vocabulary(snapshot, pools)
	}
	if permitted(source.PriorityClasses.GroupResource()) {
		for _, class := range source.Sorted[schedulingv1.PriorityClass](src.List(ctx, source.PriorityClasses, ""), "") {
			all.PriorityClasses = append(all.PriorityClasses, PriorityClass{class.Name, class.Value, class.GlobalDefault})
		}
	}
	if permitted(source.RuntimeClasses.GroupResource()) {
		for _, class := range source.Sorted[nodev1.RuntimeClass](src.List(ctx, source.RuntimeClasses, ""), "") {
			all.RuntimeClasses = append(all.RuntimeClasses, class.Name)
		}
	}
	return all, src.Outage()
}
