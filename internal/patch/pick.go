package patch

import (
	"maps"
	"slices"
	"strings"

	"berth/internal/i18n"
	"berth/internal/problem"
)

// pick selects the row that an update or a delete means. Only a required node affinity row can be
// several: the same requirement in each term that holds it.
func pick(t table, b *body, verb string) ([]*entry, error) {
	s := t.base()
	candidates, err := s.candidates(b, verb)
	if err != nil {
		return nil, err
	}
	switch {
	case len(candidates) == 0 && b.id != "":
		return nil, problem.New(problem.RuleNotFound, "no %s row has the id %q; it may have changed, so list the section again", i18n.Name(s.section.Name), b.id)
	case len(candidates) == 0:
		return nil, problem.New(problem.RuleNotFound, "no %s row matches %q; list the section to see its rows", i18n.Name(s.section.Name), s.section.label(b.row))
	case len(candidates) > 1 && !s.oneRequirement(candidates):
		return nil, s.ambiguous(candidates)
	}
	return candidates, b.refuseUnknown(candidates)
}

func (s *rowList) candidates(b *body, verb string) ([]*entry, error) {
	if b.id != "" {
		s.assignIDs()
		return s.matching(func(e *entry) bool { return e.id == b.id }), nil
	}
	first := s.section.selectors[0]
	if len(b.row) == 0 || (verb == Update && b.row[first] == nil && !s.section.keyless) {
		return nil, problem.InField(problem.Invalid, first, "is needed to say which row is meant, unless an id is sent")
	}
	if verb == Update {
		return s.narrow(b.row), nil
	}
	columns := slices.AppendSeq(slices.Clone(b.unset), maps.Keys(b.row))
	if s.section.keyless {
		columns = append(columns, first)
	}
	candidates := s.agreeing(s.entries, b.row, columns...)
	// A whole row with no weight is the required one, not its preferred copy.
	if s.section.Shape.has("weight") && len(candidates) > 1 {
		if whole := s.agreeing(candidates, b.row, slices.DeleteFunc(slices.Clone(s.section.Shape.names), isTerm)...); len(whole) > 0 {
			return whole, nil
		}
	}
	return candidates, nil
}

func isTerm(column string) bool { return column == "term" }

// narrow goes through the section's selectors until one row is left. It stops at a column whose value
// no candidate has, because choosing by a later one could pick a row that the caller ruled out.
func (s *rowList) narrow(row Row) []*entry {
	columns := []string{s.section.selectors[0]}
	for _, position := range []string{"term", "step", "cluster", "group"} {
		if row[position] != nil {
			columns = append(columns, position)
		}
	}
	candidates := s.agreeing(s.entries, row, columns...)
	for _, column := range s.section.selectors[1:] {
		if len(candidates) <= 1 {
			break
		}
		fewer := s.agreeing(candidates, row, column)
		if column == "weight" {
			fewer = slices.DeleteFunc(slices.Clone(candidates), func(e *entry) bool { return preferred(e.row) != preferred(row) })
		}
		if len(fewer) > 0 {
			candidates = fewer
		} else if row[column] != nil {
			break
		}
	}
	return candidates
}

func preferred(row Row) bool { return row["weight"] != nil }

// oneRequirement reports whether the rows are one required node affinity row, once in each of several terms.
func (s *rowList) oneRequirement(rows []*entry) bool {
	first := rows[0].row
	if first["term"] == nil || preferred(first) {
		return false
	}
	terms := map[any]bool{}
	for _, e := range s.agreeing(rows, first, requirementColumns...) {
		terms[e.row["term"]] = true
	}
	return len(terms) == len(rows)
}

const maxCandidatesNamed = 10

func (s *rowList) ambiguous(candidates []*entry) error {
	s.assignIDs()
	var names []string
	for _, e := range candidates[:min(len(candidates), maxCandidatesNamed)] {
		names = append(names, strings.TrimSpace(e.id+" ("+s.section.label(e.row)+")"))
	}
	return problem.New(problem.Ambiguous, "%d %s rows match; send the id of one: %s", len(candidates), i18n.Name(s.section.Name), strings.Join(names, ", "))
}
