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
	// busyPatience is how long one request outlasts a cluster's 429s.
	busyPatience = 2 * time.Minute
	// A call that gets no answer from a cluster that is alive, as when a connection is reset, is made again.
	maxResends     = 3
	resendPatience = 10 * time.Second
	// reconnectPatience is how long a cluster may refuse connections before it counts as down.
	reconnectPatience = time.Second
)

// A fleet is one request's way to its clusters. Each has its own lane, so that none holds up another.
type fleet struct {
	editor *editor.Editor
	caller k8s.Caller
	lanes  sync.Map // cluster name to *lane
}

type lane struct {
	sync.Mutex
	// down is set once the cluster has stopped answering. Its remaining targets then fail at once.
	down error
	// notBefore is when the cluster, after a 429, may be asked again.
	notBefore time.Time
}

func (s *Service) fleetFor(caller k8s.Caller) *fleet { return &fleet{editor: s.Editor, caller: caller} }

func (f *fleet) lane(cluster string) *lane {
	known, _ := f.lanes.LoadOrStore(cluster, &lane{})
	l, _ := known.(*lane)
	return l
}

// ask makes a call when its cluster is ready for one, and again if the cluster is only busy or the answer was lost.
// The call must be safe to repeat.
func ask[T any](ctx context.Context, f *fleet, cluster string, call func() (T, error)) (answer T, err error) {
	l := f.lane(cluster)
	for start, resends := time.Now(), 0; ; {
		if err = l.turn(ctx); err != nil {
			return answer, err
		}
		switch answer, err = call(); {
		case problem.Is(err, problem.TooManyRequests) && l.backOff(err).Sub(start) <= busyPatience:
		case !problem.Is(err, problem.ClusterUnavailable) || ctx.Err() != nil:
			return answer, err
		case !f.alive(ctx, cluster):
			l.giveUp()
			return answer, err
		case resends == maxResends || resends > 0 && time.Since(start) > resendPatience:
			return answer, err
		default:
			resends++
		}
	}
}

// alive tells a dead cluster from one that fails for a single object, as with a broken webhook.
func (f *fleet) alive(ctx context.Context, name string) bool {
	cluster, err := f.editor.Clusters.Cluster(f.caller, name)
	ctx = context.WithoutCancel(ctx)
	return err == nil && wait.PollUntilContextTimeout(ctx, reconnectPatience/10, reconnectPatience, true, func(context.Context) (bool, error) {
		return cluster.Answers(ctx), nil
	}) == nil
}

func (f *fleet) open(ctx context.Context, target editor.Target) (*editor.View, error) {
	return f.openAfter(ctx, target, "")
}

func (f *fleet) openAfter(ctx context.Context, target editor.Target, resourceVersion string) (*editor.View, error) {
	return ask(ctx, f, target.Cluster, func() (*editor.View, error) { return f.editor.Open(ctx, f.caller, target, resourceVersion) })
}

func (l *lane) turn(ctx context.Context) error {
	for {
		l.Lock()
		down, pause := l.down, time.Until(l.notBefore)
		l.Unlock()
		if down != nil || pause <= 0 {
			return down
		}
		if k8s.Sleep(ctx, wait.Jitter(pause, 0.2)) != nil {
			return ctx.Err()
		}
	}
}

func (l *lane) giveUp() {
	l.Lock()
	defer l.Unlock()
	l.down = problem.New(problem.ClusterUnavailable, "the cluster does not answer, so this target was left alone; try again once it is back")
}

// backOff holds the whole lane back for as long as the cluster asks, and says until when.
func (l *lane) backOff(busy error) time.Time {
	seconds, _ := apierrors.SuggestsClientDelay(busy)
	until := time.Now().Add(time.Duration(max(1, seconds)) * time.Second)
	l.Lock()
	defer l.Unlock()
	if until.After(l.notBefore) {
		l.notBefore = until.Add(-max(0, time.Until(until)-busyPatience))
	}
	return until
}
