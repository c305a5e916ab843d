package patch

import (
	"fmt"
	"slices"
	"strconv"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"berth/internal/kinds"
)

// The annotations that Berth leaves on an object's own metadata.
const (
	VersionAnnotation = "scheduling.berth/version"
	HistoryAnnotation = "scheduling.berth/history"
)

const (
	historyFormat  = 1
	maxEntries     = 10
	maxHistorySize = 16 << 10
)

// An Entry records one write.
type Entry struct {
	ID   string    `json:"id" validate:"required"`
	Time time.Time `json:"time" validate:"required" format:"date-time"`
	User string    `json:"user" validate:"required"`
	// The release of Berth that made the edit.
	Version string `json:"version" validate:"required"`
	// The edits in a few words, in a form that does not change.
	Summary string   `json:"summary" validate:"required"`
	Changes []Change `json:"changes" validate:"required"`
	// Why the edit was made, in its author's words.
	Reason string `json:"reason,omitzero"`
	// The bulk change that this edit was part of.
	Batch string `json:"batch,omitzero"`
	// The id of the entry that this one undid.
	Undoes string `json:"undoes,omitzero"`
	// A later entry has undone this one.
	Undone bool `json:"undone,omitzero"`
}

// Stands reports whether the entry is an edit that is in force: it is not an undo, and is not undone.
func (e Entry) Stands() bool { return e.Undoes == "" && !e.Undone }

// A History is the last few edits of an object.
type History struct {
	// Entries are newest first.
	Entries []Entry
	// Newer is set if a later release wrote the history in a format that this one cannot read.
	Newer bool
	uid   string
	// encoded holds Entries as they are stored, so that adding one does not encode the others again.
	encoded []jsontext.Value
}

type storedHistory struct {
	Format int    `json:"format"`
	UID    string `json:"uid"`
	// Entries are stored oldest first.
	Entries []jsontext.Value `json:"entries"`
}

// ReadHistory reads an object's history. Anyone who can edit the object can write the annotation, so one
// that cannot be parsed, or that was copied from another object, reads as empty.
func ReadHistory(object *kinds.Object) History { return readHistory(object, ExactIntegers) }

// SkimHistory is ReadHistory without the Before and After of each change, which take most of the time.
// It is enough for With.
func SkimHistory(object *kinds.Object) History { return readHistory(object, withoutValues) }

var withoutValues = json.WithUnmarshalers(json.UnmarshalFromFunc(func(decoder *jsontext.Decoder, _ *any) error {
	return decoder.SkipValue()
}))

func readHistory(object *kinds.Object, values json.Options) History {
	history := History{uid: object.UID(), Entries: []Entry{}}
	text := []byte(object.Annotation(HistoryAnnotation))
	var stored storedHistory
	if err := json.Unmarshal(text, &stored); err != nil || stored.Format != historyFormat {
		var header struct {
			Format float64 `json:"format"`
		}
		history.Newer = json.Unmarshal(text, &header) == nil && header.Format > historyFormat
		return history
	}
	if stored.UID != history.uid {
		return history
	}
	undone := map[string]bool{}
	for _, encoded := range slices.Backward(stored.Entries[max(0, len(stored.Entries)-maxEntries):]) {
		var entry Entry
		if json.Unmarshal(encoded, &entry, values) != nil {
			return History{uid: history.uid, Entries: []Entry{}}
		}
		// Undoing an undo brings the first edit back.
		if entry.Undone = undone[entry.ID]; !entry.Undone && entry.Undoes != "" {
			undone[entry.Undoes] = true
		}
		history.Entries, history.encoded = append(history.Entries, entry), append(history.encoded, encoded)
	}
	return history
}

// Latest returns the newest edit that stands and that matches.
func (h History) Latest(matches func(Entry) bool) (Entry, bool) {
	for _, entry := range h.Entries {
		if entry.Stands() && matches(entry) {
			return entry, true
		}
	}
	return Entry{}, false
}

// With returns the annotation with one more entry, less the oldest that no longer fit.
// It reports false if the entry alone is too large.
func (h History) With(entry Entry) (string, bool) {
	stored := storedHistory{Format: historyFormat, UID: h.uid}
	size := len(canonicalJSON(stored))
	entry.Undone = false // it follows from the later entries
	for _, encoded := range slices.Concat([]jsontext.Value{canonicalJSON(entry)}, h.encoded) {
		if size += len(encoded) + 1; size > maxHistorySize || len(stored.Entries) == maxEntries {
			break
		}
		stored.Entries = append(stored.Entries, encoded)
	}
	slices.Reverse(stored.Entries)
	return string(canonicalJSON(stored)), len(stored.Entries) > 0
}

// A RecordedValue is what a history says that a field held.
type RecordedValue struct {
	Path  kinds.Path
	Value any
}

// RecordedValues lists the values before and after each change in a decoded history annotation. They are parts of it,
// so a caller can rewrite them in place. A history in another format has none.
func RecordedValues(history map[string]any) (values []RecordedValue) {
	entries, _ := history["entries"].([]any)
	if fmt.Sprint(history["format"]) != strconv.Itoa(historyFormat) {
		return nil
	}
	for _, entry := range entries {
		changes, _ := kinds.Path{"changes"}.Get(entry).([]any)
		for _, change := range changes {
			fields, _ := change.(map[string]any)
			if path := kinds.ParsePath(wordIn(fields, "path")); len(path) > 0 {
				values = append(values, RecordedValue{path, fields["before"]}, RecordedValue{path, fields["after"]})
			}
		}
	}
	return values
}
