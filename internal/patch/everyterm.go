package patch

import (
	"slices"

	"github.com/duke-git/lancet/v2/slice"
)

// everyTerm finds again the required rows that were added with no term. Each is one edit, whatever copies it made,
// and belongs in the terms that someone else adds too.
type everyTerm struct {
	rows   []everyTermRow
	copies map[*item]bool
}

type everyTermRow struct {
	// item is one of the copies: the stored row, if one was moved.
	item *item
	// opened is how many of the new required terms were open when it was added.
	opened int
}

// others returns the rows of a term that are not such copies.
func (e everyTerm) others(g *group) []*item {
	return slice.Filter(g.items, func(_ int, i *item) bool { return !e.copies[i] })
}

// requiredTerms are those of a lineage, by where they came from.
type requiredTerms struct {
	*lineage
	stored, opened version
	// position is the index of each opened term.
	position map[*group]int
	// first is set where nothing else is required. That term is then no alternative to anything: its rows are simply required.
	first *group
	// own holds the one row that a term of copies alone must have first, to be there when the others are added.
	own map[*item]bool
}

func findEveryTerm(base version, l *lineage) everyTerm {
	found := everyTerm{copies: map[*item]bool{}}
	required := l.where((*group).required)
	if slices.ContainsFunc(required.rows(), func(i *item) bool { return l.moved(i) && l.items.was[i].group.required() }) {
		return found // the order of the edits decided which terms there were
	}
	terms := &requiredTerms{lineage: l, opened: l.groups.added(required), position: map[*group]int{}, own: map[*item]bool{}}
	for i, g := range terms.opened {
		terms.position[g] = i
	}
	terms.stored = required.where(func(g *group) bool { return l.groups.was[g] != nil })
	if len(terms.stored) == 0 && len(terms.opened) > 0 && (len(base.where((*group).required)) == 0 || terms.opened[0].items[0].entry.everyTerm) {
		terms.first = terms.opened[0]
	}
	candidates := slice.FlatMap(required, func(_ int, g *group) []*item { return terms.candidatesIn(g) })
	byContent := slice.GroupWith(candidates, itemContent)
	for _, lead := range slice.UniqueBy(candidates, itemContent) {
		if terms.stored.allHold(some(lead)) {
			found.add(terms, byContent[lead.content])
		}
	}
	return found
}

func (t *requiredTerms) candidatesIn(g *group) []*item {
	if g == t.first {
		return g.items
	}
	added := slice.Filter(g.items, func(_ int, i *item) bool { return i.entry.everyTerm && (t.items.was[i] == nil || t.moved(i)) })
	if len(added) == len(g.items) {
		t.own[added[0]] = true
	}
	return added
}

// add takes the copies of one row, which every stored term holds.
func (e *everyTerm) add(terms *requiredTerms, copies []*item) {
	row := everyTermRow{opened: slices.IndexFunc(terms.opened, func(g *group) bool { return !g.holds(copies[0].content) })}
	if row.opened < 0 {
		row.opened = len(terms.opened)
	}
	if terms.first != nil && copies[0] == terms.first.items[0] {
		row.opened = 1 // it opens the first term, so it comes before the others
	}
	for _, one := range copies {
		if at, isNew := terms.position[one.group]; (isNew && at >= row.opened) || (terms.own[one] && terms.moved(one)) {
			continue
		}
		if e.copies[one] = !terms.own[one]; row.item == nil || terms.moved(one) {
			row.item = one
		}
	}
	if row.item != nil {
		e.rows = append(e.rows, row)
	}
}
