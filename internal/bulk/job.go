package bulk

import (
	"context"
	"errors"
	"sync"
	"time"

	"berth/internal/editor"
	"berth/internal/i18n"
	"berth/internal/patch"
	"berth/internal/problem"
)

// A Job applies or undoes one batch. Only Progress may be called while it runs.
type Job struct {
	*fleet
	batch           string
	write           writer
	undoes, confirm bool
	waveSize        int
	timeout         time.Duration
	waves           [][]int
	tasks           []task

	mu   sync.Mutex
	rows []Row
	wave int
	// news holds the indexes of the rows that Progress has yet to tell.
	news []int
}

// A task is what a job knows of a target beyond its row. One goroutine has it at a time.
type task struct {
	warnings []problem.Warning
	// changes are those that the batch made, now or on an earlier run, and version is one at which they were stored.
	changes []patch.Change
	version string
	// unanswered is when a write began that got no answer, if one did.
	unanswered time.Time
}

// A Report says how a job ended.
type Report struct {
	Batch string `json:"batch" validate:"required"`
	Count int    `json:"count" validate:"required"`
	// In the order of the targets.
	Rows []Row `json:"rows" validate:"required"`
	// Why the job ended early, if it did. Send the same request again to go on.
	Stopped string    `json:"stopped,omitzero" enums:"stalled,cancelled"`
	Msg     i18n.Text `json:"msg,omitzero"`
} // @name BulkReport

// Run goes through the waves. When ctx ends it starts no more writes, and reports those that it made.
func (j *Job) Run(ctx context.Context) *Report {
	report := &Report{Batch: j.batch, Count: len(j.rows), Rows: j.rows}
	for number, wave := range j.waves {
		j.mu.Lock()
		j.wave = number + 1
		j.mu.Unlock()
		each(ctx, j.rows, wave, func(i int) { j.perform(ctx, i) })
		if stalled := j.await(ctx, wave); ctx.Err() != nil {
			report.Stopped, report.Msg = "cancelled", whyCancelled(ctx)
			return report
		} else if stalled {
			report.Stopped, report.Msg = "stalled", i18n.T("Wave %d of %d made no progress for %s, so the job stopped.", j.wave, len(j.waves), j.timeout.String())
			break
		}
	}
	j.lookForReverts(ctx)
	return report
}

func whyCancelled(ctx context.Context) i18n.Text {
	if refusal, ok := errors.AsType[*problem.Error](context.Cause(ctx)); ok {
		return refusal.Msg
	}
	return i18n.T("The job was cancelled.")
}

func (j *Job) perform(ctx context.Context, i int) {
	result, err := j.writeSurely(ctx, j.rows[i], &j.tasks[i])
	if err != nil && errors.Is(err, ctx.Err()) {
		return
	}
	t := &j.tasks[i]
	j.update(i, func(row *Row) {
		if err != nil {
			row.fail(err)
			return
		}
		row.take(result, Changed)
		row.Warnings = append(row.Warnings, t.warnings...)
		j.follow(t, row, result)
	})
}

// writeSurely sends a write again if its answer was lost. The batch keeps it from applying twice.
func (j *Job) writeSurely(ctx context.Context, row Row, t *task) (*editor.Result, error) {
	began := time.Now()
	write := func() (*editor.Result, error) {
		// A write that has begun runs to its end, so that its outcome is known.
		return j.write(context.WithoutCancel(ctx), row, editor.Options{Batch: j.batch, Confirm: j.confirm})
	}
	result, err := ask(ctx, j.fleet, row.Cluster, write)
	if problem.Is(err, problem.ClusterUnavailable) {
		if result, again := ask(ctx, j.fleet, row.Cluster, write); again == nil {
			t.unanswered = began
			return result, nil
		}
	}
	return result, err
}

func (j *Job) update(i int, change func(*Row)) {
	j.mu.Lock()
	defer j.mu.Unlock()
	change(&j.rows[i])
	j.news = append(j.news, i)
}
