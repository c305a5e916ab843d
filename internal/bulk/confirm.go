package bulk

import (
	"context"

	"github.com/duke-git/lancet/v2/slice"

	"berth/internal/editor"
	"berth/internal/problem"
)

// A Hazard is a target whose write destroys something outside a rollout's budget.
type Hazard struct {
	Row
	// What a single write's NeedsConfirmation has as its data.
	Impact any `json:"impact,omitzero"`
}

// Hazards is the data of a job's NeedsConfirmation.
type Hazards struct {
	Count int      `json:"count"`
	Rows  []Hazard `json:"rows"`
}

// refuseHazards asks for confirmation before the first write, so that a job is not left half done for want of it.
// It passes over every other refusal: the write itself will meet that, and report it.
func (j *Job) refuseHazards(ctx context.Context) error {
	refusals := make([]error, len(j.tasks))
	byCluster(ctx, indexesOf(j.tasks), func(i int) string { return j.tasks[i].row.Cluster }, func(i int) {
		if t := j.tasks[i]; t.pending {
			_, refusals[i] = ask(ctx, j.fleet, t.row.Cluster, func() (*editor.Result, error) {
				if may, err := j.editor.MayDestroy(ctx, j.caller, t.row.Target); !may {
					return nil, err
				}
				return j.editor.Write(ctx, j.caller, t.row.Target, editor.Options{DryRun: true, Guarded: true}, j.planner(t))
			})
		}
	})
	hazards := slice.FilterMap(refusals, func(i int, err error) (Hazard, bool) {
		if !problem.Is(err, problem.NeedsConfirmation) {
			return Hazard{}, false
		}
		row := *j.tasks[i].row
		row.NeedsConfirmation, row.Msg = true, problem.From(err).Msg
		return Hazard{row, problem.From(err).Data}, true
	})
	if len(hazards) == 0 {
		return nil
	}
	first := hazards[0]
	refusal := problem.New(problem.NeedsConfirmation, "%d of the targets need confirmation, and nothing was written; the first is %s %s: %s",
		len(hazards), first.Kind, first.Name, first.Msg)
	refusal.Data = Hazards{Count: len(hazards), Rows: hazards}
	return refusal
}
