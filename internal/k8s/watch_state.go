package k8s

import (
	"cmp"
	"context"
	"time"

	"berth/internal/problem"
)

// resumePatience is how long callers wait for an interrupted watch before they are told that it does not run.
const resumePatience = 3 * time.Second

// A watchState that is neither following nor has an error is listing.
type watchState struct {
	following bool
	err       *problem.Error
	// interrupted marks an error after which the watch resumes without a list.
	interrupted bool
	since       time.Time
	superseded  chan struct{}
}

func (s *watchState) failed() bool { return s.err != nil && !s.interrupted }

func (s *watchState) failedAs(reason problem.Reason) bool {
	return s.failed() && s.err.Reason == reason
}

// patience is how much longer an interrupted watch is waited for.
func (s *watchState) patience() time.Duration {
	if !s.interrupted {
		return 0
	}
	return resumePatience - time.Since(s.since)
}

func (w *Watch) enter(next watchState) {
	next.since, next.superseded = cmp.Or(next.since, time.Now()), make(chan struct{})
	close(w.state.Swap(&next).superseded)
}

func (w *Watch) follow() {
	w.logged = ""
	w.enter(watchState{following: true})
}

// interrupt notes that no stream is open. The error is nil until an attempt to open one has failed.
func (w *Watch) interrupt(err error) {
	next := watchState{interrupted: true, err: w.stillLoading()}
	if now := w.state.Load(); now.interrupted {
		next.since = now.since
	}
	if err != nil {
		next.err = w.report(err)
	}
	w.enter(next)
}

// fail notes an error after which the watch lists afresh.
func (w *Watch) fail(err error) {
	refusal := w.report(err)
	if refusal.Reason == problem.KindNotFound {
		w.cluster.kinds.learn(w.source.Resource.GroupVersion(), nil)
	}
	w.enter(watchState{err: refusal})
}

// report explains an error, and logs the first of each run.
func (w *Watch) report(err error) *problem.Error {
	c := w.cluster
	refusal := problem.From(c.Explain(asKubeconfig, err))
	if refusal.Reason != w.logged && c.ctx.Err() == nil {
		c.log.Info("not watching for now", "resource", w.source.Resource.GroupResource().String(), "namespace", w.source.Namespace, "why", refusal.Error())
	}
	w.logged = refusal.Reason
	return refusal
}

func (w *Watch) stillLoading() *problem.Error {
	refusal := problem.New(problem.ClusterUnavailable, "the %s of the cluster %q are still being loaded; try again shortly",
		w.source.Resource.Resource, w.cluster.name)
	refusal.Loading = true
	return refusal
}

// Healthy reports whether the sink holds the collection as it is now.
func (w *Watch) Healthy() bool {
	return w.state.Load().following && w.cluster.unreachable.Load() == nil
}

// Forbidden reports whether the kubeconfig lacks the right to list or to watch the collection.
// The watch starts by itself once that is granted.
func (w *Watch) Forbidden() bool { return w.state.Load().failedAs(problem.Forbidden) }

// Wait waits for a list that is under way, until ctx ends, and briefly for a broken watch to resume. It sends no request.
// It is nil if the watch is healthy; otherwise the reason is Forbidden, KindNotFound (the cluster has no such resource),
// TooManyRequests or ClusterUnavailable.
func (w *Watch) Wait(ctx context.Context) error {
	c := w.cluster
	for {
		state := w.state.Load()
		if down := c.unreachable.Load(); down != nil {
			return down
		}
		if state.following {
			return nil
		}
		if state.err != nil && state.patience() <= 0 {
			w.wanted.Store(true)
			return state.err
		}
		select {
		case <-state.superseded:
		case <-time.After(probeEvery / 4):
		case <-c.ctx.Done():
			return c.Explain(asKubeconfig, c.ctx.Err())
		case <-ctx.Done():
			return w.stillLoading().Because(ctx.Err())
		}
	}
}
