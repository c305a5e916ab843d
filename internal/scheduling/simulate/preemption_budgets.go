package simulate

import (
	"slices"

	"berth/internal/scheduling/state"
)

// allowances finds how many disruptions the budgets of a snapshot allow.
type allowances struct {
	// byBudget is by namespace and name.
	byBudget map[[2]string]*allowance
	byClass  map[*state.PodClass][]*allowance
}

type allowance struct{ disruptions int }

// over gives one for each budget that covers a class.
func (a *allowances) over(snapshot *state.Snapshot, class *state.PodClass) []*allowance {
	all, known := a.byClass[class]
	if known || snapshot.Objects.Budgets == nil {
		return all
	}
	if a.byClass == nil {
		a.byBudget, a.byClass = map[[2]string]*allowance{}, map[*state.PodClass][]*allowance{}
	}
	for _, budget := range snapshot.BudgetsOver(class) {
		key := [2]string{budget.Namespace, budget.Name}
		if a.byBudget[key] == nil {
			status := snapshot.StatusOf(&budget)
			a.byBudget[key] = &allowance{status.DisruptionsAllowed(status.Expected, status.Healthy)}
		}
		all = append(all, a.byBudget[key])
	}
	a.byClass[class] = all
	return all
}

func (c *cluster) spendBudgets(victim *pod) {
	for _, budget := range c.allowances.over(c.snapshot, victim.PodClass) {
		if c.disrupted == nil {
			c.disrupted = map[*allowance]int{}
		}
		c.disrupted[budget] += tally(false, victim.isReady())
	}
}

// violatingFirst spends each budget's allowance on the pods in turn. It moves those that overdraw one to the front, and counts them.
func (c *cluster) violatingFirst(pods []*state.Pod) int {
	var violating []*state.Pod
	spent := map[*allowance]int{}
	others := slices.DeleteFunc(pods, func(p *state.Pod) (violates bool) {
		for _, budget := range c.allowances.over(c.snapshot, p.PodClass) {
			spent[budget]++
			violates = violates || c.strategy.budgetsSpent || c.disrupted[budget]+spent[budget] > budget.disruptions
		}
		if violates {
			violating = append(violating, p)
		}
		return violates
	})
	copy(pods[len(violating):], others)
	return copy(pods, violating)
}
