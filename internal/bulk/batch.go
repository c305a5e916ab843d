package bulk

import (
	"cmp"
	"context"
	"reflect"
	"slices"
	"strings"
	"time"

	"github.com/duke-git/lancet/v2/slice"

	"berth/internal/async"
	"berth/internal/i18n"
	"berth/internal/k8s"
	"berth/internal/patch"
	"berth/internal/problem"
)

const (
	followEvery = 250 * time.Millisecond
	// revertTimeout bounds the look at the live objects, without which a batch is shown as it was recorded.
	revertTimeout = 2 * time.Second
	// cancelTimeout outlasts a write under way.
	cancelTimeout = 20 * time.Second
)

// A Batch is a record, as far as the caller may see its targets.
type Batch struct {
	Summary
	// Those for every target. Empty if each row has its own, if only the batch's undo is recorded, or if they are withheld from the caller.
	Edits []patch.Edit `json:"edits" validate:"required"`
	Rows  []Row        `json:"rows" validate:"required"`
	// The number of rows left out, because the caller may not get their objects or their cluster is down.
	Hidden int `json:"hidden" validate:"required"`
	// The caller may patch some of its targets, and so may resume or undo it.
	MayWrite bool `json:"mayWrite" validate:"required"`
	// The first job and the latest ones, oldest first.
	Jobs []JobStart `json:"jobs" validate:"required"`
	// The terms of the latest job.
	Wave        int    `json:"wave" validate:"required"`
	WaveTimeout string `json:"waveTimeout" validate:"required"`
	// Why the latest job ended early, if it did.
	Stopped string    `json:"stopped,omitzero" enums:"stalled,cancelled,interrupted"`
	Msg     i18n.Text `json:"msg,omitzero"`
} // @name Batch

// A Reader reads one batch for one caller, again and again.
type Reader struct {
	service *Service
	caller  k8s.Caller
	id      string
	record  *record
	visible []*item
	// withheld is by the index of visible.
	withheld []bool
	// told holds the rows as Progress last gave them.
	told []Row
}

// Open reads a batch's record. It is NotFound if the caller may see none of its targets.
func (s *Service) Open(ctx context.Context, caller k8s.Caller, batch string) (*Reader, error) {
	r := &Reader{service: s, caller: caller, id: strings.TrimSpace(batch)}
	return r, r.read(ctx)
}

func (r *Reader) reviewer() *reviewer { return &reviewer{client: r.service.clientFor(r.caller)} }

func (r *Reader) read(ctx context.Context) error {
	h, err := r.service.readHeader(ctx, r.id)
	if err == nil {
		h, err = r.service.confirmRunning(ctx, h)
	}
	if err != nil || r.record != nil && reflect.DeepEqual(h, r.record.header) {
		return err
	}
	if r.record, err = r.service.readParts(ctx, h, r.record); err != nil {
		return err
	}
	rights := r.reviewer()
	if r.visible = rights.visible(ctx, r.record.items); len(r.visible) == 0 {
		return cmp.Or(interrupted(ctx), noSuchBatch(r.id))
	}
	r.withheld = async.Map(r.visible, maxInFlight, func(it *item) bool { return rights.withholds(ctx, it, r.record.Action) })
	return nil
}

// Running reports whether a job of the batch ran when it was last read.
func (r *Reader) Running() bool { return r.record.State == Running }

// Next waits a moment, and reads the record again.
func (r *Reader) Next(ctx context.Context) error {
	if err := k8s.Sleep(ctx, followEvery); err != nil {
		return err
	}
	return r.read(ctx)
}

func (r *Reader) rows() []Row {
	return slice.Map(r.visible, func(i int, it *item) Row { return it.rowFor(r.record.Action).shown(r.withheld[i]) })
}

// Progress tells what has changed since it was last called. The first has every row.
func (r *Reader) Progress() Progress {
	rows := r.rows()
	progress := Progress{Wave: r.record.Wave, Waves: r.record.Waves, Total: len(rows)}
	for i, row := range rows {
		if row.settled() {
			progress.Settled++
		}
		if i >= len(r.told) || !reflect.DeepEqual(row, r.told[i]) {
			progress.Updates = append(progress.Updates, Update{i, row})
		}
	}
	r.told = rows
	return progress
}

// Batch describes the batch. Unless a job runs, it also says what the objects show and the record does not.
func (r *Reader) Batch(ctx context.Context) *Batch {
	h, rights := r.record.header, r.reviewer()
	b := &Batch{
		Summary: h.summary(), Edits: r.record.edits, Rows: r.rows(), Hidden: len(r.record.items) - len(r.visible),
		Jobs: h.Jobs, Wave: h.WaveSize, WaveTimeout: h.WaveTimeout, Stopped: h.Stopped, Msg: h.Msg,
		MayWrite: !r.service.Editor.ReadOnly && slices.ContainsFunc(rights.rightsTo(ctx, "patch", r.visible), func(r right) bool { return r != denied }),
	}
	if !r.Running() {
		ctx, cancel := context.WithTimeout(ctx, revertTimeout)
		defer cancel()
		each(ctx, b.Rows, indexesOf(b.Rows), func(i int) { r.refresh(ctx, rights.client, r.visible[i], &b.Rows[i]) })
	}
	for _, row := range b.Rows {
		b.includeRow(row)
	}
	if rights.withholdEdits(ctx, &b.Summary) {
		b.Edits = nil
	}
	return b
}

// refresh finds a write that has been reverted since, and one that was stored though its job never heard so.
func (r *Reader) refresh(ctx context.Context, c *client, it *item, row *Row) {
	action := r.record.Action
	if action == Apply && it.undone() || row.Outcome != Changed && (action == Undo || !it.Unconfirmed) {
		return
	}
	object := c.changedSince(ctx, it)
	if object == nil {
		return
	}
	if row.Outcome != Changed {
		if _, stored := it.appliedTo(object, r.id, true); !stored {
			return
		}
		row.Outcome, row.Reason, row.Msg = Changed, "", i18n.Text{}
	}
	it.noticeRevert(row, action, object)
}

// Cancel stops a batch's job, on whichever replica it runs, and waits for that. With no job running it does nothing.
func (s *Service) Cancel(ctx context.Context, caller k8s.Caller, batch string) (*Batch, error) {
	if err := s.Editor.RefuseIfReadOnly(); err != nil {
		return nil, err
	}
	r, err := s.Open(ctx, caller, batch)
	if err != nil {
		return nil, err
	}
	// Whoever may patch one target may stop the job: it writes nothing, and can be resumed.
	if !r.Batch(ctx).MayWrite {
		return nil, problem.New(problem.Forbidden, "you may not patch any target of this batch")
	}
	job := r.record.JobID
	if r.Running() {
		if err := s.Store.Put(ctx, cancelKey(r.id), encode(cancellation{recordFormat, job, caller.Name()})); err != nil {
			return nil, problem.New(problem.StoreUnavailable, "the job cannot be told to stop: %s", err.Error()).Because(err)
		}
		s.Log.Info("bulk job cancelled", "user", caller.Name(), "batch", r.id)
	}
	for asked := time.Now(); r.Running() && r.record.JobID == job && time.Since(asked) < cancelTimeout; {
		if err := r.Next(ctx); err != nil {
			return nil, err
		}
	}
	return r.Batch(ctx), nil
}
