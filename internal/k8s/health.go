package k8s

import (
	"context"
	"errors"
	"net/http"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"berth/internal/problem"
)

const (
	probeEvery   = 2 * time.Second
	probeTimeout = 4 * time.Second
)

// A watchState that is neither following nor failed is listing, or between two watch requests.
type watchState struct {
	following  bool
	err        *problem.Error
	superseded chan struct{}
}

func (w *Watch) enter(next watchState) {
	next.superseded = make(chan struct{})
	close(w.state.Swap(&next).superseded)
}

// Healthy reports whether the sink holds the collection as it is now.
func (w *Watch) Healthy() bool {
	return w.state.Load().following && w.cluster.unreachable.Load() == nil
}

// Forbidden reports whether the kubeconfig lacks the right to list or to watch the collection.
// The watch starts by itself once that is granted.
func (w *Watch) Forbidden() bool {
	err := w.state.Load().err
	return err != nil && err.Reason == problem.Forbidden
}

func (w *Watch) running() bool { return w.state.Load().err == nil }

// Wait waits for a list that is under way, until ctx ends. It is nil if the watch is healthy; otherwise
// the reason is Forbidden, KindNotFound (the cluster has no such resource) or ClusterUnavailable.
func (w *Watch) Wait(ctx context.Context) error {
	c := w.cluster
	for {
		state := w.state.Load()
		if down := c.unreachable.Load(); down != nil {
			return down
		}
		if state.err != nil {
			return state.err
		}
		if state.following {
			return nil
		}
		select {
		case <-state.superseded:
		case <-time.After(probeEvery / 4):
		case <-c.ctx.Done():
			return c.Explain(asKubeconfig, c.ctx.Err())
		case <-ctx.Done():
			return problem.New(problem.ClusterUnavailable, "the %s of the cluster %q are still being loaded; try again shortly",
				w.source.Resource.Resource, c.name).Because(ctx.Err())
		}
	}
}

// probe notices a server that hangs, which to a watch looks like one where nothing changes.
func (c *Cluster) probe() {
	for Sleep(c.ctx, probeEvery) == nil {
		err := c.ping(c.ctx)
		if err != nil {
			c.lose(problem.From(c.Explain(asKubeconfig, err)))
		} else if c.unreachable.Load() != nil && Sleep(c.ctx, probeEvery/2) == nil {
			// The pause lets the watches deliver what they had held up.
			c.unreachable.Store(nil)
		}
	}
}

func (c *Cluster) lose(why *problem.Error) {
	if c.unreachable.Swap(why) == nil {
		for cancel := range c.dependents.Range {
			(*cancel.(*context.CancelCauseFunc))(why)
		}
	}
}

// UntilLost gives a context that ends, with a ClusterUnavailable cause, if the cluster stops answering.
// It is for work that goes on past failed calls, and would wait for each in turn.
func (c *Cluster) UntilLost(ctx context.Context) (context.Context, context.CancelFunc) {
	ctx, cancel := context.WithCancelCause(ctx)
	c.dependents.Store(&cancel, nil)
	return ctx, func() {
		c.dependents.Delete(&cancel)
		cancel(nil)
	}
}

// Answers reports whether the API server is there at all.
func (c *Cluster) Answers(ctx context.Context) bool { return c.ping(ctx) == nil }

// ping takes any answer from the API server itself, even a refusal, as a sign of life.
func (c *Cluster) ping(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, probeTimeout)
	defer cancel()
	_, _, err := c.fetch(ctx, asKubeconfig, request{path: "/livez", accept: "*/*"})
	if status, ok := errors.AsType[*apierrors.StatusError](err); ok && status.ErrStatus.Code < http.StatusBadGateway {
		return nil
	}
	return err
}
