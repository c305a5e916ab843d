package whatif

import (
	"context"
	"fmt"
	"slices"

	"berth/internal/scheduling/simulate"
	"berth/internal/scheduling/state"
)

// An addition is all the new nodes that are like one.
type addition struct {
	like  *state.NodeInfo
	count int
}

func (q *Question) additions(snapshot *state.Snapshot) (all []addition, err error) {
	for i, asked := range q.Add {
		like, err := findNode(snapshot, fmt.Sprintf("add[%d].like", i), asked.Like)
		if err != nil {
			return nil, err
		}
		if at := slices.IndexFunc(all, func(a addition) bool { return a.like == like }); at >= 0 {
			all[at].count += asked.Count
		} else {
			all = append(all, addition{like, asked.Count})
		}
	}
	return all, nil
}

// names numbers the new nodes after the one that they are like. No real node has a plus in its name.
func (a addition) names() []string {
	names := make([]string, a.count)
	for i := range names {
		names[i] = fmt.Sprintf("%s+%d", a.like.Name, i+1)
	}
	return names
}

// addNodes writes them into the inquiry's snapshot, and gives their names.
func (q *inquiry) addNodes(ctx context.Context, additions []addition) (added []string, err error) {
	if len(additions) == 0 {
		return nil, nil
	}
	daemonSets, complete, err := q.source.Templates(ctx, false)
	if err != nil {
		return nil, err
	}
	q.daemonSetsUnknown = !complete
	for _, a := range additions {
		names := a.names()
		simulate.AddNodes(q.snapshot, a.like, names, daemonSets)
		added = append(added, names...)
	}
	return added, nil
}
