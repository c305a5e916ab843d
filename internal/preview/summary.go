package preview

import (
	"context"
	"slices"

	"berth/internal/i18n"
	"berth/internal/kinds"
	"berth/internal/problem"
	"berth/internal/scheduling/simulate"
	"berth/internal/scheduling/state"
)

// conclude gives a preview its sentence and its fixes. Where nothing is amiss, those are about the next rollout.
func (r *report) conclude(ctx context.Context, p *Preview, now *trial) error {
	subject, restart, sentence := now, false, r.describe(ctx, now)
	if change := r.nextChange(now); change != nil {
		next, err := r.facts.try(ctx, change, false)
		if err != nil {
			return err
		}
		later := &report{change: change, facts: r.facts, result: next.result}
		p.NextRollout = later.rollout(next.simulation, change.After.Budget(next.simulation.Wanted))
		if now.sound() && !now.needsPool() {
			if sentence = later.describeNext(ctx, sentence, now, next); next.stalls() {
				subject, restart = next, !now.paused()
			}
		}
	}
	if subject.sound() && !subject.needsPool() {
		p.Summary = i18n.Sentence(sentence)
		return nil
	}
	fixes, exhausted := r.facts.findFixes(ctx, subject, restart)
	for _, fix := range fixes {
		p.Fixes = append(p.Fixes, fix.Fix)
	}
	switch {
	case subject.sound():
	case len(fixes) > 0:
		sentence = i18n.T("%s; to fix it, %s", sentence, fixes[0].repairs.words())
	default:
		sentence = r.facts.withOtherRemedy(ctx, sentence, subject, exhausted)
	}
	p.Summary = i18n.Sentence(sentence)
	r.offerRemedy(fixes)
	return ctx.Err()
}

// nextChange is the resuming of a paused workload, or with no edits a restart. Otherwise it is nil.
func (r *report) nextChange(now *trial) *templateChange {
	switch object := r.change.object.after; {
	case now.paused():
		if resumed := r.facts.vary(r.change, object.Resumed(), false); resumed != nil && resumed.After.ReplacesPods() {
			return resumed
		}
	case !r.change.edited && now.simulation.Side.ReplacesPods():
		return r.facts.vary(r.change, object, true)
	}
	return nil
}

// offerRemedy answers the warning of a stall with the best fix that is edits alone.
func (r *report) offerRemedy(fixes []provenFix) {
	stall := slices.IndexFunc(r.warnings, func(w problem.Warning) bool {
		return w.Code == problem.RolloutStalls || w.Code == problem.RolloutMayStall
	})
	if best := slices.IndexFunc(fixes, func(fix provenFix) bool { return !fix.DeleteStuckPods }); stall >= 0 && best >= 0 {
		r.remedies = slices.Insert(r.remedies, 0, Remedy{r.warnings[stall].Code, fixes[best].Summary, fixes[best].Edits})
	}
}

// describe says what happens, and why if that is bad.
func (r *report) describe(ctx context.Context, t *trial) i18n.Text {
	s, result := t.simulation, &t.result
	switch {
	case t.change.Refused:
		return i18n.T("the cluster refuses to create the pods (%s)", t.change.refusal)
	case t.change.object.after.Kind.Class == kinds.Pod && len(s.Pods) > 0 && s.Pods[0].Node != "" && result.Lost == 0:
		return r.describePod(t, s.Pods[0])
	case !t.placed():
		return r.describePending(t)
	case t.leavesStuck() && (!t.stalls() || !s.Side.ReplacesPods()):
		return i18n.T("some pods are stuck on an older template, and the controller will not replace them")
	case t.stalls() && !s.Side.ReplacesPods() && result.MayFinish:
		return i18n.T("a pod may fail to start, because %s", r.whyStalled(s))
	case t.stalls() && !s.Side.ReplacesPods():
		return i18n.T("a pod cannot start, because %s", r.whyStalled(s))
	case t.stalls() && result.Outcome == simulate.Stalls:
		return i18n.T("the rollout stalls with %d of %d pods ready, because %s", min(result.Final, s.Wanted), s.Wanted, r.whyStalled(s))
	case t.stalls():
		return i18n.T("the rollout may stall with %d of %d pods ready, because %s", min(result.Final, s.Wanted), s.Wanted, r.whyStalled(s))
	case result.Outcome == simulate.Depends:
		return i18n.T("the outcome depends on %s", i18n.Join(r.dependsOn()))
	case t.needsPool() || s.Wanted == 0 && len(s.Feasible) == 0:
		return i18n.T("today's nodes are not enough, and a pool could add one")
	case s.Wanted > 0 && result.Lost > 0:
		return i18n.T("ready pods fall from %d to %d and stay there, because %s", result.Ready, result.Final, r.facts.whyFewer(ctx, s))
	}
	return describeSuccess(t)
}

func (r *report) describePending(t *trial) i18n.Text {
	s := t.simulation
	why := WithLimits(s.LimitedPools(), r.facts.whyPending(s, s.Unplaced))
	switch missing := s.Wanted - len(s.Placed); {
	case s.Wanted == 0:
		return i18n.T("no node could take a pod, because %s", why)
	case t.result.Lost > 0:
		return i18n.T("ready pods fall from %d to %d and stay there, because %s", t.result.Ready, t.result.Final, why)
	case t.result.Stall == nil && t.result.Ready >= s.Wanted:
		return i18n.T("running pods stay as they are, but a later one would find no node, because %s", why)
	case s.Wanted == 1:
		return i18n.T("the pod finds no node, because %s", why)
	case missing == s.Wanted:
		return i18n.T("no pod finds a node, because %s", why)
	default:
		return i18n.T("there is no node for %d of %d pods, because %s", missing, s.Wanted, why)
	}
}

func describeSuccess(t *trial) i18n.Text {
	s, result := t.simulation, &t.result
	changes := t.change.Restarts || slices.ContainsFunc(result.Steps, func(step simulate.Step) bool { return step != result.Steps[0] })
	switch {
	case s.Wanted == 0:
		return i18n.T("no pods are wanted now, and a later one would find a node")
	case t.paused():
		return i18n.T("the rollout is paused, so running pods stay as they are")
	case !s.Side.ReplacesPods():
		return i18n.T("running pods stay as they are, and there is a node for each later one")
	case !changes:
		return i18n.T("every pod is ready, and none is replaced")
	}
	finishes := i18n.T("the rollout finishes, with at least %d of %d pods ready throughout", min(result.Lowest, s.Wanted), s.Wanted)
	if result.Ready == 0 {
		finishes = i18n.T("every pod finds a node, and the rollout finishes")
	} else if result.Lowest == 0 {
		finishes = i18n.T("the rollout finishes, but for a while no pod is ready")
	}
	switch victims := len(result.Preempted); {
	case victims == 0:
		return finishes
	case result.MaySpare:
		return i18n.T("%s, and it may preempt %s", finishes, podCount(victims))
	default:
		return i18n.T("%s, and it preempts %s", finishes, podCount(victims))
	}
}

// describeNext adds to the words for the present what is wrong with the next rollout, if anything is.
func (r *report) describeNext(ctx context.Context, present i18n.Text, now, next *trial) i18n.Text {
	when := i18n.T("the next restart")
	if now.paused() {
		when = i18n.T("once resumed it")
	}
	switch result := &next.result; {
	case next.stalls() && result.Outcome == simulate.Stalls:
		return i18n.T("%s, but %s would stall, because %s", present, when, r.whyStalled(next.simulation))
	case next.stalls():
		return i18n.T("%s, but %s may stall, because %s", present, when, r.whyStalled(next.simulation))
	case result.Lost > now.result.Lost && result.Outcome == simulate.Finishes:
		return i18n.T("%s, but %s would leave %d of %d pods, because %s", present, when, result.Final, result.Ready, r.facts.whyFewer(ctx, next.simulation))
	}
	return present
}

// describePod is for a Pod that has its node.
func (r *report) describePod(t *trial, pod *state.Pod) i18n.Text {
	switch stall := t.result.Stall; {
	case stall != nil && stall.DeadNode != nil:
		return i18n.T("the pod is on node %s, which is down", pod.Node)
	case stall != nil && stall.Attachment != nil:
		return i18n.T("the pod cannot start on node %s, because %s", pod.Node, r.whyStalled(t.simulation))
	case !pod.Ready:
		return i18n.T("the pod has its node, %s, and is not ready", pod.Node)
	case !t.placed():
		return i18n.T("the pod runs on node %s, but one like it would find no node, because %s", pod.Node, r.facts.whyPending(t.simulation, t.simulation.Unplaced))
	}
	return i18n.T("the pod runs on node %s", pod.Node)
}

func podCount(pods int) i18n.Text {
	if pods == 1 {
		return i18n.T("one pod")
	}
	return i18n.T("%d pods", pods)
}
