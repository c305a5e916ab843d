package patch

import (
	"slices"
	"strconv"
	"strings"

	"github.com/duke-git/lancet/v2/maputil"

	"berth/internal/problem"
)

// NewTerm as a term's id opens a term. With a hyphen and any word after it, it opens one that later edits can name.
const NewTerm = "new"

func (t *nodeAffinityTable) allTerms() []*term { return slices.Concat(t.terms[false], t.terms[true]) }

// assignTermIDs names each stored term by its content as read.
func (t *nodeAffinityTable) assignTermIDs() {
	ids := contentIDs{}
	for _, in := range t.allTerms() {
		if in.id == "" {
			in.id = ids.next(t.template, in.weighted, in.selector)
		}
	}
}

// openTerm adds an empty term, which is preferred if it has a weight.
func (t *nodeAffinityTable) openTerm(weight any, id string) *term {
	soft := weight != nil
	opened := &term{id: id, index: int64(len(t.terms[soft])), weight: weight}
	if id == "" || id == NewTerm {
		opened.id = "opened-" + strconv.Itoa(len(t.terms[false])+len(t.terms[true]))
	}
	t.terms[soft] = append(t.terms[soft], opened)
	return opened
}

// place is the columns that put a row into the term.
func (in *term) place() Row {
	if in.weight == nil {
		return Row{"term": in.index}
	}
	return Row{"term": in.index, "weight": in.weight}
}

func (t *nodeAffinityTable) findTerm(id string, opens bool, weight any) (*term, error) {
	t.assignTermIDs()
	for _, in := range t.allTerms() {
		if in.id == id {
			return in, nil
		}
	}
	if opens && (id == NewTerm || strings.HasPrefix(id, NewTerm+"-")) {
		return t.openTerm(weight, id), nil
	}
	return nil, problem.New(problem.RuleNotFound, "no term has the id %.80q; it may have changed, so read the terms again", id)
}

// editTerm makes an edit that names its term by id. With no row in it, the edit is to the term itself.
func (t *nodeAffinityTable) editTerm(verb, id string, b *body) (Row, error) {
	weight := b.row["weight"]
	toRow := verb == Add || b.id != "" || len(without(b.row, "weight", "term")) > 0
	in, err := t.findTerm(id, toRow && verb != Delete, weight)
	if err != nil {
		return nil, err
	}
	if weight != nil && verb != Delete {
		if err := t.checkWeight(in, weight); err != nil {
			return nil, err
		}
		t.weigh(in, weight)
	}
	b.row = maputil.Merge(b.row, in.place())
	switch {
	case !toRow && verb == Delete:
		t.emptyTerm(in)
		return b.row, nil
	case !toRow && weight == nil:
		return nil, problem.InField(problem.Invalid, "weight", "is required")
	case !toRow:
		return b.row, nil
	case verb == Add:
		return addRow(t, b)
	case verb == Delete:
		return deleteRow(t, b)
	}
	return b.row, t.updateInto(in, b)
}

func (t *nodeAffinityTable) checkWeight(in *term, weight any) error {
	if in.weight == nil {
		return problem.InField(problem.Invalid, "weight", "a required term has no weight; leave it out, or leave out termId to add a preference")
	}
	return t.validate(Row{"key": "any", "operator": "Exists", "weight": weight})
}

func (t *nodeAffinityTable) updateInto(in *term, b *body) error {
	targets, err := pick(t, b, Update)
	if err != nil {
		return err
	}
	if err := t.validate(b.row); err != nil {
		return err
	}
	if t.termOf(targets[0].row) != in {
		return t.move(targets, b.row)
	}
	t.rewrite(targets[0], b.row)
	return nil
}
