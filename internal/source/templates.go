package source

import (
	"cmp"
	"context"
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"berth/internal/kinds"
	"berth/internal/scheduling/simulate"
	"berth/internal/scheduling/state"
)

// TemplatesOf reads the pod templates of a workload. It leaves out Jobs and bare templates,
// which run no pods but those they have now.
func TemplatesOf(object *kinds.Object) []simulate.Template {
	if object.Kind.Kind == "Job" || object.Kind.Kind == "PodTemplate" {
		return nil
	}
	var templates []simulate.Template
	for _, template := range object.Templates {
		if pod, err := template.Pod(); err == nil {
			templates = append(templates, simulate.Template{Workload: simulate.NewWorkload(object, template), Spec: &pod.Spec})
		}
	}
	return templates
}

// UnmadeIn gives the pods that the controllers of a namespace have yet to make, as admission would leave them.
func UnmadeIn(ctx context.Context, s Source, namespace string) []state.Unmade {
	var objects []*kinds.Object
	for _, object := range s.Unfinished(ctx, namespace) {
		objects = append(objects, makersOf(ctx, s, object)...)
	}
	return unmadeBy(ctx, s, namespace, objects)
}

func unmadeBy(ctx context.Context, s Source, namespace string, objects []*kinds.Object) (all []state.Unmade) {
	if len(objects) == 0 {
		return nil
	}
	admission := AdmissionIn(ctx, s, namespace)
	for _, object := range objects {
		for _, template := range object.Templates {
			written, err := template.Pod()
			if err != nil {
				continue
			}
			w := simulate.NewWorkload(object, template)
			if pod, refusal := admission.Admit(w.PodFromTemplate(written, cmp.Or(simulate.UpdateRevision(object), "unmade")), nil); refusal.IsZero() {
				owned := w.Owned(pod)
				all = append(all, state.Unmade{Workload: owned.Workload(), Pod: owned, Count: object.Progress().Unmade(), Replaces: w.Outdates(object)})
			}
		}
	}
	return all
}

// makersOf gives the object, unless it is a Deployment that is refused pods in mid-rollout. Those may be of an earlier
// template, which only its ReplicaSets have.
func makersOf(ctx context.Context, s Source, object *kinds.Object) []*kinds.Object {
	if !object.RefusedInRollout() {
		return []*kinds.Object{object}
	}
	sets := slices.DeleteFunc(s.ReplicaSets(ctx, object), func(set *kinds.Object) bool {
		owner := state.OwnerOf(&unstructured.Unstructured{Object: set.Content})
		return owner.Kind != "Deployment" || owner.Name != object.Name() || set.Progress().Current >= set.Replicas()
	})
	if len(sets) == 0 {
		return []*kinds.Object{object}
	}
	return sets
}
