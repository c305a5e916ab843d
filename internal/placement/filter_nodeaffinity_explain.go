package placement

import (
	"iter"
	"maps"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"
	corev1 "k8s.io/api/core/v1"

	"berth/internal/i18n"
	"berth/internal/patch"
)

// maxClausesNamed keeps an explanation readable, and quick, however many rules a template has.
const maxClausesNamed = 20

func (f *nodeAffinityFilter) explain(h *host) Rejection {
	unmet := f.unmet(h)
	if len(unmet) == 0 {
		return Rejection{Rule: nodeAffinityRule, Detail: i18n.T("the required node affinity has no term that can match a node")}
	}
	var details []i18n.Text
	var fix []patch.Edit
	fixable, dropped := len(unmet) <= maxClausesNamed, 0
	for _, c := range capped(unmet, maxClausesNamed) {
		detail, meant := f.diagnose(c)
		switch {
		case !f.written(c):
			detail, fixable = i18n.T("%s (admission adds this rule to the Pod)", detail), false
		case meant != nil:
			fix = append(fix, f.replace(c, *meant)...)
		default:
			fix = append(fix, f.clauseEdit("delete", c, c.requirement))
			if c.term != inSelector {
				dropped++
			}
		}
		details = append(details, detail)
	}
	if more := len(unmet) - len(details); more > 0 {
		details = append(details, i18n.T("%d more requirements are not met", more))
	}
	if !fixable || dropped > 0 && f.emptiesTerm(unmet[len(unmet)-1].term, dropped) {
		fix = nil
	}
	return Rejection{Rule: nodeAffinityRule, Detail: joined(details), Fix: fix}
}

// emptiesTerm is true where deleting rows would remove one term of several, which admits no node.
func (f *nodeAffinityFilter) emptiesTerm(index, dropped int) bool {
	terms := requiredNodeTerms(&f.pod.spec)
	return len(terms) > 1 && dropped == len(terms[index].MatchExpressions)+len(terms[index].MatchFields)
}

// diagnose words an unmet clause. Where it looks like a slip, it also gives what was likely meant.
func (f *nodeAffinityFilter) diagnose(c clause) (i18n.Text, *requirement) {
	meant := c.requirement
	wantsValue := c.Operator == corev1.NodeSelectorOpIn && len(c.Values) == 1
	switch {
	case c.field || satisfies(c.requirement, "", false):
	case f.labelKeys[c.Key] == 0:
		if meant.Key = f.likelyKey(c.Key); meant.Key != "" {
			return f.noSuchKey(c.Key), &meant
		}
		return f.noSuchKey(c.Key), nil
	case wantsValue && f.topology(c.Key).having(c.Values[0]) == nil:
		values := f.topology(c.Key)
		if value := likely(c.Values[0], slices.Values(values.values)); value != "" {
			meant.Values = []string{value}
			return perhapsMeant(requirementWords(c.requirement), len(values.having(value)), requirementWords(meant)), &meant
		}
		return i18n.T("no node has label %s", requirementWords(c.requirement)), nil
	}
	if c.term == inSelector {
		return i18n.T("the node selector asks for %s", requirementWords(c.requirement)), nil
	}
	return i18n.T("node affinity asks for %s", requirementWords(c.requirement)), nil
}

func (m *Model) likelyKey(key string) string { return likely(key, maps.Keys(m.labelKeys)) }

func (m *Model) noSuchKey(key string) i18n.Text {
	if meant := m.likelyKey(key); meant != "" {
		return perhapsMeant(key, m.labelKeys[meant], meant)
	}
	return i18n.T("no node has label %s", key)
}

func perhapsMeant(typed string, nodes int, meant string) i18n.Text {
	if nodes == 1 {
		return i18n.T("no node has label %s; 1 has %s", typed, meant)
	}
	return i18n.T("no node has label %s; %d have %s", typed, nodes, meant)
}

// lacksKey words why a node without a topology key is of no use.
func (m *Model) lacksKey(key string) i18n.Text {
	if m.labelKeys[key] == 0 {
		return m.noSuchKey(key)
	}
	return i18n.T("the node has no label %s", key)
}

// likely finds the one known word that a typed one is a slip for: a letter or two off, in another
// case, or without its prefix. It is empty if there is none, or no single best.
func likely(typed string, known iter.Seq[string]) string {
	typed = strings.ToLower(typed)
	best, nearest := "", min(2, len(typed)/2)+1
	for word := range known {
		lower := strings.ToLower(word)
		distance := nearest + 1
		if strings.HasSuffix(lower, "/"+typed) {
			distance = 1
		} else if gap := len(lower) - len(typed); -2 <= gap && gap <= 2 {
			distance = levenshtein.ComputeDistance(typed, lower)
		}
		if distance < nearest {
			best, nearest = word, distance
		} else if distance == nearest {
			best = ""
		}
	}
	return best
}

// written reports whether a clause stands in the template, rather than only in its pods.
func (f *nodeAffinityFilter) written(c clause) bool {
	if c.term == inSelector {
		return holdsRequirement(asRequirements(f.template.NodeSelector), c.requirement)
	}
	terms := requiredNodeTerms(f.template)
	return c.term < len(terms) && holdsRequirement(slices.Concat(terms[c.term].MatchExpressions, terms[c.term].MatchFields), c.requirement)
}

func (f *nodeAffinityFilter) replace(c clause, meant requirement) []patch.Edit {
	if c.Key == meant.Key {
		return []patch.Edit{f.clauseEdit("update", c, meant)}
	}
	return []patch.Edit{f.clauseEdit("add", c, meant), f.clauseEdit("delete", c, c.requirement)}
}

func (f *nodeAffinityFilter) clauseEdit(verb string, c clause, r requirement) patch.Edit {
	if c.term == inSelector {
		return edit(verb, "node_selector", row{"key": r.Key, "value": r.Values[0]})
	}
	rule := rowOf(&r)
	if c.field {
		rule["field"] = true
	}
	if len(requiredNodeTerms(f.template)) > 1 {
		rule["term"] = int64(c.term)
	}
	return edit(verb, "node_affinity", rule)
}
