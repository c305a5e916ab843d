package preview

import (
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"berth/internal/i18n"
	"berth/internal/patch"
)

// A Vocabulary is the words that may be said about a pod template to a caller who may not list nodes: those of its own
// rules, before and after the edits, and Kubernetes' own. Nil allows every word.
type Vocabulary map[string]bool

// kubernetesWords are the same in every cluster, and so say nothing of this one.
var kubernetesWords = []string{
	"In", "NotIn", "Exists", "DoesNotExist", "Gt", "Lt", "Equal", "in", "notin", "NoSchedule", "PreferNoSchedule", "NoExecute",
	"DoNotSchedule", "ScheduleAnyway", "Honor", "Ignore", "nodeName", "priorityClassName", "runtimeClassName", "schedulerName",
	nodeCritical, corev1.LabelHostname, corev1.LabelTopologyZone,
}

// vocabulary takes the templates as they are written. Their Pods also have what admission adds.
func (tc *templateChange) vocabulary() Vocabulary {
	v := Vocabulary{}
	add := func(words ...string) {
		for _, word := range words {
			v[word] = true
		}
	}
	add(kubernetesWords...)
	add(tc.Kind, tc.Name, tc.Namespace, tc.RevisionLabel)
	for _, template := range []*corev1.PodTemplateSpec{tc.before, tc.after} {
		spec := &template.Spec
		add(slices.Collect(maps.Keys(spec.NodeSelector))...)
		add(slices.Collect(maps.Values(spec.NodeSelector))...)
		add(stringsIn(rowOf(&corev1.PodSpec{
			Affinity: spec.Affinity, Tolerations: spec.Tolerations, TopologySpreadConstraints: spec.TopologySpreadConstraints,
			NodeName: spec.NodeName, PriorityClassName: spec.PriorityClassName, RuntimeClassName: spec.RuntimeClassName, SchedulerName: spec.SchedulerName,
		}))...)
		add(slices.Collect(maps.Keys(template.Labels))...)
		add(slices.Collect(maps.Values(template.Labels))...)
	}
	return v
}

// stringsIn lists the strings of a JSON value, with the keys of label selectors. Other keys are the names of fields.
func stringsIn(value any) (all []string) {
	switch value := value.(type) {
	case string:
		return []string{value}
	case []any:
		for _, item := range value {
			all = append(all, stringsIn(item)...)
		}
	case map[string]any:
		labels, _ := value["matchLabels"].(map[string]any)
		all = slices.Collect(maps.Keys(labels))
		for _, item := range value {
			all = append(all, stringsIn(item)...)
		}
	}
	return all
}

// Has reports whether it has every word of a name, a taint, a selector or a list of those.
func (v Vocabulary) Has(text string) bool {
	words := strings.FieldsFunc(text, func(r rune) bool { return strings.ContainsRune(" ,;:=!()|", r) })
	return v == nil || !slices.ContainsFunc(words, func(word string) bool { return !v[word] })
}

// Allows reports whether it has every word of some edits. Those of a rollout's settings name no label.
func (v Vocabulary) Allows(edits []patch.Edit) bool {
	return v == nil || !slices.ContainsFunc(edits, func(e patch.Edit) bool {
		return e.Section != "rollout" && !v.Has(strings.Join(stringsIn(row(e.Rule)), " "))
	})
}

// Redact hides the other words of a sentence.
func (v Vocabulary) Redact(text i18n.Text) i18n.Text {
	if v == nil {
		return text
	}
	return text.Redact(v.Has)
}
