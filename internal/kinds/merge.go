package kinds

import (
	"fmt"
	"maps"
	"reflect"
	"slices"
)

// A Merge is how an operator combines the layers of a field.
type Merge string

// The ways to merge.
const (
	Replace       Merge = ""              // the strongest that is not empty counts
	ByKey         Merge = "byKey"         // the same, for each key of a map
	Append        Merge = "append"        // all rows count
	WholeAffinity Merge = "wholeAffinity" // the strongest that has an affinity, even an empty one, gives all its parts
	ByTopologyKey Merge = "byTopologyKey" // rows that share a topologyKey are laid over each other
)

func mergesOf(field Field) []Merge {
	switch {
	case field.inAffinity():
		return []Merge{Replace, ByKey, WholeAffinity}
	case field == NodeSelector:
		return []Merge{Replace, ByKey}
	case field == Tolerations:
		return []Merge{Replace, Append}
	case field == TopologySpread:
		return []Merge{Replace, Append, ByTopologyKey}
	}
	return []Merge{Replace}
}

// A stack is the sources of one field in one state of an object.
type stack struct {
	sources
	merge   Merge
	content map[string]any
}

func (t *Template) stack(field Field) stack {
	s := stack{t.sources(field), t.spec.Merge[field], t.object.Content}
	// A lone source is used as it is.
	if len(s.sources) == 1 {
		s.merge = Replace
	}
	return s
}

// value is what the pods get. A malformed source is returned as it is, for the reader to refuse.
func (s stack) value() any {
	for _, source := range s.sources {
		_, isList := source.value.([]any)
		wantsList := s.merge == Append || s.merge == ByTopologyKey
		if source.value != nil && (wantsList && !isList || s.merge == ByKey && !isMap(source.value)) {
			return source.value
		}
	}
	switch s.merge {
	case ByKey:
		return orNil(s.entries())
	case Append:
		return orNil(s.rows())
	case ByTopologyKey:
		return orNil(s.spread())
	case Replace, WholeAffinity:
	}
	if winner := s.winner(); winner >= 0 {
		return s.sources[winner].value
	}
	return nil
}

// set stores a value with the least change to the sources. What cannot be stored is left out.
func (s stack) set(value any) {
	entries, _ := value.(map[string]any)
	rows, _ := value.([]any)
	switch s.merge {
	case ByKey:
		s.setEntries(entries)
	case Append:
		s.setRows(rows)
	case ByTopologyKey:
		s.setSpread(rows)
	case WholeAffinity:
		s.write(s.target(s.winner()), value)
	case Replace:
		if value != nil {
			s.write(s.target(s.winner()), value)
			return
		}
		for i := range s.sources {
			s.write(i, nil) // or a weaker value would come into effect
		}
	}
}

func (s stack) write(i int, value any) {
	if i >= 0 && s.sources[i].slot != nil && !reflect.DeepEqual(orNil(s.sources[i].value), orNil(value)) {
		s.sources[i].slot.Set(s.content, orNil(value))
	}
}

func orNil(value any) any {
	if blank(value) {
		return nil
	}
	return value
}

func (s stack) winner() int {
	return s.strongest(func(source source) bool {
		if s.merge == WholeAffinity && source.slot != nil {
			return isMap(source.slot.Path.parent().Get(s.content))
		}
		return !blank(source.value)
	})
}

// holds reports whether a source sets a key. An empty string does, as a label's value.
func (s source) holds(key string) bool {
	value := Path{key}.Get(s.value)
	return value == "" || !blank(value)
}

func (s stack) entries() map[string]any {
	merged := map[string]any{}
	for _, source := range s.sources {
		entries, _ := source.value.(map[string]any)
		for key, value := range entries {
			if source.holds(key) {
				merged[key] = value
			}
		}
	}
	return merged
}

func (s stack) setEntries(wanted map[string]any) {
	present := s.entries()
	for i, source := range s.sources {
		entries := map[string]any{}
		stored, _ := source.value.(map[string]any)
		for key, value := range stored {
			if wanted[key] != nil || !source.holds(key) {
				entries[key] = value
			}
		}
		for key, value := range wanted {
			if !reflect.DeepEqual(value, present[key]) && s.target(s.holderOf(key)) == i {
				entries[key] = value
			}
		}
		s.write(i, entries)
	}
}

func (s stack) holderOf(key string) int {
	return s.strongest(func(source source) bool { return source.holds(key) })
}

// hidden finds the slot that gave the value, or one of its keys, in an earlier state, and has been overruled since.
func (s stack) hidden(earlier stack) *Slot {
	if slot := s.aboveShared(); slot != nil && earlier.aboveShared() == nil {
		return slot
	}
	switch s.merge {
	case Replace, WholeAffinity:
		if i := earlier.winner(); i >= 0 && s.winner() > i && !blank(s.sources[i].value) {
			return s.sources[i].slot
		}
	case ByKey:
		for _, key := range sortedKeys(earlier.entries()) {
			if i := earlier.holderOf(key); s.holderOf(key) > i && s.sources[i].holds(key) && s.sources[i].slot != nil {
				return s.sources[i].slot
			}
		}
	case Append, ByTopologyKey:
	}
	return nil
}

func (s source) rows() []any {
	rows, _ := s.value.([]any)
	return rows
}

func (s stack) rows() []any {
	var all []any
	for _, source := range s.sources {
		all = append(all, source.rows()...)
	}
	return all
}

// setRows leaves each row where it is. A changed row takes the place of the old one, and a new one follows its neighbour.
func (s stack) setRows(wanted []any) {
	var owners []int
	positions := map[string][]int{}
	for i, source := range s.sources {
		for _, row := range source.rows() {
			positions[identity(row)] = append(positions[identity(row)], len(owners))
			owners = append(owners, i)
		}
	}
	from, kept := make([]int, len(wanted)), map[int]bool{}
	for i, row := range wanted {
		from[i] = -1
		if free := positions[identity(row)]; len(free) > 0 {
			from[i], kept[free[0]], positions[identity(row)] = free[0], true, free[1:]
		}
	}
	lists, owner, next := make([][]any, len(s.sources)), s.home(), 0
	for i, row := range wanted {
		if from[i] < 0 && next < len(owners) && !kept[next] {
			from[i] = next
		}
		if from[i] >= 0 {
			owner, next = owners[from[i]], from[i]+1
		}
		lists[owner] = append(lists[owner], row)
	}
	for i, list := range lists {
		s.write(i, list)
	}
}

func identity(value any) string { return fmt.Sprintf("%#v", value) }

func topologyKeyOf(row any) string { return stringAt(row, "topologyKey") }

// spread keeps the order of the strongest source, so that writing it back moves no row.
func (s stack) spread() []any {
	merged := map[string]any{}
	for _, row := range s.rows() {
		merged[topologyKeyOf(row)] = overlaid(merged[topologyKeyOf(row)], row)
	}
	var rows []any
	for _, row := range slices.Backward(s.rows()) {
		if whole, pending := merged[topologyKeyOf(row)]; pending {
			rows = append(rows, whole)
			delete(merged, topologyKeyOf(row))
		}
	}
	slices.Reverse(rows)
	return rows
}

// overlaid merges maps by key, as a strategic merge does.
func overlaid(under, over any) any {
	weak, _ := under.(map[string]any)
	strong, isMap := over.(map[string]any)
	if weak == nil || !isMap {
		return over
	}
	merged := maps.Clone(weak)
	for key, value := range strong {
		if value == "" || !blank(value) {
			merged[key] = overlaid(weak[key], value)
		}
	}
	return merged
}

// setSpread writes the rows that differ. It writes nothing if two would share a topologyKey, as one would be lost.
func (s stack) setSpread(wanted []any) {
	home := s.home()
	present, stored, taken := map[string]any{}, map[string][]any{}, map[string]bool{}
	for _, row := range s.spread() {
		present[topologyKeyOf(row)] = row
	}
	for _, row := range s.sources[home].rows() {
		stored[topologyKeyOf(row)] = append(stored[topologyKeyOf(row)], row)
	}
	var rows []any
	for _, row := range wanted {
		key, written := topologyKeyOf(row), []any{row}
		if reflect.DeepEqual(row, present[key]) {
			written = stored[key]
		}
		if len(written) > 0 && taken[key] {
			return
		}
		rows, taken[key] = append(rows, written...), taken[key] || len(written) > 0
	}
	s.write(home, rows)
}
