package preview

import (
	"iter"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"berth/internal/i18n"
	"berth/internal/patch"
	"berth/internal/problem"
	"berth/internal/scheduling/plugins"
	"berth/internal/scheduling/simulate"
	"berth/internal/scheduling/state"
)

// maxRequirementsNamed keeps an explanation readable, and quick, however many rules a template has.
const maxRequirementsNamed = 20

// explainRequirements words what a node lacks, and gives the repair that corrects or drops it.
func explainRequirements(s *simulate.Simulation, unmet plugins.UnmetRequirements) (i18n.Text, repair) {
	template := s.Side.Template
	var details []i18n.Text
	var steps candidate
	var fix []patch.Edit
	var typo *correction
	fixable, dropped := len(unmet) <= maxRequirementsNamed, 0
	for _, r := range capped(unmet, maxRequirementsNamed) {
		detail, meant := diagnose(s.Snapshot, r)
		switch {
		case !inTemplate(template, r):
			detail, fixable = i18n.T("%s (admission adds this rule to the Pod)", detail), false
		case meant == nil:
			drop := dropRequirement(template, r)
			steps, fix = append(steps, drop), append(fix, drop.edits...)
			if r.Term != plugins.InNodeSelector {
				dropped++
			}
		case meant.Key == r.Key:
			fix = append(fix, requirementEdit(template, "update", *meant))
		default:
			fix = append(fix, requirementEdit(template, "add", *meant), requirementEdit(template, "delete", r))
		}
		if details = append(details, detail); meant != nil {
			steps = append(steps, repair{words: i18n.T("correct %s to %s", state.FormatRequirement(r.Requirement), state.FormatRequirement(meant.Requirement)), cost: corrects})
			if len(unmet) == 1 {
				typo = &correction{undoneBy: dropRequirement(template, *meant).words, drop: dropRequirement(template, r)}
			}
		}
	}
	if more := len(unmet) - len(details); more > 0 {
		details = append(details, i18n.T("%d more requirements are not met", more))
	}
	if !fixable || dropped > 0 && emptiesTerm(&s.Side.Pod.Spec, unmet[len(unmet)-1].Term, dropped) {
		return i18n.Join(details), repair{}
	}
	return i18n.Join(details), repair{words: steps.words(), edits: fix, cost: steps.cost(), correction: typo}
}

func dropRequirement(template *corev1.PodSpec, r plugins.NodeRequirement) repair {
	return repair{words: i18n.T("drop the requirement %s", state.FormatRequirement(r.Requirement)), edits: []patch.Edit{requirementEdit(template, "delete", r)}, cost: drops}
}

// emptiesTerm is true where deleting rows would remove one term of several, which admits no node.
func emptiesTerm(spec *corev1.PodSpec, index, dropped int) bool {
	terms := state.RequiredNodeTerms(spec)
	return len(terms) > 1 && dropped == len(terms[index].MatchExpressions)+len(terms[index].MatchFields)
}

// diagnose words an unmet requirement. Where it looks like a typo, it also gives what was likely meant.
func diagnose(snapshot *state.Snapshot, r plugins.NodeRequirement) (i18n.Text, *plugins.NodeRequirement) {
	meant, typed := r, state.FormatRequirement(r.Requirement)
	switch {
	case r.Field || state.Satisfies(r.Requirement, "", false):
	case snapshot.CountLabelled(r.Key) == 0:
		var detail i18n.Text
		if detail, meant.Key = noSuchKey(snapshot, r.Key); meant.Key != "" {
			return detail, &meant
		}
		return detail, nil
	case r.Operator == corev1.NodeSelectorOpIn && len(r.Values) == 1 && snapshot.NodesWith(r.Key, r.Values[0]) == nil:
		if value := likely(snapshot, r.Values[0], slices.Values(snapshot.Topology(r.Key).Values)); value != "" {
			meant.Values = []string{value}
			return perhapsMeant(typed, len(snapshot.NodesWith(r.Key, value)), state.FormatRequirement(meant.Requirement)), &meant
		}
		return i18n.T("no node has label %s", typed), nil
	}
	return r.Message(), nil
}

// noSuchKey words that no node has a key, and gives the one that was likely meant, if any.
func noSuchKey(snapshot *state.Snapshot, key string) (detail i18n.Text, meant string) {
	if meant = likely(snapshot, key, snapshot.LabelKeys()); meant != "" {
		return perhapsMeant(key, snapshot.CountLabelled(meant), meant), meant
	}
	return i18n.T("no node has label %s", key), ""
}

// likely corrects no typo where the nodes are hidden: even that there is one would help to guess a label.
func likely(snapshot *state.Snapshot, typed string, known iter.Seq[string]) string {
	if snapshot.Objects.NodesHidden {
		return ""
	}
	return problem.Likely(typed, known)
}

func perhapsMeant(typed string, nodes int, meant string) i18n.Text {
	if nodes == 1 {
		return i18n.T("no node has label %s; 1 has %s", typed, meant)
	}
	return i18n.T("no node has label %s; %d have %s", typed, nodes, meant)
}

// inTemplate reports whether a requirement stands in the template, rather than only in its pods.
func inTemplate(template *corev1.PodSpec, r plugins.NodeRequirement) bool {
	if r.Term == plugins.InNodeSelector {
		value, found := template.NodeSelector[r.Key]
		return found && value == r.Values[0]
	}
	terms := state.RequiredNodeTerms(template)
	return r.Term < len(terms) && slices.ContainsFunc(slices.Concat(terms[r.Term].MatchExpressions, terms[r.Term].MatchFields), func(written state.Requirement) bool {
		return written.Key == r.Key && written.Operator == r.Operator && slices.Equal(written.Values, r.Values)
	})
}

func requirementEdit(template *corev1.PodSpec, verb string, r plugins.NodeRequirement) patch.Edit {
	if r.Term == plugins.InNodeSelector {
		return edit(verb, "node_selector", row{"key": r.Key, "value": r.Values[0]})
	}
	rule := rowOf(&r.Requirement)
	if r.Field {
		rule["field"] = true
	}
	if len(state.RequiredNodeTerms(template)) > 1 {
		rule["term"] = int64(r.Term)
	}
	return edit(verb, "node_affinity", rule)
}
