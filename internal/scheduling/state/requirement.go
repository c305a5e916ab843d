package state

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"
)

// A Requirement is one condition on a node's labels.
type Requirement = corev1.NodeSelectorRequirement

// Karpenter's NodePools have two operators beyond those of a node selector.
const (
	OpAtLeast corev1.NodeSelectorOperator = "Gte"
	OpAtMost  corev1.NodeSelectorOperator = "Lte"
)

// In requires one of some values.
func In(key string, values ...string) Requirement {
	return Requirement{Key: key, Operator: corev1.NodeSelectorOpIn, Values: values}
}

// NotIn rules out some values.
func NotIn(key string, values ...string) Requirement {
	return Requirement{Key: key, Operator: corev1.NodeSelectorOpNotIn, Values: values}
}

// Exists requires a key.
func Exists(key string) Requirement {
	return Requirement{Key: key, Operator: corev1.NodeSelectorOpExists}
}

// AsRequirements turns a node selector into requirements, by key.
func AsRequirements(labels map[string]string) []Requirement {
	var all []Requirement
	for _, key := range slices.Sorted(maps.Keys(labels)) {
		all = append(all, In(key, labels[key]))
	}
	return all
}

// AllOf makes a selector of one term.
func AllOf(requirements ...Requirement) corev1.NodeSelector {
	return corev1.NodeSelector{NodeSelectorTerms: []corev1.NodeSelectorTerm{{MatchExpressions: requirements}}}
}

// Satisfies judges one requirement on one value, to explain a verdict or to try a label that no
// node has yet. Verdicts on real nodes come from component-helpers.
func Satisfies(r Requirement, value string, present bool) bool {
	switch r.Operator {
	case corev1.NodeSelectorOpIn:
		return present && slices.Contains(r.Values, value)
	case corev1.NodeSelectorOpNotIn:
		return !present || !slices.Contains(r.Values, value)
	case corev1.NodeSelectorOpExists:
		return present
	case corev1.NodeSelectorOpDoesNotExist:
		return !present
	case corev1.NodeSelectorOpGt, corev1.NodeSelectorOpLt, OpAtLeast, OpAtMost:
		have, errHave := strconv.ParseInt(value, 10, 64)
		bound, errBound := strconv.ParseInt(strings.Join(r.Values, ","), 10, 64)
		above := r.Operator == corev1.NodeSelectorOpGt || r.Operator == OpAtLeast
		inclusive := r.Operator == OpAtLeast || r.Operator == OpAtMost
		return errHave == nil && errBound == nil && (have == bound && inclusive || have != bound && have > bound == above)
	}
	return false
}

// FormatRequirement writes a requirement as a label selector would.
func FormatRequirement(r Requirement) string {
	switch {
	case r.Operator == corev1.NodeSelectorOpIn && len(r.Values) == 1:
		return r.Key + "=" + r.Values[0]
	case len(r.Values) == 0:
		return fmt.Sprintf("%s %s", r.Key, r.Operator)
	}
	return fmt.Sprintf("%s %s (%s)", r.Key, r.Operator, strings.Join(r.Values, ", "))
}

// RequiredNodes is a spec's required node affinity, or nil.
func RequiredNodes(spec *corev1.PodSpec) *corev1.NodeSelector {
	if spec.Affinity == nil || spec.Affinity.NodeAffinity == nil {
		return nil
	}
	return spec.Affinity.NodeAffinity.RequiredDuringSchedulingIgnoredDuringExecution
}

// RequiredNodeTerms lists the terms of a spec's required node affinity.
func RequiredNodeTerms(spec *corev1.PodSpec) []corev1.NodeSelectorTerm {
	if required := RequiredNodes(spec); required != nil {
		return required.NodeSelectorTerms
	}
	return nil
}

// NodeSelectors gives a spec's node selector and required node affinity. A node must match both.
func NodeSelectors(spec *corev1.PodSpec) []corev1.NodeSelector {
	var all []corev1.NodeSelector
	if selector := spec.NodeSelector; len(selector) > 0 {
		all = append(all, AllOf(AsRequirements(selector)...))
	}
	if required := RequiredNodes(spec); required != nil {
		all = append(all, *required)
	}
	return all
}
