package preview

import (
	"slices"
	"strings"

	"berth/internal/i18n"
	"berth/internal/problem"
	"berth/internal/scheduling/simulate"
	"berth/internal/scheduling/state"
)

// whyStalled words the cause of a stall, to follow "because".
func (r *report) whyStalled(s *simulate.Simulation) i18n.Text {
	budget := s.Side.Budget(s.Wanted)
	stall, named := r.result.Stall, r.facts.seesPods(r.change.Namespace)
	switch {
	case stall.Quota != nil:
		return quotaWords(stall.Quota)
	case stall.Unserved:
		return i18n.T("no pod shows that a scheduler named %s runs", s.Side.Pod.Spec.SchedulerName)
	case stall.Unschedulable && !s.Side.ReplacesPods():
		return WithLimits(s.LimitedPools(), r.facts.whyPending(s, stall.Diagnosis))
	case stall.Unschedulable && len(s.Placed) < s.Wanted:
		return WithLimits(s.LimitedPools(), i18n.T("not every new pod finds a node"))
	case stall.Unschedulable && budget.Unavailable == 0:
		return WithLimits(s.LimitedPools(), i18n.T("no old pod may go before a new one is ready, and a new one finds no node beside them (%s)", r.facts.whyPending(s, stall.Diagnosis)))
	case stall.Unschedulable:
		return WithLimits(s.LimitedPools(), i18n.T("a new pod finds no node while the other pods stay where they are (%s)", r.facts.whyPending(s, stall.Diagnosis)))
	case stall.Attachment != nil:
		return whyNotAttached(s, stall, named)
	case stall.DeadNode != nil:
		return i18n.T("node %s is down, and the controller waits for its pod there", stall.DeadNode.Name).Or(i18n.T("a node is down, and the controller waits for its pod there"))
	case stall.Unready != nil && named && stall.Unready.Pending():
		return i18n.T("pod %s is pending with an older template, and the controller waits for it", i18n.Public(stall.Unready.Name))
	case stall.Unready != nil && named:
		return i18n.T("pod %s is not ready, and the controller waits for it", i18n.Public(stall.Unready.Name))
	case r.change.Refused:
		return i18n.T("the cluster refuses to create the new pods")
	}
	return i18n.T("a pod is not ready, and the controller waits for it")
}

// whyNotAttached takes whether the caller may list the pod that has the volume.
func whyNotAttached(s *simulate.Simulation, stall *simulate.Stall, named bool) i18n.Text {
	claim, node := i18n.Public(stall.Attachment.Claim), stall.Attachment.Holder.Node
	elsewhere := i18n.T("the volume of claim %s attaches to one node at a time, and a pod keeps it on another", claim)
	switch {
	case !named:
		return elsewhere
	case heldOnDeadNode(s, stall):
		return i18n.T("the volume of claim %s is still attached to node %s, which is down", claim, node).Or(i18n.T("the volume of claim %s is still attached to a node that is down", claim))
	}
	return i18n.T("the volume of claim %s attaches to one node at a time, and a pod keeps it on node %s", claim, node).Or(elsewhere)
}

func heldOnDeadNode(s *simulate.Simulation, stall *simulate.Stall) bool {
	n := s.Snapshot.NodeOf(stall.Attachment.Holder)
	return n != nil && n.Down
}

func quotaWords(q *simulate.ExceededQuota) i18n.Text {
	if q.Quota.Hidden {
		return i18n.T("a ResourceQuota has no room for one more pod")
	}
	return i18n.T("ResourceQuota %s has %s of %s %s in use, and one more pod takes %s",
		q.Quota.Name, q.Used.Quantity().String(), q.Hard.Quantity().String(), string(q.Hard.Name), q.Requested.Quantity().String()).Public()
}

// warnOfStall says nothing where another warning is the cause: a refusal, or the want of a node that a pool could add.
// With no rollout, it speaks only of a volume or a quota that holds a pod back.
func (r *report) warnOfStall(s *simulate.Simulation) {
	result := &r.result
	if result.Stall == nil || r.change.Refused || len(result.ScaleUp) > 0 {
		return
	}
	if !s.Side.ReplacesPods() && result.Stall.Attachment == nil && result.Stall.Quota == nil {
		return
	}
	why := r.whyStalled(s)
	if result.Stall.Quota != nil {
		r.warn(problem.PodRejected, i18n.T("The cluster would refuse to create these pods: %s", why))
	}
	switch replaces := s.Side.ReplacesPods(); {
	case !replaces && result.MayFinish:
		r.warn(problem.RolloutMayStall, i18n.T("A pod may fail to start, because %s.", why))
	case !replaces:
		r.warn(problem.RolloutStalls, i18n.T("A pod cannot start, because %s.", why))
	case result.MayFinish:
		r.warn(problem.RolloutMayStall, i18n.T("The rollout may stall, because %s.", why))
	default:
		r.warn(problem.RolloutStalls, i18n.T("The rollout would stall, because %s.", why))
	}
}

// warnOfStuckPods speaks only where deleting the pods would help.
func (r *report) warnOfStuckPods(s *simulate.Simulation) {
	stuck := r.result.Stuck
	switch {
	case len(s.Placed)+len(s.ScaleUp) == 0 || r.change.Refused:
		r.result.Stuck = nil
	case len(stuck) == 0 || r.change.DeletesStuckPods:
	case r.facts.seesPods(r.change.Namespace):
		r.warn(problem.PodMustBeDeleted, i18n.T("The controller will not replace a pod that is stuck on an older template. Once the change is written, delete pod %s.", r.podList(stuck)))
	default:
		r.warn(problem.PodMustBeDeleted, i18n.T("The controller will not replace a pod that is stuck on an older template. Once the change is written, delete its pods that are not ready."))
	}
}

func (r *report) podList(pods []*state.Pod) i18n.Public {
	var names []string
	for _, p := range capped(pods, r.facts.limit) {
		names = append(names, p.Name)
	}
	return i18n.Public(strings.Join(names, ", "))
}

// warnOfLoss names no victim: the reply lists those that the caller may see.
func (r *report) warnOfLoss(s *simulate.Simulation) {
	result := &r.result
	own := 0
	for _, p := range result.Preempted {
		if slices.ContainsFunc(s.Pods, func(mine *state.Pod) bool { return mine.Namespace == p.Namespace && mine.Name == p.Name }) {
			own++
		}
	}
	if victims := len(result.Preempted); victims > 0 {
		msg := i18n.T("The scheduler would preempt %s of lower priority to make room.", podCount(victims))
		if result.MaySpare {
			msg = i18n.T("The scheduler may preempt %s of lower priority to make room.", podCount(victims))
		} else if own > 0 {
			msg = i18n.T("The scheduler would preempt %s of lower priority to make room, with %d of this workload's own, whatever its rollout allows.", podCount(victims), own)
		}
		if result.MayRepeat {
			msg = i18n.AndThen(msg, i18n.T("A victim's successor may get in the way and be preempted again, over and over, while the new pod waits."))
		}
		r.warn(problem.PodsPreempted, msg)
	}
	if result.Lost > 0 && len(s.Placed) < s.Wanted {
		r.unplaced = r.facts.vocabulary.Redact(WithLimits(s.LimitedPools(), r.facts.whyPending(s, s.Unplaced)))
	}
	switch {
	case result.Lost == 0:
	case result.Outcome == simulate.Depends:
		r.warn(problem.ReadyPodsLost, i18n.T("Ready pods may fall from %d to %d, and stay there.", result.Ready, result.Final))
	default:
		r.warn(problem.ReadyPodsLost, i18n.T("Ready pods would fall from %d to %d, and stay there.", result.Ready, result.Final))
	}
}
