package editor

import (
	"context"
	"slices"

	lru "github.com/hashicorp/golang-lru/v2"
	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime"

	"berth/internal/k8s"
	"berth/internal/kinds"
	"berth/internal/placement"
)

// maxRevisions bounds the look-ups for one workload. Pods of more revisions than this are all outdated.
const maxRevisions = 5

// A past is what a workload's running pods tell of its next ones.
type past struct {
	revisions []revision
	carry     *placement.Carry
}

// A revision is a version of a pod template, under the name that its pods are labelled with.
type revision struct {
	name     string
	template *corev1.PodTemplateSpec
}

// revisionOf names a template as its controller would: as before if it has been used before.
func (p *past) revisionOf(template *corev1.PodTemplateSpec, fresh string) string {
	if at := slices.IndexFunc(p.revisions, func(r revision) bool { return sameTemplate(r.template, template) }); at >= 0 {
		return p.revisions[at].name
	}
	return fresh
}

// pastOf finds the template of each revision that has pods. Only a pod whose template is known for
// certain shows what admission does: the rules of an older template must not pass for a webhook's.
func (f *forecaster) pastOf(ctx context.Context, pr *prospect, object *kinds.Object) *past {
	samples := sampleRevisions(pr)
	p := &past{}
	progress := object.Progress()
	settled := len(samples) == 1 && (progress.Done && progress.Updated >= max(progress.Current, 1) || pr.Kind == "Job" && object.Kind.BuiltIn)
	for i, pod := range samples {
		name := pod.Label(pr.RevisionLabel)
		template := f.templateOf(ctx, pr, object, pod)
		certain := template != nil || settled
		if template == nil && i == 0 && (settled || progress.Updated > 0 || !progress.Reported) {
			template = pr.before
		}
		if template == nil {
			continue
		}
		p.revisions = append(p.revisions, revision{name, template})
		if certain && p.carry == nil {
			foreseen, _ := f.admission.Admit(pr.Stamp(template, name), nil)
			p.carry = placement.NewCarry(pod, pr.Incoming(foreseen))
		}
	}
	return p
}

// sampleRevisions gives the newest pod of each revision, the newest first.
func sampleRevisions(pr *prospect) []*placement.Pod {
	var samples []*placement.Pod
	for _, pod := range pr.own {
		alike := func(other *placement.Pod) bool { return other.Label(pr.RevisionLabel) == pod.Label(pr.RevisionLabel) }
		if !pod.Terminating() && len(samples) < maxRevisions && !slices.ContainsFunc(samples, alike) {
			samples = append(samples, pod)
		}
	}
	return samples
}

// A keptTemplate is the object in which a built-in controller keeps one version of a template.
type keptTemplate struct {
	ref  k8s.Ref
	path string
	// workload is the UID of the workload, since a name can be used again.
	workload string
}

// templateOf reads the template that a pod was made from, which never changes. It is nil if unknown.
func (f *forecaster) templateOf(ctx context.Context, pr *prospect, object *kinds.Object, pod *placement.Pod) *corev1.PodTemplateSpec {
	kept, found := keptTemplateOf(pr, pod)
	if !found || !f.looksUp || !object.Kind.BuiltIn {
		return nil
	}
	kept.workload = object.UID()
	known := k8s.Attached(f.site.Cluster, func(*k8s.Cluster) *lru.Cache[keptTemplate, *corev1.PodTemplateSpec] {
		recent, _ := lru.New[keptTemplate, *corev1.PodTemplateSpec](256) // fails only for a size below 1
		return recent
	})
	if template, found := known.Get(kept); found {
		return template
	}
	stored, err := f.site.Cluster.Get(ctx, f.site.Caller, kept.ref)
	if err != nil {
		return nil
	}
	content, _ := kinds.ParsePath(kept.path).Get(stored.Content()).(map[string]any)
	var read corev1.PodTemplateSpec
	if content == nil || runtime.DefaultUnstructuredConverter.FromUnstructured(content, &read) != nil {
		return nil
	}
	delete(read.Labels, appsv1.DefaultDeploymentUniqueLabelKey)
	template := &corev1.PodTemplateSpec{Spec: read.Spec}
	template.Labels, template.Annotations = read.Labels, read.Annotations
	known.Add(kept, template)
	return template
}

func keptTemplateOf(pr *prospect, pod *placement.Pod) (keptTemplate, bool) {
	resource := k8s.Resource{GroupVersionResource: appsv1.SchemeGroupVersion.WithResource("controllerrevisions"), Kind: "ControllerRevision", Namespaced: true}
	name, path := pod.Label(pr.RevisionLabel), "data.spec.template"
	switch pr.Kind {
	case "StatefulSet":
	case "DaemonSet":
		name = pr.Name + "-" + name
	case "Deployment":
		resource.Resource, resource.Kind = "replicasets", "ReplicaSet"
		name, path = pod.Owner().Name, "spec.template"
	case "CronJob":
		resource.GroupVersionResource, resource.Kind = batchv1.SchemeGroupVersion.WithResource("jobs"), "Job"
		name, path = pod.Owner().Name, "spec.template"
	default:
		return keptTemplate{}, false
	}
	return keptTemplate{ref: k8s.Ref{Resource: resource, Namespace: pr.Namespace, Name: name}, path: path}, true
}
