package bulk

import (
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"berth/internal/editor"
	"berth/internal/i18n"
	"berth/internal/k8s"
	"berth/internal/patch"
	"berth/internal/preview"
)

// This file holds what is stored. testdata has a sample of each format, which every release must open.

// A record has the later format only if its targets have edits of their own, which an earlier release would pass over.
const recordFormat, ownEditsFormat = 1, 2

// A record is all that is known of a batch. It is stored as a header, which a list reads, and parts, of which
// a job rewrites only those that have changed.
type record struct {
	header
	// edits is nil for a batch of which only an undo is recorded, and empty if each target has its own.
	edits []patch.Edit
	parts []*part
	items []*item
}

type header struct {
	Format  int       `json:"format"`
	Batch   string    `json:"batch"`
	Time    time.Time `json:"time"`
	User    string    `json:"user"`
	Reason  string    `json:"reason,omitzero"`
	Summary string    `json:"summary"`
	// Jobs are the first and the latest few, oldest first.
	Jobs []JobStart `json:"jobs"`

	// These describe the latest job. A state of running holds only while the batch's lock is held.
	JobID       string     `json:"jobID"`
	Action      Action     `json:"action"`
	State       BatchState `json:"state"`
	Stopped     string     `json:"stopped,omitzero"`
	Msg         i18n.Text  `json:"msg,omitzero"`
	WaveSize    int        `json:"waveSize"`
	WaveTimeout string     `json:"waveTimeout"`
	Wave        int        `json:"wave"`
	Waves       int        `json:"waves"`

	// Parts holds each part's revision, which rises when it is rewritten.
	Parts []int `json:"parts"`
	// Scopes let a list count what a caller may see without reading the parts.
	Scopes []scopeCounts `json:"scopes"`
}

// A scope is the targets of one kind in one namespace that one person named. Its target has no name.
type scope struct {
	editor.Target `json:"target"`
	NamedBy       string `json:"namedBy"`
}

type scopeCounts struct {
	scope
	Counts Counts `json:"counts"`
}

type part struct {
	items []*item
	dirty bool
}

type storedPart[Item any] struct {
	Format int `json:"format"`
	// Only the first part has them.
	Edits []patch.Edit `json:"edits,omitzero"`
	Items []Item       `json:"targets"`
}

// An item is what a record knows of one target.
type item struct {
	Apply   Row    `json:"apply"`
	Undo    *Row   `json:"undo,omitzero"`
	NamedBy string `json:"namedBy"`

	// These are recorded before the write, and corrected after it.
	UID        string         `json:"uid,omitzero"`
	Generation int64          `json:"generation,omitzero"`
	Changes    []patch.Change `json:"changes,omitzero"`
	// AvailableBefore is set if some of its pods were not available before the batch's last write to it.
	AvailableBefore *int `json:"availableBefore,omitzero"`
	// Displaced is the workloads whose pods the batch's last write to a node evicts.
	Displaced []preview.Displaced `json:"displaced,omitzero"`
	// These name the caller for whom the forecast in each row was worded.
	ApplyToldTo string `json:"applyToldTo,omitzero"`
	UndoToldTo  string `json:"undoToldTo,omitzero"`
	// Unconfirmed says that the batch may have written it: it is set before the write, and cleared by the answer.
	Unconfirmed bool `json:"unconfirmed,omitzero"`
	// ResourceVersion is that of the batch's last write to it.
	ResourceVersion string `json:"resourceVersion,omitzero"`

	// part is nil until the item is first saved, and encoded after each change.
	part    *part
	encoded jsontext.Value
}

// nameOf tells people apart. The user of a Kubernetes token is one only on its cluster.
func nameOf(caller k8s.Caller) string {
	if caller.Cluster == "" {
		return caller.Name()
	}
	return caller.Name() + "\n" + caller.Cluster
}

func (it *item) scope() scope {
	s := scope{it.Apply.Target, it.NamedBy}
	s.Name = ""
	return s
}

func (it *item) touch() {
	if it.encoded = nil; it.part != nil {
		it.part.dirty = true
	}
}

// reached reports whether the batch has changed the object, or may have.
func (it *item) reached() bool { return it.Apply.Outcome == Changed || it.Unconfirmed }

// undone reports whether an undo has dealt with the item. The batch is then never applied to it again.
func (it *item) undone() bool {
	return it.Undo != nil && (it.Undo.Outcome == Changed || it.Undo.Outcome == Unchanged)
}

// rowFor tells how an action stands for the item.
func (it *item) rowFor(action Action) Row {
	switch {
	case action == Apply && it.undone():
		row := it.Apply
		if row.Outcome == Changed {
			row.State, row.Msg = Reverted, i18n.T("This batch was applied here and then undone. Make a new plan to apply it again.")
		} else if row.Outcome != Unchanged {
			row.Outcome, row.Reason, row.Msg = Conflict, "", i18n.T("This batch has been undone, so it is not applied here. Make a new plan.")
		}
		return row
	case action == Apply:
		return it.Apply
	case it.Undo != nil:
		return *it.Undo
	case it.reached():
		return Row{Target: it.Apply.Target, Outcome: NotStarted}
	}
	return Row{Target: it.Apply.Target, Outcome: Unchanged, Msg: i18n.T("This batch did not change it.")}
}

// endState is the state of the batch when no job runs.
func (r *record) endState() BatchState {
	for _, it := range r.items {
		if row := it.rowFor(r.Action); !row.finished() {
			return Incomplete
		}
	}
	return r.Action.completed()
}

func (r *record) countScopes() []scopeCounts {
	var scopes []scopeCounts
	at := map[scope]int{}
	for _, it := range r.items {
		s := it.scope()
		if _, known := at[s]; !known {
			at[s], scopes = len(scopes), append(scopes, scopeCounts{scope: s})
		}
		scopes[at[s]].Counts.count(it.rowFor(r.Action))
	}
	return scopes
}
