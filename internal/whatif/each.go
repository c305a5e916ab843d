package whatif

import (
	"cmp"
	"context"
	"runtime"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/labels"

	"berth/internal/async"
	"berth/internal/i18n"
	"berth/internal/problem"
	"berth/internal/scheduling/state"
)

// maxRows bounds the rows of all groups together.
const maxRows = 10_000

// maxValuesNamed keeps the summary of each to one line.
const maxValuesNamed = 5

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

func (q *inquiry) answerEach(ctx context.Context, sets []nodeSet) []Group {
	if most := max(1, maxRows/len(sets)); q.Rows > most {
		q.First, q.Rows = q.First/q.Rows*most, most // the pages are shorter, and still follow each other
	}
	return async.Map(sets, runtime.GOMAXPROCS(0), func(set nodeSet) Group { return Group{set.value, q.answer(ctx, set)} })
}

// summarize puts the groups in order, and counts them.
func (q *inquiry) summarize(groups []Group, chosen nodeSet, unlabelled int) (all Answer, hidden int) {
	unsafe := func(g Group) int { return rank(g.Verdict, !g.Safe) }
	slices.SortFunc(groups, func(a, b Group) int { return cmp.Or(unsafe(a)-unsafe(b), strings.Compare(a.Value, b.Value)) })
	for _, g := range groups {
		all.Counts.add(g.Verdict, !g.Safe)
		hidden = max(hidden, g.Hidden)
	}
	safe := all.Counts.Recovers - all.Counts.Outages
	all.Verdict, all.Safe, all.NodeCount = all.Counts.worst(), safe == len(groups), len(chosen.nodes)-unlabelled
	all.Summary = q.describeEach(groups, safe)
	if unlabelled > 0 {
		all.Notes = []i18n.Text{i18n.T("Nodes without the label %s are in no group (%d).", q.Each, unlabelled)}
	}
	return all, hidden
}

// describeEach takes groups that are in order, of which the last are safe.
func (q *inquiry) describeEach(groups []Group, safe int) i18n.Text {
	can := i18n.T("By %s, %d of %d can be lost safely", q.Each, safe, len(groups))
	if q.Action == Drain {
		can = i18n.T("By %s, %d of %d can be drained safely", q.Each, safe, len(groups))
	}
	var values []string
	for _, g := range groups[:min(len(groups)-safe, maxValuesNamed)] {
		values = append(values, g.Value)
	}
	switch more := len(groups) - safe - len(values); {
	case safe == 0 || len(values) == 0:
		return i18n.Sentence(can)
	case more > 0:
		return i18n.T("%s; not %s, and %d more.", can, strings.Join(values, ", "), more)
	}
	return i18n.T("%s; not %s.", can, strings.Join(values, ", "))
}
