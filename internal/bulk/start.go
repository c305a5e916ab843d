package bulk

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"slices"
	"time"

	"berth/internal/i18n"
	"berth/internal/k8s"
	"berth/internal/patch"
	"berth/internal/problem"
	"berth/internal/store"
)

const (
	// lockTimeout lets a job that has been cancelled write its record.
	lockTimeout = 2 * time.Second
	lockEvery   = 100 * time.Millisecond
	keptJobs    = 20
)

// Start records a job and sets it going. If it fails, nothing has been written to any object.
// The job outlives ctx: it ends by itself, with Cancel, with the caller's session, or when Berth stops.
func (s *Service) Start(ctx context.Context, caller k8s.Caller, request JobRequest) (*Job, error) {
	if err := cmp.Or(request.check(), s.Editor.RefuseBatchIfReadOnly(ctx, caller, request.Batch)); err != nil {
		return nil, err
	}
	held, unlock, err := s.admit(ctx, caller, request)
	if err != nil {
		return nil, err
	}
	j := &Job{client: s.clientFor(caller), service: s, request: request, held: held, done: make(chan struct{})}
	defer func() {
		if j.cancel == nil {
			unlock()
		}
	}()
	if err := j.prepare(ctx); err != nil {
		return nil, err
	}
	j.launch(unlock)
	return j, nil
}

// admit counts the job and takes its batch's lock.
func (s *Service) admit(ctx context.Context, caller k8s.Caller, request JobRequest) (context.Context, func(), error) {
	claim := s.jobs.Claim(jobLimit, caller.Name())
	if !claim.Grow(1) {
		return nil, nil, problem.New(problem.TooManyRequests,
			"too many jobs are running: a user may have %d, and all users %d; wait for one to end, or cancel one", jobLimit.PerCaller, jobLimit.Total)
	}
	held, unlock, err := s.lock(ctx, request)
	if err != nil {
		claim.Release()
		return nil, nil, err
	}
	return held, func() { claim.Release(); unlock() }, nil
}

func (s *Service) lock(ctx context.Context, request JobRequest) (context.Context, func(), error) {
	deadline := time.Now().Add(lockTimeout)
	if len(request.Targets) > 0 {
		// A script sends its request again as soon as a replica dies, and cannot know when the lock runs out.
		deadline = deadline.Add(k8s.LeaseDuration)
	}
	for {
		held, unlock, err := s.Store.Lock(ctx, keyOf(request.Batch))
		switch {
		case err == nil:
			return held, unlock, nil
		case !errors.Is(err, store.ErrLocked):
			return nil, nil, notRecorded(err)
		case time.Now().After(deadline) || k8s.Sleep(ctx, lockEvery) != nil:
			return nil, nil, problem.New(problem.Conflict, "a job of this batch is running; wait for it to end, or cancel it")
		}
	}
}

func notRecorded(err error) error {
	return problem.New(problem.StoreUnavailable, "the batch's record cannot be written, so the job did not start: %s", err.Error()).Because(err)
}

func (j *Job) prepare(ctx context.Context) error {
	for _, step := range []func(context.Context) error{j.openRecord, j.selectTasks, j.preflight} {
		if err := step(ctx); err != nil {
			return err
		}
	}
	if !j.recorded {
		return nil
	}
	j.begin()
	j.markAhead(0, 1)
	if err := j.record.arrange(); err != nil {
		return err
	}
	if err := j.save(); err != nil {
		if j.first {
			_ = j.service.remove(j.held, j.record.header) // the store has just failed; what stays is never listed
		}
		return notRecorded(err)
	}
	return nil
}

// openRecord reads the batch's record or begins one, and settles the job's terms.
func (j *Job) openRecord(ctx context.Context) error {
	request := &j.request
	h, err := j.service.readHeader(ctx, request.Batch)
	if j.first = problem.Is(err, problem.NotFound) && request.Targets != nil; j.first {
		j.record, err = &record{header: header{
			Format: recordFormat, Batch: request.Batch, Time: time.Now().UTC(), User: j.caller.Name(), Reason: request.Reason,
		}}, nil
	} else if err == nil {
		j.record, err = j.service.readParts(ctx, h, nil)
	}
	if err != nil {
		return err
	}
	r := j.record
	if request.Action == Apply {
		if err := cmp.Or(r.takeEdits(request.Edits, request.Targets), j.checkOwnEditsAgainstRecord()); err != nil {
			return err
		}
		request.Reason = cmp.Or(request.Reason, r.Reason)
	}
	if request.Targets != nil {
		r.WaveSize, r.WaveTimeout = defaultWave, defaultWaveTimeout
	}
	r.WaveSize, r.WaveTimeout = *cmp.Or(request.Wave, &r.WaveSize), cmp.Or(request.WaveTimeout, r.WaveTimeout)
	j.timeout, err = parseTimeout(r.WaveTimeout)
	return err
}

func (r *record) takeEdits(edits []patch.Edit, targets []Row) error {
	switch {
	case r.edits == nil:
		if err := checkAllEdits(edits, targets); err != nil {
			return err
		}
		if r.edits, r.Summary = append([]patch.Edit{}, edits...), summarize(edits, targets); len(r.parts) > 0 {
			r.parts[0].dirty = true
		}
		if hasOwnEdits(targets) {
			r.Format = ownEditsFormat
		}
	case edits != nil && !sameEdits(edits, r.edits):
		return problem.InField(problem.Conflict, "edits", "differ from those that this batch was recorded with; make a new plan")
	}
	return nil
}

// begin puts the job into the header.
func (j *Job) begin() {
	r := j.record
	r.JobID, r.Action, r.State, r.Stopped, r.Msg = rand.Text(), j.request.Action, Running, "", i18n.Text{}
	r.Wave, r.Waves = 0, len(j.waves)
	r.Jobs = append(r.Jobs, JobStart{Action: r.Action, Time: time.Now().UTC().Truncate(time.Second), User: j.caller.Name(), Reason: j.request.Reason})
	if len(r.Jobs) > keptJobs {
		r.Jobs = slices.Delete(r.Jobs, 1, 2)
	}
}
