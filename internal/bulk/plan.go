package bulk

import (
	"context"
	"crypto/rand"
	"slices"
	"strings"

	"berth/internal/editor"
	"berth/internal/impact"
	"berth/internal/k8s"
	"berth/internal/kinds"
	"berth/internal/patch"
	"berth/internal/problem"
)

// A PlanRequest asks what some edits would do to the chosen workloads.
type PlanRequest struct {
	Choice
	// For every workload. Targets that have edits of their own need none.
	Edits []patch.Edit `json:"edits,omitzero"`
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
	// If any row needs confirmation: send it with the job, which then goes ahead unless its impact has grown.
	ImpactToken string `json:"impactToken,omitzero"`
} // @name BulkPlan

// planStep bounds how many whole objects a plan holds in memory.
const planStep = 256

// dryRunsAtOnce is above maxInFlight: someone waits for a plan, and its requests store nothing.
const dryRunsAtOnce = 32

// Plan dry-runs the edits on each workload as the caller, and places the results one after another.
func (s *Service) Plan(ctx context.Context, caller k8s.Caller, request PlanRequest, deleteStuckPods bool) (*PlanResult, error) {
	if err := checkAllEdits(request.Edits, request.Targets); err != nil {
		return nil, err
	}
	c := s.clientFor(caller)
	rows, gaps, err := s.choose(ctx, c, request.Choice)
	if err != nil {
		return nil, err
	}
	plan := &PlanResult{Batch: strings.ToLower(rand.Text()[:16]), Count: len(rows), Rows: rows, Gaps: gaps}
	snapshots := newForecasts(c)
	for step := range slices.Chunk(rows, planStep) {
		changes := make([]*rowForecast, len(step))
		byClusterUpTo(ctx, dryRunsAtOnce, indexesOf(step), func(i int) string { return step[i].Cluster }, func(i int) {
			if result := c.planRow(ctx, &step[i], step[i].editsAfter(request.Edits)); result != nil {
				changes[i] = forecastOfDryRun(&step[i], result, deleteStuckPods)
			}
		})
		for _, t := range snapshots.judge(ctx, changes) {
			t.tell()
		}
	}
	if plan.Pools = snapshots.pools(); len(snapshots.items) > 0 {
		plan.ImpactToken = s.Editor.Key.Token(snapshots.items, impact.MaxForJob)
	}
	return plan, interrupted(ctx)
}

func forecastOfDryRun(row *Row, result *editor.Result, deleteStuckPods bool) *rowForecast {
	t := &rowForecast{row: row, change: result.Change(), changes: result.Changed}
	if t.change.DeleteStuckPods = deleteStuckPods; result.Stored.Kind.Class == kinds.Policy {
		t.verdict = result.Verdict
	}
	return t
}

// tell puts a verdict into the plan's row.
func (t *rowForecast) tell() {
	if t.change.Before.Kind.Class != kinds.Policy { // whose dry run has its warnings
		t.row.Warnings = append(t.row.Warnings, t.verdict.Warnings...)
	}
	if t.needsConfirmation() {
		t.row.NeedsConfirmation, t.row.Msg = true, t.verdict.Confirmation.Msg
	}
}

// planRow fills in a row. A caller who may read but not write still learns what the edits would do, to export them.
func (c *client) planRow(ctx context.Context, row *Row, edits []patch.Edit) *editor.Result {
	result, refusal := withRetry(ctx, c, row.Cluster, func() (*editor.Result, error) {
		return c.editor.Edit(ctx, c.caller, row.Target, edits, editor.Options{DryRun: true, NoForecast: true})
	})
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
