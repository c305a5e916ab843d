package placement

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"
)

type requirement = corev1.NodeSelectorRequirement

// Karpenter's NodePools have two operators beyond those of a node selector.
const (
	opAtLeast corev1.NodeSelectorOperator = "Gte"
	opAtMost  corev1.NodeSelectorOperator = "Lte"
)

func oneOf(key string, values ...string) requirement {
	return requirement{Key: key, Operator: corev1.NodeSelectorOpIn, Values: values}
}

func noneOf(key string, values ...string) requirement {
	return requirement{Key: key, Operator: corev1.NodeSelectorOpNotIn, Values: values}
}

func hasKey(key string) requirement {
	return requirement{Key: key, Operator: corev1.NodeSelectorOpExists}
}

func asRequirements(labels map[string]string) []requirement {
	var all []requirement
	for _, key := range slices.Sorted(maps.Keys(labels)) {
		all = append(all, oneOf(key, labels[key]))
	}
	return all
}

func allOf(requirements ...requirement) corev1.NodeSelector {
	return corev1.NodeSelector{NodeSelectorTerms: []corev1.NodeSelectorTerm{{MatchExpressions: requirements}}}
}

// satisfies judges one requirement on one value, to explain a verdict or to try a label that no
// node has yet. Verdicts on real nodes come from component-helpers.
func satisfies(r requirement, value string, present bool) bool {
	switch r.Operator {
	case corev1.NodeSelectorOpIn:
		return present && slices.Contains(r.Values, value)
	case corev1.NodeSelectorOpNotIn:
		return !present || !slices.Contains(r.Values, value)
	case corev1.NodeSelectorOpExists:
		return present
	case corev1.NodeSelectorOpDoesNotExist:
		return !present
	case corev1.NodeSelectorOpGt, corev1.NodeSelectorOpLt, opAtLeast, opAtMost:
		have, errHave := strconv.ParseInt(value, 10, 64)
		bound, errBound := strconv.ParseInt(strings.Join(r.Values, ","), 10, 64)
		above := r.Operator == corev1.NodeSelectorOpGt || r.Operator == opAtLeast
		inclusive := r.Operator == opAtLeast || r.Operator == opAtMost
		return errHave == nil && errBound == nil && (have == bound && inclusive || have != bound && have > bound == above)
	}
	return false
}

func sameRequirement(a, b requirement) bool {
	return a.Key == b.Key && a.Operator == b.Operator && slices.Equal(a.Values, b.Values)
}

func holdsRequirement(all []requirement, r requirement) bool {
	return slices.ContainsFunc(all, func(other requirement) bool { return sameRequirement(other, r) })
}

func requirementWords(r requirement) string {
	switch {
	case r.Operator == corev1.NodeSelectorOpIn && len(r.Values) == 1:
		return r.Key + "=" + r.Values[0]
	case len(r.Values) == 0:
		return fmt.Sprintf("%s %s", r.Key, r.Operator)
	}
	return fmt.Sprintf("%s %s (%s)", r.Key, r.Operator, strings.Join(r.Values, ", "))
}

func requiredNodes(spec *corev1.PodSpec) *corev1.NodeSelector {
	if spec.Affinity == nil || spec.Affinity.NodeAffinity == nil {
		return nil
	}
	return spec.Affinity.NodeAffinity.RequiredDuringSchedulingIgnoredDuringExecution
}

func requiredNodeTerms(spec *corev1.PodSpec) []corev1.NodeSelectorTerm {
	if required := requiredNodes(spec); required != nil {
		return required.NodeSelectorTerms
	}
	return nil
}

func softNodeTerms(spec *corev1.PodSpec) []corev1.PreferredSchedulingTerm {
	if spec.Affinity == nil || spec.Affinity.NodeAffinity == nil {
		return nil
	}
	return spec.Affinity.NodeAffinity.PreferredDuringSchedulingIgnoredDuringExecution
}
