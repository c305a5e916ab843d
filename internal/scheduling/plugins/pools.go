package plugins

import (
	"slices"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"berth/internal/scheduling/state"
)

// machineLabels are on every node that a cloud makes, whether or not its pool mentions them.
var machineLabels = []string{
	corev1.LabelOSStable, corev1.LabelArchStable, corev1.LabelTopologyZone, corev1.LabelTopologyRegion, corev1.LabelInstanceTypeStable,
	corev1.LabelFailureDomainBetaZone, corev1.LabelFailureDomainBetaRegion, corev1.LabelInstanceType, "beta.kubernetes.io/os", "beta.kubernetes.io/arch",
}

// providerLabels begin the keys whose values Karpenter's providers choose to suit a pod.
var providerLabels = []string{"karpenter.", "topology.", "eks.amazonaws.com/", "kubernetes.azure.com/", corev1.LabelWindowsBuild}

// unseen stands for a label value that nothing names, such as a new node's host name.
const unseen = "\x00"

// Pools lists the pools that could add a node for the pod, as pods stand now, if it had these tolerations.
func (f *Framework) Pools(tolerations []corev1.Toleration) []state.Pool {
	snapshot, pod := f.cycle.snapshot, f.cycle.pod
	if len(snapshot.Objects.Pools) == 0 || pod.Node != "" {
		return nil
	}
	var selectors []corev1.NodeSelector
	for _, one := range slices.Concat(f.static, f.dynamic) {
		if byLabel, ok := one.filter.(labelFilter); ok {
			selectors = append(selectors, byLabel.nodeSelectors()...)
		}
	}
	return slices.DeleteFunc(slices.Clone(snapshot.Objects.Pools), func(pool state.Pool) bool {
		return !largeEnough(&pool, pod.Requests) || !PoolServes(snapshot, &pool, tolerations, selectors)
	})
}

// PoolServes reports whether a pool could add a node whose taints are tolerated, and that matches every selector.
func PoolServes(snapshot *state.Snapshot, pool *state.Pool, tolerations []corev1.Toleration, selectors []corev1.NodeSelector) bool {
	return !pool.Exhausted && len(Untolerated(tolerations, pool.Taints, false)) == 0 && canLabel(snapshot, pool, selectors, nil)
}

func largeEnough(pool *state.Pool, requests state.Resources) bool {
	offers := state.NewResources(pool.Allocatable)
	return pool.Allocatable == nil || !slices.ContainsFunc(requests, func(want state.Resource) bool {
		_, stated := pool.Allocatable[want.Name]
		return want.Value > offers.Of(want.Name) && (stated || strings.Contains(string(want.Name), "/"))
	})
}

// canLabel reports whether a new node of the pool can meet one term of each selector, and those chosen so far.
func canLabel(snapshot *state.Snapshot, pool *state.Pool, selectors []corev1.NodeSelector, chosen []state.Requirement) bool {
	if len(selectors) == 0 {
		return true
	}
	return slices.ContainsFunc(selectors[0].NodeSelectorTerms, func(term corev1.NodeSelectorTerm) bool {
		byName := slices.ContainsFunc(term.MatchFields, func(r state.Requirement) bool { return !state.Satisfies(r, unseen, true) })
		if byName || len(term.MatchExpressions)+len(term.MatchFields) == 0 {
			return false
		}
		all := slices.Concat(chosen, term.MatchExpressions)
		clash := slices.ContainsFunc(term.MatchExpressions, func(r state.Requirement) bool { return !canValue(snapshot, pool, r.Key, all) })
		return !clash && canLabel(snapshot, pool, selectors[1:], all)
	})
}

// canValue reports whether some value of one key, or its absence, suits both the pool and the pod.
func canValue(snapshot *state.Snapshot, pool *state.Pool, key string, wanted []state.Requirement) bool {
	onKey := func(all []state.Requirement) []state.Requirement {
		return slices.DeleteFunc(slices.Clone(all), func(r state.Requirement) bool { return r.Key != key })
	}
	bounds := onKey(pool.Requirements)
	all := slices.Concat(bounds, onKey(wanted))
	suits := func(value string, present bool) bool {
		return !slices.ContainsFunc(all, func(r state.Requirement) bool { return !state.Satisfies(r, value, present) })
	}
	candidates, always := poolValues(snapshot, pool, key, all, len(bounds) > 0)
	return !always && suits("", false) || slices.ContainsFunc(candidates, func(value string) bool { return suits(value, true) })
}

// poolValues lists values worth trying for a new node's label, and whether the node always has it.
func poolValues(snapshot *state.Snapshot, pool *state.Pool, key string, mentions []state.Requirement, bounded bool) (values []string, always bool) {
	if value, found := pool.Labels[key]; found {
		return []string{value}, true
	}
	machine := slices.Contains(machineLabels, key)
	switch {
	case key == corev1.LabelHostname:
		return []string{unseen}, true
	case machine && !bounded && pool.Declared && snapshot.CountLabelled(key) > 0:
		return snapshot.Topology(key).Values, true
	case machine || bounded || !pool.Declared && slices.ContainsFunc(providerLabels, func(prefix string) bool { return strings.HasPrefix(key, prefix) }):
		return representativeValues(mentions), machine
	}
	return nil, false
}

// representativeValues has a value from each class that the requirements tell apart.
func representativeValues(requirements []state.Requirement) []string {
	values := []string{unseen}
	for _, r := range requirements {
		if r.Operator != corev1.NodeSelectorOpNotIn {
			values = append(values, r.Values...)
		}
		if bound, err := strconv.Atoi(strings.Join(r.Values[:min(len(r.Values), 1)], "")); err == nil {
			values = append(values, strconv.Itoa(bound-1), strconv.Itoa(bound+1))
		}
	}
	return values
}
