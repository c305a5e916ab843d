package bulk

import (
	"context"

	"github.com/duke-git/lancet/v2/slice"

	"berth/internal/editor"
	"berth/internal/problem"
)

// A DisruptiveTarget is a target whose write destroys something outside a rollout's budget.
type DisruptiveTarget struct {
	Row
	// What a single write's NeedsConfirmation has as its data.
	Impact any `json:"impact,omitzero"`
}

// DisruptiveTargets is the data of a job's NeedsConfirmation.
type DisruptiveTargets struct {
	Count int                `json:"count"`
	Rows  []DisruptiveTarget `json:"rows"`
}

// requireConfirmation asks for confirmation before the first write, so that a job is not left half done for want of it.
// It passes over every other refusal: the write itself will meet that, and report it.
func (j *Job) requireConfirmation(ctx context.Context) error {
	refusals := make([]error, len(j.tasks))
	byCluster(ctx, indexesOf(j.tasks), func(i int) string { return j.tasks[i].row.Cluster }, func(i int) {
		if t := j.tasks[i]; t.pending {
			_, refusals[i] = withRetry(ctx, j.client, t.row.Cluster, func() (*editor.Result, error) {
				if may, err := j.editor.MayDestroy(ctx, j.caller, t.row.Target); !may {
					return nil, err
				}
				return j.editor.Write(ctx, j.caller, t.row.Target, editor.Options{DryRun: true, Guarded: true}, j.planner(t))
			})
		}
	})
	disruptive := slice.FilterMap(refusals, func(i int, err error) (DisruptiveTarget, bool) {
		if !problem.Is(err, problem.NeedsConfirmation) {
			return DisruptiveTarget{}, false
		}
		row := *j.tasks[i].row
		row.NeedsConfirmation, row.Msg = true, problem.From(err).Msg
		return DisruptiveTarget{row, problem.From(err).Data}, true
	})
	if len(disruptive) == 0 {
		return nil
	}
	first := disruptive[0]
	refusal := problem.New(problem.NeedsConfirmation, "%d of the targets need confirmation, and nothing was written; the first is %s %s: %s",
		len(disruptive), first.Kind, first.Name, first.Msg)
	refusal.Data = DisruptiveTargets{Count: len(disruptive), Rows: disruptive}
	return refusal
}
