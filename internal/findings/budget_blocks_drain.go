package findings

import (
	"context"
	"slices"

	policyv1 "k8s.io/api/policy/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"berth/internal/i18n"
	"berth/internal/problem"
	"berth/internal/scheduling/state"
	"berth/internal/source"
)

var budgetBlocksDrain = &rule{
	code:  problem.BudgetBlocksDrain,
	title: i18n.T("A budget blocks drains"),
	why:   i18n.T("Drains, node upgrades and scale-downs wait for ever on its pods."),
	check: func(ctx context.Context, s *subject) (Severity, i18n.Text) {
		severity, msg := none()
		for _, b := range s.budgets(ctx) {
			switch why := s.whyBlocks(ctx, b); {
			case why.IsZero():
			case s.isOperated(ctx, b):
				severity, msg = Info, i18n.AndThen(i18n.Sentence(why), i18n.T("An operator owns the budget, and may move the pods itself."))
			default:
				return Warning, i18n.Sentence(why)
			}
		}
		return severity, msg
	},
}

func (s *subject) isOperated(ctx context.Context, b coveringBudget) bool {
	stored := source.Get[policyv1.PodDisruptionBudget](s.cluster.source.List(ctx, source.Budgets, b.Namespace), b.Namespace, b.Name)
	return stored != nil && metav1.GetControllerOfNoCopy(stored) != nil
}

// whyBlocks is zero if the budget lets a pod go.
func (s *subject) whyBlocks(ctx context.Context, b coveringBudget) i18n.Text {
	counts, name := s.countsOf(b.DisruptionBudget), i18n.T("a PodDisruptionBudget")
	if !b.Hidden && b.Rule() != "" {
		name = i18n.T("PodDisruptionBudget %s (%s)", b.Name, b.Rule()).Public()
	} else if !b.Hidden {
		name = i18n.T("PodDisruptionBudget %s", i18n.Public(b.Name))
	}
	partly := len(b.pods) < len(s.active())
	// covered is how many pods the budget has when the workload has so many.
	covered := func(replicas int) int {
		if partly || s.isBatch() {
			return counts.active
		}
		return counts.active - len(b.pods) + replicas
	}
	blocksAt := func(replicas int) bool { return b.DisruptionsAllowed(covered(replicas), covered(replicas)) == 0 }
	wanted, fewest := s.Side.Replicas, s.Side.Replicas
	if hpa := s.autoscaler(ctx); hpa != nil {
		wanted, fewest = max(wanted, hpa.min), hpa.min
	}
	// expected is what a budget that needs the scale goes by, whichever of the pods it covers.
	expected := counts.active - len(b.pods) + s.Side.Replicas
	switch {
	case counts.Unscaled != nil:
		return i18n.T("%s allows no eviction, because it covers pods of a %s, which has no scale; narrow its selector, or give it a whole number as minAvailable", name, i18n.Public(counts.Unscaled.Kind))
	case blocksAt(wanted) && b.NeverAllows():
		return i18n.T("%s allows no eviction even with every pod ready (%d); change its limit to maxUnavailable: 1", name, covered(wanted))
	case partly && b.NeedsScale() && !s.isRolling() && expected > counts.active && b.DisruptionsAllowed(expected, counts.active) == 0:
		return i18n.T("%s allows no eviction, because it goes by the %d replicas of its pods' controllers, and covers only %d; widen its selector to all their pods", name, expected, counts.active)
	case blocksAt(wanted):
		return i18n.T("%s allows no eviction even with every pod ready (%d); change its limit to maxUnavailable: 1, or run more pods", name, covered(wanted))
	case blocksAt(fewest):
		return i18n.T("%s allows no eviction once the autoscaler is at its minimum of %d; raise minReplicas, or set maxUnavailable: 1 in the budget", name, fewest)
	case s.lacksPodsForGood(b) && b.DisruptionsAllowed(counts.Expected, counts.Healthy) == 0:
		return i18n.T("%s allows no eviction while only %d of %d pods are ready; get the others ready", name, counts.Healthy, counts.Expected)
	}
	return i18n.Text{}
}

// lacksPodsForGood reports whether a drain would meet a ready pod, while another is not on its way to being ready.
func (s *subject) lacksPodsForGood(b coveringBudget) bool {
	failing := func(p *state.Pod) bool {
		return p.Node != "" && !p.Ready && !p.Starting(s.Snapshot.Objects.Now)
	}
	return slices.ContainsFunc(b.pods, func(p *state.Pod) bool { return p.Ready }) && (slices.ContainsFunc(b.pods, failing) || s.hasOverduePod())
}
