package bulk

import (
	"context"
	"math"
	"slices"
	"sync/atomic"
	"time"

	"berth/internal/i18n"
	"berth/internal/k8s"
	"berth/internal/kinds"
	"berth/internal/problem"
)

const (
	firstLook = 50 * time.Millisecond
	lookEvery = 500 * time.Millisecond
	// outagePatience lets an API server restart without the wave losing sight of its rollouts.
	outagePatience = 30 * time.Second
)

// await waits for a wave's rollouts, and reports whether they stalled.
// The wave has one clock: a rollout may be waiting for room that another is making.
func (j *Job) await(ctx context.Context, wave []int) (stalled bool) {
	var lastProgress atomic.Pointer[time.Time]
	lastProgress.Store(new(time.Now()))
	var watchers crew
	for _, i := range wave {
		if j.rows[i].State == Waiting {
			w := &watcher{Job: j, index: i, lastProgress: &lastProgress, best: math.MinInt}
			watchers.Go(func() { w.watch(ctx) })
		}
	}
	watchers.Wait()
	return slices.ContainsFunc(wave, func(i int) bool { return j.rows[i].State == Stalled })
}

// A watcher follows one rollout.
type watcher struct {
	*Job
	index        int
	lastProgress *atomic.Pointer[time.Time]
	// best is the highest score so far, so that a pod that keeps failing and recovering is no progress.
	best     int
	seen     string
	lastSeen time.Time
}

func (w *watcher) watch(ctx context.Context) {
	cluster := w.rows[w.index].Cluster
	w.lastSeen = time.Now()
	for pause := firstLook; w.rows[w.index].State == Waiting && k8s.Sleep(ctx, pause) == nil; pause = min(2*pause, lookEvery) {
		err := w.look(ctx)
		overdue := time.Since(*w.lastProgress.Load()) > w.timeout
		switch {
		case w.rows[w.index].State != Waiting || ctx.Err() != nil:
		case problem.Is(err, problem.NotFound):
			w.settle(NotAwaited, i18n.T("Not waited for: it has been deleted."))
		// A cache can go on answering for a cluster that hangs, so a stall is checked against the cluster too.
		case (overdue || time.Since(w.lastSeen) > outagePatience) && !w.alive(ctx, cluster):
			w.lane(cluster).giveUp()
			w.settle(NotAwaited, i18n.T("Not waited for: its cluster stopped answering during the rollout."))
		case overdue && err != nil:
			w.settle(Stalled, problem.From(err).Msg)
		case overdue:
			w.settle(Stalled, i18n.T("The rollout has stalled. %s", w.rows[w.index].Msg))
		}
	}
}

func (w *watcher) look(ctx context.Context) error {
	t := &w.tasks[w.index]
	view, err := w.editor.Open(ctx, w.caller, w.rows[w.index].Target, t.version)
	if err != nil {
		return err
	}
	if w.lastSeen = time.Now(); view.Version() == w.seen {
		return nil
	}
	object := view.Object()
	w.seen = view.Version()
	w.update(w.index, func(row *Row) {
		if !t.noticeRevert(row, object) {
			row.State, row.Msg = w.judge(object)
		}
	})
	return nil
}

func (w *watcher) judge(object *kinds.Object) (State, i18n.Text) {
	p := object.Progress()
	if !object.Observed() {
		return Waiting, i18n.T("Its controller has not taken up the change.")
	}
	// Each new pod, each old one gone, and each new one that becomes available raises the score.
	old := p.Current - p.Updated
	if score := p.Updated - 2*old + p.Available; score > w.best || p.Done {
		w.best = score
		w.lastProgress.Store(new(time.Now()))
	}
	msg := i18n.T("%d of %d pods are updated, and %d are available.", p.Updated, p.Replicas, p.Available)
	if p.Done {
		return Done, msg
	}
	return Waiting, msg
}

func (w *watcher) settle(state State, why i18n.Text) {
	w.update(w.index, func(row *Row) { row.State, row.Msg = state, why })
}
