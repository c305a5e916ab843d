package editor

import (
	"context"

	"github.com/duke-git/lancet/v2/slice"

	"berth/internal/i18n"
	"berth/internal/k8s"
	"berth/internal/kinds"
	"berth/internal/patch"
)

// A View is one state of an object that the caller may read.
type View struct {
	subject  *subject
	snapshot *k8s.Object
	editor   *Editor
}

// Open reads an object, no older than the resource version after.
func (e *Editor) Open(ctx context.Context, caller k8s.Caller, target Target, after string) (*View, error) {
	s, err := e.locate(ctx, caller, target)
	if err != nil {
		return nil, err
	}
	snapshot, _, err := s.cluster.Read(ctx, caller, s.ref, after)
	if err != nil {
		return nil, err
	}
	return &View{subject: s, snapshot: snapshot, editor: e}, nil
}

// Memo keeps bytes for as long as the object stays as it is. They are shared between callers,
// so the key must hold everything else that they depend on.
func (v *View) Memo(key string, build func() ([]byte, error)) ([]byte, error) {
	return v.snapshot.Memo(key+v.subject.parent.version, build)
}

// A Listing is the rows of one section, or of a history.
type Listing[T any] struct {
	Count int `json:"count" validate:"required"`
	Rows  []T `json:"rows" validate:"required"`
	// A hash of the object's UID and scheduling fields. Send it with a write to refuse a stale one.
	Basis string `json:"basis" validate:"required"`
} // @name Listing

// List returns the rows of one section.
func (v *View) List(section *patch.Section, template string) (Listing[patch.Row], error) {
	object := v.Object()
	rows, err := section.List(object, template)
	return Listing[patch.Row]{Count: len(rows), Rows: rows, Basis: patch.Basis(object)}, err
}

// A HistoryRow is an entry of a history, as it is listed.
type HistoryRow struct {
	patch.Entry
	// The summary, worded for people.
	Title i18n.Text `json:"title" validate:"required"`
} // @name HistoryEntry

// History returns the object's last edits, newest first.
func (v *View) History() Listing[HistoryRow] {
	object := v.Object()
	entries := slice.Map(patch.ReadHistory(object).Entries, func(_ int, e patch.Entry) HistoryRow { return HistoryRow{e, patch.Title(e.Summary)} })
	return Listing[HistoryRow]{Count: len(entries), Rows: entries, Basis: patch.Basis(object)}
}

// Object returns a private copy of the object. It may lack what has nothing to do with scheduling.
func (v *View) Object() *kinds.Object { return v.subject.inspect(v.snapshot) }

// Version is the resource version of the view.
func (v *View) Version() string { return v.snapshot.ResourceVersion }
