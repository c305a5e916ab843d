package bulk

import (
	"context"
	"slices"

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
func (j *Job) refuseHazards(ctx context.Context, pending []int) error {
	hazards := make([]Hazard, len(j.rows))
	each(ctx, j.rows, pending, func(i int) {
		row := j.rows[i]
		_, err := ask(ctx, j.fleet, row.Cluster, func() (*editor.Result, error) {
			if may, err := j.editor.MayDestroy(ctx, j.caller, row.Target); !may {
				return nil, err
			}
			return j.write(ctx, row, editor.Options{Batch: j.batch, DryRun: true, Guarded: true})
		})
		if problem.Is(err, problem.NeedsConfirmation) {
			row.NeedsConfirmation, row.Msg = true, problem.From(err).Msg
			hazards[i] = Hazard{row, problem.From(err).Data}
		}
	})
	if hazards = slices.DeleteFunc(hazards, func(h Hazard) bool { return !h.NeedsConfirmation }); len(hazards) == 0 {
		return nil
	}
	first := hazards[0]
	refusal := problem.New(problem.NeedsConfirmation, "%d of the targets need confirmation, and nothing was written; the first is %s %s: %s",
		len(hazards), first.Kind, first.Name, first.Msg)
	refusal.Data = Hazards{Count: len(hazards), Rows: hazards}
	return refusal
}
