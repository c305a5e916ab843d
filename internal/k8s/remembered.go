package k8s

import (
	"context"
	"sync"
	"time"

	"github.com/hashicorp/golang-lru/v2/simplelru"
)

// An answer is the outcome of one fetch, which many may wait for. Its fields are set once done closes.
type answer[V any] struct {
	done    chan struct{}
	asked   time.Time
	keepFor time.Duration
	value   V
	err     error
}

// A fetcher gives a value and says how long it stays true.
type fetcher[V any] func(context.Context) (V, time.Duration, error)

// ask fetches in the background: the first to ask may give up while others still wait.
func ask[V any](ctx context.Context, fetch fetcher[V]) *answer[V] {
	a := &answer[V]{done: make(chan struct{}), asked: time.Now()}
	go func() {
		defer close(a.done)
		a.value, a.keepFor, a.err = fetch(context.WithoutCancel(ctx))
	}()
	return a
}

func (a *answer[V]) arrived() bool {
	select {
	case <-a.done:
		return true
	default:
		return false
	}
}

// spent counts from the question, not the reply, so that a slow cluster cannot stretch an answer's life.
func (a *answer[V]) spent() bool {
	return a == nil || a.arrived() && (a.err != nil || time.Since(a.asked) > a.keepFor)
}

func (a *answer[V]) wait(ctx context.Context) (V, error) {
	if !a.arrived() {
		select {
		case <-a.done:
		case <-ctx.Done():
			var none V
			return none, ctx.Err()
		}
	}
	return a.value, a.err
}

// remembered keeps a bounded number of answers, and fetches each one once however many ask at a time.
type remembered[K comparable, V any] struct {
	mu      sync.Mutex
	answers *simplelru.LRU[K, *answer[V]]
	// keep, if set, gives the copy of a key to store, or false for one that is not to be remembered.
	keep func(K) (K, bool)
}

func newRemembered[K comparable, V any](size int) *remembered[K, V] {
	answers, _ := simplelru.NewLRU[K, *answer[V]](size, nil) // fails only for a size below 1
	return &remembered[K, V]{answers: answers}
}

func (r *remembered[K, V]) get(ctx context.Context, key K, fetch fetcher[V]) (V, error) {
	r.mu.Lock()
	a, _ := r.answers.Get(key)
	if a.spent() {
		a = ask(ctx, fetch)
		worthKeeping := true
		if r.keep != nil {
			key, worthKeeping = r.keep(key)
		}
		if worthKeeping {
			r.answers.Add(key, a)
		}
	}
	r.mu.Unlock()
	return a.wait(ctx)
}

// recent keeps one answer, and can fall back on the one before it while a slow fetch is under way.
type recent[V any] struct {
	mu             sync.Mutex
	latest, former *answer[V]
}

// get waits for a fresh answer, but only until it is `patience` overdue if the former one will do.
func (r *recent[V]) get(ctx context.Context, fetch fetcher[V], patience time.Duration, willDo func(V) bool) (V, error) {
	r.mu.Lock()
	if r.latest.spent() {
		r.latest, r.former = ask(ctx, fetch), r.latest
	}
	latest, former := r.latest, r.former
	r.mu.Unlock()
	if !latest.arrived() && former != nil && former.err == nil && willDo(former.value) {
		select {
		case <-latest.done:
		case <-time.After(patience - time.Since(latest.asked)):
			return former.value, nil
		}
	}
	return latest.wait(ctx)
}
