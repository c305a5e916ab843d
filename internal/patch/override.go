package patch

import (
	"slices"

	"github.com/duke-git/lancet/v2/slice"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/component-helpers/scheduling/corev1/nodeaffinity"

	"berth/internal/i18n"
	"berth/internal/problem"
)

// override makes way for a node selector entry or a required node affinity row that is about to be added.
// The two sections are ANDed, so rules on the same key that no node could meet together with it are removed.
func (session *editSession) override(section *Section, template string, added Row) error {
	if preferred(added) || added["field"] != nil {
		return nil
	}
	contradicts := func(row Row) bool { return !admits(row, wordIn(added, "value")) }
	if section == nodeAffinity {
		admitted := func(value string) bool { return admits(added, value) }
		contradicts = func(row Row) bool {
			return row["operator"] == "In" && !slices.ContainsFunc(wordsOf(row["values"]), admitted)
		}
		selector, err := session.table(nodeSelector, template)
		if err != nil {
			return err
		}
		s := selector.base()
		if pinned := s.agreeing(s.entries, added, "key"); len(pinned) > 0 && !admitted(wordIn(pinned[0].row, "value")) {
			s.remove(pinned...)
			s.warnOfOverride(pinned[0].row)
		}
	}
	affinity, err := session.table(nodeAffinity, template)
	if err == nil {
		affinity.(*nodeAffinityTable).removeContradicting(added, contradicts)
	}
	return err
}

// removeContradicting leaves the terms alone if any of them can still be met.
func (t *nodeAffinityTable) removeContradicting(added Row, contradicts func(Row) bool) {
	rows := t.matching(func(e *entry) bool {
		return !preferred(e.row) && e.row["field"] == nil && wordIn(e.row, "key") == added["key"] && contradicts(e.row)
	})
	if len(slice.KeyBy(rows, func(e *entry) any { return e.row["term"] })) < len(t.requiredTermsInUse()) {
		return
	}
	var removed []*entry
	for _, e := range rows {
		t.warnOfOverride(without(e.row, "term"))
		if e.row["operator"] != "NotIn" || !t.shorten(e, []string{wordIn(added, "value")}) {
			removed = append(removed, e)
		}
	}
	t.removeRequired(removed)
}

func (s *rowList) warnOfOverride(row Row) {
	s.plan.warn(problem.Warn(problem.AlsoChanged, "%s gives way, because no node could meet both it and the new rule.", i18n.Capitalize(s.section.describe(row))))
}

// admits reports whether a node affinity row lets in a node whose label has that value.
func admits(row Row, value string) bool {
	key := wordIn(row, "key")
	requirement := corev1.NodeSelectorRequirement{Key: key, Operator: corev1.NodeSelectorOperator(wordIn(row, "operator")), Values: wordsOf(row["values"])}
	terms := []corev1.NodeSelectorTerm{{MatchExpressions: []corev1.NodeSelectorRequirement{requirement}}}
	// To the scheduler too, a row that it cannot parse admits nothing.
	matches, _ := nodeaffinity.NewLazyErrorNodeSelector(&corev1.NodeSelector{NodeSelectorTerms: terms}).
		Match(&corev1.Node{ObjectMeta: metav1.ObjectMeta{Labels: map[string]string{key: value}}})
	return matches
}
