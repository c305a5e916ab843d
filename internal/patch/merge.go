package patch

import (
	"slices"

	"github.com/duke-git/lancet/v2/maputil"
	"github.com/duke-git/lancet/v2/slice"
)

// A merge makes my changes to a base version in a table that holds theirs. It serves the rebase of a draft, and undo,
// where the base is what an edit left and my version what it found.
type merge struct {
	table        table
	base         version
	mine, theirs *lineage
	// everyTerm are my rows that belong in each required term, theirs too.
	everyTerm everyTerm
	// draft makes a conflict also of changes to different rows that together mean what neither meant.
	draft bool
	// keepMine is asked about each conflict.
	keepMine func(conflict) bool
	// made counts my changes that the table lacked, and found those that it had.
	made, found int

	// opened holds the rows of the terms that they have opened, by content.
	opened map[string][]*item
	// fresh holds the rows that they have added or changed, by content. exclusive holds those of each group by the
	// columns in which no two may agree.
	fresh     map[string][]*item
	exclusive map[*group]map[string][]*item
	// theirRequired are their required terms, and iRequire is set if one of mine has rows of its own.
	theirRequired version
	iRequire      bool
	// inEveryTerm remembers, by content, whether all of theirRequired hold a row.
	inEveryTerm map[string]bool
	// settled holds the terms, and my rows, that need nothing more.
	settled map[*group]bool
	placed  map[*item]bool
	// carried is the stored row that one of mine moves to another term.
	carried map[*item]*entry
	removed map[*entry]bool
	// inserted holds new rows by the row that they follow; those under nil come first.
	inserted map[*entry][]*entry
}

// A conflict is a part of a table that both have changed.
type conflict struct {
	base, mine, theirs []*item
	// terms is set if each row of mine could be kept, and the conflict is in what the terms would then mean.
	terms bool
}

func (m *merge) run() {
	m.settled, m.placed, m.carried = map[*group]bool{}, map[*item]bool{}, map[*item]*entry{}
	m.removed, m.inserted = map[*entry]bool{}, map[*entry][]*entry{}
	m.opened = slice.GroupWith(version(m.theirs.groups.added(m.theirs.version)).rows(), itemContent)
	m.fresh, m.exclusive = slice.GroupWith(m.theirs.fresh(m.theirs.rows()), itemContent), map[*group]map[string][]*item{}
	m.theirRequired, m.inEveryTerm = m.theirs.where((*group).required), map[string]bool{}
	m.iRequire = slices.ContainsFunc(m.mine.where((*group).required), m.hasOwnRows)
	m.settleLists()
	for _, was := range m.base {
		if was.term != nil && !m.settled[was] {
			m.settleTerm(was)
		}
		for _, row := range was.items {
			if !m.settled[was] && !row.fixed {
				m.mergeRow(row)
			}
		}
	}
	for _, was := range m.base {
		if mine, theirs := m.mine.groups.became[was], m.theirs.groups.became[was]; !m.settled[was] && mine != nil && theirs != nil {
			m.addRows(mine, theirs)
		}
	}
	m.flush()
	m.addTerms()
	m.flush()
}

// overwrite makes the groups that are within reach as my version has them.
func overwrite(t table, mine version, within func(*group) bool) {
	now := currentVersion(t).where(within)
	section := t.base().section
	m := &merge{table: t, base: now, mine: inferred(section, now, mine.where(within)), theirs: inferred(section, now, now)}
	m.keepMine = func(conflict) bool { return true }
	m.run()
}

// mergeRow settles one row of the base.
func (m *merge) mergeRow(was *item) {
	mine, theirs := m.mine.items.became[was], m.theirs.items.became[was]
	if mine != nil && m.mine.kept(mine) {
		return
	}
	moves := mine != nil && m.mine.moved(mine)
	if m.alreadyMade(was, mine, theirs) {
		m.found++
		m.placed[mine] = true
		return
	}
	var clashes []*item
	if mine != nil && !moves {
		clashes = slice.Without(m.clashes(mine, m.theirs.groups.became[was.group]), theirs)
	}
	if theirs == nil || !m.theirs.kept(theirs) || len(clashes) > 0 {
		if !m.keepMine(conflict{base: some(was), mine: some(mine), theirs: append(some(theirs), clashes...)}) {
			m.placed[mine] = true
			return
		}
		m.remove(clashes...)
	}
	switch {
	case theirs == nil: // mine is added again
	case moves:
		m.carried[mine] = theirs.entry
		m.remove(theirs)
	case mine == nil || m.duplicate(mine, theirs.group) != nil:
		m.placed[mine] = true
		m.remove(theirs)
	default:
		m.placed[mine] = true
		m.write(theirs.entry, mine, theirs.row)
	}
}

func (m *merge) alreadyMade(was, mine, theirs *item) bool {
	switch {
	case mine == nil:
		return theirs == nil || m.table.base().isDefault(theirs.entry)
	case m.mine.moved(mine):
		return theirs == nil && slices.ContainsFunc(m.fresh[mine.content], func(other *item) bool { return other.group.weight == mine.group.weight })
	case theirs == nil:
		return m.duplicate(mine, m.theirs.groups.became[was.group]) != nil
	}
	return theirs.content == mine.content
}

// addRows adds my new rows of a group to their version of it.
func (m *merge) addRows(mine, theirs *group) {
	var previous *entry
	for _, row := range mine.items {
		if stored := m.theirs.items.became[m.mine.items.was[row]]; stored != nil && stored.group == theirs && !stored.fixed {
			previous = stored.entry
		}
		if m.mine.kept(row) || m.placed[row] || row.fixed || m.everyTerm.copies[row] {
			continue
		}
		if duplicate := m.duplicate(row, theirs); duplicate != nil {
			m.found++
			previous = duplicate.entry
			continue
		}
		clashes := m.clashes(row, theirs)
		if len(clashes) == 0 || m.keepMine(conflict{mine: some(row), theirs: clashes}) {
			m.remove(clashes...)
			m.insert(row, theirs.term, previous)
		}
	}
}

// duplicate finds a row like mine that they have put into a group, and that no other change of mine contests.
func (m *merge) duplicate(mine *item, theirs *group) *item {
	found, _ := slice.FindBy(theirs.withContent(mine.content), func(_ int, other *item) bool {
		if m.theirs.kept(other) || m.removed[other.entry] {
			return false
		}
		was := m.theirs.items.was[other]
		is := m.mine.items.became[was]
		return was == nil || (is != nil && (m.mine.kept(is) || is.content == other.content))
	})
	return found
}

// clashes finds the rows that they have put into a group, and that cannot stand beside mine.
func (m *merge) clashes(mine *item, theirs *group) []*item {
	columns := m.table.base().section.exclusive()
	if columns == nil || mine.group.ordered {
		return nil
	}
	if m.exclusive[theirs] == nil {
		m.exclusive[theirs] = slice.GroupWith(m.theirs.fresh(theirs.rows()), func(other *item) string { return other.valuesIn(columns) })
	}
	return slice.Filter(m.exclusive[theirs][mine.valuesIn(columns)], func(_ int, other *item) bool {
		return other.content != mine.content && !m.removed[other.entry]
	})
}

func some(i *item) []*item {
	if i == nil {
		return nil
	}
	return []*item{i}
}

func (m *merge) remove(rows ...*item) {
	for _, row := range rows {
		m.removed[row.entry] = true
		m.made++
	}
}

// write gives an entry my row, in the term or at the step where place is.
func (m *merge) write(e *entry, mine *item, place Row) {
	if e.row == nil || preferred(e.row) != preferred(mine.row) || mine.group.term != nil {
		e.wrapper = mine.entry.wrapper
	}
	row := maputil.Merge(mine.row)
	if mine.group.term != nil {
		row = maputil.Merge(without(row, "weight"), maputil.FilterByKeys(place, []string{"term", "weight"}))
	} else if step := place["step"]; step != nil {
		row["step"] = step
	}
	e.row, e.clean, e.edited, e.everyTerm = row, nil, true, mine.entry.everyTerm
	m.made++
}

func (m *merge) insert(mine *item, into *term, previous *entry) *entry {
	e := m.carried[mine]
	if delete(m.carried, mine); e == nil {
		e = &entry{}
	}
	m.write(e, mine, m.placeFor(mine, into))
	m.inserted[previous] = append(m.inserted[previous], e)
	return e
}

func (m *merge) placeFor(mine *item, into *term) Row {
	if into != nil {
		return into.place()
	}
	if t, isRollout := m.table.(*rolloutTable); isRollout && mine.group.ordered {
		return Row{"step": t.appendStep(mine.row["value"])}
	}
	return nil
}

// flush makes all the removals and insertions in one pass.
func (m *merge) flush() {
	s := m.table.base()
	entries := m.inserted[nil]
	for _, e := range s.entries {
		if !m.removed[e] {
			entries = append(entries, e)
		}
		entries = append(entries, m.inserted[e]...)
		delete(m.inserted, e)
	}
	s.entries, s.dirty = entries, s.dirty || m.made > 0
	clear(m.removed)
	clear(m.inserted)
}
