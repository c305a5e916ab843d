package editor

import (
	"cmp"
	"context"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"berth/internal/i18n"
	"berth/internal/k8s"
	"berth/internal/kinds"
	"berth/internal/placement"
	"berth/internal/problem"
)

// The names of revisions that no pod has yet.
const presentRevision, nextRevision = "present", "next"

// A podAnswer waits for a dry run of a Pod. It is nil where none is made.
type podAnswer = func() (*corev1.Pod, error)

// makePods turns each side's template into the Pod that the scheduler would be given. The API server's
// dry run says what that is; without one, it is Berth's own admission and what was done to earlier pods.
func (f *forecaster) makePods(ctx context.Context, pr *prospect, object *kinds.Object) {
	ask := func(template *corev1.PodTemplateSpec, revision string) podAnswer {
		if !f.dryRuns || object.Template(pr.name).Flat() {
			return nil
		}
		return inBackground(func() (*corev1.Pod, error) { return f.dryRun(ctx, pr.Stamp(template, revision)) })
	}
	if sameTemplate(pr.before, pr.after) {
		past := f.pastOf(ctx, pr, object)
		present := past.revisionOf(pr.before, presentRevision)
		f.makeAfter(pr, pr.Stamp(pr.after, present), past.carry, ask(pr.after, present))
		if pr.Before.Pod = pr.After.Pod; f.dryRuns && past.carry != nil {
			// Admission may do other things now than it did to the running pods.
			f.makeBefore(pr, pr.Stamp(pr.before, present), past.carry, nil)
		}
		return
	}
	// A changed template is nearly always a new one, so it is tried while the old ones are looked up.
	later := ask(pr.after, nextRevision)
	past := f.pastOf(ctx, pr, object)
	present, next := past.revisionOf(pr.before, presentRevision), past.revisionOf(pr.after, nextRevision)
	if next != nextRevision {
		later = ask(pr.after, next)
	}
	var earlier podAnswer
	if past.carry == nil && f.unknown == nil {
		earlier = ask(pr.before, present)
	}
	f.makeBefore(pr, pr.Stamp(pr.before, present), past.carry, earlier)
	f.makeAfter(pr, pr.Stamp(pr.after, next), past.carry, later)
}

func (f *forecaster) makeBefore(pr *prospect, submitted *corev1.Pod, carry *placement.Carry, answer podAnswer) {
	pod, _ := f.admission.Admit(submitted, carry)
	if answer != nil {
		if admitted, err := answer(); err == nil {
			pod = admitted
		}
	}
	pr.Before.Pod = pr.Incoming(pod)
}

func (f *forecaster) makeAfter(pr *prospect, submitted *corev1.Pod, carry *placement.Carry, answer podAnswer) {
	pod, refusal := f.admission.Admit(submitted, carry)
	if answer == nil {
		pr.note(i18n.T("no dry run of a Pod was made, so admission webhooks count only as far as they changed this workload's running pods"))
	} else if admitted, err := answer(); err != nil {
		refusal = pr.refusalIn(err, refusal)
	} else {
		if plain, _ := f.admission.Admit(submitted, nil); placement.Narrowed(&plain.Spec, &admitted.Spec) {
			pr.warnings = append(pr.warnings, problem.Warn(problem.Mutated, "Admission, probably a webhook, adds a node selector or node affinity to these pods. The preview counts it."))
		}
		pod, refusal = admitted, i18n.Text{}
	}
	if pr.After.Pod = pr.Incoming(pod); !refusal.IsZero() {
		pr.Refused = true
		pr.warnings = append(pr.warnings, problem.Warn(problem.PodRejected, "The cluster would refuse to create these pods: %s", refusal))
	}
}

func (f *forecaster) dryRun(ctx context.Context, pod *corev1.Pod) (*corev1.Pod, error) {
	for i := range pod.Spec.Containers {
		// Some controllers name a container that has no name.
		pod.Spec.Containers[i].Name = cmp.Or(pod.Spec.Containers[i].Name, "main")
	}
	return f.site.Cluster.DryRunPod(ctx, f.site.Caller, pod)
}

// refusalIn gives the refusal that a failed dry run stands for. Where it stands for none, the one foreseen does.
func (pr *prospect) refusalIn(err error, foreseen i18n.Text) i18n.Text {
	failure, words := problem.From(err), err.Error()
	switch {
	case k8s.LacksRight(err):
		pr.note(i18n.T("the dry run of a Pod is skipped, because you may not create pods here"))
	case strings.Contains(words, "exceeded quota") && !pr.needsExtraPod():
		pr.note(i18n.T("the dry run of a Pod met a ResourceQuota that has no room for one more, so old pods must go first"))
	case strings.Contains(words, "does not support dry run"):
		pr.note(i18n.T("the dry run of a Pod failed: %s", failure.Msg))
	case failure.Reason == problem.Forbidden || failure.Reason == problem.Invalid || strings.Contains(words, "failed calling webhook"):
		return failure.Msg
	default:
		pr.note(i18n.T("the dry run of a Pod failed: %s", failure.Msg))
	}
	return foreseen
}

// needsExtraPod reports whether a pod must be created before any is deleted.
func (pr *prospect) needsExtraPod() bool {
	replicas := pr.After.Replicas
	return pr.rolling && len(pr.own) < replicas || pr.Restarts && replicas > 0 && pr.After.Budget(replicas).Unavailable == 0
}
