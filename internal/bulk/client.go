package bulk

import (
	"context"
	"sync"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/util/wait"

	"berth/internal/editor"
	"berth/internal/k8s"
	"berth/internal/problem"
)

const (
	// busyTimeout is how long one request outlasts a cluster's 429s.
	busyTimeout = 2 * time.Minute
	// A call that gets no answer from a cluster that is alive, as when a connection is reset, is made again.
	maxResends    = 3
	resendTimeout = 10 * time.Second
	// reconnectTimeout is how long a cluster may refuse connections before it counts as down.
	reconnectTimeout = time.Second
)

// A client makes one request's calls to its clusters. Each cluster has its own backoff, so that none holds up another.
type client struct {
	editor   *editor.Editor
	caller   k8s.Caller
	backoffs sync.Map // cluster name to *backoff
}

type backoff struct {
	sync.Mutex
	// down is set once the cluster has stopped answering. Its remaining targets then fail at once.
	down error
	// notBefore is when the cluster, after a 429, may be asked again.
	notBefore time.Time
}

func (s *Service) clientFor(caller k8s.Caller) *client {
	return &client{editor: s.Editor, caller: caller}
}

func (c *client) backoff(cluster string) *backoff {
	known, _ := c.backoffs.LoadOrStore(cluster, &backoff{})
	b, _ := known.(*backoff)
	return b
}

// withRetry makes a call when its cluster is ready for one, and again if the cluster is only busy or the answer was lost.
// The call must be safe to repeat.
func withRetry[T any](ctx context.Context, c *client, cluster string, call func() (T, error)) (answer T, err error) {
	b := c.backoff(cluster)
	for start, resends := time.Now(), 0; ; {
		if err = b.wait(ctx); err != nil {
			return answer, err
		}
		switch answer, err = call(); {
		case problem.Is(err, problem.TooManyRequests) && b.extend(err).Sub(start) <= busyTimeout:
		case !problem.Is(err, problem.ClusterUnavailable) || ctx.Err() != nil:
			return answer, err
		case !c.alive(ctx, cluster):
			b.markDown()
			return answer, err
		case resends == maxResends || resends > 0 && time.Since(start) > resendTimeout:
			return answer, err
		default:
			resends++
		}
	}
}

// alive tells a dead cluster from one that fails for a single object, as with a broken webhook.
func (c *client) alive(ctx context.Context, name string) bool {
	cluster, err := c.editor.Clusters.Cluster(c.caller, name)
	ctx = context.WithoutCancel(ctx)
	return err == nil && wait.PollUntilContextTimeout(ctx, reconnectTimeout/10, reconnectTimeout, true, func(context.Context) (bool, error) {
		return cluster.Answers(ctx), nil
	}) == nil
}

func (c *client) open(ctx context.Context, target editor.Target) (*editor.View, error) {
	return c.openAfter(ctx, target, "")
}

func (c *client) openAfter(ctx context.Context, target editor.Target, resourceVersion string) (*editor.View, error) {
	return withRetry(ctx, c, target.Cluster, func() (*editor.View, error) { return c.editor.Open(ctx, c.caller, target, resourceVersion) })
}

func (b *backoff) wait(ctx context.Context) error {
	for {
		b.Lock()
		down, pause := b.down, time.Until(b.notBefore)
		b.Unlock()
		if down != nil || pause <= 0 {
			return down
		}
		if k8s.Sleep(ctx, wait.Jitter(pause, 0.2)) != nil {
			return ctx.Err()
		}
	}
}

func (b *backoff) markDown() {
	b.Lock()
	defer b.Unlock()
	b.down = problem.New(problem.ClusterUnavailable, "the cluster does not answer, so this target was left alone; try again once it is back")
}

// extend holds all calls back for as long as the cluster asks, and says until when.
func (b *backoff) extend(busy error) time.Time {
	seconds, _ := apierrors.SuggestsClientDelay(busy)
	until := time.Now().Add(time.Duration(max(1, seconds)) * time.Second)
	b.Lock()
	defer b.Unlock()
	if until.After(b.notBefore) {
		b.notBefore = until.Add(-max(0, time.Until(until)-busyTimeout))
	}
	return until
}
