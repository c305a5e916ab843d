package outcome

import (
	"context"
	"fmt"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
)

// drawBudgets gives about half of the workloads a PodDisruptionBudget, and now and then one to several at once.
func (w *world) drawBudgets() {
	// kubectl takes 100 s to give up on a budget that finds no scale, as one over a Job or a DaemonSet may.
	workloads := slices.DeleteFunc(w.workloads(), func(l *workload) bool { return l.isPerNode() || l.kind == job && !*thorough })
	own := 50
	switch a, b := pick(w.dice, workloads...), pick(w.dice, workloads...); {
	case *thorough && w.has(6, "budget: an empty selector"):
		own = 15
		w.drawBudget("all", "selector: {}", a.replicas+b.replicas)
	case a != b && w.has(15, "budget: shared by workloads"):
		own = 15
		w.drawBudget("shared", fmt.Sprintf("selector: {matchExpressions: [{key: app, operator: In, values: [%s, %s]}]}", a.name, b.name), a.replicas+b.replicas)
	case w.has(3, "budget: no selector"):
		w.drawBudget("none", "selector: null", a.replicas)
	}
	for _, l := range workloads {
		// Those who write budgets mostly know better than to give one to a single pod.
		if w.chance(own) && (l.replicas > 1 || w.chance(40)) {
			w.note("budget: over a " + l.kind)
			w.drawBudget(l.name, "selector: "+asJSON(podsOf(l.name)), l.replicas)
		}
	}
}

func (w *world) drawBudget(name, selector string, replicas int) {
	form := pick(w.dice,
		"maxUnavailable: 1", "maxUnavailable: 1", "maxUnavailable: 1", "maxUnavailable: 1", "maxUnavailable: 2", "maxUnavailable: 25%", "maxUnavailable: 0",
		"minAvailable: 1", "minAvailable: 1", "minAvailable: all but one", "minAvailable: all but one", "minAvailable: 50%", "minAvailable: 50%", "minAvailable: 80%")
	w.note("budget: " + form)
	if form == "minAvailable: all but one" {
		form = fmt.Sprint("minAvailable: ", replicas-1)
	}
	policy := policyv1.IfHealthyBudget
	if w.has(25, "budget: AlwaysAllow") {
		policy = policyv1.AlwaysAllow
	}
	w.limits = append(w.limits, w.manifest("policy/v1", "PodDisruptionBudget", name, "spec: {%s, %s, unhealthyPodEvictionPolicy: %s}", form, selector, policy))
}

func (s state) coveredBy(budget *policyv1.PodDisruptionBudget) []*corev1.Pod {
	selector, _ := metav1.LabelSelectorAsSelector(budget.Spec.Selector) // the API server took it
	return slices.DeleteFunc(all[*corev1.Pod](s), func(pod *corev1.Pod) bool { return !selector.Matches(labels.Set(pod.Labels)) })
}

func (s state) budgetsOverlap() bool {
	seen := map[*corev1.Pod]bool{}
	for _, budget := range all[*policyv1.PodDisruptionBudget](s) {
		for _, pod := range s.coveredBy(budget) {
			if seen[pod] {
				return true
			}
			seen[pod] = true
		}
	}
	return false
}

func syncFailed(budget *policyv1.PodDisruptionBudget) bool {
	allowed := meta.FindStatusCondition(budget.Status.Conditions, policyv1.DisruptionAllowedCondition)
	return allowed != nil && allowed.Reason == policyv1.SyncFailedReason
}

func (s state) budgetIsSettled(budget *policyv1.PodDisruptionBudget) bool {
	healthy := slices.DeleteFunc(s.coveredBy(budget), func(pod *corev1.Pod) bool { return !isReady(pod) })
	return syncFailed(budget) ||
		budget.Status.ObservedGeneration == budget.Generation && int(budget.Status.CurrentHealthy) == len(healthy) && len(budget.Status.DisruptedPods) == 0
}

// wakeBudgets has stale budgets counted again, at most once a second. When a pod changes, the controller counts only one of its budgets.
func (s *site) wakeBudgets(ctx context.Context) error {
	budgets := all[*policyv1.PodDisruptionBudget](s.now)
	if len(budgets) < 2 { // more may have shared a pod that is gone
		return nil
	}
	for _, budget := range budgets {
		if s.now.budgetIsSettled(budget) {
			continue
		}
		if err := s.patch(ctx, budget, fmt.Sprintf(`{"metadata": {"annotations": {"woken": "%d"}}}`, time.Now().Unix())); err != nil {
			return err
		}
	}
	return nil
}
