package whatif

import (
	"context"
	"runtime"
	"slices"
	"strings"

	"golang.org/x/sync/semaphore"
	corev1 "k8s.io/api/core/v1"

	"berth/internal/preview"
	"berth/internal/scheduling/simulate"
	"berth/internal/scheduling/state"
)

// simulations bounds those under way for all callers. One of a large zone takes a core, and much memory.
var simulations = semaphore.NewWeighted(2 * int64(runtime.GOMAXPROCS(0)))

func (q *inquiry) simulate(ctx context.Context, set nodeSet) (simulate.Disruptions, error) {
	if err := simulations.Acquire(ctx, 1); err != nil {
		return simulate.Disruptions{}, err
	}
	defer simulations.Release(1)
	if q.Action == Drain {
		return q.removals.Drain(ctx, set.nodes)
	}
	return q.removals.Lose(ctx, set.nodes, q.newNodes(set))
}

// newNodes limits the nodes that pools can add, or is nil: what has been lost, such as a zone, gets none.
func (q *inquiry) newNodes(set nodeSet) *corev1.NodeSelector {
	if q.Action == Drain {
		return nil
	}
	return set.elsewhere()
}

// answer is incomplete if ctx has ended.
func (q *inquiry) answer(ctx context.Context, set nodeSet) Answer {
	outcome, err := q.simulate(ctx, set)
	if err != nil {
		return Answer{}
	}
	a := Answer{Nodes: state.Names(set.nodes, len(set.nodes)), NodeCount: len(set.nodes), Pending: outcome.MostPending, Safe: true}
	var named []*judged
	for _, disruption := range outcome.Disrupted {
		j := q.judge(disruption)
		a.Counts.add(j.verdict, j.hasOutage())
		a.Displaced, a.Safe = a.Displaced+j.Deleted, a.Safe && j.isSafe()
		if q.mayName(j.Ref) {
			named = append(named, j)
		}
	}
	a.Verdict, a.Hidden = a.Counts.worst(), len(outcome.Disrupted)-len(named)
	if a.Verdict == Depends && outcome.AlwaysFewerReady && !q.budgetsUnknown {
		a.Verdict = Degraded
	}
	slices.SortFunc(named, worstFirst)
	found := contentsOf(set)
	a.Summary, a.Notes = q.describe(&a), q.notes(found, &outcome)
	q.tellOfIdle(&a, set, &outcome)
	a.Rows, a.Count = q.page(ctx, set, named)
	if q.Each == "" {
		a.Landing = q.landing(named)
	} else {
		a.Nodes = a.Nodes[:min(len(a.Nodes), preview.DefaultLimit)]
	}
	if q.Action == Drain {
		a.Command = q.command(set, found, &outcome)
	}
	return a
}

// page gives the rows that were asked for, and how many pass the search.
func (q *inquiry) page(ctx context.Context, set nodeSet, all []*judged) (rows []Row, count int) {
	if part := strings.ToLower(strings.TrimSpace(q.Search)); part != "" {
		all = slices.DeleteFunc(slices.Clone(all), func(j *judged) bool { return !strings.Contains(j.Namespace+"/"+j.Name, part) })
	}
	first := min(q.First, len(all))
	return q.rows(ctx, set, all[first:min(first+q.Rows, len(all))]), len(all)
}
