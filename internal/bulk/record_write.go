package bulk

import (
	"context"
	"fmt"

	"github.com/duke-git/lancet/v2/slice"
	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"golang.org/x/sync/errgroup"

	"berth/internal/i18n"
	"berth/internal/problem"
	"berth/internal/store"
)

const (
	keptRecords = 500
	// maxRecordSize is what the edits and targets of one batch may come to as JSON.
	maxRecordSize = 64 << 20
	// A new part is filled no further than this, since its items grow as they get their outcomes.
	partSize  = store.MaxSize / 2
	partItems = 500
)

var encoding = json.JoinOptions(json.WithMarshalers(i18n.InEveryLanguage), json.Deterministic(true), jsontext.AllowInvalidUTF8(true))

func encode(value any) []byte {
	data, err := json.Marshal(value, encoding)
	if err != nil {
		panic(fmt.Errorf("encode a record: %w", err)) // all of it was decoded from JSON
	}
	return data
}

func (it *item) json() jsontext.Value {
	if it.encoded == nil {
		it.encoded = encode(it)
	}
	return it.encoded
}

// arrange puts the new items into new parts, and refuses a record that is past the limits.
func (r *record) arrange() error {
	total := len(encode(r.edits))
	if total > partSize {
		return problem.InField(problem.TooLarge, "edits", "may come to %d KiB at most; send them in parts", partSize>>10)
	}
	var open *part
	filled := total
	for _, it := range r.items {
		size := len(it.json())
		// Outcomes may take a stored record past the limits, which must not cost it its undo.
		if total += size; it.part != nil {
			continue
		}
		if size > partSize || total > maxRecordSize {
			return problem.New(problem.TooLarge,
				"the fields that this batch changes are too large to record, at %s %s: the limits are %d KiB for a target and %d MiB for a batch; nothing was written",
				it.Apply.Kind, it.Apply.Name, partSize>>10, maxRecordSize>>20)
		}
		if open == nil || len(open.items) == partItems || filled+size > partSize {
			if open != nil {
				filled = 0
			}
			open = &part{dirty: true}
			r.parts, r.Parts = append(r.parts, open), append(r.Parts, 0)
		}
		it.part, open.items, filled = open, append(open.items, it), filled+size
	}
	return nil
}

// A checkpoint is one state of a record, encoded: its header, and the parts that have changed.
type checkpoint struct {
	header []byte
	parts  map[int][]byte
}

func (r *record) checkpoint() checkpoint {
	c := checkpoint{parts: map[int][]byte{}}
	for i, p := range r.parts {
		if !p.dirty {
			continue
		}
		stored := storedPart[jsontext.Value]{Format: r.Format, Items: slice.Map(p.items, func(_ int, it *item) jsontext.Value { return it.json() })}
		if i == 0 {
			stored.Edits = r.edits
		}
		c.parts[i], p.dirty = encode(stored), false
		r.Parts[i]++
	}
	r.Scopes = r.countScopes()
	c.header = encode(r.header)
	return c
}

// write stores the header last, so that it never names a part that is not there.
func (s *Service) write(ctx context.Context, batch string, c checkpoint) error {
	var writes errgroup.Group
	writes.SetLimit(maxInFlight)
	for i, data := range c.parts {
		writes.Go(func() error { return s.Store.Put(ctx, partKey(batch, i), data) })
	}
	if err := writes.Wait(); err != nil {
		return err
	}
	return s.Store.Put(ctx, keyOf(batch), c.header)
}

// remove deletes the header first, so that no half of a record is ever listed.
func (s *Service) remove(ctx context.Context, h header) error {
	keys := []store.Key{keyOf(h.Batch), cancelKey(h.Batch)}
	for i := range h.Parts {
		keys = append(keys, partKey(h.Batch, i))
	}
	for _, key := range keys {
		if err := s.Store.Delete(ctx, key); err != nil {
			return err
		}
	}
	return nil
}

// prune removes all but the newest records. It leaves those that are in use, and those that it cannot read.
func (s *Service) prune(ctx context.Context) {
	all, _, err := s.readHeaders(ctx)
	for i := keptRecords; i < len(all) && err == nil; i++ {
		if _, unlock, busy := s.Store.Lock(ctx, keyOf(all[i].Batch)); busy == nil {
			err = s.remove(ctx, all[i])
			unlock()
		}
	}
	if err != nil {
		s.Log.Warn("old records of batches were not removed", "error", err)
	}
}
