package whatif

import (
	"cmp"
	"context"
	"fmt"
	"runtime"
	"slices"
	"strings"
	"sync"

	"golang.org/x/sync/semaphore"

	"berth/internal/async"
	"berth/internal/i18n"
	"berth/internal/preview"
	"berth/internal/problem"
	"berth/internal/scheduling/simulate"
	"berth/internal/scheduling/state"
	"berth/internal/source"
)

// Options say how to give an answer.
type Options struct {
	// Context is the cluster's name in a kubeconfig, for the command of a drain.
	Context string
	// Search keeps the rows that have it in their NAMESPACE/NAME. The rest of the answer is still of all.
	Search string
	// First and Rows cut a page of the rows, or of each group's.
	First, Rows int
}

// All groups together hold at most maxRows. Causes and fixes cost passes over the nodes, and are sought for at most maxExplained.
const maxRows, maxExplained = 10_000, 50

// An inquiry is one question, and the cluster that it is asked of.
type inquiry struct {
	Question
	Options
	source source.Source
	// snapshot has the added nodes.
	snapshot *state.Snapshot
	removals *simulate.Removals
	mayName  func(state.Ref) bool
	survey   func() *preview.Survey
	// budgetsUnknown is set for a drain that may meet budgets which cannot be read.
	budgetsUnknown bool
	// explained is how many rows of each answer get a cause and fixes.
	explained int
}

// Ask answers a question. It is Forbidden for a caller who may not list nodes, and stops when ctx ends.
func Ask(ctx context.Context, src source.Source, question Question, options Options) (*Result, error) {
	if err := question.parse(); err != nil {
		return nil, err
	}
	present, err := src.Snapshot(ctx, "")
	if err != nil {
		return nil, err
	}
	chosen, err := question.choose(present)
	if err != nil {
		return nil, err
	}
	if present.Objects.SomePods {
		return nil, problem.New(problem.Forbidden, "a what-if needs the pods of all namespaces, and neither Berth nor you may list them")
	}
	sets, unlabelled := []nodeSet{chosen}, 0
	if question.Each != "" {
		if sets, unlabelled, err = chosen.divide(present, question.Each); err != nil {
			return nil, err
		}
	}
	q := &inquiry{Question: question, Options: options, source: src, explained: max(maxExplained/len(sets), min(1, 4*maxExplained/len(sets)))}
	q.survey = sync.OnceValue(func() *preview.Survey { return preview.NewSurvey(ctx, src) })
	if err := q.prepare(ctx, present, chosen); err != nil {
		return nil, err
	}
	result := &Result{Assumptions: q.assumptions(chosen)}
	hidden := 0
	if q.Each == "" {
		result.Answer = q.answer(ctx, chosen)
		hidden = result.Hidden
	} else {
		q.Rows = min(q.Rows, max(1, maxRows/len(sets)))
		result.Groups = async.Map(sets, runtime.GOMAXPROCS(0), func(set nodeSet) Group { return Group{set.value, q.answer(ctx, set)} })
		result.Answer, hidden = q.summarize(result.Groups, chosen, unlabelled)
	}
	result.Warnings = q.gaps(hidden)
	return result, ctx.Err()
}

func (q *inquiry) prepare(ctx context.Context, present *state.Snapshot, chosen nodeSet) error {
	var pods []*state.Pod
	scopes := map[*state.PodClass]state.Ref{}
	for _, n := range chosen.nodes {
		pods = append(pods, n.Pods...)
		for _, p := range n.Pods {
			if _, known := scopes[p.PodClass]; !known {
				scopes[p.PodClass] = p.Workload()
			}
		}
	}
	rights := async.Start(func() (func(state.Ref) bool, error) {
		var likely []state.Ref
		for _, ref := range scopes {
			likely = append(likely, ref, state.Ref{Kind: "Pod", Namespace: ref.Namespace})
		}
		return source.ReviewNames(ctx, q.source, likely), nil
	})
	known := preview.GatherClusterFacts(ctx, q.source, present)
	known.ReadFor(ctx, pods)
	q.snapshot = present.With(known.Objects)
	q.mayName, _ = rights()
	added, err := q.addNodes(ctx, present)
	var budgets []state.DisruptionBudget
	if q.Action == Drain {
		store := q.source.List(ctx, source.Budgets, "")
		budgets, q.budgetsUnknown = source.ReadAllBudgets(store), store == nil
	}
	q.removals = simulate.NewRemovals(q.snapshot, budgets, added)
	return err
}

func (q *inquiry) addNodes(ctx context.Context, present *state.Snapshot) (added []string, err error) {
	if len(q.Add) == 0 {
		return nil, nil
	}
	daemonSets, _, err := q.source.Templates(ctx, false)
	if err != nil {
		return nil, err
	}
	var likes []*state.NodeInfo
	counts := map[*state.NodeInfo]int{}
	for i, addition := range q.Add {
		like, err := findNode(present, fmt.Sprintf("add[%d].like", i), addition.Like)
		if err != nil {
			return nil, err
		}
		if counts[like] += addition.Count; counts[like] == addition.Count {
			likes = append(likes, like)
		}
	}
	for _, like := range likes {
		names := addedNames(like.Name, counts[like])
		simulate.AddNodes(q.snapshot, like, names, daemonSets)
		added = append(added, names...)
	}
	return added, nil
}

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
	return q.removals.Lose(ctx, set.nodes, set.elsewhere())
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
	a.Verdict, a.Count, a.Hidden = a.Counts.worst(), len(named), len(outcome.Disrupted)-len(named)
	if a.Verdict == Depends && outcome.AlwaysFewerReady && !q.budgetsUnknown {
		a.Verdict = Degraded
	}
	slices.SortFunc(named, worstFirst)
	found := contentsOf(set)
	a.Summary, a.Notes = q.describe(&a), q.notes(found, &outcome)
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

func (q *inquiry) gaps(hidden int) (all []problem.Warning) {
	if hidden > 0 {
		all = append(all, problem.Warn(problem.WorkloadsHidden, "Workloads that you may not list are counted, and have no row."))
	}
	if q.budgetsUnknown {
		all = append(all, problem.Warn(problem.BudgetsUnknown, "PodDisruptionBudgets are unknown, and any of them may block the drain."))
	}
	return all
}
