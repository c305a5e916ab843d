package findings

import (
	"slices"
	"strings"

	"berth/internal/problem"
)

// Severities lists them, the worst first.
func Severities() []string { return []string{string(Error), string(Warning), string(Info)} }

// rank is lower for what is worse. No severity ranks last.
func (s Severity) rank() int { return slices.Index([]Severity{Error, Warning, Info, ""}, s) }

// WorseThan is true of any severity against none.
func (s Severity) WorseThan(other Severity) bool { return s.rank() < other.rank() }

// A Selection picks findings. The zero value picks all.
type Selection struct {
	rules      []*rule
	severities []Severity
}

// Select reads lists of codes and of severities, either of which may be empty.
func Select(codes, severities string) (selection Selection, err error) {
	for _, word := range words(codes) {
		r := ruleNamed(word)
		if r == nil {
			return selection, problem.InField(problem.BadRequest, "code", "%q is not the code of a finding; the nearest is %s", word, problem.Nearest(word, Codes()))
		}
		selection.rules = append(selection.rules, r)
	}
	for _, word := range words(severities) {
		severity := strings.ToLower(word)
		if !slices.Contains(Severities(), severity) {
			return selection, problem.InField(problem.BadRequest, "severity", "%q is not error, warning or info; the nearest is %s", word, problem.Nearest(word, Severities()))
		}
		selection.severities = append(selection.severities, Severity(severity))
	}
	return selection, nil
}

// Has reports whether a finding is among those picked.
func (s Selection) Has(f *Finding) bool {
	return s.hasRule(ruleNamed(string(f.Code))) && s.hasSeverity(f.Severity)
}

func (s Selection) hasRule(r *rule) bool { return s.rules == nil || slices.Contains(s.rules, r) }

func (s Selection) hasSeverity(severity Severity) bool {
	return severity != "" && (s.severities == nil || slices.Contains(s.severities, severity))
}
