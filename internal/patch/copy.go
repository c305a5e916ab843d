package patch

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime"

	"berth/internal/i18n"
	"berth/internal/kinds"
	"berth/internal/problem"
)

// A Copy says which of a workload's rules to give to others, and how.
type Copy struct {
	// Sections default to every section of the pod template that holds a rule.
	Sections []string
	// Replace removes the targets' own rules in those sections first. Otherwise the copies are added to them.
	Replace bool
}

// Edits turns the rules of one template into edits that suit any workload.
// A rule about the source's own pods becomes a rule about each target's own.
func (c Copy) Edits(source *kinds.Object, template string) ([]Edit, error) {
	sections, err := c.sections(source)
	if err != nil {
		return nil, err
	}
	var edits []Edit
	for _, section := range sections {
		rules, err := portableRules(source, template, section)
		if err == nil && section == nodeAffinity && !c.Replace {
			err = dropTerms(rules)
		}
		if err != nil {
			return nil, err
		}
		if c.Replace && (len(rules) > 0 || len(c.Sections) > 0) {
			edits = append(edits, Edit{Verb: Delete, Section: section.Name, Rule: Row{}, All: true})
		}
		for _, rule := range rules {
			edits = append(edits, Edit{Verb: Add, Section: section.Name, Rule: rule})
		}
	}
	return edits, nil
}

func (c Copy) sections(source *kinds.Object) ([]*Section, error) {
	held := SectionsOf(source)
	for _, name := range c.Sections {
		if !slices.Contains(held, FindSection(name)) {
			return nil, problem.InField(problem.Invalid, "sections", "a %s has no %s", source.Kind.Kind, i18n.Name(name))
		}
	}
	return slices.DeleteFunc(slices.Clone(held), func(s *Section) bool {
		return !slices.Contains(c.Sections, s.Name) && (len(c.Sections) > 0 || s.wholeObject)
	}), nil
}

func portableRules(source *kinds.Object, template string, section *Section) ([]Row, error) {
	templates, err := section.templates(source, template)
	if err != nil {
		return nil, err
	}
	if len(templates) != 1 {
		return nil, problem.InField(problem.Invalid, "template", "rules are copied from one template at a time")
	}
	rows, err := section.List(source, template)
	var rules []Row
	for _, row := range rows {
		if row["default"] == true || section == podSettings && row["value"] == corev1.DefaultSchedulerName {
			continue
		}
		rule := section.Shape.Known(row)
		if section.Shape.has("self") && aboutItself(source, templates[0], section, rule) {
			rule = without(rule, "labelSelector", "namespaces")
			rule["self"] = true
		}
		rules = append(rules, rule)
	}
	return rules, err
}

// aboutItself reports whether a rule singles out the source's own pods: by its whole selector or,
// where the rule keeps pods apart, by any part of it.
func aboutItself(source *kinds.Object, template string, section *Section, rule Row) bool {
	own := source.Template(template).Selector()
	written, _ := rule["labelSelector"].(map[string]any)
	var chosen metav1.LabelSelector
	if own == nil || runtime.DefaultUnstructuredConverter.FromUnstructured(written, &chosen) != nil || rule["namespaceSelector"] != nil {
		return false
	}
	if namespaces := rule["namespaces"]; namespaces != nil && !equalTo([]any{source.Namespace()})(namespaces) {
		return false
	}
	if metav1.FormatLabelSelector(&chosen) == metav1.FormatLabelSelector(own) {
		return true
	}
	exact, err := metav1.LabelSelectorAsMap(&chosen)
	return section != podAffinity && err == nil && len(exact) > 0 && labels.SelectorFromSet(exact).Matches(labels.Set(own.MatchLabels))
}

// dropTerms readies node affinity for adding to a target's own. That keeps its meaning only if
// there is one required term, and each preferred term holds one requirement.
func dropTerms(rules []Row) error {
	preferredTerms := map[any]bool{}
	for _, rule := range rules {
		if !preferred(rule) && rule["term"] != int64(0) || preferred(rule) && preferredTerms[rule["term"]] {
			return problem.InField(problem.Invalid, "replace",
				"the grouped terms of this node affinity cannot be added to another; replace the targets' rules, or leave node_affinity out")
		}
		if preferred(rule) {
			preferredTerms[rule["term"]] = true
		}
		delete(rule, "term")
	}
	return nil
}
