package inventory

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/labels"

	"berth/internal/k8s"
	"berth/internal/placement"
	"berth/internal/problem"
)

// A NodeQuery asks for one page of nodes.
type NodeQuery struct {
	// Part of a name.
	Search string `json:"q,omitzero" form:"q"`
	// A label selector.
	Selector string `json:"selector,omitzero" form:"selector"`
	// In byte order; - reverses.
	Sort string `json:"sort,omitzero" form:"sort" enums:"name,-name"`
	Paging
	Freshness
}

// A NodeList is one page of nodes.
type NodeList struct {
	// The total before paging.
	Count int                 `json:"count" validate:"required"`
	Rows  []placement.NodeRow `json:"rows" validate:"required"`
} // @name NodeList

// Nodes gives a page of the cluster's nodes, with the room on each.
func (s *Site) Nodes(ctx context.Context, query NodeQuery) (*NodeList, error) {
	selector, err := parseSelector("selector", query.Selector)
	if err = cmp.Or(err, query.Check()); err != nil {
		return nil, err
	}
	order := strings.ToLower(strings.TrimSpace(query.Sort))
	if !slices.Contains([]string{"", "name", "-name"}, order) {
		return nil, problem.InField(problem.BadRequest, "sort", "%q is not one of %s", query.Sort, "name, -name")
	}
	if selector == nil {
		selector = labels.Everything()
	}
	if s.floor, err = k8s.Floor(query.After); err != nil {
		return nil, err
	}
	ground, err := s.Ground(ctx, "")
	if err != nil {
		return nil, err
	}
	names := ground.NodeNames(selector, strings.ToLower(strings.TrimSpace(query.Search)))
	if order == "-name" {
		slices.Reverse(names)
	}
	rows := ground.NodeRows(PageOf(names, query.Paging), placement.Facts{Pools: s.Declared, SomePods: ground.SomePods})
	return &NodeList{Count: len(names), Rows: rows}, nil
}

// A GroupQuery asks for the nodes by one label.
type GroupQuery struct {
	// A label key. Without one, all nodes are in one group.
	Label string `json:"label,omitzero" form:"label"`
}

// NodeGroups lists the names of all nodes by their value for one label: enough to draw a map of them.
func (s *Site) NodeGroups(ctx context.Context, query GroupQuery) ([]placement.NodeGroup, error) {
	model, _, err := s.nodes(ctx)
	if err != nil {
		return nil, err
	}
	return model.NodeGroups(query.Label), nil
}

// RunningOn gives a test of whether a workload has a pod on a node that a selector matches. It is
// Forbidden for a caller who may not list nodes; whether the caller may list the pods is for the user of the test to check.
func (s *Site) RunningOn(ctx context.Context, nodes labels.Selector, namespace string) (func(*placement.Workload) bool, error) {
	ground, err := s.Ground(ctx, namespace)
	if err != nil {
		return nil, err
	}
	if ground.SomePods && namespace == "" {
		return nil, needsPods()
	}
	names := ground.NodeNames(nodes, "")
	return func(w *placement.Workload) bool {
		return slices.ContainsFunc(ground.Pods(w), func(p *placement.Pod) bool {
			_, found := slices.BinarySearch(names, p.Node)
			return found && !p.Terminating()
		})
	}, nil
}

func needsPods() error {
	return problem.InField(problem.Forbidden, "runningOn", "needs the right to list pods; if you have it in one namespace, name that with ns")
}
