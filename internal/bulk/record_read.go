package bulk

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"time"

	"github.com/go-json-experiment/json"
	"golang.org/x/sync/errgroup"

	"berth/internal/i18n"
	"berth/internal/patch"
	"berth/internal/problem"
	"berth/internal/store"
)

// The collections of the store.
const (
	headers = "batches"
	parts   = "targets"
	cancels = "cancels"
)

var plainID = regexp.MustCompile(`^[a-z0-9]{1,40}$`)

// keyOf uses the id of a plan as it is, and a hash of one that a script made up.
func keyOf(batch string) store.Key {
	if !plainID.MatchString(batch) {
		batch = fmt.Sprintf("sha-%.20x", sha256.Sum256([]byte(batch)))
	}
	return store.Key{Collection: headers, Name: batch}
}

func partKey(batch string, number int) store.Key {
	return store.Key{Collection: parts, Name: fmt.Sprintf("%s-%d", keyOf(batch).Name, number)}
}

func cancelKey(batch string) store.Key {
	return store.Key{Collection: cancels, Name: keyOf(batch).Name}
}

var decoding = func() json.Options {
	integers, _ := json.GetOption(patch.ExactIntegers, json.WithUnmarshalers)
	return json.WithUnmarshalers(json.JoinUnmarshalers(integers, i18n.FromEveryLanguage))
}()

func noSuchBatch(batch string) error {
	return problem.New(problem.NotFound,
		"there is no record of a batch %.128q that you may see; for an older one, send its plan's rows as targets", batch)
}

func storeUnavailable(err error) error {
	return problem.New(problem.StoreUnavailable, "the records of batches cannot be read: %s", err.Error()).Because(err)
}

func (s *Service) damaged(key store.Key, why error) error {
	return problem.New(problem.Invalid, "the record in %s is damaged (%.200s); restore it, or delete the batch's record and send its plan's rows as targets",
		s.Store.Location(key), why.Error())
}

// decode reads a header or a part.
func (s *Service) decode(stored store.Item, into any) error {
	var version struct {
		Format float64 `json:"format"`
	}
	err := stored.Err
	if err == nil {
		err = json.Unmarshal(stored.Data, &version)
	}
	switch {
	case errors.Is(err, store.ErrNotFound) || errors.Is(err, store.ErrDamaged):
	case stored.Err != nil:
		return storeUnavailable(err)
	case version.Format > ownEditsFormat:
		return problem.New(problem.Unsupported, "a later release of Berth wrote the record in %s (format %v); open it with that release",
			s.Store.Location(stored.Key), version.Format)
	case err == nil && version.Format != recordFormat && version.Format != ownEditsFormat:
		err = errors.New("it has no format")
	case err == nil:
		err = json.Unmarshal(stored.Data, into, decoding)
	}
	if err != nil {
		return s.damaged(stored.Key, err)
	}
	return nil
}

func (s *Service) fetch(ctx context.Context, key store.Key) store.Item {
	data, err := s.Store.Get(ctx, key)
	return store.Item{Key: key, Data: data, Err: err}
}

func (s *Service) decodeHeader(stored store.Item) (h header, err error) {
	if err := s.decode(stored, &h); err != nil {
		return h, err
	}
	if keyOf(h.Batch) != stored.Key || len(h.Parts) == 0 || len(h.Parts) > MaxTargets || h.Action != Apply && h.Action != Undo ||
		!slices.Contains([]BatchState{Running, Completed, Incomplete, Undone}, h.State) {
		return h, s.damaged(stored.Key, errors.New("it is not the header of this batch"))
	}
	return h, nil
}

func (s *Service) readHeader(ctx context.Context, batch string) (header, error) {
	stored := s.fetch(ctx, keyOf(batch))
	if errors.Is(stored.Err, store.ErrNotFound) {
		return header{}, noSuchBatch(batch)
	}
	return s.decodeHeader(stored)
}

// confirmRunning corrects the header of a job whose process has died.
func (s *Service) confirmRunning(ctx context.Context, h header) (header, error) {
	if h.State != Running {
		return h, nil
	}
	if locked, err := s.Store.Locked(ctx, keyOf(h.Batch)); err != nil {
		return h, storeUnavailable(err)
	} else if locked {
		return h, nil
	}
	// The job may have ended in good order since the header was read.
	again, err := s.readHeader(ctx, h.Batch)
	if again.State == Running && again.JobID == h.JobID {
		again.State, again.Stopped, again.Msg = Incomplete, stoppedInterrupted, i18n.T("The Berth that ran this job has stopped, or has lost its store.")
	}
	return again, err
}

// readParts completes a record. It takes the parts that have not changed from an earlier reading, which may be nil.
func (s *Service) readParts(ctx context.Context, h header, earlier *record) (*record, error) {
	r := &record{header: h, parts: make([]*part, len(h.Parts))}
	var reads errgroup.Group
	reads.SetLimit(maxInFlight)
	for i, revision := range h.Parts {
		reads.Go(func() (err error) {
			var edits []patch.Edit
			if earlier != nil && i < len(earlier.Parts) && earlier.Parts[i] == revision {
				r.parts[i], edits = earlier.parts[i], earlier.edits
			} else {
				r.parts[i], edits, err = s.readPart(ctx, partKey(h.Batch, i))
			}
			if i == 0 {
				r.edits = edits
			}
			return err
		})
	}
	if err := reads.Wait(); err != nil {
		return nil, err
	}
	for _, p := range r.parts {
		r.items = append(r.items, p.items...)
	}
	return r, nil
}

func (s *Service) readPart(ctx context.Context, key store.Key) (*part, []patch.Edit, error) {
	var stored storedPart[*item]
	if err := s.decode(s.fetch(ctx, key), &stored); err != nil {
		return nil, nil, err
	}
	p := &part{items: stored.Items}
	for _, it := range p.items {
		if it == nil || it.Apply.Name == "" {
			return nil, nil, s.damaged(key, errors.New("a target has no name"))
		}
		if err := patch.CheckEdits(it.Apply.Edits); err != nil {
			return nil, nil, s.damaged(key, err)
		}
		it.part = p
	}
	if err := patch.CheckEdits(stored.Edits); err != nil {
		return nil, nil, s.damaged(key, err)
	}
	return p, stored.Edits, nil
}

// readHeaders gives every readable header, newest first, and what is wrong with the others.
func (s *Service) readHeaders(ctx context.Context) (all []header, unreadable []problem.Warning, err error) {
	stored, err := s.Store.List(ctx, headers)
	if err != nil {
		return nil, nil, storeUnavailable(err)
	}
	for _, one := range stored {
		if h, err := s.decodeHeader(one); err == nil {
			all = append(all, h)
		} else {
			unreadable = append(unreadable, problem.Warning{Code: problem.RecordUnreadable, Msg: problem.From(err).Msg})
		}
	}
	slices.SortFunc(all, func(a, b header) int { return time.Time.Compare(b.Time, a.Time) })
	return all, unreadable, nil
}
