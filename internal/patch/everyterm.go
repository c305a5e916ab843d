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

func findEveryTerm(base version, l *lineage) everyTerm {
	found := everyTerm{copies: map[*item]bool{}}
	required := l.where((*group).required)
	opened := l.groups.added(required)
	stored := required.where(func(g *group) bool { return l.groups.was[g] != nil })
	if slices.ContainsFunc(required.rows(), func(i *item) bool { return l.moved(i) && l.items.was[i].group.required() }) {
		return found
	}
	// Where nothing was required, the first term is no alternative to anything: its rows are simply required.
	var first *group
	if len(stored) == 0 && len(opened) > 0 && (len(base.where((*group).required)) == 0 || opened[0].items[0].entry.everyTerm) {
		first = opened[0]
	}
	var candidates []*item
	// A term needs one row of its own, to be there when the others are added.
	own := map[*item]bool{}
	for _, g := range required {
		added := slice.Filter(g.items, func(_ int, i *item) bool {
			return g == first || (i.entry.everyTerm && (l.items.was[i] == nil || l.moved(i)))
		})
		if g != first && len(added) == len(g.items) {
			own[added[0]] = true
		}
		candidates = append(candidates, added...)
	}
	byContent := slice.GroupWith(candidates, itemContent)
	for _, lead := range slice.UniqueBy(candidates, itemContent) {
		lacks := func(g *group) bool { return !g.holds(lead.content) }
		row := everyTermRow{opened: slices.IndexFunc(opened, lacks)}
		if row.opened < 0 {
			row.opened = len(opened)
		}
		if first != nil && lead == first.items[0] {
			row.opened = 1 // it opens the first term, so it comes before the others
		}
		if slices.ContainsFunc(stored, lacks) {
			continue
		}
		for _, one := range byContent[lead.content] {
			if slices.Contains(opened[row.opened:], one.group) || (own[one] && l.moved(one)) {
				continue
			}
			if found.copies[one] = !own[one]; row.item == nil || l.moved(one) {
				row.item = one
			}
		}
		if row.item != nil {
			found.rows = append(found.rows, row)
		}
	}
	return found
}
