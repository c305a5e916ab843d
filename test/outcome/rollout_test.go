package outcome

import (
	"context"
	"errors"
	"maps"
	"slices"
	"strconv"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"

	"berth/internal/preview"
	"berth/internal/problem"
	"berth/internal/scheduling/simulate"
	"berth/test/harness"
)

func (s *site) object(kind, name string) harness.Object {
	return harness.Object{Cluster: "sandbox", APIVersion: "apps/v1", Kind: kind, Namespace: s.name, Name: name}
}

func (s *site) stalled() bool { return !rolledOut(s.now.target()) }

// editTarget changes the target, or takes the last change back.
func (s *site) editTarget(ctx context.Context) (*trial, error) {
	r, next := request{object: s.object(s.target.kind, target)}, s.drawChange(s.stalled())
	was := s.target.scheduling
	if r.undo = s.previous != nil && s.stalled() && s.chance(35); r.undo {
		next, s.previous = *s.previous, nil
	} else {
		s.previous = &was
	}
	r.deleteStuckPods = s.stalled() && s.target.kind == statefulSet && s.chance(50)
	r.edits, s.target.scheduling = was.editsTo(next), next
	t, err := s.rollOut(ctx, r, compareRollout)
	if err != nil || len(t.mismatches) > 0 {
		return t, err
	}
	return t, s.deleteStuckPods(ctx, t)
}

// fixTarget applies Berth's best fix for a stalled target, of those that keep it in its world. Without one it edits at random.
func (s *site) fixTarget(ctx context.Context) (*trial, error) {
	r := request{object: s.object(s.target.kind, target)}
	offered, _, err := s.ask(ctx, r)
	if err != nil {
		return &trial{before: s.now, transcript: []string{"Asking for a fix"}}, err
	}
	at := slices.IndexFunc(offered.Fixes, keepsToWorld)
	if at < 0 {
		return s.editTarget(ctx)
	}
	r.edits, r.deleteStuckPods = offered.Fixes[at].Edits, offered.Fixes[at].DeleteStuckPods
	return s.rollOut(ctx, r, func(t *trial) {
		compareRollout(t)
		t.tally(true, "a fix that Berth offered")
		t.require(rolledOut(t.after.target()), "this fix was offered, and the rollout does not finish")
	})
}

func keepsToWorld(fix preview.Fix) bool {
	return !strings.Contains(asJSON(fix.Edits), `"`+worldKey+`"`)
}

func (s *site) rollOut(ctx context.Context, r request, compare func(*trial)) (*trial, error) {
	stalled := s.stalled()
	t, err := s.begin(ctx, r, resourceOf(s.now.target()))
	if err != nil && t.keepsPreempting() {
		t.tallies = []string{rollouts, said + string(t.said.Rollout.Outcome), "went on preempting, as was said it might"}
		return t, errEndless
	} else if err != nil {
		return t, err
	}
	if err := s.endTolerations(ctx, t.happened.expire); err != nil {
		return t, err
	}
	t.tally(r.undo, "an undo of a stalled rollout")
	t.tally(stalled && !r.undo, "an edit of a stalled rollout")
	t.tally(r.deleteStuckPods, "deleteStuckPods")
	t.tally(slices.ContainsFunc(all[*corev1.Pod](t.before), func(p *corev1.Pod) bool { return hasNoNode(p) && p.Labels["app"] != target }), "another workload's pending pod")
	return t, s.judge(ctx, t, compare)
}

// errEndless ends a world that will not settle, as Berth had warned.
var errEndless = errors.New("the scheduler goes on preempting")

// keepsPreempting is asked of a world that has not settled.
func (t *trial) keepsPreempting() bool {
	if t.happened == nil || !strings.Contains(strings.Join(t.transcript, " "), "preempted again") {
		return false
	}
	t.happened.mutex.Lock()
	defer t.happened.mutex.Unlock()
	return t.happened.preemptedNew
}

// deleteStuckPods does so by hand, half of the time. If the rollout then finishes, Berth should have said to.
func (s *site) deleteStuckPods(ctx context.Context, t *trial) error {
	stuck := stuckPods(s.now)
	if len(stuck) == 0 || t.deleteStuckPods || s.chance(50) {
		return nil
	}
	if err := s.delete(ctx, stuck); err != nil {
		return err
	}
	t.tally(!s.stalled(), "PodMustBeDeleted: deleting it let the rollout finish")
	t.require(s.stalled() || t.said.warns(problem.PodMustBeDeleted), "no pod must be deleted, and deleting %s let the rollout finish", stuck[0].Name)
	return nil
}

// stuckPods are those of a stalled StatefulSet that are outdated and not ready, and that would come back updated.
func stuckPods(s state) []*corev1.Pod {
	set, is := s.target().(*appsv1.StatefulSet)
	if !is || rolledOut(set) {
		return nil
	}
	return s.pods(target, func(pod *corev1.Pod) bool {
		ordinal, _ := strconv.Atoi(pod.Labels[appsv1.PodIndexLabel])
		return isActive(pod) && !isReady(pod) && pod.Labels[appsv1.StatefulSetRevisionLabel] != set.Status.UpdateRevision &&
			ordinal >= int(*set.Spec.UpdateStrategy.RollingUpdate.Partition)
	})
}

func compareRollout(t *trial) {
	t.tally(true, rollouts)
	finished := rolledOut(t.after.target())
	t.tally(finished, "really finished")
	t.tally(!finished, "really stalled")
	if t.require(t.said.Rollout != nil, "there is no rollout in the answer"); t.said.Rollout == nil {
		return
	}
	outcome := t.said.Rollout.Outcome
	t.tally(true, said+string(outcome))
	t.tally(outcome == simulate.Depends && finished, "said depends, and finished")
	t.require(outcome == simulate.Depends || finished == (outcome == simulate.Finishes), "the outcome is %q, and finished is %t", outcome, finished)
	compareReady(t)
	comparePreempted(t)
	mustDelete := t.said.warns(problem.PodMustBeDeleted)
	t.tally(mustDelete, "PodMustBeDeleted")
	t.require(!mustDelete || len(stuckPods(t.after)) > 0 || outcome == simulate.Depends, "a pod must be deleted, and none is stuck")
	if finished && t.said.Rollout.LandingCount > 0 {
		landed := occupancy(updatedPods(t.after))
		t.tally(true, "landing: compared")
		t.tally(maps.Equal(landed, landing(t.said)), "landing: on the very nodes")
		t.tally(slices.Equal(shape(landed), shape(landing(t.said))), "landing: as many to a node")
	}
}

func compareReady(t *trial) {
	rollout, was, is := t.said.Rollout, len(t.before.readyPods(target)), len(t.after.readyPods(target))
	t.require(t.happened.lowest[target] >= rollout.Lowest, "lowest is %d, and ready pods fell to %d", rollout.Lowest, t.happened.lowest[target])
	t.require(is >= rollout.Final, "final is %d, and %d pods ended ready", rollout.Final, is)
	t.tally(t.happened.lowest[target] == rollout.Lowest, "lowest was exact")
	t.tally(is == rollout.Final, "final was exact")

	harmed := is < was || len(t.happened.preempted()) > 0
	t.require(!harmed || t.said.NeedsConfirmation, "no confirmation was needed, and ready pods went from %d to %d with %v preempted", was, is, t.happened.preempted())
	t.tally(is < was, "ready pods were lost for good")
	t.tally(t.said.NeedsConfirmation, "confirmation: needed")
	t.tally(t.said.NeedsConfirmation && !harmed, "confirmation: needed, and no harm came")
}

func comparePreempted(t *trial) {
	victims := t.happened.preempted()
	var named []string
	for _, victim := range t.said.Preempted {
		named = append(named, victim.Name)
	}
	t.tally(len(victims) < len(t.happened.victims), "preempted: a pod that would have gone anyway")
	t.tally(t.happened.preemptedNew, "preempted: a pod that did not exist yet")
	t.tally(len(victims) == 0 && len(named) > 0, "preempted: said, and none were")
	if len(victims) == 0 {
		return
	}
	t.require(t.said.PreemptedCount > 0, "preempted is empty, and %v were", victims)
	t.tally(true, "preempted: some were")
	t.tally(slices.ContainsFunc(victims, func(name string) bool { return strings.HasPrefix(name, target) }), "preempted: its own pods")
	t.tally(sameNames(victims, named), "preempted: the very pods named")
}

func sameNames(a, b []string) bool {
	return slices.Equal(slices.Sorted(slices.Values(a)), slices.Sorted(slices.Values(b)))
}

// updatedPods are those of a target that has rolled out.
func updatedPods(s state) []*corev1.Pod {
	set, partitioned := s.target().(*appsv1.StatefulSet)
	return s.pods(target, func(pod *corev1.Pod) bool {
		return isReady(pod) && (!partitioned || pod.Labels[appsv1.StatefulSetRevisionLabel] == set.Status.UpdateRevision)
	})
}
