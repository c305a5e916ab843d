// Package bulk makes one change to many workloads: it plans it, applies or undoes it in waves, or exports it.
//
// A batch has a record in the store, written before its first write. A job holds the batch's lock, and
// compares the record with the live objects, so any replica can resume or undo what another began.
package bulk

import (
	"log/slog"
	"sync"

	"github.com/duke-git/lancet/v2/slice"

	"berth/internal/editor"
	"berth/internal/i18n"
	"berth/internal/inventory"
	"berth/internal/managers"
	"berth/internal/patch"
	"berth/internal/problem"
	"berth/internal/quota"
	"berth/internal/store"
)

// MaxTargets is the most objects that one request, and one batch, may cover.
const MaxTargets = 5000

// jobLimit caps the jobs that one process runs at once.
var jobLimit = quota.Limit{PerCaller: 16, Total: 64}

// A Service runs bulk changes through the editor's one write path.
type Service struct {
	Editor    *editor.Editor
	Workloads *inventory.Workloads
	Store     store.Store
	Log       *slog.Logger
	// Stopping closes when Berth stops, which cancels every job.
	Stopping <-chan struct{}

	running sync.WaitGroup
	jobs    quota.Counter
}

// Wait returns when every job has ended and has written its record.
func (s *Service) Wait() { s.running.Wait() }

// Busy reports whether any job is running.
func (s *Service) Busy() bool { return s.jobs.Total() > 0 }

// An Outcome is what a plan would do to a target (change, unchanged, refused), or what a job did.
type Outcome string // @name BulkOutcome

// The outcomes.
const (
	WouldChange Outcome = "change" // @name Change
	Changed     Outcome = "changed"
	Unchanged   Outcome = "unchanged"
	Conflict    Outcome = "conflict"
	Refused     Outcome = "refused"
	NotStarted  Outcome = "notStarted"
)

// A State is what became of a target after its write.
type State string // @name BulkState

// The states.
const (
	Waiting    State = "waiting"
	Done       State = "done"
	Stalled    State = "stalled"
	NotAwaited State = "notAwaited"
	Reverted   State = "reverted"
)

// A Row is one target. Rows of any reply can be sent back as targets; only the name and the basis are needed.
type Row struct {
	editor.Target
	// From the plan. If the target's scheduling has changed since, it is a conflict.
	Basis string `json:"basis"`
	// Edits for this target alone, such as a finding's fix. They follow those of the request.
	Edits   []patch.Edit `json:"edits,omitzero"`
	Outcome Outcome      `json:"outcome"`
	// Why it is refused, stalled or not waited for.
	Msg          i18n.Text         `json:"msg"`
	Reason       problem.Reason    `json:"reason,omitzero"`
	Warnings     []problem.Warning `json:"warnings"`
	RestartsPods bool              `json:"restartsPods"`
	// The change evicts, preempts or loses pods, so the job needs confirmation. msg says why.
	NeedsConfirmation bool              `json:"needsConfirmation,omitzero"`
	ManagedBy         *managers.Manager `json:"managedBy,omitzero"`
	State             State             `json:"state,omitzero"`
	// With deleteStuckPods: what became of them.
	StuckPods *editor.StuckPods `json:"stuckPods,omitzero"`
	// It was left out with skip, and does not keep the batch incomplete.
	Skipped bool `json:"skipped,omitzero"`
} // @name BulkRow

// finished reports whether a row needs nothing more from a job.
func (r *Row) finished() bool {
	return r.Skipped || r.Outcome == Unchanged || r.Outcome == Changed && r.State != Waiting && r.State != Stalled
}

func (r *Row) refuse(err error) {
	refusal := problem.From(err)
	r.Outcome, r.Reason, r.Msg = Refused, refusal.Reason, refusal.Msg
}

// fail is refuse for a target that has a basis to be stale.
func (r *Row) fail(err error) {
	if r.refuse(err); r.Reason == problem.Conflict {
		r.Outcome = Conflict
	}
}

// fresh keeps of each row only what identifies the target and its state.
func fresh(targets []Row) []Row {
	return slice.Map(targets, func(_ int, row Row) Row { return Row{Target: row.Target, Basis: row.Basis, Outcome: NotStarted} })
}

// take records what the editor made of the target. The outcome is for a result that holds a change.
func (r *Row) take(result *editor.Result, outcome Outcome) {
	if r.Outcome = outcome; !result.Changed {
		r.Outcome = Unchanged
	}
	r.Warnings, r.RestartsPods, r.ManagedBy, r.StuckPods = result.Warnings, result.RestartsPods, result.ManagedBy(), result.StuckPods
}
