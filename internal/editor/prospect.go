package editor

import (
	"cmp"
	"context"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/runtime"

	"berth/internal/i18n"
	"berth/internal/kinds"
	"berth/internal/patch"
	"berth/internal/placement"
	"berth/internal/problem"
)

// A prospect is a change to one pod template, with the Pods that it comes to before and after.
// Its sides have no Pod if the template cannot be read.
type prospect struct {
	placement.Change
	name          string
	before, after *corev1.PodTemplateSpec
	own           []*placement.Pod
	// rolling is true while the controller says that it has not finished.
	rolling   bool
	unchecked []i18n.Text
	warnings  []problem.Warning
}

func (pr *prospect) note(unchecked i18n.Text) {
	pr.unchecked = append(pr.unchecked, unchecked)
}

func sameTemplate(a, b *corev1.PodTemplateSpec) bool { return equality.Semantic.DeepEqual(a, b) }

// isOf reports whether the prospect also holds for these two states of its object.
func (pr *prospect) isOf(before, after *kinds.Object) bool {
	other, err := readProspect(before, after, pr.name)
	return err == nil && sameTemplate(other.before, pr.before) && sameTemplate(other.after, pr.after) &&
		other.Restarts == pr.Restarts && other.After.Style == pr.After.Style && other.After.Replicas == pr.After.Replicas &&
		other.After.Budget(other.After.Replicas) == pr.After.Budget(pr.After.Replicas)
}

// readProspect fills in what the two states of the object say by themselves.
func readProspect(before, after *kinds.Object, name string) (*prospect, error) {
	pr := &prospect{name: name}
	var errs [2]error
	pr.Before, pr.before, errs[0] = readSide(before, name)
	pr.After, pr.after, errs[1] = readSide(after, name)
	if err := cmp.Or(errs[0], errs[1]); err != nil {
		return pr, err
	}
	pr.Workload = placement.NewWorkload(after, after.Template(name))
	// Some operators answer a change to one template by recreating the pods of all.
	changes := slices.DeleteFunc(patch.Diff(before, after), func(c patch.Change) bool { return c.Template != name && pr.After.Style != kinds.Recreate })
	pr.Restarts = patch.Restarts(after, changes)
	progress := before.Progress()
	pr.rolling = progress.Reported && !progress.Done
	return pr, nil
}

func readSide(object *kinds.Object, name string) (placement.Side, *corev1.PodTemplateSpec, error) {
	template := object.Template(name)
	if template == nil {
		return placement.Side{}, nil, problem.New(problem.Conflict, "the pod template %q has just been removed", name)
	}
	pod, err := template.Pod()
	if err != nil {
		return placement.Side{}, nil, err
	}
	if len(pod.Spec.Containers) == 0 {
		return placement.Side{}, nil, problem.New(problem.Unsupported, "the pod template %q has no containers, so its pods are made from something else", name)
	}
	return placement.Side{Template: &pod.Spec, Replicas: template.Replicas(), Style: object.Style(), Budget: template.BudgetFor}, pod, nil
}

func (f *forecaster) prospect(ctx context.Context, before, after *kinds.Object, name string, edited bool) *prospect {
	pr, err := readProspect(before, after, name)
	if pr.Edited = edited; err == nil && f.unknown == nil {
		pr.own = f.ground.Pods(&pr.Workload)
	}
	switch {
	case err != nil:
	case after.Kind.Class == kinds.Pod:
		if pr.Before.Pod, err = livePod(before); err == nil {
			pr.After.Pod, err = livePod(after)
		}
	default:
		f.makePods(ctx, pr, before)
	}
	if err != nil {
		pr.warnings = append(pr.warnings, placementUnknown(err))
	}
	return pr
}

// livePod reads a Pod as if it had no node yet, which asks where else it could run.
func livePod(object *kinds.Object) (*placement.Pod, error) {
	var pod corev1.Pod
	if err := runtime.DefaultUnstructuredConverter.FromUnstructured(object.Content, &pod); err != nil {
		return nil, problem.From(err)
	}
	pod.Spec.NodeName, pod.Status.NominatedNodeName = "", ""
	return placement.NewPod(&pod), nil
}
