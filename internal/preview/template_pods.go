package preview

import (
	"context"
	"errors"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"berth/internal/async"
	"berth/internal/i18n"
	"berth/internal/kinds"
	"berth/internal/problem"
	"berth/internal/scheduling/admission"
	"berth/internal/source"
)

// The names of revisions that no pod has yet.
const presentRevision, nextRevision, laterRevision = "present", "next", "later"

// A podAnswer waits for a dry run of a Pod. It is nil where none is made.
type podAnswer = func() (*corev1.Pod, error)

// makePods turns each side's template into the Pod that the scheduler would be given. The API server's
// dry run says what that is; without one, it is Berth's own admission and what was done to earlier pods.
func (p *previewer) makePods(ctx context.Context, tc *templateChange) {
	ask := func(template *corev1.PodTemplateSpec, revision string) podAnswer {
		if !p.dryRuns || tc.dryRunUse() == kinds.DryRunNone {
			return nil
		}
		return async.Start(func() (*corev1.Pod, error) { return p.source.DryRunPod(ctx, tc.ownedPod(template, revision)) })
	}
	if sameTemplate(tc.before, tc.after) {
		revisions := p.revisionsOf(ctx, tc)
		if revisions.present != nil && !p.dryRuns {
			tc.Before.Pod, tc.After.Pod = revisions.present, revisions.present
			tc.noteNoDryRun()
			return
		}
		present := revisions.nameOf(tc.before, presentRevision)
		p.makeAfter(tc, tc.PodFromTemplate(tc.after, present), revisions.delta, ask(tc.after, present))
		if tc.Before.Pod = tc.After.Pod; p.dryRuns && revisions.delta != nil {
			// Admission may do other things now than it did to the running pods.
			p.makeBefore(tc, tc.PodFromTemplate(tc.before, present), revisions.delta, nil)
		}
		return
	}
	// A changed template is nearly always a new one, so it is tried while the old ones are looked up.
	later := ask(tc.after, nextRevision)
	revisions := p.revisionsOf(ctx, tc)
	present, next := revisions.nameOf(tc.before, presentRevision), revisions.nameOf(tc.after, nextRevision)
	if next != nextRevision {
		later = ask(tc.after, next)
	}
	var earlier podAnswer
	if revisions.delta == nil && p.unknown == nil {
		earlier = ask(tc.before, present)
	}
	p.makeBefore(tc, tc.PodFromTemplate(tc.before, present), revisions.delta, earlier)
	p.makeAfter(tc, tc.PodFromTemplate(tc.after, next), revisions.delta, later)
	tc.MayRevert = mayRevert(tc, present)
}

func (p *previewer) makeBefore(tc *templateChange, submitted *corev1.Pod, delta *admission.Delta, answer podAnswer) {
	pod, _ := p.admission.Admit(submitted, delta)
	if answer != nil {
		if admitted, err := answer(); err == nil {
			pod = admitted
		}
	}
	tc.Before.Pod = tc.Incoming(pod)
}

func (p *previewer) makeAfter(tc *templateChange, submitted *corev1.Pod, delta *admission.Delta, answer podAnswer) {
	pod, refusal := p.admission.Admit(submitted, delta)
	if answer == nil {
		answer = func() (*corev1.Pod, error) { return nil, source.ErrNoDryRun }
	}
	if admitted, err := answer(); err != nil {
		refusal = tc.refusalIn(err, refusal)
	} else {
		if plain, _ := p.admission.Admit(submitted, nil); admission.Narrowed(&plain.Spec, &admitted.Spec) {
			tc.warnings = append(tc.warnings, problem.Warn(problem.Mutated, "Admission, probably a webhook, adds a node selector or node affinity to these pods. The preview counts it."))
		}
		pod, refusal = admitted, i18n.Text{}
	}
	tc.After.Pod = tc.Incoming(pod)
	switch {
	case refusal.IsZero():
	case !tc.object.after.KnowsController():
		tc.doubtAdmission(refusal)
	default:
		tc.Refused, tc.refusal = true, refusal.Public()
		tc.warnings = append(tc.warnings, problem.Warn(problem.PodRejected, "The cluster would refuse to create these pods: %s", refusal))
	}
}

// refusalIn gives the refusal that a failed dry run stands for. Where it stands for none, the one foreseen does.
func (tc *templateChange) refusalIn(err error, foreseen i18n.Text) i18n.Text {
	failure, words := problem.From(err), err.Error()
	switch {
	case errors.Is(err, source.ErrNoDryRun):
		tc.noteNoDryRun()
	case errors.Is(err, source.ErrMayNotCreate):
		tc.note(i18n.T("the dry run of a Pod is skipped, because you may not create pods here"))
	case strings.Contains(words, "exceeded quota"):
		// Old pods may make room, which the simulation works out.
		tc.overQuota = true
		tc.note(i18n.T("the dry run of a Pod met a full ResourceQuota, so admission webhooks count only as far as they changed this workload's running pods"))
	case strings.Contains(words, "does not support dry run"):
		tc.note(i18n.T("the dry run of a Pod failed: %s", failure.Msg))
	case failure.Reason == problem.Forbidden || failure.Reason == problem.Invalid || strings.Contains(words, "failed calling webhook"):
		if tc.dryRunUse() == kinds.DryRunDecides {
			return failure.Msg
		}
		tc.doubtAdmission(failure.Msg)
	default:
		tc.note(i18n.T("the dry run of a Pod failed: %s", failure.Msg))
	}
	return foreseen
}

func (tc *templateChange) noteNoDryRun() {
	tc.note(i18n.T("no dry run of a Pod was made, so admission webhooks count only as far as they changed this workload's running pods"))
}
