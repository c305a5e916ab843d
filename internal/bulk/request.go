package bulk

import (
	"cmp"
	"context"
	"regexp"
	"strings"
	"time"

	"berth/internal/editor"
	"berth/internal/i18n"
	"berth/internal/k8s"
	"berth/internal/patch"
	"berth/internal/problem"
)

const (
	defaultWave        = 10
	defaultWaveTimeout = "10m"
)

// A Batch names a bulk change and its targets, and says how fast to go through them.
type Batch struct {
	// From the plan.
	Batch string `json:"batch" validate:"required"`
	// Rows of the plan, or of an earlier job.
	Targets []Row `json:"targets" validate:"required"`
	// How many targets roll out at a time; 10 if absent. With 0, all are written and none is waited for.
	Wave *int `json:"wave,omitzero" extensions:"x-nullable"`
	// The job stops after this long without progress; 10m if absent.
	WaveTimeout string `json:"waveTimeout,omitzero" example:"10m"`
} // @name BulkUndoRequest

// An ApplyRequest asks for a plan to be carried out.
type ApplyRequest struct {
	Batch
	Edits []patch.Edit `json:"edits" validate:"required"`
} // @name BulkApplyRequest

// A writer makes, or rehearses, a job's write to one target.
type writer func(ctx context.Context, row Row, options editor.Options) (*editor.Result, error)

// Apply prepares the job that makes the edits. Nothing is written until it runs.
func (s *Service) Apply(ctx context.Context, caller k8s.Caller, request ApplyRequest, confirm bool) (*Job, error) {
	if err := checkEdits(request.Edits); err != nil {
		return nil, err
	}
	job := &Job{confirm: confirm, write: func(ctx context.Context, row Row, options editor.Options) (*editor.Result, error) {
		options.Basis = row.Basis
		return s.Editor.EditOnce(ctx, caller, row.Target, request.Edits, options)
	}}
	return job, job.prepare(ctx, s.fleetFor(caller), request.Batch)
}

// Undo prepares the job that takes a batch back. Nothing is written until it runs.
func (s *Service) Undo(ctx context.Context, caller k8s.Caller, request Batch, confirm bool) (*Job, error) {
	job := &Job{confirm: confirm, undoes: true, write: func(ctx context.Context, row Row, options editor.Options) (*editor.Result, error) {
		return s.Editor.UndoBatch(ctx, caller, row.Target, options)
	}}
	return job, job.prepare(ctx, s.fleetFor(caller), request)
}

var batchName = regexp.MustCompile(`^[[:graph:]]{1,128}$`)

func (j *Job) prepare(ctx context.Context, f *fleet, request Batch) error {
	if err := cmp.Or(f.editor.RefuseBatchIfReadOnly(ctx, f.caller, request.Batch), checkTargets(request.Targets), j.readTerms(request)); err != nil {
		return err
	}
	j.fleet, j.rows = f, fresh(request.Targets)
	j.tasks = make([]task, len(j.rows))
	for i, planned := range request.Targets {
		// The plan could not read it, so there is no basis to hold it to and nobody has seen its change.
		if planned.Outcome == Refused && planned.Basis == "" && !j.undoes {
			j.rows[i].Outcome, j.rows[i].Reason, j.rows[i].Msg = Refused, planned.Reason, planned.Msg
			if planned.Reason == problem.ClusterUnavailable {
				j.rows[i].Msg = i18n.T("Its cluster did not answer, so this row has no basis. Make a new plan for it.")
			}
		}
	}
	return j.survey(ctx)
}

func (j *Job) readTerms(request Batch) (err error) {
	if j.batch = strings.TrimSpace(request.Batch); !batchName.MatchString(j.batch) {
		return problem.InField(problem.Invalid, "batch", "must be the batch of a plan")
	}
	if request.Targets == nil {
		return problem.InField(problem.Invalid, "targets", "must hold the rows of a plan")
	}
	if j.waveSize = *cmp.Or(request.Wave, new(defaultWave)); j.waveSize < 0 {
		return problem.InField(problem.Invalid, "wave", "must be 0 or more")
	}
	j.timeout, err = time.ParseDuration(cmp.Or(strings.ToLower(strings.ReplaceAll(request.WaveTimeout, " ", "")), defaultWaveTimeout))
	if err != nil || j.timeout <= 0 {
		return problem.InField(problem.Invalid, "waveTimeout", "must be a duration with a unit, such as 90s or 10m")
	}
	return nil
}
