package k8s

import (
	"context"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"
)

const roundTrip = 50 * time.Millisecond

// A fakeRight is reviewed on the fake clock of a synctest bubble.
type fakeRight struct {
	table   *remembered[string, bool]
	renewal renewal[bool]
	revoked atomic.Bool
	reviews atomic.Int64
}

func newFakeRight(t *testing.T, keepWarm time.Duration) *fakeRight {
	return &fakeRight{
		table:   newRemembered[string, bool](8),
		renewal: renewal[bool]{t.Context(), func(bool) time.Duration { return renewReviewAt }, keepWarm},
	}
}

func (f *fakeRight) use(t *testing.T) (allowed, waited bool) {
	t.Helper()
	began := time.Now()
	allowed, err := f.table.get(t.Context(), "right", func(ctx context.Context) (bool, time.Duration, error) {
		f.reviews.Add(1)
		allowed := !f.revoked.Load()
		return allowed, reviewedFor, Sleep(ctx, roundTrip)
	}, f.renewal)
	must(t, err)
	return allowed, time.Since(began) > 0
}

func TestAnAnswerInUseIsNeverWaitedForAndNeverOutlivesItsTime(t *testing.T) {
	for _, pause := range []time.Duration{30 * time.Millisecond, 900 * time.Millisecond, 2 * time.Second, 3900 * time.Millisecond} {
		synctest.Test(t, func(t *testing.T) {
			right := newFakeRight(t, 0)
			right.use(t)
			for began := time.Now(); time.Since(began) < time.Minute; {
				time.Sleep(pause)
				if _, waited := right.use(t); waited {
					t.Fatalf("with pauses of %s, a use waits after %s", pause, time.Since(began))
				}
			}
			if n := right.reviews.Load(); n > 17 {
				t.Errorf("with pauses of %s, a minute takes %d reviews", pause, n)
			}
			right.revoked.Store(true)
			for revoked, allowed := time.Now(), true; allowed; {
				time.Sleep(pause)
				if allowed, _ = right.use(t); allowed && time.Since(revoked) > reviewedFor {
					t.Fatalf("with pauses of %s, a revoked right lasts %s", pause, time.Since(revoked))
				}
			}
			time.Sleep(reviewedFor)
		})
	}
}

func TestRenewingEndsWithUse(t *testing.T) {
	for keepWarm, want := range map[time.Duration]int64{0: 1, time.Minute: 16} {
		synctest.Test(t, func(t *testing.T) {
			right := newFakeRight(t, keepWarm)
			right.use(t)
			right.use(t)
			time.Sleep(time.Hour)
			if n := right.reviews.Load(); n != want {
				t.Errorf("kept warm for %s, one burst takes %d reviews, want %d", keepWarm, n, want)
			}
			if !right.table.last("right") {
				t.Error("the last answer is forgotten")
			}
		})
	}
}

func TestAnAnswerKeptWarmIsReadyAfterQuiet(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		right := newFakeRight(t, 2*time.Minute)
		right.use(t)
		right.revoked.Store(true)
		time.Sleep(90 * time.Second)
		if allowed, waited := right.use(t); allowed || waited {
			t.Errorf("allowed: %t, waited: %t", allowed, waited)
		}
	})
}
