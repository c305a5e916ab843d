package k8s

import (
	"context"
	"math"
	"sync/atomic"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/tools/cache"
	"k8s.io/klog/v2"

	"berth/internal/problem"
)

const (
	// pageTimeout is for the lists that fill caches, which nobody need wait for.
	pageTimeout = time.Minute
	// rightsEvery is how often a watch that was refused asks whether it would be now.
	rightsEvery = 8 * time.Second
	// An absent kind is looked up this often while callers ask for it, and that seldom while none does.
	wantedEvery, unwantedEvery = 2 * time.Second, time.Minute
)

// A Watch keeps a sink up to date through a Reflector. A broken one resumes from its last version and lists
// only if that has expired, so a sink that is healthy again has missed nothing.
type Watch struct {
	cluster *Cluster
	source  Collection
	feed    feed
	state   atomic.Pointer[watchState]
	stream  atomic.Pointer[stream]
	// wanted says that a caller has been told that the kind is absent.
	wanted atomic.Bool

	// The rest belongs to the Reflector's goroutine.
	listVersion string
	streaming   bool
	logged      problem.Reason
}

// StartWatch keeps a sink up to date with a collection, as the kubeconfig, until the Cluster ends.
// It returns at once. Built-in types travel as protobuf.
func StartWatch[T any, P Versioned[T]](c *Cluster, source Collection, sink Sink[P]) *Watch {
	w := newWatch(c, source, feedOf(sink))
	w.start()
	return w
}

func newWatch(c *Cluster, source Collection, f feed) *Watch {
	w := &Watch{cluster: c, source: source, feed: f}
	w.state.Store(&watchState{superseded: make(chan struct{})})
	return w
}

func (w *Watch) start() {
	c := w.cluster
	reflector := cache.NewReflectorWithOptions(&cache.ListWatch{ListWithContextFunc: w.list, WatchFuncWithContext: w.watch}, nil, sinkStore{w},
		cache.ReflectorOptions{
			Name:    w.source.Resource.String(),
			Backoff: &wait.Backoff{Duration: 20 * time.Millisecond, Factor: 2, Jitter: 0.25, Cap: 4 * time.Second, Steps: math.MaxInt},
		})
	c.watches.Store(w, nil)
	c.probing.Do(func() { c.background(c.probe) })
	c.background(func() { reflector.RunWithContext(klog.NewContext(c.ctx, klog.Logger{})) }) // see report for what is logged
}

// list is for a server that cannot stream. The sink takes each page, so the Reflector gets a version and no items.
func (w *Watch) list(ctx context.Context, _ metav1.ListOptions) (runtime.Object, error) {
	if err := w.beginList(ctx, false); err != nil {
		return nil, err
	}
	version, err := w.cluster.list(ctx, asKubeconfig, w.source, w.feed, pageTimeout)
	if err != nil {
		w.fail(err)
	}
	return &metav1.List{ListMeta: metav1.ListMeta{ResourceVersion: version}}, err
}

// beginList holds a list back while it is bound to fail as the last one did.
func (w *Watch) beginList(ctx context.Context, streaming bool) error {
	// Asking is cheaper than listing everything only to be refused the watch again.
	for w.Forbidden() && !w.cluster.mayWatch(ctx, w.source) {
		if err := Sleep(ctx, wait.Jitter(rightsEvery, 0.25)); err != nil {
			return err
		}
	}
	if w.state.Load().failedAs(problem.KindNotFound) {
		if err := w.awaitServed(ctx); err != nil {
			return err
		}
	}
	w.streaming = streaming
	w.enter(watchState{})
	w.feed.begin()
	return nil
}

// awaitServed waits until discovery has the resource. Mostly another request's discovery tells, at no cost.
func (w *Watch) awaitServed(ctx context.Context) error {
	gv, asked := w.source.Resource.GroupVersion(), time.Now()
	return wait.PollUntilContextCancel(ctx, wantedEvery/4, true, func(ctx context.Context) (bool, error) {
		if since := time.Since(asked); since > unwantedEvery || since > wantedEvery && w.wanted.Swap(false) {
			_, asked = w.cluster.refresh(ctx, asKubeconfig, gv), time.Now() // after a failure it is asked again later
		}
		_, served := w.cluster.kinds.find(gv, w.source.Resource.Resource)
		return served, nil
	})
}

// mayWatch reports whether the kubeconfig has the rights to keep a cache of source.
func (c *Cluster) mayWatch(ctx context.Context, source Collection) bool {
	for _, verb := range []string{"watch", "list"} {
		if allowed, _ := c.Can(ctx, asKubeconfig, source.Access(verb)); !allowed {
			return false
		}
	}
	return true
}

// sinkStore is the Reflector's store. It keeps nothing: the sink's index is the only copy of the collection.
type sinkStore struct{ *Watch }

var _ cache.TransformingStore = sinkStore{}

func (s sinkStore) Add(obj any) error    { return s.feed.upsert(obj) }
func (s sinkStore) Update(obj any) error { return s.feed.upsert(obj) }
func (s sinkStore) Delete(obj any) error { return s.feed.delete(obj) }
func (s sinkStore) Resync() error        { return nil }

// Transformer passes on each object of a streamed list as it arrives, and leaves the Reflector a blank to collect.
func (s sinkStore) Transformer() cache.TransformFunc {
	blank := &metav1.PartialObjectMetadata{}
	return func(obj any) (any, error) { return blank, s.feed.upsert(obj) }
}

// Replace ends a list, whose objects the sink has had already.
func (s sinkStore) Replace(_ []any, version string) error {
	s.listVersion = version
	s.feed.synced()
	if s.streaming {
		s.streaming = false
		s.follow()
	} else {
		s.interrupt(nil)
	}
	return nil
}
