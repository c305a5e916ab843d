package k8s

import (
	"context"
	"errors"
	"io"
	"net/url"
	"strconv"
	"sync/atomic"
	"time"

	"k8s.io/apimachinery/pkg/util/wait"

	"berth/internal/problem"
)

const (
	// watchFor is short so that a stream which has silently died is noticed by its failure to end.
	watchFor     = 45 * time.Second
	firstBackoff = 200 * time.Millisecond
	maxBackoff   = 4 * time.Second
)

var errStalled = errors.New("the watch has stopped delivering changes")

// A Watch lists a collection and follows its changes. After any failure it lists afresh, so a sink
// that is healthy again has missed nothing.
type Watch struct {
	cluster *Cluster
	source  Collection
	feed    feed
	state   atomic.Pointer[watchState]
	abort   atomic.Pointer[context.CancelCauseFunc]
	// version is where to resume. It belongs to the watch's goroutine, which also calls the sink.
	version string
}

func newWatch(c *Cluster, source Collection, f feed) *Watch {
	w := &Watch{cluster: c, source: source, feed: f}
	w.state.Store(&watchState{superseded: make(chan struct{})})
	return w
}

func (w *Watch) start() {
	c := w.cluster
	c.watches.Store(w, nil)
	c.probing.Do(func() { c.background(c.probe) })
	c.background(func() { w.run(c.ctx) })
}

func (w *Watch) run(ctx context.Context) {
	for backoff := firstBackoff; ; backoff = min(2*backoff, maxBackoff) {
		began := time.Now()
		w.fail(w.attempt(ctx), backoff == firstBackoff)
		if time.Since(began) > watchFor {
			backoff = firstBackoff
		}
		for {
			if Sleep(ctx, wait.Jitter(backoff, 0.25)) != nil {
				return
			}
			// Asking is cheaper than listing everything only to be refused the watch again.
			if !w.Forbidden() || w.cluster.mayWatch(ctx, w.source) {
				break
			}
			backoff = 2 * maxBackoff
		}
	}
}

// attempt lists, then follows until something goes wrong.
func (w *Watch) attempt(ctx context.Context) (err error) {
	ctx, abort := context.WithCancelCause(ctx)
	defer abort(nil)
	w.abort.Store(&abort)
	w.enter(watchState{})
	w.feed.begin()
	if w.version, err = w.cluster.list(ctx, asKubeconfig, w.source, w.feed, pageTimeout); err != nil {
		return err
	}
	w.feed.synced()
	for err == nil {
		began := time.Now()
		err = w.follow(ctx)
		w.enter(watchState{})
		if err == nil && time.Since(began) < time.Second {
			err = io.ErrUnexpectedEOF
		}
	}
	return err
}

// follow delivers the events of one watch request. It is nil if the server ends it in good order.
func (w *Watch) follow(ctx context.Context) error {
	lasts := wait.Jitter(watchFor, 0.5)
	ctx, cancel := context.WithTimeout(ctx, lasts+requestTimeout)
	defer cancel()
	unanswered := time.AfterFunc(requestTimeout, cancel)
	resp, err := w.cluster.open(ctx, asKubeconfig, w.source.request(w.feed.accept, url.Values{
		"watch": {"true"}, "allowWatchBookmarks": {"true"},
		"resourceVersion": {w.version}, "timeoutSeconds": {strconv.Itoa(int(lasts.Seconds()))},
	}))
	if unanswered.Stop(); err != nil {
		return err
	}
	defer discard(resp.Body)
	w.enter(watchState{following: true})
	for next := readEvents(resp); ; {
		kind, it, err := next()
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err == nil {
			w.version, err = w.feed.handle(kind, it)
		}
		if err != nil {
			return err
		}
	}
}

func (w *Watch) fail(err error, news bool) {
	c := w.cluster
	refusal := problem.From(c.Explain(asKubeconfig, err))
	w.enter(watchState{err: refusal})
	if refusal.Reason == problem.KindNotFound {
		c.kinds.learn(w.source.Resource.GroupVersion(), nil)
	}
	if news && c.ctx.Err() == nil {
		c.log.Info("not watching for now", "resource", w.source.Resource.GroupResource().String(), "namespace", w.source.Namespace, "why", refusal.Error())
	}
}

// restart makes the watch list afresh.
func (w *Watch) restart() { (*w.abort.Load())(errStalled) }

// mayWatch reports whether the kubeconfig has the rights to keep a cache of source.
func (c *Cluster) mayWatch(ctx context.Context, source Collection) bool {
	for _, verb := range []string{"watch", "list"} {
		if allowed, _ := c.Can(ctx, asKubeconfig, source.Access(verb)); !allowed {
			return false
		}
	}
	return true
}
