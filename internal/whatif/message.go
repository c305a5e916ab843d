package whatif

import (
	"context"
	"slices"
	"strings"

	"berth/internal/i18n"
	"berth/internal/preview"
	"berth/internal/scheduling/simulate"
	"berth/internal/scheduling/state"
	"berth/internal/source"
)

// message says what happens to a workload, and why. whyPending may be zero.
func (q *inquiry) message(ctx context.Context, j *judged, whyPending i18n.Text) i18n.Text {
	var why i18n.Text
	if j.Shortfall != nil {
		why = q.whyShort(ctx, j, whyPending)
	}
	switch j.verdict {
	case Down:
		return i18n.T("No pod is ready in the end, because %s.", why)
	case Degraded:
		if j.Best > j.Final {
			return i18n.T("Ready pods fall from %d to between %d and %d, because %s.", j.Ready, j.Final, j.Best, why)
		}
		return i18n.T("Ready pods fall from %d to %d, because %s.", j.Ready, j.Final, why)
	case Blocked:
		return q.blockedWords(ctx, j.Block, why)
	case Depends:
		return q.whatDepends(ctx, j, why)
	case Recovers:
	}
	return q.recoveryWords(j)
}

// blockedWords advises only where one budget blocks from the start. whyShort may be zero.
func (q *inquiry) blockedWords(ctx context.Context, block *simulate.Block, whyShort i18n.Text) i18n.Text {
	msg := i18n.T("The drain cannot evict %s, because %s.", q.podWords(block.Pod), q.whyBlocked(ctx, block, whyShort))
	switch b := block.Budgets[0]; {
	case len(block.Budgets) > 1 || block.Spent:
		return msg
	case b.Expected == 0 || b.NeverAllows():
		return i18n.AndThen(msg, i18n.T("Change the budget."))
	}
	return i18n.AndThen(msg, i18n.T("Loosen the budget, or run more ready pods."))
}

func (q *inquiry) recoveryWords(j *judged) i18n.Text {
	switch {
	case j.Returns:
		return i18n.T("A new pod lands on a drained node again, because its template names that node or tolerates the cordon.")
	case j.Ready == 0:
		return i18n.T("It has no ready pod now, and is no worse off: its new pods find nodes.")
	case j.Class.Owner.Kind == "Job":
		return i18n.T("The Job starts the pods that it loses again, from their beginning.")
	case j.Ready == 1 && j.hasOutage():
		return i18n.T("It comes back, but nothing serves from when its only ready pod goes until the new one is ready.")
	case j.hasOutage() && q.Action == Drain && j.Preempted == 0:
		return i18n.T("It comes back, but all %d ready pods can go before a new one is ready. A PodDisruptionBudget that keeps one would make the drain wait.", j.Ready)
	case j.hasOutage():
		return i18n.T("It comes back, but all %d ready pods can go before a new one is ready, so nothing serves for a while.", j.Ready)
	}
	return i18n.T("It comes back, with at least %d of %d pods ready throughout.", j.Lowest, j.Ready)
}

func (q *inquiry) whatDepends(ctx context.Context, j *judged, why i18n.Text) i18n.Text {
	on := slices.Clone(j.DependsOn)
	if len(j.ScaleUp) > 0 {
		on = append(on, preview.ScaleUpWords(j.ScaleUp))
	}
	if len(on) == 0 && j.Block != nil {
		on = append(on, i18n.T("the order in which pods go and come back"))
	} else if len(on) == 0 && j.Shortfall != nil && j.Shortfall.Failing {
		on = append(on, i18n.T("whether a new pod gets ready"))
	} else if len(on) == 0 {
		on = append(on, i18n.T("which nodes the scheduler chooses, and when"))
	}
	switch depends := i18n.Join(on); {
	case j.Block != nil:
		return i18n.T("It depends on %s. At worst the drain cannot evict %s, because %s.", depends, q.podWords(j.Block.Pod), q.whyBlocked(ctx, j.Block, why))
	case j.Short && why.IsZero():
		return i18n.T("It depends on %s. At worst ready pods fall from %d to %d, because there is too little room for all the pods that move.", depends, j.Ready, j.Final)
	case j.Short:
		return i18n.T("It depends on %s. At worst ready pods fall from %d to %d, because %s.", depends, j.Ready, j.Final, why)
	default:
		return i18n.T("It depends on %s. Otherwise it comes back.", depends)
	}
}

// whyShort words a shortfall, to follow "because".
func (q *inquiry) whyShort(ctx context.Context, j *judged, whyPending i18n.Text) i18n.Text {
	why, s := q.whyMissing(ctx, j, whyPending), j.Shortfall
	if j.Preempted > 0 && !s.JobFailed {
		return i18n.T("pods of higher priority preempt %d of its pods, and %s", j.Preempted, why)
	}
	return why
}

func (q *inquiry) whyMissing(ctx context.Context, j *judged, whyPending i18n.Text) i18n.Text {
	switch s := j.Shortfall; {
	case s.JobFailed:
		return i18n.T("each lost pod counts as a failure, and the Job fails at its backoffLimit")
	case s.Unschedulable && s.Pod.Node != "":
		return i18n.T("its template names node %s", s.Pod.Node)
	case s.Unschedulable && whyPending.IsZero():
		return preview.WithLimits(j.LimitedPools, i18n.T("a new pod finds no node"))
	case s.Unschedulable:
		return preview.WithLimits(j.LimitedPools, i18n.T("a new pod finds no node (%s)", whyPending))
	case s.Quota != nil:
		return preview.QuotaWords(ctx, q.source, *s.Quota)
	case s.Ordered && s.Unready != nil:
		return i18n.T("the StatefulSet makes its pods in order, and waits for %s to be ready", q.podWords(s.Unready))
	case s.Ordered:
		return i18n.T("the StatefulSet makes its pods in order, and an earlier one is missing")
	case s.DeadNode != nil:
		return i18n.T("a new pod lands on node %s, which is down", s.DeadNode.Name)
	case s.Attachment != nil:
		return i18n.T("the volume of claim %s attaches to one node at a time, and a pod keeps it on another", s.Attachment.Claim)
	case s.Failing && s.Updated:
		return i18n.T("a new pod is of the StatefulSet's latest revision, of which no pod is ready")
	case s.Failing:
		return i18n.T("a new pod is no more ready than the one that it replaces")
	case s.Pod.Owner.Kind == "":
		return i18n.T("it has no controller to make it again")
	case s.Pod.Owner.Kind == "StatefulSet":
		return i18n.T("the StatefulSet is being scaled down, and does not make that pod again")
	case j.Preempted == 0:
		return i18n.T("it has pods on no other node")
	}
	return i18n.T("a DaemonSet's pod can run on no other node")
}

// whyBlocked words a block, to follow "because". whyShort may be zero.
func (q *inquiry) whyBlocked(ctx context.Context, block *simulate.Block, whyShort i18n.Text) i18n.Text {
	b := block.Budgets[0]
	named := q.source.MayList(ctx, source.Budgets.GroupResource(), b.Namespace)
	switch {
	case len(block.Budgets) > 1 && named:
		var names []string
		for _, one := range block.Budgets {
			names = append(names, one.Name)
		}
		return i18n.T("several PodDisruptionBudgets cover it (%s), and Kubernetes evicts no such pod", strings.Join(names, ", "))
	case len(block.Budgets) > 1:
		return i18n.T("several PodDisruptionBudgets cover it, and Kubernetes evicts no such pod")
	case !named:
		return withCause(i18n.T("a PodDisruptionBudget allows no more disruptions"), block, whyShort)
	case b.Rule() == "":
		return i18n.T("PodDisruptionBudget %s has neither minAvailable nor maxUnavailable, and so allows no disruption", b.Name)
	case b.Expected == 0:
		return i18n.T("PodDisruptionBudget %s (%s) goes by the replicas of its pods' controllers, and not all of its pods have one with replicas", b.Name, b.Rule())
	}
	return withCause(i18n.T("PodDisruptionBudget %s (%s) needs %d healthy pods and has %d", b.Name, b.Rule(), b.DesiredHealthy(b.Expected), block.Healthy), block, whyShort)
}

func withCause(budget i18n.Text, block *simulate.Block, whyShort i18n.Text) i18n.Text {
	switch {
	case !block.Spent:
		return budget
	case whyShort.IsZero():
		return i18n.T("%s; another pod under it has gone and does not come back", budget)
	}
	return i18n.T("%s; a pod that has gone does not come back, since %s", budget, whyShort)
}

func (q *inquiry) podWords(p *state.Pod) i18n.Text {
	if !q.seesPods(p.Namespace) {
		return i18n.T("one of its pods")
	}
	return i18n.T("pod %s", p.Name)
}
