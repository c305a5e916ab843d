package state

import (
	"iter"
	"math"
	"slices"

	policyv1 "k8s.io/api/policy/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/intstr"
)

// A DisruptionBudget is a PodDisruptionBudget, parsed.
type DisruptionBudget struct {
	Namespace, Name string
	UID             types.UID
	// Hidden is true if the caller may not list it: it counts, and is never named.
	Hidden bool
	// AlwaysEvictsUnready is its unhealthyPodEvictionPolicy AlwaysAllow.
	AlwaysEvictsUnready bool

	selector                     labels.Selector
	minAvailable, maxUnavailable *intstr.IntOrString
	// syncFailed is how the disruption controller says that a custom kind has no scale.
	syncFailed bool
}

// NewDisruptionBudget reads a budget. One with no selector covers no pod, and one with an empty selector all of its namespace.
func NewDisruptionBudget(pdb *policyv1.PodDisruptionBudget) DisruptionBudget {
	policy := pdb.Spec.UnhealthyPodEvictionPolicy
	condition := meta.FindStatusCondition(pdb.Status.Conditions, policyv1.DisruptionAllowedCondition)
	return DisruptionBudget{
		Namespace: pdb.Namespace, Name: pdb.Name, UID: pdb.UID, AlwaysEvictsUnready: policy != nil && *policy == policyv1.AlwaysAllow,
		selector: ParseSelector(pdb.Spec.Selector), minAvailable: pdb.Spec.MinAvailable, maxUnavailable: pdb.Spec.MaxUnavailable,
		syncFailed: condition != nil && condition.Reason == policyv1.SyncFailedReason,
	}
}

// Covers reports whether the budget applies to pods with these labels.
func (b *DisruptionBudget) Covers(namespace string, podLabels labels.Labels) bool {
	return namespace == b.Namespace && b.selector.Matches(podLabels)
}

// Selected yields the classes of the pods that the budget covers.
func (b *DisruptionBudget) Selected(s *Snapshot) iter.Seq[*Members] {
	return s.Matching(b.Namespace, b.selector)
}

// NeedsScale reports whether it goes by the scale of its pods' owners, and not by the number of pods.
func (b *DisruptionBudget) NeedsScale() bool {
	return b.maxUnavailable != nil || b.minAvailable != nil && b.minAvailable.Type == intstr.String
}

// Rule gives its limit as written. It is empty if there is none.
func (b *DisruptionBudget) Rule() string {
	switch {
	case b.maxUnavailable != nil:
		return "maxUnavailable: " + b.maxUnavailable.String()
	case b.minAvailable != nil:
		return "minAvailable: " + b.minAvailable.String()
	}
	return ""
}

// DesiredHealthy is how many pods must stay healthy, when so many are expected.
func (b *DisruptionBudget) DesiredHealthy(expected int) int {
	if b.maxUnavailable != nil {
		unavailable, _ := intstr.GetScaledValueFromIntOrPercent(b.maxUnavailable, expected, true) // the API server has validated it
		return max(0, expected-unavailable)
	}
	wanted, _ := intstr.GetScaledValueFromIntOrPercent(b.minAvailable, expected, true) // zero where unset
	return wanted
}

// DisruptionsAllowed is how many pods may go, when so many are expected and so many are healthy. A budget with no limit expects none.
func (b *DisruptionBudget) DisruptionsAllowed(expected, healthy int) int {
	if expected <= 0 || b.minAvailable == nil && b.maxUnavailable == nil {
		return 0
	}
	return max(0, healthy-b.DesiredHealthy(expected))
}

// NeverAllows reports whether no number of healthy pods would let one go.
func (b *DisruptionBudget) NeverAllows() bool {
	return b.DisruptionsAllowed(math.MaxInt32, math.MaxInt32) == 0
}

// A BudgetStatus is what the disruption controller makes of a budget.
type BudgetStatus struct {
	*DisruptionBudget
	Expected, Healthy int
	// Unscaled, if set, is an owner whose scale the budget needs, and that has none. Nothing is expected then.
	Unscaled *Ref
}

// StatusOf takes an owner that cannot be read to want the pods that it has.
func (s *Snapshot) StatusOf(b *DisruptionBudget) BudgetStatus {
	status, counted := BudgetStatus{DisruptionBudget: b}, map[Ref]bool{}
	for members := range b.Selected(s) {
		active := 0
		for _, p := range members.Pods {
			if !p.Terminating {
				if active++; p.Ready {
					status.Healthy++
				}
			}
		}
		if !b.NeedsScale() {
			status.Expected += len(members.Pods)
			continue
		}
		switch ref, controller := members.Class.ControllerRef(), s.ControllerOf(members.Class); {
		case ref.Kind == "" || counted[ref]:
		case slices.Contains([]string{"Job", "DaemonSet", "Node"}, ref.Kind) || b.syncFailed && ref.Group != "apps" && ref.Group != "":
			status.Unscaled = &ref
		case controller == nil:
			status.Expected += active
		default:
			status.Expected, counted[ref] = status.Expected+controller.Scale, true
		}
	}
	if status.Unscaled != nil {
		status.Expected = 0
	}
	return status
}

// BudgetsOver lists the budgets that cover a class of pods.
func (s *Snapshot) BudgetsOver(class *PodClass) []DisruptionBudget {
	if s.Objects.Budgets == nil {
		return nil
	}
	var over []DisruptionBudget
	for _, b := range s.Objects.Budgets(class.Namespace) {
		if b.Covers(class.Namespace, &class.Labels) { // a slice would be copied to the heap
			over = append(over, b)
		}
	}
	return over
}

// CountCovered counts the pods under a budget, and those of them that are ready. It leaves out the
// terminating and the given ones.
func (s *Snapshot) CountCovered(b *DisruptionBudget, except []*Pod) (expected, healthy int) {
	skipped := make(map[*Pod]bool, len(except))
	for _, p := range except {
		skipped[p] = true
	}
	for members := range b.Selected(s) {
		for _, p := range members.Pods {
			if skipped[p] || p.Terminating {
				continue
			}
			if expected++; p.Ready {
				healthy++
			}
		}
	}
	return expected, healthy
}
