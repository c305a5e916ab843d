package preview

import (
	"context"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"

	"berth/internal/async"
	"berth/internal/kinds"
	"berth/internal/scheduling/admission"
	"berth/internal/scheduling/state"
	"berth/internal/source"
)

// maxRevisions bounds the look-ups for one workload. Pods of more revisions than this are all outdated.
const maxRevisions = 5

// revisions is what a workload's running pods tell of its next ones.
type revisions struct {
	known []revision
	delta *admission.Delta
	// present is the Pod of the present template, where that is admitted and the delta adds nothing to it.
	present *state.Pod
}

// A revision is a version of a pod template, under the name that its pods are labelled with.
type revision struct {
	name     string
	template *corev1.PodTemplateSpec
}

// nameOf names a template as its controller would: as before if it has been used before.
func (r *revisions) nameOf(template *corev1.PodTemplateSpec, fresh string) string {
	if at := slices.IndexFunc(r.known, func(known revision) bool { return sameTemplate(known.template, template) }); at >= 0 {
		return r.known[at].name
	}
	return fresh
}

// NeedsRevisions reports whether some pods of an object may be of an earlier template that can be looked up.
// Only a whole object can be held against those.
func NeedsRevisions(object *kinds.Object) bool {
	return object.Kind.BuiltIn && !upToDate(object, object.Progress())
}

// upToDate reports whether every pod was made from the present template.
func upToDate(object *kinds.Object, progress kinds.Progress) bool {
	return progress.Done && progress.Updated >= max(progress.Current, 1) || object.Kind.Kind == "Job" && object.Kind.BuiltIn
}

// allUpdated reports whether a built-in controller says that its pods, ready or not, are all of the present template.
func (oc *objectChange) allUpdated() bool {
	return oc.before.Kind.BuiltIn && oc.progress.Reported && oc.progress.Updated >= max(oc.progress.Current, 1) && oc.before.Observed()
}

// revisionsOf finds the template of each revision that has pods. Only a pod whose template is known for
// certain shows what admission does: the rules of an older template must not pass for a webhook's.
func (p *previewer) revisionsOf(ctx context.Context, tc *templateChange) *revisions {
	samples, progress := sampleRevisions(tc), tc.object.progress
	settled := len(samples) == 1 && (upToDate(tc.object.before, progress) || !p.readsRevisions && tc.object.allUpdated())
	templates := make([]*corev1.PodTemplateSpec, len(samples))
	if !settled && p.readsRevisions && tc.object.before.Kind.BuiltIn {
		templates = async.Map(samples, maxRevisions, func(pod *state.Pod) *corev1.PodTemplateSpec {
			if kept, found := revisionOf(tc, pod); found {
				return p.source.Revision(ctx, kept)
			}
			return nil
		})
	}
	r := &revisions{}
	tc.revisions = r
	for i, pod := range samples {
		name, template := pod.Labels.Get(tc.RevisionLabel), templates[i]
		certain := template != nil || settled
		if template == nil && i == 0 && (settled || progress.Updated > 0 || !progress.Reported) {
			template = tc.before
		}
		if template == nil {
			continue
		}
		r.known = append(r.known, revision{name, template})
		if certain && r.delta == nil {
			admitted, refusal := p.admission.Admit(tc.PodFromTemplate(template, name), nil)
			foreseen := tc.Incoming(admitted)
			if r.delta = admission.NewDelta(pod, foreseen); settled && refusal.IsZero() && r.delta.IsEmpty() {
				r.present = foreseen
			}
		}
	}
	return r
}

// sampleRevisions gives the newest pod of each revision, the newest first.
func sampleRevisions(tc *templateChange) []*state.Pod {
	var samples []*state.Pod
	// Recreate waits for terminating pods, unless they are of the template that it goes back to.
	awaited := tc.After.Style == kinds.Recreate && tc.object.progress.Current == 0
	for _, pod := range tc.own {
		alike := func(other *state.Pod) bool {
			return other.Labels.Get(tc.RevisionLabel) == pod.Labels.Get(tc.RevisionLabel)
		}
		if (!pod.Terminating || awaited) && len(samples) < maxRevisions && !slices.ContainsFunc(samples, alike) {
			samples = append(samples, pod)
		}
	}
	return samples
}

// mayRevert reports whether pods of an earlier revision ask for the same nodes as the changed template. Only a built-in
// kind's revisions can be read, to know for sure.
func mayRevert(tc *templateChange, present string) bool {
	if tc.object.before.Kind.BuiltIn || tc.RevisionLabel == "" {
		return false
	}
	rules := func(pod *state.Pod) []any {
		return []any{state.NodeSelectors(&pod.Spec), pod.Spec.Tolerations, pod.Spec.PriorityClassName, len(pod.Spec.TopologySpreadConstraints)}
	}
	return slices.ContainsFunc(sampleRevisions(tc), func(pod *state.Pod) bool {
		return pod.Labels.Get(tc.RevisionLabel) != present && equality.Semantic.DeepEqual(rules(pod), rules(tc.After.Pod))
	})
}

// revisionOf names the object that keeps the template which a pod was made from.
func revisionOf(tc *templateChange, pod *state.Pod) (source.Revision, bool) {
	stored, found := tc.RevisionOf(pod.Labels.Get(tc.RevisionLabel), pod.Owner)
	return source.Revision{
		GroupVersionKind: stored.Kind, Namespace: tc.Namespace, Name: stored.Name, Path: stored.Path, Workload: tc.object.before.UID(),
	}, found
}
