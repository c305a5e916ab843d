package findings

import (
	"context"
	"slices"
	"strings"

	"berth/internal/i18n"
	"berth/internal/problem"
	"berth/internal/scheduling/state"
)

var budgetsOverlap = &rule{
	code: problem.BudgetsOverlap, check: checkBudgetsOverlap,
	title: i18n.T("Several budgets cover one pod"),
	why:   i18n.T("Kubernetes refuses to evict such a pod, so drains and node upgrades fail."),
}

func checkBudgetsOverlap(ctx context.Context, s *subject) (Severity, i18n.Text) {
	budgets := s.budgets(ctx)
	if len(budgets) < 2 {
		return none()
	}
	covers := map[*state.Pod]int{}
	for _, b := range budgets {
		for _, p := range b.pods {
			covers[p]++
		}
	}
	// An operator may give its primary one budget, and its replicas another.
	budgets = slices.DeleteFunc(budgets, func(b coveringBudget) bool {
		return len(b.pods) > 0 && !slices.ContainsFunc(b.pods, func(p *state.Pod) bool { return covers[p] > 1 })
	})
	if len(budgets) == 0 {
		return none()
	}
	remedy := i18n.T("Delete all but one, or narrow their selectors.")
	if anyHidden(budgets) {
		return Warning, i18n.AndThen(i18n.T("Several PodDisruptionBudgets cover the same pods, so none of those can be evicted."), remedy)
	}
	var names []string
	for _, b := range budgets {
		names = append(names, b.Name)
	}
	return Warning, i18n.AndThen(i18n.T("PodDisruptionBudgets %s cover the same pods, so none of those can be evicted.", i18n.Public(strings.Join(names, ", "))), remedy)
}
