package inventory

import (
	"context"

	nodev1 "k8s.io/api/node/v1"
	schedulingv1 "k8s.io/api/scheduling/v1"

	"berth/internal/k8s"
	"berth/internal/placement"
)

// Suggestions are the names that a cluster's rules can refer to.
type Suggestions struct {
	placement.Vocabulary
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

// Suggestions lists what the caller may know of the cluster's labels, taints, pools and classes.
func (s *Site) Suggestions(ctx context.Context) (*Suggestions, error) {
	all := &Suggestions{}
	permitted := func(source k8s.Collection) bool {
		allowed := s.mayList(ctx, source)
		if !allowed {
			all.Forbidden = append(all.Forbidden, source.Resource.Resource)
		}
		return allowed
	}
	// A refusal of the review itself, as where impersonation is not honoured, is no mere gap.
	if _, err := s.Cluster.Can(ctx, s.Caller, nodeSource.Access("list")); err != nil {
		return nil, err
	}
	if permitted(nodeSource) {
		model, _, err := s.nodes(ctx)
		if err != nil {
			return nil, err
		}
		pools, _ := s.pools(ctx, model)
		all.Vocabulary = model.Vocabulary(pools)
	}
	if permitted(priorityClassSource) {
		for _, class := range mirrored[schedulingv1.PriorityClass](ctx, s, priorityClassSource, "").sorted("") {
			all.PriorityClasses = append(all.PriorityClasses, PriorityClass{class.Name, class.Value, class.GlobalDefault})
		}
	}
	if permitted(runtimeClassSource) {
		for _, class := range mirrored[nodev1.RuntimeClass](ctx, s, runtimeClassSource, "").sorted("") {
			all.RuntimeClasses = append(all.RuntimeClasses, class.Name)
		}
	}
	return all, s.Outage()
}
