package auth

import (
	"context"
	"encoding/json"
	"log/slog"
	"maps"
	"sync"
	"time"

	"berth/internal/k8s"
	"berth/internal/problem"
	"berth/internal/store"
)

const (
	signOutCollection = "signouts"
	signOutFormat     = 1
	// syncEvery is how soon a replica learns of a sign-out at another.
	syncEvery   = 2 * time.Second
	syncTimeout = 8 * time.Second
	// clockSkew keeps a record for as long as a replica with a slow clock might accept its token.
	clockSkew = 5 * time.Minute
	// maxSignOuts keeps one user from filling the store.
	maxSignOuts = 1000
)

// A signOut is the record of an ended token. Its name, the session's id, is enough to refuse that.
type signOut struct {
	Format  int       `json:"format"`
	User    string    `json:"user"`
	Expires time.Time `json:"expires"`
	// unsaved is set until the store has the record.
	unsaved bool
}

// obsolete is false for a record that cannot be read, whose token may still be valid.
func (r signOut) obsolete(now time.Time) bool {
	return r.Format == signOutFormat && now.After(r.Expires.Add(clockSkew))
}

// signOuts holds the store's records in memory, so that checking a token waits for nothing.
type signOuts struct {
	records store.Store

	mu    sync.RWMutex
	ended map[string]signOut
	// unknownBefore is when this process started, until it has read the store. An older token may have been ended.
	unknownBefore time.Time
}

func (o *signOuts) check(session *Session) error {
	o.mu.RLock()
	defer o.mu.RUnlock()
	if _, ended := o.ended[session.id]; ended {
		return problem.New(problem.Unauthorized, "This session was signed out. Sign in again.")
	}
	if session.issued.Before(o.unknownBefore) {
		return problem.New(problem.Unauthorized, "Berth has restarted and cannot yet read which sessions were signed out. Sign in again, or try later.")
	}
	return nil
}

// SignOut ends a session's token here at once, and on the other replicas when they next read the store.
func (s *Service) SignOut(ctx context.Context, session *Session) error {
	record := signOut{Format: signOutFormat, User: session.Caller.Name(), Expires: session.Expires, unsaved: true}
	if err := s.signOuts.add(session.id, record); err != nil {
		return err
	}
	// A browser that signs out does not wait long.
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), syncTimeout)
	defer cancel()
	if err := s.signOuts.save(ctx, session.id, record); err != nil {
		return problem.New(problem.StoreUnavailable,
			"The sign-out could not be recorded, so another replica of Berth may still accept the token. Berth keeps trying, and its log says why.").Because(err)
	}
	return nil
}

func (o *signOuts) add(id string, record signOut) error {
	o.mu.Lock()
	defer o.mu.Unlock()
	own := 0
	for _, other := range o.ended {
		if other.User == record.User {
			own++
		}
	}
	if own >= maxSignOuts {
		return problem.New(problem.TooManyRequests, "You have signed out of %d sessions that have not expired yet, so this token stays valid for now.", own)
	}
	o.ended[id] = record
	return nil
}

func (o *signOuts) save(ctx context.Context, id string, record signOut) error {
	if err := o.records.Put(ctx, store.Key{Collection: signOutCollection, Name: id}, must(json.Marshal(record))); err != nil {
		return err
	}
	o.mu.Lock()
	defer o.mu.Unlock()
	record.unsaved = false
	o.ended[id] = record
	return nil
}

// FollowSignOuts reads the recorded sign-outs, and goes on doing so in the background until ctx ends.
// A server calls it before it takes requests.
func (s *Service) FollowSignOuts(ctx context.Context, log *slog.Logger) {
	s.signOuts.unknownBefore = s.now().Truncate(time.Second)
	failing := false
	syncAndLog := func() {
		err := s.signOuts.sync(ctx, s.now())
		if err != nil && !failing && ctx.Err() == nil {
			log.Error("the records of sign-outs cannot be used; a token that is ended on one replica stays valid on the others", "error", err)
		} else if err == nil && failing {
			log.Info("the records of sign-outs can be used again")
		}
		failing = err != nil
	}
	syncAndLog()
	go func() {
		for k8s.Sleep(ctx, syncEvery) == nil {
			syncAndLog()
		}
	}()
}

// sync reads the store, writes what it lacks, and deletes the records of expired tokens.
func (o *signOuts) sync(ctx context.Context, now time.Time) error {
	ctx, cancel := context.WithTimeout(ctx, syncTimeout)
	defer cancel()
	items, err := o.records.List(ctx, signOutCollection)
	// Where Berth may not use the store, it has recorded nothing there either.
	if err != nil && !store.IsDenied(err) {
		return err
	}
	unsaved, obsolete := o.merge(items, now)
	for id, record := range unsaved {
		if err == nil {
			err = o.save(ctx, id, record)
		}
	}
	for _, key := range obsolete {
		if err == nil {
			err = o.records.Delete(ctx, key)
		}
	}
	return err
}

// merge forgets a sign-out only when its token has expired, whatever has become of its record.
func (o *signOuts) merge(items []store.Item, now time.Time) (unsaved map[string]signOut, obsolete []store.Key) {
	stored := make(map[string]signOut, len(items))
	for _, item := range items {
		var record signOut
		if json.Unmarshal(item.Data, &record) != nil {
			record = signOut{}
		}
		if stored[item.Name] = record; record.obsolete(now) {
			obsolete = append(obsolete, item.Key)
		}
	}
	o.mu.Lock()
	defer o.mu.Unlock()
	o.unknownBefore, unsaved = time.Time{}, map[string]signOut{}
	maps.Copy(o.ended, stored)
	for id, record := range o.ended {
		if record.obsolete(now) {
			delete(o.ended, id)
		} else if record.unsaved {
			unsaved[id] = record
		}
	}
	return unsaved, obsolete
}
