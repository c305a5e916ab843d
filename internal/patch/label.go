package patch

import (
	"slices"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"berth/internal/i18n"
	"berth/internal/kinds"
	"berth/internal/scheduling/state"
)

// This file words the label of a row. It starts from the label, since that is all that a summary has kept of the row.

// describe names a row in a sentence.
func (s *Section) describe(row Row) i18n.Text { return s.wordLabel(s.label(without(row, "term"))) }

func (s *Section) wordLabel(label string) i18n.Text {
	words := labelWords(strings.Fields(label))
	if len(words) == 0 {
		return i18n.T("rules under %s", i18n.Name(s.Name))
	}
	switch s.Name {
	case "tolerations", "cluster_tolerations":
		return words.toleration()
	case "taints":
		return i18n.T("the taint %s", words.taint())
	case "node_selector":
		return i18n.T("the node selector %s", words.pair())
	case "labels":
		return i18n.T("the label %s", words.pair())
	case "node_affinity":
		return words.nodeAffinity()
	case "pod_affinity":
		return words.podAffinity(i18n.T("pod affinity"))
	case "pod_anti_affinity":
		return words.podAffinity(i18n.T("pod anti-affinity"))
	case "topology_spread":
		return words.spread()
	case "cluster_affinity":
		return words.clusterAffinity()
	case "cluster_weights":
		return words.clusterWeight()
	}
	step, hasStep := words.number("step")
	key, _, _ := strings.Cut(words.pair(), "=")
	return wordSettingKey(key, step, hasStep)
}

func wordSettingKey(key string, step int, hasStep bool) i18n.Text {
	switch key {
	case kinds.Type:
		return i18n.T("the rollout strategy")
	case kinds.MaxUnavailable:
		return i18n.T("the pods that may be down in a rollout")
	case kinds.MaxSurge:
		return i18n.T("the extra pods of a rollout")
	case kinds.Partition:
		return i18n.T("the pods kept on the old version")
	case kinds.ForceMaxUnavailable:
		return i18n.T("the pods that may be down in a forced update")
	case kinds.SetWeight:
		if hasStep {
			return i18n.T("the canary weight at step %d", step+1)
		}
		return i18n.T("a canary weight")
	case string(kinds.PriorityClassName):
		return i18n.T("the priority class")
	case string(kinds.SchedulerName):
		return i18n.T("the scheduler")
	case string(kinds.RuntimeClassName):
		return i18n.T("the runtime class")
	case string(kinds.NodeName):
		return i18n.T("the pinned node")
	case string(kinds.Unschedulable):
		return i18n.T("the cordon")
	}
	return i18n.Raw(key)
}

// labelWords are the words of a label that have not been read yet. Columns are taken off its end.
type labelWords []string

// take removes the last word if it is one of the choices, and gives that choice.
func (w *labelWords) take(choices ...string) string {
	for _, choice := range choices {
		if last := len(*w) - 1; last >= 0 && strings.EqualFold((*w)[last], choice) {
			*w = (*w)[:last]
			return choice
		}
	}
	return ""
}

func (w *labelWords) number(column string) (int, bool) {
	if last := len(*w) - 1; last >= 0 {
		digits, named := strings.CutPrefix((*w)[last], column+"=")
		if n, err := strconv.Atoi(digits); named && err == nil {
			*w = (*w)[:last]
			return n, true
		}
	}
	return 0, false
}

// requirement takes a key, an operator and [values].
func (w *labelWords) requirement() (string, bool) {
	var r state.Requirement
	rest := *w
	if at := slices.IndexFunc(rest, func(word string) bool { return strings.HasPrefix(word, "[") }); at >= 0 {
		rest, r.Values = rest[:at], strings.Split(strings.Trim(strings.Join(rest[at:], " "), "[]"), " ")
	}
	r.Operator = corev1.NodeSelectorOperator(rest.take("In", "NotIn", "Exists", "DoesNotExist", "Gt", "Lt"))
	if r.Operator == "" || len(rest) == 0 {
		return "", false
	}
	r.Key, *w = rest[len(rest)-1], rest[:len(rest)-1]
	return state.FormatRequirement(r), true
}

func (w labelWords) pair() string { return strings.Join(w, "=") }

func (w *labelWords) effect() string { return w.take("NoSchedule", "PreferNoSchedule", "NoExecute") }

func (w labelWords) taint() string {
	effect := w.effect()
	return strings.TrimSuffix(w.pair()+":"+effect, ":")
}

func (w labelWords) toleration() (words i18n.Text) {
	seconds, limited := w.number("tolerationSeconds")
	if len(w) > 1 && strings.EqualFold(w[1], "Equal") {
		w = slices.Delete(w, 1, 2)
	}
	switch at := slices.IndexFunc(w, func(word string) bool { return strings.EqualFold(word, "Exists") }); {
	case at == 0 && len(w) == 1:
		words = i18n.T("the toleration of every taint")
	case at == 0:
		words = i18n.T("the toleration of every %s taint", w[1])
	case at == 1:
		words = i18n.T("the toleration of %s with any value", slices.Delete(w, 1, 2).taint())
	default:
		words = i18n.T("the toleration of %s", w.taint())
	}
	if limited {
		return i18n.T("%s (for %d s)", words, seconds)
	}
	return words
}

func (w labelWords) nodeAffinity() i18n.Text {
	term, _ := w.number("term")
	weight, _ := w.number("weight")
	requirement, whole := w.requirement()
	switch {
	case !whole && len(w) > 0:
		return i18n.T("the node affinity for %s", w[0])
	case !whole:
		return i18n.T("a node affinity term")
	case weight > 0:
		return i18n.T("the preference for nodes with %s (weight %d)", requirement, weight)
	case term > 0:
		return i18n.T("the node requirement %s (term %d)", requirement, term+1)
	}
	return i18n.T("the node requirement %s", requirement)
}

func (w labelWords) podAffinity(kind i18n.Text) i18n.Text {
	weight, _ := w.number("weight")
	w.take("<none>") // how a selector of every pod is formatted
	words := kind
	if len(w) > 0 {
		words = i18n.T("%s by %s", kind, w[0])
	}
	if len(w) > 1 {
		words = i18n.T("%s to pods matching %s", words, strings.Join(w[1:], " "))
	}
	if weight > 0 {
		return i18n.T("%s (weight %d)", words, weight)
	}
	return words
}

func (w labelWords) spread() i18n.Text {
	skew, hasSkew := w.number("maxSkew")
	strength := w.take(string(corev1.DoNotSchedule), string(corev1.ScheduleAnyway))
	words := i18n.T("the spread over %s", w.pair())
	switch corev1.UnsatisfiableConstraintAction(strength) {
	case corev1.DoNotSchedule:
		words = i18n.T("the required spread over %s", w.pair())
	case corev1.ScheduleAnyway:
		words = i18n.T("the preferred spread over %s", w.pair())
	}
	if hasSkew {
		return i18n.T("%s (at most %d apart)", words, skew)
	}
	return words
}

func (w labelWords) clusterAffinity() (words i18n.Text) {
	requirement, byLabel := w.requirement()
	excluded := !byLabel && len(w) > 1 && w.take("exclude") != ""
	switch last := len(w) - 1; {
	case byLabel:
		words = i18n.T("the member requirement %s", requirement)
	case excluded:
		words, w = i18n.T("the exclusion of the member %s", w[last]), w[:last]
	default:
		words, w = i18n.T("the member %s", w[last]), w[:last]
	}
	if len(w) > 0 {
		return i18n.T("%s (group %s)", words, w[0])
	}
	return words
}

func (w labelWords) clusterWeight() i18n.Text {
	weight, hasWeight := w.number("weight")
	words := i18n.T("the weight of a group of members")
	if len(w) > 0 {
		words = i18n.T("the weight of the member %s", w[0])
	}
	if hasWeight {
		return i18n.T("%s (%d)", words, weight)
	}
	return words
}
