package patch

import (
	"crypto/sha256"
	"encoding/hex"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/duke-git/lancet/v2/maputil"
	"github.com/duke-git/lancet/v2/slice"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/sets"

	"berth/internal/kinds"
	"berth/internal/problem"
)

// A table is one section of one template, opened for editing. A rowList supplies all but store.
type table interface {
	base() *rowList
	add(row Row) error
	update(targets []*entry, row Row) error
	// store writes the rows back into the object.
	store() error
}

// An entry is one row of a table.
type entry struct {
	id string
	// row holds the row as stored, unknown fields included.
	row Row
	// read is the row as it was read; it is nil for a new one.
	read Row
	// derived holds read-only fields for listing.
	derived Row
	// wrapper is the stored element around the row, where there is one.
	wrapper map[string]any
	edited  bool
	hidden  bool
	clean   Row
	// everyTerm marks a required node affinity row that was added with no term.
	everyTerm bool
}

// A rowList is a flat list of rows.
type rowList struct {
	section  *Section
	plan     *Plan
	template string
	// layer, if set, is the one slot to read and write, where an operator merges the field from several.
	layer   *kinds.Slot
	entries []*entry
	// asRead keeps what ids refer to, whatever has been edited since.
	asRead []*entry
	dirty  bool
	// written counts the rows inserted or rewritten.
	written int
	// malformed is the first stored value that had the wrong type.
	malformed error
}

func (s *Section) load(plan *Plan, template string) (table, error) {
	return (&rowList{section: s, plan: plan, template: template}).open()
}

// loadSlot opens the rows that one slot holds, as a Change records them.
func (s *Section) loadSlot(plan *Plan, slot kinds.Slot) (table, error) {
	base := &rowList{section: s, plan: plan, template: slot.Template}
	if slot.Field == s.fields[0] {
		base.layer = &slot
	}
	return base.open()
}

func (s *rowList) open() (table, error) {
	t := s.section.open(s)
	s.asRead = slices.Clone(s.entries)
	return t, s.malformed
}

func (s *rowList) base() *rowList { return s }

func (s *rowList) object() *kinds.Object { return s.plan.After }

// slot is where the section's first field lives.
func (s *rowList) slot() kinds.Slot {
	slot, _ := s.object().Slot(s.template, s.section.fields[0])
	return slot
}

func (s *rowList) stored() any {
	if s.layer != nil {
		return s.layer.Get(s.object().Content)
	}
	return s.object().Value(s.template, s.section.fields[0])
}

func (s *rowList) set(value any) {
	if s.layer != nil {
		s.layer.Set(s.object().Content, value)
		return
	}
	s.object().Set(s.template, s.section.fields[0], value)
}

// hold adds a stored row while the table is being opened.
func (s *rowList) hold(row Row) *entry {
	e := &entry{row: row, read: row}
	s.entries = append(s.entries, e)
	return e
}

// as reads a stored value. A schemaless kind can hold anything, and overwriting that would lose it.
func as[T any](s *rowList, value any) T {
	typed, ok := value.(T)
	if !ok && value != nil && s.malformed == nil {
		s.malformed = problem.New(problem.Invalid,
			"%s is not stored in the form that Kubernetes defines; repair it with kubectl edit", s.slot().Path)
	}
	return typed
}

func (s *rowList) objects(value any) []map[string]any {
	return slice.Map(as[[]any](s, value), func(_ int, item any) map[string]any { return as[map[string]any](s, item) })
}

// contentIDs names things by their content, and their number among equal ones.
type contentIDs map[string]int

func (seen contentIDs) next(content ...any) string {
	sum := sha256.Sum256(canonicalJSON(content))
	digest := hex.EncodeToString(sum[:6])
	seen[digest]++
	return digest + "-" + strconv.Itoa(seen[digest]-1)
}

// assignIDs names each row by its content as read.
func (s *rowList) assignIDs() {
	ids := contentIDs{}
	for _, e := range s.asRead {
		if e.id != "" {
			return
		}
		e.id = ids.next(s.section.Name, s.template, e.read)
	}
}

// isDefault reports whether a stored row only shows what applies where nothing is set, so that deleting it changes nothing.
func (s *rowList) isDefault(e *entry) bool {
	return e.derived["default"] == true ||
		(s.object().Kind.BuiltIn && s.section == podSettings && e.read["key"] == string(kinds.SchedulerName) && e.read["value"] == corev1.DefaultSchedulerName)
}

func (s *rowList) matching(keep func(*entry) bool) []*entry {
	return slice.Filter(s.entries, func(_ int, e *entry) bool { return keep(e) })
}

// meaning is a row's known fields, with what is implied filled in, so that rows can be compared.
func (s *rowList) meaning(row Row) Row {
	clean := maputil.Merge(s.section.implied, s.section.Shape.Known(row))
	s.section.tidyRow(s, clean)
	return clean
}

func (s *rowList) meaningOf(e *entry) Row {
	if e.clean == nil {
		e.clean = s.meaning(e.row)
	}
	return e.clean
}

func (s *rowList) same(e *entry, row Row) bool {
	return reflect.DeepEqual(s.meaningOf(e), s.meaning(row))
}

// agreeing returns the rows that mean the same as row in all those columns.
func (s *rowList) agreeing(among []*entry, row Row, columns ...string) []*entry {
	want := s.meaning(row)
	for _, column := range columns {
		equal := equalTo(want[column])
		among = slice.Filter(among, func(_ int, e *entry) bool { return equal(s.meaningOf(e)[column]) })
	}
	return among
}

func (s *rowList) add(row Row) error {
	if s.section.keyed {
		if held := s.agreeing(s.entries, row, s.section.selectors...); len(held) > 0 {
			s.rewrite(held[0], row)
			return nil
		}
	}
	if len(s.agreeing(s.entries, row, s.section.Shape.names...)) == 0 {
		s.insert(row)
	}
	return nil
}

// insert adds a row, with an id by which the edits that follow can name it.
func (s *rowList) insert(row Row) *entry {
	e := &entry{id: "added-" + strconv.Itoa(s.written), row: row, edited: true}
	s.entries, s.dirty = append(s.entries, e), true
	s.written++
	return e
}

func (s *rowList) update(targets []*entry, row Row) error {
	s.rewrite(targets[0], row)
	return nil
}

// rewrite replaces the fields that Berth knows, and keeps the others.
func (s *rowList) rewrite(e *entry, row Row) {
	e.row = maputil.Merge(s.section.Shape.unknown(e.row), row)
	e.edited, e.clean, s.dirty = true, nil, true
	s.written++
}

func (s *rowList) remove(rows ...*entry) {
	gone := sets.New(rows...)
	s.entries = slices.DeleteFunc(s.entries, gone.Has)
	s.dirty = s.dirty || len(rows) > 0
}

func (s *rowList) moveToEnd(e *entry) {
	s.remove(e)
	s.entries = append(s.entries, e)
}

func (s *rowList) refuseDuplicates() error {
	columns := s.section.unique
	if len(columns) == 0 {
		return nil
	}
	for _, rows := range slice.GroupWith(s.entries, func(e *entry) string { return valuesIn(s.meaningOf(e), columns) }) {
		if len(rows) > 1 && slices.ContainsFunc(rows, func(e *entry) bool { return e.edited }) {
			return problem.InField(problem.Invalid, columns[len(columns)-1],
				"this would be a duplicate: another row has the same %s; update that row instead", strings.Join(columns, " + "))
		}
	}
	return nil
}
