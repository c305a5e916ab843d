package auth

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"os"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/golang-jwt/jwt/v5"

	"berth/internal/config"
	"berth/internal/k8s"
	"berth/internal/problem"
	"berth/internal/store"
)

// A flakyStore counts its reads, and fails while it has an error.
type flakyStore struct {
	store.Files
	err   atomic.Pointer[error]
	reads atomic.Int32
}

func (s *flakyStore) List(ctx context.Context, collection string) ([]store.Item, error) {
	s.reads.Add(1)
	if err := s.err.Load(); err != nil {
		return nil, *err
	}
	return s.Files.List(ctx, collection)
}

func (s *flakyStore) Put(ctx context.Context, key store.Key, data []byte) error {
	if err := s.err.Load(); err != nil {
		return *err
	}
	return s.Files.Put(ctx, key, data)
}

// withReplicas runs a test on a fake clock. Each call of start gives a Service that follows the same store.
func withReplicas(t *testing.T, test func(t *testing.T, records *flakyStore, start func() *Service)) {
	synctest.Test(t, func(t *testing.T) {
		records, quiet := &flakyStore{Files: store.Files(t.TempDir())}, slog.New(slog.DiscardHandler)
		test(t, records, func() *Service {
			s := New(testKey, must(config.Open("", quiet)), nil, records)
			s.FollowSignOuts(t.Context(), quiet)
			return s
		})
	})
}

func after(d time.Duration) {
	time.Sleep(d)
	synctest.Wait()
}

func annsToken(s *Service) string { return must(s.Issue(k8s.Caller{User: "ann"}, time.Hour)).Token }

func signOutAt(t *testing.T, s *Service, token string) error {
	return s.SignOut(t.Context(), must(s.Verify(token)))
}

func TestASignOutEndsOneTokenOnEveryReplica(t *testing.T) {
	withReplicas(t, func(t *testing.T, records *flakyStore, start func() *Service) {
		one, other := start(), start()
		ended, kept := annsToken(one), annsToken(one)
		reads := records.reads.Load()
		must(other.Verify(ended))
		if records.reads.Load() != reads {
			t.Error("checking a token read the store")
		}
		if err := signOutAt(t, one, ended); err != nil {
			t.Fatal(err)
		}
		wantWords(t, errOf(one.Verify(ended)), "signed out")
		wantWords(t, errOf(start().Verify(ended)), "signed out")
		after(10 * time.Second)
		wantWords(t, errOf(other.Verify(ended)), "signed out")
		must(other.Verify(kept))

		after(time.Hour + clockSkew)
		if left := must(records.List(t.Context(), signOutCollection)); len(left) > 0 || len(other.signOuts.ended) > 0 {
			t.Errorf("records outlast their tokens: %v, %v", left, other.signOuts.ended)
		}
	})
}

func TestASignOutIsRecordedOnceTheStoreIsBack(t *testing.T) {
	withReplicas(t, func(t *testing.T, records *flakyStore, start func() *Service) {
		one, other := start(), start()
		token := annsToken(one)
		records.err.Store(new(errors.New("down")))
		wantRefusal(t, "the sign-out", problem.StoreUnavailable, signOutAt(t, one, token))
		wantWords(t, errOf(one.Verify(token)), "signed out")
		records.err.Store(nil)
		after(10 * time.Second)
		wantWords(t, errOf(other.Verify(token)), "signed out")
	})
}

func TestAReplicaThatStartsDuringAnOutageTakesOnlyNewTokens(t *testing.T) {
	withReplicas(t, func(t *testing.T, records *flakyStore, start func() *Service) {
		old := annsToken(start())
		after(time.Minute)
		records.err.Store(new(fs.ErrPermission))
		must(start().Verify(old))

		records.err.Store(new(errors.New("down")))
		restarted := start()
		wantWords(t, errOf(restarted.Verify(old)), "cannot yet read")
		must(restarted.Verify(annsToken(restarted)))
		records.err.Store(nil)
		after(10 * time.Second)
		must(restarted.Verify(old))
	})
}

func TestAStoredSignOutHolds(t *testing.T) {
	// As the first release made them, with no jti. The fake clock starts on 1 January 2000.
	token := must(jwt.NewWithClaims(jwt.SigningMethodHS256,
		jwt.MapClaims{"iss": issuer, "aud": audience, "sub": "ann", "src": "command", "exp": 946688400}).SignedString(testKey))
	key := store.Key{Collection: "signouts", Name: "75d106ee3967cf9fcea4f7eb33057c83"}
	for name, c := range map[string]struct {
		record string
		pruned bool
	}{
		"format 1":       {`{"format":1,"user":"ann","expires":"2000-01-01T01:00:00Z"}`, true},
		"a later format": {`{"format":2,"until":"2000-01-01T01:00:00Z"}`, false},
		"cut short":      {`{"format":1,"us`, false},
	} {
		withReplicas(t, func(t *testing.T, records *flakyStore, start func() *Service) {
			if err := records.Put(t.Context(), key, []byte(c.record)); err != nil {
				t.Fatal(err)
			}
			wantWords(t, errOf(start().Verify(token)), "signed out")
			after(time.Hour + 2*clockSkew)
			if _, err := os.Stat(records.Location(key)); (err != nil) != c.pruned {
				t.Errorf("%s: after the token has expired: %v", name, err)
			}
		})
	}
}

func TestOneUserCannotFillTheStoreWithSignOuts(t *testing.T) {
	r := newRig(t, "")
	for i := range maxSignOuts {
		r.signOuts.ended[fmt.Sprint(i)] = signOut{User: "ann"}
	}
	wantRefusal(t, "one more", problem.TooManyRequests, signOutAt(t, r.Service, annsToken(r.Service)))
	if err := signOutAt(t, r.Service, must(r.Issue(k8s.Caller{User: "bob"}, time.Hour)).Token); err != nil {
		t.Error(err)
	}
}
