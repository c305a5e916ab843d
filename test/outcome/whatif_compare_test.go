package outcome

import (
	"context"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"berth/internal/whatif"
)

// A fate is what really came of a workload.
type fate struct {
	ready, lowest, final int
	// placed counts its pods that have a node, before and in the end.
	placedBefore, placed int
	// left says that one of its pods is on a drained node in the end, and unevicted that it was there from the start.
	left, unevicted bool
	// mayReturn is said of pods that a cordon does not keep off a node. They recover even there, though that is not safe.
	mayReturn bool
	// isJob serves nobody, and so has no outage.
	isJob bool
	// perNode is said of DaemonSets and static pods, and elsewhere counts the ready pods on the other nodes.
	perNode   bool
	elsewhere int
}

func controllerKind(pod *corev1.Pod) string {
	if owner := metav1.GetControllerOf(pod); owner != nil {
		return owner.Kind
	}
	return ""
}

func (c *whatIf) wasThere(pod *corev1.Pod) bool {
	was := named[*corev1.Pod](c.before, pod.Name)
	return was != nil && was.UID == pod.UID && c.affects(was)
}

func ignoresCordon(pod *corev1.Pod) bool {
	return pod.Labels["app"] == pinned || slices.ContainsFunc(pod.Spec.Tolerations, func(t corev1.Toleration) bool { return t.Key == corev1.TaintNodeUnschedulable })
}

func (c *whatIf) fateOf(l *workload) fate {
	count := func(s state, keep func(*corev1.Pod) bool) int { return len(s.pods(l.name, keep)) }
	placed := func(s state) int {
		return count(s, func(pod *corev1.Pod) bool {
			return isActive(pod) && !hasNoNode(pod) && !s.onLostNode(pod) && !s.onDeadNode(pod)
		})
	}
	f := fate{
		ready: count(c.before, isReady), lowest: c.happened.lowest[l.name], final: count(c.after, isReady), placedBefore: placed(c.before), placed: placed(c.after),
		perNode: l.isPerNode(), isJob: l.kind == job,
		elsewhere: count(c.before, func(pod *corev1.Pod) bool { return isReady(pod) && !c.affects(pod) }),
	}
	if c.question.Action == whatif.Drain && !f.perNode {
		isLeft := func(pod *corev1.Pod) bool { return c.affects(pod) && !c.skips(pod) }
		f.left = count(c.after, isLeft) > 0
		f.mayReturn = count(c.after, func(pod *corev1.Pod) bool { return isLeft(pod) && !ignoresCordon(pod) }) == 0
		f.unevicted = count(c.after, func(pod *corev1.Pod) bool { return isLeft(pod) && c.wasThere(pod) }) > 0
	}
	return f
}

// bearsOut reports whether a verdict is true of a workload.
func (f fate) bearsOut(verdict whatif.Verdict) bool {
	switch verdict {
	case whatif.Recovers:
		return f.final >= f.ready && !f.unevicted && (!f.left || f.mayReturn) && (f.ready > 0 || f.placed >= f.placedBefore)
	case whatif.Down:
		return f.final == 0 && !f.unevicted
	case whatif.Degraded:
		return f.final < f.ready && !f.unevicted
	case whatif.Blocked:
		return f.left
	case whatif.Depends:
	}
	return verdict == whatif.Depends
}

func (f fate) isSafe() bool {
	return f.bearsOut(whatif.Recovers) && !f.left && (f.ready == 0 || f.lowest > 0 || f.isJob)
}

func isRowOf(row whatif.Row, l *workload) bool { return row.Name == l.name && row.Kind == l.kind }

func (s *site) judgeWhatIf(ctx context.Context, c *whatIf) error {
	return s.judge(ctx, c.trial, func(*trial) {
		if c.void != "" {
			c.tallies = []string{"not compared, as " + c.void}
			return
		}
		fates := map[string]fate{}
		for _, l := range s.workloads() {
			fates[l.name] = c.fateOf(l)
			if at := slices.IndexFunc(c.answer.Rows, func(row whatif.Row) bool { return isRowOf(row, l) }); at >= 0 {
				c.compareRow(c.answer.Rows[at], fates[l.name])
			} else {
				c.compareUnlisted(l, fates[l.name])
			}
		}
		for _, row := range c.answer.Rows {
			c.require(slices.ContainsFunc(s.workloads(), func(l *workload) bool { return isRowOf(row, l) }), "there is no %s %s", row.Kind, row.Name)
		}
		c.compareAnswer(fates)
	})
}

func (c *whatIf) compareRow(row whatif.Row, f fate) {
	c.require(f.bearsOut(row.Verdict), "%s is said to be %s, and came to %+v", row.Name, row.Verdict, f)
	c.require(!row.Safe || f.isSafe(), "%s is said to be safe, and came to %+v", row.Name, f)
	c.require(f.lowest >= row.Survivors, "%s has %d survivors, and fell to %d", row.Name, row.Survivors, f.lowest)
	c.require(f.final >= row.Recovered, "%s has %d recovered, and ended with %d", row.Name, row.Recovered, f.final)
	c.tally(true, rows)
	c.tally(true, "row: "+string(row.Verdict))
	c.tally(row.Verdict == whatif.Depends && f.bearsOut(whatif.Recovers), "row: depends, and recovered")
	c.tally(f.lowest == row.Survivors, "row: survivors was exact")
	c.tally(f.final == row.Recovered, "row: recovered was exact")
}

// compareUnlisted lets only a DaemonSet or a static pod lose ready pods, and only those of the lost nodes.
func (c *whatIf) compareUnlisted(l *workload, f fate) {
	kept := f.ready
	if f.perNode && c.question.Action == whatif.Lose {
		kept = f.elsewhere
	}
	c.require(f.lowest >= kept && !f.unevicted, "%s has no row, and came to %+v", l.name, f)
	c.require(l.kind != daemonSet || f.ready == 0 || f.final > 0, "%s has no row, and lost every pod", l.name)
}

func (c *whatIf) compareAnswer(fates map[string]fate) {
	a := c.answer.Answer
	some := func(holds func(fate) bool) bool {
		return slices.ContainsFunc(a.Rows, func(row whatif.Row) bool { return holds(fates[row.Name]) })
	}
	switch a.Verdict {
	case whatif.Recovers:
		c.require(!some(func(f fate) bool { return !f.bearsOut(whatif.Recovers) }), "the answer is recovers, and not all did")
	case whatif.Degraded:
		c.require(some(func(f fate) bool { return f.final < f.ready }), "the answer is degraded, and none has fewer ready pods")
	case whatif.Down, whatif.Blocked:
		c.require(some(func(f fate) bool { return f.bearsOut(a.Verdict) }), "the answer is %s, and none is", a.Verdict)
	case whatif.Depends:
	}
	safe := !some(func(f fate) bool { return !f.isSafe() })
	c.require(!a.Safe || safe, "the answer is safe, and not every workload was")
	mustSucceed := c.question.Action == whatif.Drain && a.Counts.Blocked+a.Counts.Depends == 0
	c.require(c.exitedZero || !mustSucceed, "nothing is blocked or depends, and the command did not succeed")
	c.tally(true, whatIfs)
	c.tally(true, "answer: "+string(a.Verdict))
	c.tally(a.Counts.Depends > 0, "answer: has a row that depends")
	c.tally(a.Safe, "answer: safe")
	c.tally(a.Verdict == whatif.Recovers && !a.Safe && safe, "answer: recovers and not safe, and no harm came")
	c.tally(len(c.happened.victims) > 0, "pods were preempted")
}
