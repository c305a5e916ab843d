package k8s

import (
	"context"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/hashicorp/golang-lru/v2/simplelru"
)

const (
	maxSweeps = 256
	// A sweep lasts longer the more it asks, so that keeping it fresh costs a few reviews a second at most.
	sweptForEach = 600 * time.Millisecond
	// LongestSweep is the longest that CanAmong remembers a refusal.
	LongestSweep = 10 * time.Minute
)

// A sweep holds one caller's answers to many reviews, which lapse together.
type sweep[Q comparable, A any] struct {
	// turn is held by the one request that fills in answers. Others wait for it, and then find theirs there.
	turn    chan struct{}
	answers map[Q]A
	// wanted is when each answer was last asked for. Namespaces come and go.
	wanted   map[Q]time.Time
	began    time.Time
	renewing bool
}

// sweeps keeps the sweeps of the latest callers. The zero value is empty.
type sweeps[Q comparable, A any] struct {
	mu       sync.Mutex
	byCaller *simplelru.LRU[identity, *sweep[Q, A]]
}

func (t *sweeps[Q, A]) of(caller Caller) *sweep[Q, A] {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.byCaller == nil {
		t.byCaller, _ = simplelru.NewLRU[identity, *sweep[Q, A]](maxSweeps, nil) // fails only for a size below 1
	}
	s, ok := t.byCaller.Get(caller.identity())
	if !ok {
		s = &sweep[Q, A]{turn: make(chan struct{}, 1)}
		t.byCaller.Add(caller.identity(), s)
	}
	return s
}

// get reviews the questions that are new, or all if the sweep is older than its lifetime or than maxAge.
// One that is half way through its lifetime is renewed in the background, until the context `until` ends.
func (s *sweep[Q, A]) get(ctx, until context.Context, questions []Q, maxAge time.Duration, review func(context.Context, Q) (A, error)) ([]A, error) {
	select {
	case s.turn <- struct{}{}:
		defer func() { <-s.turn }()
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	lifetime := min(max(reviewedFor, time.Duration(len(s.answers))*sweptForEach), LongestSweep)
	if age := time.Since(s.began); age > min(lifetime, maxAge) {
		s.answers, s.wanted, s.began = map[Q]A{}, map[Q]time.Time{}, time.Now()
	} else if age > lifetime/2 && !s.renewing {
		s.renewing = true
		maps.DeleteFunc(s.wanted, func(_ Q, last time.Time) bool { return time.Since(last) > lifetime })
		go s.renew(until, slices.Collect(maps.Keys(s.wanted)), review)
	}
	unasked, now := map[Q]bool{}, time.Now()
	for _, q := range questions {
		s.wanted[q] = now
		if _, asked := s.answers[q]; !asked {
			unasked[q] = true
		}
	}
	if err := reviewInto(ctx, s.answers, slices.Collect(maps.Keys(unasked)), review); err != nil {
		return nil, err
	}
	answers := make([]A, len(questions))
	for i, q := range questions {
		answers[i] = s.answers[q]
	}
	return answers, nil
}

func (s *sweep[Q, A]) renew(ctx context.Context, questions []Q, review func(context.Context, Q) (A, error)) {
	answers, began := map[Q]A{}, time.Now()
	err := reviewInto(ctx, answers, questions, review)
	s.turn <- struct{}{}
	defer func() { <-s.turn }()
	if s.renewing = false; err == nil && began.After(s.began) {
		s.answers, s.began = answers, began
	}
}

// reviewInto keeps what has been answered even if it fails, so that a caller who gives up and comes back goes on from there.
func reviewInto[Q comparable, A any](ctx context.Context, answers map[Q]A, questions []Q, review func(context.Context, Q) (A, error)) error {
	var mu sync.Mutex
	return reviewEach(len(questions), func(i int) error {
		answer, err := review(ctx, questions[i])
		if err == nil {
			mu.Lock()
			defer mu.Unlock()
			answers[questions[i]] = answer
		}
		return err
	})
}
