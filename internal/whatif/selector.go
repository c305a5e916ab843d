package whatif

import (
	"cmp"
	"slices"

	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/selection"

	"berth/internal/i18n"
	"berth/internal/problem"
	"berth/internal/scheduling/state"
)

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
