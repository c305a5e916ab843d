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

// busyPatience is how long one request outlasts a cluster's 429s.
const busyPatience = 2 * time.Minute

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

// ask makes a call when its cluster is ready for one, and again for as long as the cluster is only busy.
func ask[T any](ctx context.Context, f *fleet, cluster string, call func() (T, error)) (answer T, err error) {
	l := f.lane(cluster)
	for start := time.Now(); ; {
		if err = l.turn(ctx); err != nil {
			return answer, err
		}
		answer, err = call()
		if problem.Is(err, problem.ClusterUnavailable) && !f.alive(ctx, cluster) {
			l.giveUp()
		}
		if !problem.Is(err, problem.TooManyRequests) || l.backOff(err).Sub(start) > busyPatience {
			return answer, err
		}
	}
}

// alive tells a dead cluster from one that fails for a single object, as with a broken webhook.
func (f *fleet) alive(ctx context.Context, name string) bool {
	cluster, err := f.editor.Clusters.Cluster(f.caller, name)
	return err == nil && cluster.Answers(context.WithoutCancel(ctx))
}

func (f *fleet) open(ctx context.Context, target editor.Target) (*editor.View, error) {
	return ask(ctx, f, target.Cluster, func() (*editor.View, error) { return f.editor.Open(ctx, f.caller, target, "") })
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
	l.down = problem.New(problem.ClusterUnavailable, "the cluster does not answer, so this target was left alone; send the request again once it is back")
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
