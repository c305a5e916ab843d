package preview

import (
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"berth/internal/i18n"
	"berth/internal/scheduling/simulate"
	"berth/internal/scheduling/state"
)

// A demand is the workloads of a forecast whose rules allow the same nodes.
type demand struct {
	totals         Demand
	nodes          state.Bitset
	wanted, placed state.Resources
}

// demands are in the order in which their first workloads came.
type demands struct {
	all     []*demand
	byNodes map[string]*demand
}

func (ds *demands) add(s *simulate.Simulation, result *simulate.RolloutResult, vocabulary Vocabulary) {
	pod, nodes := s.Side.Pod, len(s.Framework.Eligible())
	name, key := vocabulary.Redact(nodeWords(&pod.Spec)), s.Framework.EligibleSet().Key()
	if nodes == 0 {
		key = name.String()
	}
	d := ds.byNodes[key]
	if d == nil {
		d = &demand{totals: Demand{Pool: name, Nodes: nodes}, nodes: s.Framework.EligibleSet()}
		ds.byNodes[key], ds.all = d, append(ds.all, d)
	}
	d.totals.Workloads++
	d.totals.Replicas += s.Wanted
	d.totals.Placeable += len(s.Placed)
	d.wanted = d.wanted.Plus(pod.Requests, s.Wanted)
	// What the plan's snapshot now holds of it.
	committed := len(s.Placed)
	if s.Side.ReplacesPods() {
		committed = len(result.Landing)
	}
	d.placed = d.placed.Plus(pod.Requests, committed)
}

// against sets each demand against the room in a snapshot that holds the pods placed.
func (ds *demands) against(snapshot *state.Snapshot) []Demand {
	var all []Demand
	for _, d := range ds.all {
		room, nodes := slices.Clone(d.wanted), state.Where(snapshot.Nodes(), d.nodes.Has)
		for i := range room {
			room[i].Value = d.placed.Of(room[i].Name)
			for _, n := range nodes {
				room[i].Value += max(0, n.Free(room[i].Name))
			}
		}
		d.totals.Demand, d.totals.Room = d.wanted.Strings(), room.Strings()
		all = append(all, d.totals)
	}
	return all
}

// nodeWords describes the nodes that a pod spec asks for.
func nodeWords(spec *corev1.PodSpec) i18n.Text {
	var parts []string
	for _, selector := range state.NodeSelectors(spec) {
		var terms []string
		for _, term := range selector.NodeSelectorTerms {
			var words []string
			for _, r := range slices.Concat(term.MatchExpressions, term.MatchFields) {
				words = append(words, state.FormatRequirement(r))
			}
			terms = append(terms, strings.Join(words, ", "))
		}
		parts = append(parts, strings.Join(terms, " | "))
	}
	if len(parts) == 0 {
		return i18n.T("any node whose taints are tolerated")
	}
	return i18n.Raw(strings.Join(parts, ", "))
}
