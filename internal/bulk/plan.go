package bulk

import (
	"context"
	"crypto/rand"
	"slices"
	"strings"

	"berth/internal/editor"
	"berth/internal/k8s"
	"berth/internal/patch"
	"berth/internal/preview"
	"berth/internal/problem"
)

// A PlanRequest asks what some edits would do to the chosen workloads.
type PlanRequest struct {
	Choice
	Edits []patch.Edit `json:"edits" validate:"required"`
} // @name BulkPlanRequest

// A PlanResult says what a bulk change would do.
type PlanResult struct {
	// Send it with the rows to apply them, and keep it to undo them.
	Batch string `json:"batch" validate:"required"`
	Count int    `json:"count" validate:"required"`
	Rows  []Row  `json:"rows" validate:"required"`
	// Demand against room, for each set of nodes that the changed workloads ask for.
	Pools []PoolDemand `json:"pools" validate:"required"`
	Gaps  []Gap        `json:"gaps" validate:"required"`
} // @name BulkPlan

// planStep bounds how many whole objects a plan holds in memory.
const planStep = 256

// dryRunsAtOnce is above maxInFlight: someone waits for a plan, and its requests store nothing.
const dryRunsAtOnce = 32

// Plan dry-runs the edits on each workload as the caller, and places the results one after another.
func (s *Service) Plan(ctx context.Context, caller k8s.Caller, request PlanRequest) (*PlanResult, error) {
	if err := checkEdits(request.Edits); err != nil {
		return nil, err
	}
	c := s.clientFor(caller)
	rows, gaps, err := s.choose(ctx, c, request.Choice)
	if err != nil {
		return nil, err
	}
	plan := &PlanResult{Batch: strings.ToLower(rand.Text()[:16]), Count: len(rows), Rows: rows, Gaps: gaps}
	snapshots := forecasts{c, map[string]*preview.Forecast{}}
	for step := range slices.Chunk(rows, planStep) {
		results := make([]*editor.Result, len(step))
		byClusterUpTo(ctx, dryRunsAtOnce, indexesOf(step), func(i int) string { return step[i].Cluster }, func(i int) {
			results[i] = c.planRow(ctx, &step[i], request.Edits)
		})
		snapshots.place(ctx, step, results)
	}
	plan.Pools = snapshots.pools()
	return plan, interrupted(ctx)
}

// planRow fills in a row. A caller who may read but not write still learns what the edits would do, to export them.
func (c *client) planRow(ctx context.Context, row *Row, edits []patch.Edit) *editor.Result {
	dryRun := func() (*editor.Result, error) {
		return c.editor.Edit(ctx, c.caller, row.Target, edits, editor.Options{DryRun: true, Guarded: true, Confirm: row.NeedsConfirmation})
	}
	result, refusal := withRetry(ctx, c, row.Cluster, dryRun)
	if problem.Is(refusal, problem.NeedsConfirmation) {
		row.NeedsConfirmation, row.Msg = true, problem.From(refusal).Msg
		result, refusal = withRetry(ctx, c, row.Cluster, dryRun)
	}
	if problem.Is(refusal, problem.Forbidden) {
		if view, err := c.open(ctx, row.Target); err == nil {
			result, _ = view.Try(edits, "") // the first refusal is the one to tell
		}
	}
	if result != nil {
		row.take(result, WouldChange)
		row.Basis = patch.Basis(result.Plan.Before)
	}
	if refusal != nil {
		row.refuse(refusal)
	}
	return result
}

func interrupted(ctx context.Context) error {
	if ctx.Err() == nil {
		return nil
	}
	return problem.New(problem.ClusterUnavailable, "the request ended before every target was read; nothing was written").Because(ctx.Err())
}
