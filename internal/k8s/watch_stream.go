package k8s

import (
	"cmp"
	"context"
	"errors"
	"io"
	"sync"
	"sync/atomic"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/apimachinery/pkg/watch"
)

// watchFor is short so that a stream which has silently died is noticed by its failure to end.
const watchFor = 45 * time.Second

// A Reflector lists after nearly any failure. These tell it what to do instead: a 429 is the one
// error after which it backs off and resumes, and any other ends a streamed list for a paged one.
var (
	errResume      = apierrors.NewTooManyRequests("the watch is to be resumed", 0)
	errRelist      = apierrors.NewResourceExpired("the watch cannot be resumed")
	errListInPages = apierrors.NewBadRequest("the list cannot be streamed")
)

// watch opens one watch request for the Reflector.
func (w *Watch) watch(ctx context.Context, options metav1.ListOptions) (watch.Interface, error) {
	if options.SendInitialEvents != nil {
		return w.streamList(ctx, options)
	}
	options.TimeoutSeconds = new(int64(wait.Jitter(watchFor, 0.5).Seconds()))
	s, err := w.open(ctx, options)
	switch {
	case versionExpired(err):
		w.enter(watchState{})
		return nil, errRelist
	case apierrors.IsForbidden(err), apierrors.IsNotFound(err):
		w.fail(err)
		return nil, err
	case err != nil:
		w.interrupt(err)
		return nil, errResume
	}
	if w.state.Load().patience() <= 0 && w.rewound(ctx, options.ResourceVersion) {
		s.Stop()
		w.enter(watchState{})
		return nil, errRelist
	}
	w.follow()
	return s, nil
}

func (w *Watch) streamList(ctx context.Context, options metav1.ListOptions) (watch.Interface, error) {
	if err := w.beginList(ctx, true); err != nil {
		return nil, err
	}
	options.ResourceVersion = "" // the newest, as a sink expects of a list
	s, err := w.open(ctx, options)
	if err != nil {
		return nil, errListInPages
	}
	return s, nil
}

func versionExpired(err error) bool { return apierrors.IsResourceExpired(err) || apierrors.IsGone(err) }

// rewound tells whether an outage has left the cluster older than the sink, as a restored backup does.
// The API server would accept a watch from that future version, and send nothing.
func (w *Watch) rewound(ctx context.Context, version string) bool {
	now, err := call(ctx, w.cluster, asKubeconfig, func(ctx context.Context, conn *connection) (metav1.ListInterface, error) {
		page, err := w.source.list(ctx, conn, w.feed.typed, metav1.ListOptions{Limit: 1})
		if err != nil {
			return nil, err
		}
		return meta.ListAccessor(page)
	})
	return err != nil || revision(now.GetResourceVersion()) < revision(version)
}

// restart makes the watch list afresh.
func (w *Watch) restart() { w.stream.Load().cancel(errRelist) }

// A stream passes the events of one watch request to the Reflector, and chooses what follows its end.
type stream struct {
	*watch.ProxyWatcher
	events  chan watch.Event
	cancel  context.CancelCauseFunc
	relists atomic.Bool
	stop    func()
}

func (s *stream) Stop() { s.stop() }

func (w *Watch) open(ctx context.Context, options metav1.ListOptions) (*stream, error) {
	conn, err := w.cluster.connect()
	if err != nil {
		return nil, err
	}
	ctx, cancel := context.WithCancelCause(withCaller(ctx, asKubeconfig))
	deadline := time.AfterFunc(requestTimeout, func() { cancel(context.DeadlineExceeded) })
	source, err := w.source.watch(ctx, conn, w.feed.typed, options)
	if _, opened := source.(*watch.StreamWatcher); !opened {
		deadline.Stop()
		cancel(nil)
		// For a request that got no answer, client-go gives an empty watch and no error.
		return nil, cmp.Or(err, io.ErrUnexpectedEOF)
	}
	s := &stream{events: make(chan watch.Event), cancel: cancel}
	s.ProxyWatcher = watch.NewProxyWatcher(s.events)
	s.stop = sync.OnceFunc(func() {
		s.ProxyWatcher.Stop()
		cancel(nil)
		if w.streaming || s.relists.Load() {
			w.enter(watchState{})
		} else {
			w.interrupt(nil)
		}
	})
	w.stream.Store(s)
	go func() {
		defer close(s.events)
		defer deadline.Stop()
		defer source.Stop()
		if next := s.forward(ctx, source, deadline, options.SendInitialEvents != nil); next != nil {
			s.relists.Store(next != errResume)
			s.send(watch.Event{Type: watch.Error, Object: &next.ErrStatus})
		}
	}()
	return s, nil
}

// forward gives what the Reflector is to do next, or nil to resume at once.
func (s *stream) forward(ctx context.Context, source watch.Interface, deadline *time.Timer, listing bool) *apierrors.StatusError {
	began := time.Now()
	if !listing {
		deadline.Reset(2 * watchFor)
	}
	var failure error
	for event := range source.ResultChan() {
		if event.Type == watch.Error {
			failure = apierrors.FromObject(event.Object)
			break
		}
		// Until the list ends, the Reflector would keep a deletion from the sink.
		if listing && event.Type == watch.Deleted || !s.send(event) {
			break
		}
		if listing {
			deadline.Reset(requestTimeout)
			if listing = !endsList(event); !listing {
				began = time.Now()
				deadline.Reset(2 * watchFor)
			}
		}
	}
	switch {
	case listing:
		return errListInPages
	case versionExpired(failure), errors.Is(context.Cause(ctx), errRelist):
		return errRelist
	case time.Since(began) < 2*time.Second: // the Reflector would list after a stream that ended within one
		return errResume
	}
	return nil
}

func (s *stream) send(event watch.Event) bool {
	select {
	case s.events <- event:
		return true
	case <-s.StopChan():
		return false
	}
}

func endsList(event watch.Event) bool {
	mark, ok := event.Object.(metav1.Object)
	return ok && event.Type == watch.Bookmark && mark.GetAnnotations()[metav1.InitialEventsAnnotationKey] == "true"
}
