package patch

import (
	"slices"

	"github.com/duke-git/lancet/v2/slice"
)

// This file holds what a merge must know of node affinity. Removing a row admits more nodes, until the last one takes
// its term away; removing a term admits fewer, until the last one admits them all.

// settleLists makes one conflict of a whole list of terms that cannot be merged term by term.
func (m *merge) settleLists() {
	if m.table.base().section != nodeAffinity {
		return
	}
	inConflict := map[string]bool{requiredKey: m.requiredTermsClash()}
	for _, pair := range similarities(m.theirs.groups.removed(m.base), m.theirs.groups.added(m.theirs.version)) {
		if !inConflict[pair.from.list()] && m.changedByMe(pair.from) && m.equalTerm(m.mine.groups.became[pair.from]) == nil {
			inConflict[pair.from.list()] = true
		}
	}
	for _, row := range m.mine.rows() {
		if m.mine.moved(row) && (inConflict[requiredKey] || inConflict[preferredKey]) {
			inConflict[requiredKey], inConflict[preferredKey] = true, true
		}
	}
	within := func(g *group) bool { return inConflict[g.list()] }
	base, mine, theirs := m.base.where(within), m.mine.where(within), m.theirs.where(within)
	switch {
	case len(base)+len(mine) == 0:
	case mine.equal(theirs):
		m.found++
	case m.keepMine(conflict{base: base.rows(), mine: mine.rows(), theirs: theirs.rows()}):
		overwrite(m.table, m.mine.version, within)
	}
	m.settle(slices.Concat(base, mine)...)
}

func (m *merge) settle(groups ...*group) {
	for _, g := range groups {
		m.settled[g] = true
		for _, row := range g.rows() {
			m.placed[row], m.placed[m.mine.items.became[row]] = true, true
		}
	}
}

// requiredTermsClash reports whether an OR of one of us would rest on terms that the other has taken away, or never saw.
func (m *merge) requiredTermsClash() bool {
	base, mine, theirs := m.base.where((*group).required), m.mine.where((*group).required), m.theirs.where((*group).required)
	if len(base) == 0 {
		return len(mine) > 1 && len(theirs) > 0 && slices.ContainsFunc(mine, func(g *group) bool { return m.equalTerm(g) == nil })
	}
	if !m.draft {
		return false
	}
	iOpened, theyOpened := len(m.mine.groups.added(mine)), len(m.theirs.groups.added(theirs))
	switch {
	case len(mine) == 0:
		return theyOpened > 0
	case len(theirs) == 0:
		return iOpened > 0 && iOpened < len(mine)
	}
	shared := func(g *group) bool { return m.mine.groups.became[g] != nil && m.theirs.groups.became[g] != nil }
	return !slices.ContainsFunc(base, shared) && !slices.ContainsFunc(m.mine.groups.added(mine), m.hasOwnRows) && theyOpened == 0 &&
		iOpened < len(mine)
}

func (m *merge) hasOwnRows(mine *group) bool { return len(m.everyTerm.others(mine)) > 0 }

func (m *merge) changedByMe(was *group) bool {
	mine := m.mine.groups.became[was]
	return mine == nil || mine.weight != was.weight || contentOf(m.everyTerm.others(mine)) != contentOf(was.items)
}

// settleTerm deals with what concerns a term of the base as a whole. Its rows are merged afterwards, unless it is settled.
func (m *merge) settleTerm(was *group) {
	mine, theirs := m.mine.groups.became[was], m.theirs.groups.became[was]
	whole := conflict{base: was.items, mine: mine.rows(), theirs: theirs.rows()}
	switch {
	case !m.changedByMe(was):
	case mine == nil && theirs == nil:
	case mine == nil:
		m.removeTerm(was, theirs, whole)
	case theirs == nil && m.equalTerm(mine) != nil:
		m.found++
		m.settle(was, mine)
	case theirs == nil && mine.weight == was.weight && len(m.mine.fresh(m.everyTerm.others(mine))) == 0:
	case theirs == nil, m.draft && m.wouldEmpty(mine, theirs):
		m.replaceTerm(was, whole)
	case mine.weight == was.weight:
	case mine.weight == theirs.weight:
		m.found++
	case theirs.weight == was.weight || m.keepMine(whole):
		m.table.(*nodeAffinityTable).weigh(theirs.term, mine.weight)
		for _, row := range theirs.items {
			row.row = row.entry.row
		}
		m.made++
	}
}

// wouldEmpty reports whether each of us has removed the rows that the other kept.
func (m *merge) wouldEmpty(mine, theirs *group) bool {
	return len(m.mine.fresh(m.everyTerm.others(mine))) == 0 && !slices.ContainsFunc(theirs.items, func(row *item) bool {
		stays := m.mine.items.became[m.theirs.items.was[row]]
		return !m.theirs.kept(row) || (stays != nil && stays.group == mine)
	})
}

// removeTerm is for a term that I have removed. Rows that they have put into it must not be left to stand as a term alone.
func (m *merge) removeTerm(was, theirs *group, whole conflict) {
	fresh := m.theirs.fresh(theirs.items)
	changed := theirs.weight != was.weight || len(m.theirs.items.added(fresh)) < len(fresh)
	switch {
	case changed:
		m.replaceTerm(was, whole)
	case len(fresh) == 0:
	case was.required() && !m.iRequire:
	case was.required() && len(m.theirRequired) > 1 && m.theyAlwaysRequire(fresh):
		m.remove(fresh...) // they require these in every term, and the other terms keep them
	case was.required() || m.draft:
		whole.terms = true
		m.replaceTerm(was, whole)
	}
}

func (m *merge) theyAlwaysRequire(rows []*item) bool {
	return slice.Every(rows, func(_ int, row *item) bool {
		if _, known := m.inEveryTerm[row.content]; !known {
			m.inEveryTerm[row.content] = m.theirRequired.allHold(some(row))
		}
		return m.inEveryTerm[row.content]
	})
}

// replaceTerm has the conflict decided for the whole term: one version of it stays as it is.
func (m *merge) replaceTerm(was *group, whole conflict) {
	mine, theirs := m.mine.groups.became[was], m.theirs.groups.became[was]
	if !m.keepMine(whole) {
		m.settle(was, mine)
		return
	}
	m.settled[was] = true
	m.remove(theirs.rows()...)
	if mine == nil {
		return
	}
	t := m.table.(*nodeAffinityTable)
	into := t.openTerm(mine.weight, "")
	for _, row := range mine.items {
		m.insert(row, into, nil)
	}
}

// equalTerm finds a term like mine that they have opened. For an undo it may hold more rows, added since.
func (m *merge) equalTerm(mine *group) *group {
	if mine == nil {
		return nil
	}
	found, _ := slice.FindBy(m.openedWith(mine.items), func(_ int, theirs *group) bool {
		return theirs.weight == mine.weight && (!m.draft || len(theirs.items) == len(mine.items))
	})
	return found
}

// openedWith finds the terms that they have opened and that hold all these rows.
func (m *merge) openedWith(rows []*item) version {
	if len(rows) == 0 {
		return nil
	}
	rarest := slices.MinFunc(rows, func(a, b *item) int { return len(m.opened[a.content]) - len(m.opened[b.content]) })
	return version(slice.Map(m.opened[rarest.content], func(_ int, row *item) *group { return row.group })).holding(rows)
}

// addTerms puts my rows for every term into theirs, and then opens my new terms.
func (m *merge) addTerms() {
	t, isAffinity := m.table.(*nodeAffinityTable)
	if !isAffinity {
		return
	}
	duplicates := map[*term]bool{}
	opened := version(m.mine.groups.added(m.mine.version)).where(func(mine *group) bool {
		if m.settled[mine] || !m.hasOwnRows(mine) {
			return false
		}
		duplicate := m.equalTerm(mine)
		if duplicate != nil {
			duplicates[duplicate.term] = true
			m.found++
		}
		return duplicate == nil
	})
	if rows := slice.FilterMap(m.everyTerm.rows, func(_ int, row everyTermRow) (*item, bool) { return row.item, !m.placed[row.item] }); len(rows) > 0 {
		m.addToEveryTerm(t, rows, duplicates)
	}
	for _, mine := range opened {
		m.openTerm(t, mine)
	}
}

func (m *merge) addToEveryTerm(t *nodeAffinityTable, rows []*item, except map[*term]bool) {
	terms := currentVersion(t).where(func(g *group) bool { return g.required() && !except[g.term] })
	if len(terms) == 0 {
		terms = version{{term: t.openTerm(nil, "")}}
	}
	for _, g := range terms {
		var last *entry
		if len(g.items) > 0 {
			last = g.items[len(g.items)-1].entry
		}
		for _, mine := range rows {
			if g.holds(mine.content) {
				m.found++
			} else {
				m.insert(mine, g.term, last).everyTerm = true
			}
		}
	}
	m.flush()
}

func (m *merge) openTerm(t *nodeAffinityTable, mine *group) {
	rows := slice.Filter(mine.items, func(_ int, row *item) bool { return !m.placed[row] })
	for _, theirs := range m.openedWith(rows) {
		// The same preference, at another weight.
		if !mine.required() && !theirs.required() && len(theirs.items) == len(rows) {
			if !m.keepMine(conflict{mine: rows, theirs: theirs.items}) {
				return
			}
			m.remove(theirs.items...)
		}
	}
	into := t.openTerm(mine.weight, "")
	for _, row := range rows {
		m.insert(row, into, nil)
	}
}
