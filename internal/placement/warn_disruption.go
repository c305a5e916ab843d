package placement

import (
	policyv1 "k8s.io/api/policy/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/intstr"

	"berth/internal/i18n"
	"berth/internal/kinds"
	"berth/internal/problem"
)

// A DisruptionBudget is a PodDisruptionBudget in the workload's namespace.
type DisruptionBudget struct {
	// Name is empty if the caller may not list it.
	Name string
	Spec *policyv1.PodDisruptionBudgetSpec
}

// paces reports whether the change starts a rollout, or sets the pace of the next.
func (v *verdict) paces(replicas int, budget kinds.Budget) bool {
	rolls := v.After.Style == kinds.Rolling || v.After.Style == kinds.Recreate
	return rolls && replicas > budget.Partition && (v.Restarts || budget != v.Before.Budget(replicas))
}

func (v *verdict) warnOfOutage(replicas int, budget kinds.Budget) {
	if v.paces(replicas, budget) && budget.Partition == 0 && budget.Unavailable >= replicas {
		v.warn(problem.FullOutage, i18n.T("A rollout takes every pod down at once, so nothing serves until a new one is ready."))
	}
}

// warnOfDisruption speaks because controllers delete pods without asking a PodDisruptionBudget.
func (v *verdict) warnOfDisruption(t *trial, budget kinds.Budget) {
	if !v.paces(t.replicas, budget) {
		return
	}
	down := min(budget.Unavailable, t.replicas-budget.Partition)
	for _, pdb := range t.Budgets {
		selector := parseSelector(pdb.Spec.Selector)
		if !selector.Matches(t.pod.labels) {
			continue
		}
		switch allowed := t.disruptionsAllowed(pdb.Spec, selector); {
		case down <= allowed:
		case pdb.Name == "":
			v.warn(problem.ExceedsDisruptionBudget, i18n.T("A rollout takes down %d of %d pods at once, more than a PodDisruptionBudget allows. Rollouts do not wait for it.", down, t.replicas))
		default:
			v.warn(problem.ExceedsDisruptionBudget, i18n.T("A rollout takes down %d of %d pods at once, and PodDisruptionBudget %s allows %d. Rollouts do not wait for it.", down, t.replicas, pdb.Name, allowed))
		}
	}
}

// disruptionsAllowed counts the workload's own pods as healthy, because a rollout's budget covers those that are not.
func (t *trial) disruptionsAllowed(spec *policyv1.PodDisruptionBudgetSpec, selector labels.Selector) int {
	own := make(map[*Pod]bool, len(t.own))
	for _, p := range t.own {
		own[p] = true
	}
	expected, healthy := t.replicas, t.replicas
	for c := range t.namespace(t.Namespace).matching(selector) {
		for _, p := range c.pods {
			if !own[p] && !p.terminating {
				expected++
				if p.ready {
					healthy++
				}
			}
		}
	}
	wanted, _ := intstr.GetScaledValueFromIntOrPercent(spec.MinAvailable, expected, true) // zero where unset
	if spec.MaxUnavailable != nil {
		unavailable, _ := intstr.GetScaledValueFromIntOrPercent(spec.MaxUnavailable, expected, true) // the API server has validated it
		wanted = expected - unavailable
	}
	return max(0, healthy-wanted)
}
