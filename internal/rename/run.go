package rename

import (
	"context"
	"errors"
	"net"
	"net/http"
	"slices"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"berth/internal/i18n"
	"berth/internal/k8s"
	"berth/internal/problem"
)

const (
	// patience is how long one step may wait for Karmada before the rename stops.
	patience = 3 * time.Minute
	// settle is the pause between attempts at a step. It is also the time given to Karmada's caches
	// where nothing shows that they have seen a write.
	settle = time.Second
)

// A run carries a journal forward, or back, under the lock.
type run struct {
	*Renamer
	*journal
	// deadline ends the present step's patience.
	deadline time.Time
}

// A step brings the live state to its goal. It is called until it returns nil or an error that is neither
// a waiting nor transient.
type step struct {
	name       string
	title      i18n.Text
	do         func(*run, context.Context) error
	reversible bool
}

// waiting says what Karmada has still to do.
type waiting struct{ what i18n.Text }

func (w waiting) Error() string { return w.what.String() }

func (j *journal) steps() []step {
	if j.RollingBack {
		return rollbackSteps(j.From, j.To)
	}
	return renameSteps(j.From, j.To)
}

func (j *journal) position() int {
	return slices.IndexFunc(j.steps(), func(s step) bool { return s.name == j.Step })
}

func (r *run) proceed(ctx context.Context, pause bool) (*Rename, error) {
	steps := r.steps()[r.position():]
	for i, s := range steps {
		if pause && !s.reversible {
			return r.describe(Stopped), nil
		}
		// The intent is stored first, so that no rollback starts after a write that it cannot undo.
		previous := r.Step
		r.Step, r.Error, r.ErrorIn = s.name, "", nil
		if err := r.save(ctx); err != nil {
			r.Step = previous
			return nil, r.stop(ctx, steps[max(0, i-1)], err)
		}
		if err := r.persist(ctx, s); err != nil {
			return nil, r.stop(ctx, s, err)
		}
	}
	if err := r.closeJournal(ctx); err != nil {
		return nil, r.stop(ctx, steps[len(steps)-1], err)
	}
	if r.RollingBack {
		return r.describe(RolledBack), nil
	}
	return r.describe(Done), nil
}

func (r *run) persist(ctx context.Context, s step) error {
	r.deadline = time.Now().Add(patience)
	for {
		late := time.Now().After(r.deadline)
		err := s.do(r, ctx)
		wait, isWaiting := errors.AsType[waiting](err)
		switch {
		case isWaiting && late:
			return problem.New(problem.ClusterUnavailable, "Karmada took more than %d minutes. %s", int(patience.Minutes()), wait.what)
		case err == nil, late, !isWaiting && !transient(err):
			return err
		}
		if err := k8s.Sleep(ctx, settle); err != nil {
			return err
		}
	}
}

// stop records why a step failed, and says what can be done next.
func (r *run) stop(ctx context.Context, s step, cause error) error {
	if ctx.Err() != nil {
		cause = context.Cause(ctx)
	}
	why := problem.From(r.cluster.Explain(r.caller, cause))
	if r.stored == nil {
		return why
	}
	r.Error, r.ErrorIn = why.Msg.String(), why.Msg.Wordings()
	_ = r.save(ctx) // the caller is told either way

	var refusal *problem.Error
	switch {
	case r.RollingBack:
		refusal = problem.New(why.Reason, "The rollback stopped at the step %q; Karmada schedules nothing until it is sent again. %s", s.name, why.Msg)
	case s.reversible:
		refusal = problem.New(why.Reason, "The rename stopped at the step %q; Karmada schedules nothing until it is sent again or rolled back. %s", s.name, why.Msg)
	default:
		refusal = problem.New(why.Reason, "The rename stopped at the step %q, past the point of no return; Karmada schedules nothing until it is sent again. %s", s.name, why.Msg)
	}
	progress := r.describe(Stopped)
	progress.Msg, refusal.Data = why.Msg, progress
	return refusal.Because(cause)
}

// transient reports whether the same request may well succeed in a moment.
func transient(err error) bool {
	if status, ok := errors.AsType[*apierrors.StatusError](err); ok {
		code := status.ErrStatus.Code
		return code == http.StatusConflict || code == http.StatusGone || code == http.StatusTooManyRequests || code >= http.StatusInternalServerError
	}
	_, network := errors.AsType[net.Error](err)
	return network
}
