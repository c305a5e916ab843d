package patch

import (
	"math"

	"github.com/duke-git/lancet/v2/maputil"

	"berth/internal/i18n"
	"berth/internal/kinds"
)

// A NodeAffinity is one requirement on nodes. Requirements in a term are ANDed; required terms are ORed.
type NodeAffinity struct {
	Listed
	Key      string   `json:"key,omitzero" example:"disk"`
	Operator string   `json:"operator,omitzero" enums:"In,NotIn,Exists,DoesNotExist,Gt,Lt"`
	Values   []string `json:"values,omitzero"`
	// True if the key is a field of the node (metadata.name) rather than a label.
	Field bool `json:"field,omitzero"`
	// Absent means required; 1 to 100 means preferred.
	Weight *int64 `json:"weight,omitzero" extensions:"x-nullable"`
	// The index among the required, or the preferred, terms. Absent, a required row goes into every term.
	Term *int64 `json:"term,omitzero" extensions:"x-nullable"`
} // @name NodeAffinity

// requirementColumns are what a row says, apart from where it stands.
var requirementColumns = []string{"key", "operator", "values", "field", "weight"}

var nodeAffinity = &Section{
	Name:      "node_affinity",
	Shape:     shapeOf[NodeAffinity](),
	fields:    []kinds.Field{kinds.NodeAffinity},
	selectors: []string{"key", "weight", "operator"},
	labelled:  []string{"key", "operator", "values", "weight", "term"},
	open:      openNodeAffinity,
	check:     checkNodeAffinity,
}

func checkNodeAffinity(c *checker) {
	operator, values := c.word("operator"), wordsOf(c.row["values"])
	c.between("weight", 1, 100)
	c.between("term", 0, math.MaxInt32)
	if c.row["field"] == nil {
		c.requirement("", c.word("key"), operator, values)
		return
	}
	if c.word("key") != "metadata.name" {
		c.fault("key", i18n.T("the only field that can be matched is metadata.name"))
	}
	if operator != "In" && operator != "NotIn" {
		c.fault("operator", i18n.T("%q is not one of %s", operator, "In, NotIn"))
	}
	if len(values) != 1 {
		c.fault("values", i18n.T("a field is matched against exactly one value"))
		return
	}
	c.objectName("values", values[0])
}

// A term groups rows. It keeps its index until the table is stored, even if it is emptied.
type term struct {
	id    string
	index int64
	// weight is nil for a required term.
	weight any
	// selector is the stored term, and weighted the element around a preferred one.
	selector, weighted map[string]any
	// blank marks a term that was stored with no requirements. It matches no node, and is left as it is.
	blank, touched bool
}

type nodeAffinityTable struct {
	*rowList
	affinity map[string]any
	// terms holds the required terms under false, and the preferred ones under true.
	terms map[bool][]*term
}

func openNodeAffinity(s *rowList) table {
	t := &nodeAffinityTable{rowList: s, affinity: as[map[string]any](s, s.stored()), terms: map[bool][]*term{}}
	for _, selector := range s.objects(as[map[string]any](s, t.affinity[requiredKey])["nodeSelectorTerms"]) {
		t.holdTerm(&term{selector: selector}, Row{})
	}
	for _, weighted := range s.objects(t.affinity[preferredKey]) {
		selector := as[map[string]any](s, weighted["preference"])
		t.holdTerm(&term{selector: selector, weighted: weighted}, Row{"weight": as[int64](s, weighted["weight"])})
	}
	return t
}

func (t *nodeAffinityTable) holdTerm(stored *term, place Row) {
	soft, before := preferred(place), len(t.entries)
	stored.index, stored.weight = int64(len(t.terms[soft])), place["weight"]
	place = stored.place()
	for _, requirement := range t.objects(stored.selector["matchExpressions"]) {
		t.hold(maputil.Merge(without(requirement, "field", "weight"), place)).wrapper = requirement
	}
	for _, requirement := range t.objects(stored.selector["matchFields"]) {
		t.hold(maputil.Merge(without(requirement, "weight"), place, Row{"field": true})).wrapper = requirement
	}
	stored.blank = len(t.entries) == before
	t.terms[soft] = append(t.terms[soft], stored)
}

func (t *nodeAffinityTable) store() error {
	rows := map[*term][]*entry{}
	for _, e := range t.entries {
		rows[t.termOf(e.row)] = append(rows[t.termOf(e.row)], e)
	}
	lists := map[bool][]any{}
	for soft, terms := range t.terms {
		for _, in := range terms {
			// An emptied term goes: {} is accepted, and matches no node.
			if len(rows[in]) > 0 || (in.blank && !in.touched) {
				lists[soft] = append(lists[soft], in.element(rows[in], soft))
			}
		}
	}
	affinity := maputil.Merge(t.affinity)
	putList(affinity, preferredKey, lists[true])
	if len(lists[false]) > 0 {
		affinity[requiredKey] = maputil.Merge(as[map[string]any](t.rowList, affinity[requiredKey]), Row{"nodeSelectorTerms": lists[false]})
	} else if len(t.terms[false]) > 0 {
		delete(affinity, requiredKey)
	}
	t.set(orNil(affinity))
	return nil
}

func (t *nodeAffinityTable) termOf(row Row) *term {
	index, _ := row["term"].(int64)
	return t.terms[preferred(row)][index]
}

// element is the term as it is stored.
func (in *term) element(rows []*entry, soft bool) any {
	lists := map[bool][]any{}
	for _, e := range rows {
		requirement := e.wrapper
		if e.edited {
			requirement = without(e.row, "field", "weight", "term")
		}
		isField := e.row["field"] != nil
		lists[isField] = append(lists[isField], requirement)
	}
	selector := maputil.Merge(in.selector)
	putList(selector, "matchExpressions", lists[false])
	putList(selector, "matchFields", lists[true])
	switch {
	case !soft:
		return selector
	case len(rows) == 0:
		return in.weighted
	}
	return maputil.Merge(in.weighted, Row{"weight": rows[0].row["weight"], "preference": selector})
}
