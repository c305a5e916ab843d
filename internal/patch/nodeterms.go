package patch

import (
	"slices"

	"github.com/duke-git/lancet/v2/maputil"
	"github.com/duke-git/lancet/v2/slice"

	"berth/internal/problem"
)

// This file decides which terms a node affinity row goes into.

func (t *nodeAffinityTable) add(row Row) error {
	places, err := t.placesFor(row)
	if err != nil {
		return err
	}
	// The copies are compared with nothing: the size check that follows may refuse them all.
	if forEveryTerm(row) {
		for _, e := range t.agreeing(t.entries, row, requirementColumns...) {
			e.everyTerm = true
		}
	}
	for _, placed := range places {
		t.insert(placed).everyTerm = forEveryTerm(row)
	}
	return nil
}

func forEveryTerm(row Row) bool { return row["term"] == nil && !preferred(row) }

// placesFor returns a copy of the row for each term that should hold it and does not yet.
func (t *nodeAffinityTable) placesFor(row Row) ([]Row, error) {
	soft := preferred(row)
	duplicates := t.agreeing(t.entries, row, requirementColumns...)
	var indexes []int64
	switch index, chosen := row["term"].(int64); {
	case chosen:
		if err := t.checkTerm(row, index); err != nil {
			return nil, err
		}
		indexes = []int64{index}
	case soft && len(duplicates) > 0:
		return nil, nil
	case !soft:
		indexes = t.requiredTermsInUse()
	}
	if len(indexes) == 0 {
		indexes = []int64{int64(len(t.terms[soft]))}
	}
	var places []Row
	holding := slice.KeyBy(duplicates, func(e *entry) any { return e.row["term"] })
	for _, index := range indexes {
		if index == int64(len(t.terms[soft])) {
			t.openTerm(row["weight"], "")
		}
		t.terms[soft][index].weight = row["weight"] // an emptied term takes that of its next row
		if holding[index] == nil {
			places = append(places, maputil.Merge(row, Row{"term": index}))
		}
	}
	return places, nil
}

func (t *nodeAffinityTable) checkTerm(row Row, index int64) error {
	if next := len(t.terms[preferred(row)]); index > int64(next) {
		return problem.InField(problem.Invalid, "term", "there is no term %d; send %d to open a new one", index, next)
	}
	if others := t.inTerm(row); len(others) > 0 && others[0].row["weight"] != row["weight"] {
		return problem.InField(problem.Invalid, "weight",
			"preferred term %d has the weight %d; send that, or leave term out to open a new one", index, others[0].row["weight"])
	}
	return nil
}

// inTerm returns the rows of the term that a row names.
func (t *nodeAffinityTable) inTerm(row Row) []*entry {
	return t.matching(func(e *entry) bool { return preferred(e.row) == preferred(row) && e.row["term"] == row["term"] })
}

func (t *nodeAffinityTable) requiredTermsInUse() []int64 {
	var indexes []int64
	for _, e := range t.entries {
		if index, _ := e.row["term"].(int64); !preferred(e.row) {
			indexes = append(indexes, index)
		}
	}
	slices.Sort(indexes)
	return slices.Compact(indexes)
}

func (t *nodeAffinityTable) update(targets []*entry, row Row) error {
	was := targets[0].row
	sameTerm := row["term"] == nil || row["term"] == was["term"]
	if sameTerm && preferred(row) == preferred(was) {
		t.weigh(t.termOf(was), row["weight"])
		// One copy that is changed without the others is that term's own from now on.
		everyCopy := !targets[0].everyTerm || len(t.agreeing(t.entries, was, requirementColumns...)) == len(targets)
		for _, e := range targets {
			t.rewrite(e, maputil.Merge(row, Row{"term": e.row["term"]}))
			e.everyTerm = e.everyTerm && everyCopy
		}
		return nil
	}
	if sameTerm {
		row = without(row, "term") // it named the term that the row is leaving
	}
	return t.move(targets, row)
}

// weigh sets the weight of a preferred term, which all its rows share.
func (t *nodeAffinityTable) weigh(in *term, weight any) {
	if weight == in.weight {
		return
	}
	in.weight, t.dirty = weight, true
	for _, e := range t.inTerm(in.place()) {
		e.row, e.clean = maputil.Merge(e.row, in.place()), nil
	}
}

func (t *nodeAffinityTable) move(targets []*entry, row Row) error {
	t.remove(targets...)
	places, err := t.placesFor(row)
	if err != nil {
		return err
	}
	moved := targets[0]
	for i, placed := range places {
		if i == 0 {
			t.entries = append(t.entries, moved) // it keeps its id for the edits that follow
			t.rewrite(moved, placed)
			moved.everyTerm = forEveryTerm(row)
		} else {
			t.insert(maputil.Merge(moved.row, placed)).everyTerm = moved.everyTerm
		}
	}
	return nil
}

// removeTerm deletes a whole required term.
func (t *nodeAffinityTable) removeTerm(row Row) error {
	index, _ := row["term"].(int64)
	if index < 0 || index >= int64(len(t.terms[false])) {
		return problem.New(problem.RuleNotFound, "there is no required term %d; list the section to see its terms", index)
	}
	t.emptyTerm(t.terms[false][index])
	return nil
}

func (t *nodeAffinityTable) emptyTerm(in *term) {
	t.remove(t.inTerm(in.place())...)
	in.touched, t.dirty = true, true
}
