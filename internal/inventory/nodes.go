package inventory

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/labels"

	"berth/internal/k8s"
	"berth/internal/problem"
	"berth/internal/scheduling/simulate"
	"berth/internal/scheduling/state"
	"berth/internal/source"
	"berth/internal/source/live"
)

var nodeResource = k8s.Resource{GroupVersionResource: source.Nodes, Kind: "Node"}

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
	Count int       `json:"count" validate:"required"`
	Rows  []NodeRow `json:"rows" validate:"required"`
} // @name NodeList

// Nodes gives a page of the cluster's nodes, with the room on each.
func Nodes(ctx context.Context, src *live.Source, query NodeQuery) (*NodeList, error) {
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
	if src.Floor, err = k8s.Floor(query.After); err != nil {
		return nil, err
	}
	snapshot, err := src.Snapshot(ctx, "")
	if err != nil {
		return nil, err
	}
	names := nodeNames(snapshot, selector, strings.ToLower(strings.TrimSpace(query.Search)))
	if order == "-name" {
		slices.Reverse(names)
	}
	rows := nodeRows(snapshot, PageOf(names, query.Paging), src.DeclaredPools())
	return &NodeList{Count: len(names), Rows: rows}, nil
}

// A GroupQuery asks for the nodes by one label.
type GroupQuery struct {
	// A label key. Without one, all nodes are in one group.
	Label string `json:"label,omitzero" form:"label"`
}

// NodeGroups lists the names of all nodes by their value for one label: enough to draw a map of them.
func NodeGroups(ctx context.Context, src *live.Source, query GroupQuery) ([]NodeGroup, error) {
	snapshot, err := src.Nodes(ctx)
	if err != nil {
		return nil, err
	}
	return nodeGroups(snapshot, query.Label), nil
}

// runningOn gives a test of whether a workload has a pod on a node that a selector matches. It is
// Forbidden for a caller who may not list nodes; whether the caller may list the pods is for the user of the test to check.
func runningOn(ctx context.Context, src source.Source, nodes labels.Selector, namespace string) (func(*simulate.Workload) bool, error) {
	snapshot, err := src.Snapshot(ctx, namespace)
	if err != nil {
		return nil, err
	}
	if snapshot.Objects.SomePods && namespace == "" {
		return nil, needsPods()
	}
	names := nodeNames(snapshot, nodes, "")
	return func(w *simulate.Workload) bool {
		return slices.ContainsFunc(w.Pods(snapshot), func(p *state.Pod) bool {
			_, found := slices.BinarySearch(names, p.Node)
			return found && !p.Terminating
		})
	}, nil
}

func needsPods() error {
	return problem.InField(problem.Forbidden, "runningOn", "needs the right to list pods; if you have it in one namespace, name that with ns")
}
