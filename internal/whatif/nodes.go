package whatif

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/selection"

	"berth/internal/i18n"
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

// checkSelector refuses a label that no node has, even if the rest of the selector matches: the answer would be about other
// nodes than were meant. A label that nodes are to lack is refused only where it looks like a typo.
func checkSelector(snapshot *state.Snapshot, selector labels.Selector) error {
	requirements, _ := selector.Requirements()
	for _, r := range requirements {
		key, absent := r.Key(), r.Matches(labels.Set{})
		if snapshot.CountLabelled(key) == 0 {
			if !absent || problem.Likely(key, snapshot.LabelKeys()) != "" {
				return noSuchLabel(snapshot, "selector", key)
			}
			continue
		}
		if r.Operator() == selection.GreaterThan || r.Operator() == selection.LessThan {
			continue
		}
		known := snapshot.Topology(key).Values
		for _, value := range r.ValuesUnsorted() {
			if snapshot.NodesWith(key, value) == nil && (!absent || problem.Likely(value, slices.Values(known)) != "") {
				return problem.InField(problem.BadRequest, "selector", "no node has label %s; the nearest is %s", key+"="+value, key+"="+problem.Nearest(value, known))
			}
		}
	}
	if slices.ContainsFunc(snapshot.Nodes(), func(n *state.NodeInfo) bool { return matches(selector, n) }) {
		return nil
	}
	return problem.InField(problem.BadRequest, "selector", "no node matches %s; %s", selector.String(), nearestMatch(snapshot, requirements))
}

func noSuchLabel(snapshot *state.Snapshot, field, key string) error {
	keys := slices.Sorted(snapshot.LabelKeys())
	if len(keys) == 0 {
		return problem.InField(problem.BadRequest, field, "no node has any label")
	}
	return problem.InField(problem.BadRequest, field, "no node has label %s; the nearest is %s", key, cmp.Or(problem.Likely(key, slices.Values(keys)), problem.Nearest(key, keys)))
}

// nearestMatch words what the node that meets the most requirements has for their keys.
func nearestMatch(snapshot *state.Snapshot, requirements labels.Requirements) i18n.Text {
	met := func(n *state.NodeInfo) (count int) {
		for _, r := range requirements {
			if r.Matches(labels.Set(n.Object.Labels)) {
				count++
			}
		}
		return count
	}
	nearest, has := slices.MaxFunc(snapshot.Nodes(), func(a, b *state.NodeInfo) int { return met(a) - met(b) }), labels.Set{}
	for _, r := range requirements {
		if value, found := nearest.Object.Labels[r.Key()]; found {
			has[r.Key()] = value
		}
	}
	if len(has) == 0 {
		return i18n.T("the nearest, %s, has none of those labels", nearest.Name)
	}
	return i18n.T("the nearest, %s, has %s", nearest.Name, has.String())
}

// divide makes one set for each value of a label. unlabelled counts the nodes that are in none.
func (set nodeSet) divide(snapshot *state.Snapshot, key string) (sets []nodeSet, unlabelled int, err error) {
	if snapshot.CountLabelled(key) == 0 {
		return nil, 0, noSuchLabel(snapshot, "each", key)
	}
	at := map[string]int{}
	for _, n := range set.nodes {
		value, found := n.Object.Labels[key]
		if !found {
			unlabelled++
			continue
		}
		if _, known := at[value]; !known {
			at[value], sets = len(sets), append(sets, set.narrowed(key, value))
		}
		sets[at[value]].nodes = append(sets[at[value]].nodes, n)
	}
	if len(sets) == 0 {
		return nil, 0, problem.InField(problem.BadRequest, "each", "none of the chosen nodes has label %s", key)
	}
	return sets, unlabelled, nil
}

func (set nodeSet) narrowed(key, value string) nodeSet {
	part := nodeSet{value: value, whole: set.whole}
	if set.selector != nil {
		requirements, _ := set.selector.Requirements()
		part.selector = labels.SelectorFromValidatedSet(labels.Set{key: value}).Add(requirements...)
	}
	return part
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

// addedNames numbers the new nodes after the one that they are like. No real node has a plus in its name.
func addedNames(like string, count int) []string {
	names := make([]string, count)
	for i := range names {
		names[i] = fmt.Sprintf("%s+%d", like, i+1)
	}
	return names
}
