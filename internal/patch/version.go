package patch

import (
	"slices"
	"strings"

	"github.com/duke-git/lancet/v2/maputil"
	"github.com/duke-git/lancet/v2/slice"

	"berth/internal/kinds"
)

// A version is one state of a table, in the form in which states are compared and merged.
type version []*group

// A group is one term of a node affinity, the steps of a canary, or else all the rows of a table.
type group struct {
	term *term
	// weight is that of a preferred term.
	weight  any
	ordered bool
	items   []*item
	// byContent indexes the items, once they are all there.
	byContent map[string][]*item
}

// An item is one row of a version.
type item struct {
	entry *entry
	group *group
	row   Row
	// says is the row less its place, in one spelling, and content is that as a string.
	says    Row
	content string
	// fixed marks a canary step that is no row. It only helps to tell the steps around it apart.
	fixed bool
}

func currentVersion(t table) version {
	return versionOf(t, t.base().entries, func(e *entry) Row { return e.row })
}

func versionAsRead(t table) version {
	return versionOf(t, t.base().asRead, func(e *entry) Row { return e.read })
}

func versionOf(t table, entries []*entry, rowOf func(*entry) Row) version {
	s := t.base()
	switch t := t.(type) {
	case *nodeAffinityTable:
		return t.version(entries, rowOf)
	case *rolloutTable:
		return t.version(entries, rowOf)
	}
	all := &group{ordered: s.section == canarySteps}
	for _, e := range entries {
		all.hold(s, e, rowOf(e))
	}
	return version{all}
}

func (t *nodeAffinityTable) version(entries []*entry, rowOf func(*entry) Row) version {
	groups := map[*term]*group{}
	for _, e := range entries {
		row := rowOf(e)
		in := t.termOf(row)
		if groups[in] == nil {
			groups[in] = &group{term: in, weight: row["weight"]}
		}
		groups[in].hold(t.rowList, e, row, "term", "weight")
	}
	return slice.FilterMap(t.allTerms(), func(_ int, in *term) (*group, bool) { return groups[in], groups[in] != nil })
}

func (t *rolloutTable) version(entries []*entry, rowOf func(*entry) Row) version {
	keys, steps := &group{}, &group{ordered: true}
	weights := map[any]*entry{}
	for _, e := range entries {
		if step := rowOf(e)["step"]; step != nil {
			weights[step] = e
		} else {
			keys.hold(t.rowList, e, rowOf(e))
		}
	}
	for i, step := range t.steps {
		if e := weights[int64(i)]; e != nil {
			steps.hold(t.rowList, e, rowOf(e), "step")
		} else if step[kinds.SetWeight] == nil {
			steps.hold(t.rowList, &entry{}, step).fixed = true
		}
	}
	return version{keys, steps}
}

func (g *group) hold(s *rowList, e *entry, row Row, place ...string) *item {
	says := without(s.meaning(row), place...)
	for name, value := range says {
		if list, isList := value.([]any); isList {
			says[name] = sortedWords(list)
		}
	}
	says = maputil.Merge(s.section.Shape.unknown(row), says)
	held := &item{entry: e, group: g, row: row, says: says, content: string(canonicalJSON(says))}
	g.items = append(g.items, held)
	return held
}

func (g *group) required() bool { return g.term != nil && g.weight == nil }

// withContent finds the rows that say the same, in a group that may be nil.
func (g *group) withContent(content string) []*item {
	if g == nil {
		return nil
	}
	if g.byContent == nil {
		g.byContent = slice.GroupWith(g.items, itemContent)
	}
	return g.byContent[content]
}

func (g *group) holds(content string) bool { return len(g.withContent(content)) > 0 }

// rows is the items of a group that may be nil.
func (g *group) rows() []*item {
	if g == nil {
		return nil
	}
	return g.items
}

func contents(items []*item) []string {
	return slice.Map(items, func(_ int, i *item) string { return i.content })
}

// contentOf is equal for the same rows in any order.
func contentOf(items []*item) string {
	return strings.Join(slices.Sorted(slices.Values(contents(items))), "")
}

func (g *group) content() string {
	if g.ordered {
		return strings.Join(contents(g.items), "")
	}
	return string(canonicalJSON(g.weight)) + contentOf(g.items)
}

func (v version) where(keep func(*group) bool) version {
	return slice.Filter(v, func(_ int, g *group) bool { return keep(g) })
}

// holding returns the groups that hold all these rows.
func (v version) holding(rows []*item) version {
	return v.where(func(g *group) bool { return g.holdsAll(rows) })
}

// allHold reports whether each group holds all these rows.
func (v version) allHold(rows []*item) bool {
	return !slices.ContainsFunc(v, func(g *group) bool { return !g.holdsAll(rows) })
}

func (g *group) holdsAll(rows []*item) bool {
	return !slices.ContainsFunc(rows, func(row *item) bool { return !g.holds(row.content) })
}

func (v version) rows() []*item {
	return slice.FlatMap(v, func(_ int, g *group) []*item { return g.items })
}

func (v version) equal(other version) bool {
	groups := func(v version) []string {
		return slices.Sorted(slices.Values(slice.Map(v, func(_ int, g *group) string { return g.content() })))
	}
	return slices.Equal(groups(v), groups(other))
}

func (i *item) valuesIn(columns []string) string { return valuesIn(i.says, columns) }

// valuesIn is what a row says in some columns, as a string.
func valuesIn(row Row, columns []string) string {
	return string(canonicalJSON(slice.Map(columns, func(_ int, column string) any { return row[column] })))
}
