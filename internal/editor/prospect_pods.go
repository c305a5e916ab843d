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

// makePods turns each side's template into the Pod that the scheduler would be given. The API server's
// dry run says what that is; without one, it is Berth's own admission and what was done to earlier pods.
func (f *forecaster) makePods(ctx context.Context, pr *prospect, object *kinds.Object) {
	past := f.pastOf(ctx, pr, object)
	changed := !sameTemplate(pr.before, pr.after)
	was := pr.Stamp(pr.before, past.revisionOf(pr.before, "present"))
	is := was
	if changed {
		is = pr.Stamp(pr.after, past.revisionOf(pr.after, "next"))
	}
	asks := f.dryRuns && !object.Template(pr.name).Flat()
	earlier := func() (*corev1.Pod, error) { return nil, nil }
	if asks && changed && past.carry == nil && f.unknown == nil {
		earlier = inBackground(func() (*corev1.Pod, error) { return f.dryRun(ctx, was) })
	}

	after, refusal := f.admission.Admit(is, past.carry)
	if asks {
		after, refusal = f.admitted(ctx, pr, is, after, refusal)
	} else {
		pr.note(i18n.T("no dry run of a Pod was made, so admission webhooks count only as far as they changed this workload's running pods"))
	}
	if pr.After.Pod = pr.Incoming(after); !refusal.IsZero() {
		pr.Refused = true
		pr.warnings = append(pr.warnings, problem.Warn(placement.PodRejected, "The cluster would refuse to create these pods: %s", refusal))
	}
	if pr.Before.Pod = pr.After.Pod; changed {
		before, err := earlier()
		if before == nil || err != nil {
			before, _ = f.admission.Admit(was, past.carry)
		}
		pr.Before.Pod = pr.Incoming(before)
	}
}

func (f *forecaster) dryRun(ctx context.Context, pod *corev1.Pod) (*corev1.Pod, error) {
	pod = pod.DeepCopy()
	for i := range pod.Spec.Containers {
		// Some controllers name a container that has no name.
		pod.Spec.Containers[i].Name = cmp.Or(pod.Spec.Containers[i].Name, "main")
	}
	return f.site.Cluster.DryRunPod(ctx, f.site.Caller, pod)
}

// admitted gives the API server's own Pod or its refusal. Where it gives neither, what was foreseen stands.
func (f *forecaster) admitted(ctx context.Context, pr *prospect, submitted, foreseen *corev1.Pod, refusal i18n.Text) (*corev1.Pod, i18n.Text) {
	pod, err := f.dryRun(ctx, submitted)
	if err == nil {
		if plain, _ := f.admission.Admit(submitted, nil); placement.Narrowed(&plain.Spec, &pod.Spec) {
			pr.warnings = append(pr.warnings, problem.Warn("Mutated", "Admission, probably a webhook, adds a node selector or node affinity to these pods. The preview counts it."))
		}
		return pod, i18n.Text{}
	}
	failure, words := problem.From(err), err.Error()
	switch {
	case k8s.LacksRight(err):
		pr.note(i18n.T("the dry run of a Pod is skipped, because you may not create pods here"))
	case strings.Contains(words, "exceeded quota") && !pr.needsExtraPod():
		pr.note(i18n.T("the dry run of a Pod met a ResourceQuota that has no room for one more, so old pods must go first"))
	case strings.Contains(words, "does not support dry run"):
		pr.note(i18n.T("the dry run of a Pod failed: %s", failure.Msg))
	case failure.Reason == problem.Forbidden || failure.Reason == problem.Invalid || strings.Contains(words, "failed calling webhook"):
		return foreseen, failure.Msg
	default:
		pr.note(i18n.T("the dry run of a Pod failed: %s", failure.Msg))
	}
	return foreseen, refusal
}

// needsExtraPod reports whether a pod must be created before any is deleted.
func (pr *prospect) needsExtraPod() bool {
	replicas := pr.After.Replicas
	return pr.rolling && len(pr.own) < replicas || pr.Restarts && replicas > 0 && pr.After.Budget(replicas).Unavailable == 0
}
