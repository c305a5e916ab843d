package patch

import (
	"cmp"
	"slices"

	"github.com/duke-git/lancet/v2/slice"
	"github.com/pmezard/go-difflib/difflib"
)

// links pairs the parts of a base version with what they became in a later one.
type links[T comparable] struct{ became, was map[T]T }

func newLinks[T comparable]() links[T] { return links[T]{map[T]T{}, map[T]T{}} }

func (l links[T]) link(from, to T) { l.became[from], l.was[to] = to, from }

// linkBy pairs, in order, the parts that are not paired yet and have the same name.
func (l links[T]) linkBy(from, to []T, name func(T) string) {
	waiting := slice.GroupWith(l.added(to), name)
	for _, part := range l.removed(from) {
		if key := name(part); len(waiting[key]) > 0 {
			l.link(part, waiting[key][0])
			waiting[key] = waiting[key][1:]
		}
	}
}

func (l links[T]) added(parts []T) []T   { return absentFrom(l.was, parts) }
func (l links[T]) removed(parts []T) []T { return absentFrom(l.became, parts) }

func absentFrom[T comparable](paired map[T]T, parts []T) []T {
	return slice.Filter(parts, func(_ int, part T) bool { _, found := paired[part]; return !found })
}

// A lineage is a version, and how it came from a base.
type lineage struct {
	version
	groups links[*group]
	items  links[*item]
}

func newLineage(v version) *lineage { return &lineage{v, newLinks[*group](), newLinks[*item]()} }

// kept reports whether a row of the later version is one of the base, unchanged and in the same term.
func (l *lineage) kept(i *item) bool {
	was := l.items.was[i]
	return was != nil && was.content == i.content && !l.moved(i)
}

// moved reports whether a row of the later version came from another term.
func (l *lineage) moved(i *item) bool {
	was := l.items.was[i]
	return was != nil && l.groups.became[was.group] != i.group
}

// fresh returns the rows of the later version that are new or changed.
func (l *lineage) fresh(items []*item) []*item {
	return slice.Filter(items, func(_ int, i *item) bool { return !l.kept(i) })
}

func itemContent(i *item) string { return i.content }

// traced gives the lineage of an edited table, which knows what became of each row.
func traced(t table) (version, *lineage) {
	base, l := versionAsRead(t), newLineage(currentVersion(t))
	terms := slice.GroupWith(l.version, func(g *group) *term { return g.term })
	entries := slice.KeyBy(l.rows(), func(i *item) *entry { return i.entry })
	for _, was := range base.rows() {
		if is := entries[was.entry]; is != nil {
			l.items.link(was, is)
		}
	}
	for _, was := range base {
		if len(terms[was.term]) == 0 {
			continue
		}
		is := terms[was.term][0]
		terms[was.term] = terms[was.term][1:]
		l.groups.link(was, is)
		// A row that is deleted and then added again is the same row, unless its place counts.
		l.items.linkBy(slice.Filter(was.items, func(_ int, i *item) bool { return i.fixed || !was.ordered }), is.items, itemContent)
		if columns := t.base().section.exclusive(); columns != nil && !was.ordered {
			l.items.linkBy(was.items, is.items, func(i *item) string { return i.valuesIn(columns) })
		}
	}
	return base, l
}

// inferred works out a lineage from content alone, as it must for a change that any tool may have made.
func inferred(section *Section, base, later version) *lineage {
	l := newLineage(later)
	l.inferGroups(section, base)
	l.inferItems(section, base)
	return l
}

func (l *lineage) inferGroups(section *Section, base version) {
	if section != nodeAffinity {
		for i := range base {
			l.groups.link(base[i], l.version[i])
		}
		return
	}
	l.groups.linkBy(base, l.version, (*group).content)
	l.groups.linkBy(base, l.version, func(g *group) string { return g.list() + contentOf(g.items) })
	l.linkAlikeTerms(l.groups.removed(base), l.groups.added(l.version))
}

func (l *lineage) inferItems(section *Section, base version) {
	for _, was := range base {
		switch is := l.groups.became[was]; {
		case is == nil:
		case was.ordered:
			l.linkSteps(was.items, is.items)
		default:
			l.items.linkBy(was.items, is.items, itemContent)
			for _, columns := range section.identities() {
				l.items.linkBy(was.items, is.items, func(i *item) string { return i.valuesIn(columns) })
			}
		}
	}
}

// linkSteps pairs canary steps as diff pairs lines: their order is their meaning.
func (l *lineage) linkSteps(from, to []*item) {
	for _, span := range difflib.NewMatcher(contents(from), contents(to)).GetOpCodes() {
		l.items.linkBy(from[span.I1:span.I2], to[span.J1:span.J2], func(i *item) string {
			if i.says["key"] != nil || i.says["setWeight"] != nil {
				return "a weight"
			}
			return i.content
		})
	}
}

// list names the list that a term is in.
func (g *group) list() string {
	if g.required() {
		return requiredKey
	}
	return preferredKey
}

// features are what terms are compared by: each row, and each key. A row counts for more.
func (g *group) features() map[string]int {
	features := map[string]int{}
	for _, i := range g.items {
		features[g.list()+i.content], features[g.list()+wordIn(i.says, "key")] = 4, 1
	}
	return features
}

// maxSharing is how many terms may have a feature before it no longer tells them apart. It keeps the work linear.
const maxSharing = 64

type similarity struct {
	from, to *group
	// shared counts the features in common, and apart the rows by which the sizes differ.
	shared, apart int
}

func similarities(from, to []*group) []similarity {
	holders := map[string][]*group{}
	for _, g := range to {
		for feature := range g.features() {
			holders[feature] = append(holders[feature], g)
		}
	}
	var all []similarity
	for _, was := range from {
		shared := map[*group]int{}
		for feature, worth := range was.features() {
			if len(holders[feature]) <= maxSharing {
				for _, g := range holders[feature] {
					shared[g] += worth
				}
			}
		}
		for g, worth := range shared {
			all = append(all, similarity{was, g, worth, max(len(g.items)-len(was.items), len(was.items)-len(g.items))})
		}
	}
	return all
}

// linkAlikeTerms pairs terms that were edited, the most alike first. Where two are as alike as each other it pairs
// neither, since a guess would put a row into the wrong term.
func (l *lineage) linkAlikeTerms(from, to []*group) {
	closer := func(a, b similarity) int { return cmp.Or(b.shared-a.shared, a.apart-b.apart) }
	all := similarities(from, to)
	slices.SortFunc(all, closer)
	claims := map[*group]int{}
	for len(all) > 0 {
		end := slices.IndexFunc(all, func(other similarity) bool { return closer(all[0], other) != 0 })
		if end < 0 {
			end = len(all)
		}
		tied := slices.DeleteFunc(all[:end], func(p similarity) bool { return l.groups.became[p.from] != nil || l.groups.was[p.to] != nil })
		for _, pair := range tied {
			claims[pair.from]++
			claims[pair.to]++
		}
		for _, pair := range tied {
			if claims[pair.from] == 1 && claims[pair.to] == 1 {
				l.groups.link(pair.from, pair.to)
			}
		}
		all = all[end:]
	}
}
