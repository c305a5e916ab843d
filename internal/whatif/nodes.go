package whatif

import (
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/selection"

	"berth/internal/problem"
	"berth/internal/scheduling/state"
)

// A nodeSet is nodes that are lost or drained together.
type nodeSet struct {
	// value is that of the label which each names.
	value string
	// nodes are by name.
	nodes []*state.NodeInfo
	// selector matches some of them and no other node, or is nil. whole is true if it matches them all.
	selector labels.Selector
	whole    bool
}

// choose gives the nodes that a question is about.
func (q *Question) choose(snapshot *state.Snapshot) (set nodeSet, err error) {
	if len(snapshot.Nodes()) == 0 {
		return set, problem.New(problem.Unsupported, "the cluster has no nodes")
	}
	if q.selector != nil {
		if err := checkSelector(snapshot, q.selector); err != nil {
			return set, err
		}
	}
	listed := snapshot.NodeSet()
	for _, name := range q.Nodes {
		n, err := findNode(snapshot, "nodes", name)
		if err != nil {
			return set, err
		}
		listed.Set(n.Slot)
	}
	set.selector, set.whole = q.selector, len(q.Nodes) == 0
	if q.selector == nil && set.whole {
		set.selector = labels.NewSelector()
	}
	set.nodes = state.Where(snapshot.Nodes(), func(n *state.NodeInfo) bool { return listed.Has(n) || set.selector != nil && matches(set.selector, n) })
	return set, nil
}

func matches(selector labels.Selector, n *state.NodeInfo) bool {
	return selector.Matches(labels.Set(n.Object.Labels))
}

// findNode takes a name as kubectl get -o name prints it too.
func findNode(snapshot *state.Snapshot, field, typed string) (*state.NodeInfo, error) {
	name := strings.TrimPrefix(strings.ToLower(strings.TrimSpace(typed)), "node/")
	if n := snapshot.NodeInfo(name); n != nil && n.Node != nil {
		return n, nil
	}
	nearest := problem.Nearest(name, state.Names(snapshot.Nodes(), len(snapshot.Nodes())))
	return nil, problem.InField(problem.BadRequest, field, "there is no node named %q; the nearest is %s", typed, nearest)
}

// elsewhere matches the nodes that the selector does not, or is nil if there is no selector.
func (set nodeSet) elsewhere() *corev1.NodeSelector {
	if set.selector == nil {
		return nil
	}
	opposite := map[selection.Operator]corev1.NodeSelectorOperator{
		selection.Equals: corev1.NodeSelectorOpNotIn, selection.DoubleEquals: corev1.NodeSelectorOpNotIn, selection.In: corev1.NodeSelectorOpNotIn,
		selection.NotEquals: corev1.NodeSelectorOpIn, selection.NotIn: corev1.NodeSelectorOpIn,
		selection.Exists: corev1.NodeSelectorOpDoesNotExist, selection.DoesNotExist: corev1.NodeSelectorOpExists,
		selection.GreaterThan: state.OpAtMost, selection.LessThan: state.OpAtLeast,
	}
	requirements, _ := set.selector.Requirements()
	other := &corev1.NodeSelector{}
	for _, r := range requirements {
		unmet := state.Requirement{Key: r.Key(), Operator: opposite[r.Operator()], Values: r.ValuesUnsorted()}
		other.NodeSelectorTerms = append(other.NodeSelectorTerms, corev1.NodeSelectorTerm{MatchExpressions: []state.Requirement{unmet}})
	}
	return other
}
