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

// Lost is why a context of UntilLost has ended, if that is because the cluster stopped answering.
func Lost(ctx context.Context) error {
	if cause := context.Cause(ctx); problem.Is(cause, problem.ClusterUnavailable) {
		return cause
	}
	return nil
}

// Answers reports whether the API server is there at all.
func (c *Cluster) Answers(ctx context.Context) bool { return c.ping(ctx) == nil }

// ping takes any answer from the API server itself, even a refusal, as a sign of life.
func (c *Cluster) ping(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, probeTimeout)
	defer cancel()
	err := c.getPath(ctx, asKubeconfig, "/livez")
	if status, ok := errors.AsType[*apierrors.StatusError](err); ok && status.ErrStatus.Code < http.StatusBadGateway {
		return nil
	}
	return err
}
