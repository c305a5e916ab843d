package whatif

import (
	"context"
	"slices"
	"sync"

	"berth/internal/async"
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

// An inquiry is one question, and the cluster that it is asked of.
type inquiry struct {
	Question
	Options
	source source.Source
	// snapshot has the added nodes.
	snapshot *state.Snapshot
	removals *simulate.Removals
	idle     *simulate.IdleWorkloads
	mayName  func(state.Ref) bool
	survey   func() *preview.Survey
	// budgetsUnknown is set for a drain that may meet budgets which cannot be read.
	budgetsUnknown bool
	// daemonSetsUnknown is set if added nodes may run more DaemonSets than could be read.
	daemonSetsUnknown bool
	// idleUnknown is set if more workloads may have no pod than could be read.
	idleUnknown bool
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
	additions, err := question.additions(present)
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
	q := &inquiry{Question: question, Options: options, source: src, explained: explainedInEach(len(sets))}
	q.survey = sync.OnceValue(func() *preview.Survey { return preview.NewSurvey(ctx, src) })
	if err := q.prepare(ctx, present, chosen, additions); err != nil {
		return nil, err
	}
	result := &Result{Assumptions: q.assumptions(chosen)}
	hidden := 0
	if q.Each == "" {
		result.Answer = q.answer(ctx, chosen)
		hidden = result.Hidden
	} else {
		result.Groups = q.answerEach(ctx, sets)
		result.Answer, hidden = q.summarize(result.Groups, chosen, unlabelled)
	}
	result.Warnings = q.gaps(hidden)
	return result, ctx.Err()
}

// prepare reads what all the answers share.
func (q *inquiry) prepare(ctx context.Context, present *state.Snapshot, chosen nodeSet, additions []addition) error {
	var pods []*state.Pod
	workloads := map[*state.PodClass]state.Ref{}
	for _, n := range chosen.nodes {
		pods = append(pods, n.Pods...)
		for _, p := range n.Pods {
			if _, known := workloads[p.PodClass]; !known {
				workloads[p.PodClass] = p.Workload()
			}
		}
	}
	rights := async.Start(func() (func(state.Ref) bool, error) {
		var likely []state.Ref
		for _, ref := range workloads {
			likely = append(likely, ref, state.Ref{Kind: "Pod", Namespace: ref.Namespace})
		}
		return source.ReviewNames(ctx, q.source, likely), nil
	})
	templates := async.Start(func() (idle []simulate.Template, err error) {
		var complete bool
		idle, complete, err = q.source.Templates(ctx, true)
		q.idleUnknown = !complete
		return idle, err
	})
	known := preview.GatherClusterFacts(ctx, q.source, present)
	known.ReadFor(ctx, pods)
	idle, err := templates()
	if err != nil {
		return err
	}
	if slices.ContainsFunc(idle, func(t simulate.Template) bool { return len(t.Claims()) > 0 }) {
		known.ReadStorage(ctx)
	}
	q.snapshot = present.With(known.Objects)
	q.mayName, _ = rights()
	added, err := q.addNodes(ctx, additions)
	if err != nil {
		return err
	}
	var budgets []state.DisruptionBudget
	if q.Action == Drain {
		store := q.source.List(ctx, source.Budgets, "")
		budgets, q.budgetsUnknown = source.ReadAllBudgets(store), store == nil
	}
	q.removals, q.idle = simulate.NewRemovals(q.snapshot, budgets, added), simulate.NewIdleWorkloads(ctx, q.snapshot, idle)
	return nil
}
