package bulk

import (
	"cmp"
	"regexp"
	"strings"
	"time"

	"berth/internal/editor"
	"berth/internal/patch"
	"berth/internal/problem"
)

const (
	defaultWave        = 10
	defaultWaveTimeout = "10m"
)

// An Action is what a job does with a batch.
type Action string // @name BatchAction

// The actions.
const (
	Apply Action = "apply"
	Undo  Action = "undo"
)

func (a Action) completed() BatchState {
	if a == Undo {
		return Undone
	}
	return Completed
}

// An UndoRequest names a batch, and says how fast to go through its targets.
type UndoRequest struct {
	// From the plan.
	Batch string `json:"batch" validate:"required"`
	// Rows of the plan, or of an earlier job. Absent, it is every target of the recorded batch; empty, it is none.
	Targets []Row `json:"targets,omitzero"`
	// Targets to leave out, now and when the job is resumed.
	Skip []Row `json:"skip,omitzero"`
	// How many targets roll out at a time. With 0, all are written and none is waited for. The default is 10, or with no targets, that of the batch's last job.
	Wave *int `json:"wave,omitzero" extensions:"x-nullable"`
	// The job stops after this long without progress. The default is 10m, or with no targets, that of the batch's last job.
	WaveTimeout string `json:"waveTimeout,omitzero" example:"10m"`
	// Why, for the record, the histories and the audit log.
	Reason string `json:"reason,omitzero" maxLength:"500"`
	// From the plan or a refusal. It allows the job if its impact has not grown since, and wins over confirm.
	ImpactToken string `json:"impactToken,omitzero"`
} // @name BulkUndoRequest

// An ApplyRequest asks for a plan to be carried out, or for a recorded batch to be resumed.
type ApplyRequest struct {
	UndoRequest
	// The plan's edits. A recorded batch needs none, nor do targets that have edits of their own.
	Edits []patch.Edit `json:"edits,omitzero"`
} // @name BulkApplyRequest

// A JobRequest asks for a job.
type JobRequest struct {
	ApplyRequest
	Action  Action
	Consent editor.Consent
	// DeleteStuckPods is as for a single write.
	DeleteStuckPods bool
	// Detached is set if nobody will wait for the job's report.
	Detached bool
	// SignedIn is asked while the job runs, and cancels it by failing.
	SignedIn func() error
}

var batchName = regexp.MustCompile(`^[[:graph:]]{1,128}$`)

// check refuses what is wrong whatever the record holds, and tidies the rest.
func (r *JobRequest) check() error {
	if len(r.Edits) == 0 && (r.Targets == nil || hasOwnEdits(r.Targets)) {
		r.Edits = nil
	}
	if r.Edits != nil {
		if err := checkEdits(r.Edits); err != nil {
			return err
		}
	}
	if err := checkTargets(r.Targets); err != nil {
		return err
	}
	if r.Batch = strings.TrimSpace(r.Batch); !batchName.MatchString(r.Batch) {
		return problem.InField(problem.Invalid, "batch", "must be the batch of a plan")
	}
	if r.Wave != nil && *r.Wave < 0 {
		return problem.InField(problem.Invalid, "wave", "must be 0 or more")
	}
	r.WaveTimeout = strings.ToLower(strings.ReplaceAll(r.WaveTimeout, " ", ""))
	_, err := parseTimeout(cmp.Or(r.WaveTimeout, defaultWaveTimeout))
	return err
}

func parseTimeout(text string) (time.Duration, error) {
	const longest = 40
	timeout, err := time.ParseDuration(text)
	if err != nil || timeout <= 0 || len(text) > longest {
		return 0, problem.InField(problem.Invalid, "waveTimeout", "must be a duration with a unit, such as 90s or 10m")
	}
	return timeout, nil
}
