package preview

import (
	"berth/internal/i18n"
	"berth/internal/kinds"
	"berth/internal/problem"
	"berth/internal/scheduling/simulate"
)

// paces reports whether the change starts a rollout, or sets the pace of the next.
func (r *report) paces(replicas int, budget kinds.Budget) bool {
	rolls := r.change.After.Style == kinds.Rolling || r.change.After.Style == kinds.Recreate
	return rolls && replicas > budget.Partition && (r.change.Restarts || budget != r.change.Before.Budget(replicas))
}

func (r *report) warnOfOutage(replicas int, budget kinds.Budget) {
	if r.paces(replicas, budget) && budget.Partition == 0 && budget.Unavailable >= replicas {
		r.warn(problem.FullOutage, i18n.T("A rollout takes every pod down at once, so nothing serves until a new one is ready."))
	} else if len(r.result.Preempted) > 0 && r.result.Ready > 0 && r.result.Lowest == 0 {
		r.warn(problem.FullOutage, i18n.T("Preemption can take every pod down at once, so that nothing serves until a new one is ready."))
	}
}

// warnOfDisruption speaks because controllers delete pods without asking a PodDisruptionBudget.
func (r *report) warnOfDisruption(s *simulate.Simulation, budget kinds.Budget) {
	if !r.paces(s.Wanted, budget) {
		return
	}
	down := min(budget.Unavailable, s.Wanted-budget.Partition)
	for _, pdb := range s.Snapshot.BudgetsOver(s.Side.Pod.PodClass) {
		switch allowed := s.DisruptionsAllowed(&pdb); {
		case down <= allowed:
		case pdb.Hidden:
			r.warn(problem.ExceedsDisruptionBudget, i18n.T("A rollout takes down %d of %d pods at once, more than a PodDisruptionBudget allows. Rollouts do not wait for it.", down, s.Wanted))
		default:
			r.warn(problem.ExceedsDisruptionBudget, i18n.T("A rollout takes down %d of %d pods at once, and PodDisruptionBudget %s allows %d. Rollouts do not wait for it.", down, s.Wanted, i18n.Public(pdb.Name), allowed))
		}
	}
}
