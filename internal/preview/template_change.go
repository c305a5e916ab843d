package preview

import (
	"cmp"
	"context"

	"github.com/duke-git/lancet/v2/slice"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/runtime"

	"berth/internal/i18n"
	"berth/internal/kinds"
	"berth/internal/patch"
	"berth/internal/problem"
	"berth/internal/scheduling/simulate"
	"berth/internal/scheduling/state"
)

// A templateChange is a change to one pod template, with the Pods that it comes to before and after.
// Its sides have no Pod if the template cannot be read.
type templateChange struct {
	simulate.Update
	object        *objectChange
	name          string
	unreadable    error
	before, after *corev1.PodTemplateSpec
	own           []*state.Pod
	// edited is false where the present is to be explained.
	edited bool
	// shown is true for the one template that a preview is about.
	shown bool
	// revisions is nil for a Pod, and refusal is why the change is Refused.
	revisions *revisions
	refusal   i18n.Text
	// rolling is true while the controller says that it has not finished.
	rolling bool
	// overQuota is true if the dry run of a Pod met a full ResourceQuota.
	overQuota bool
	unchecked []i18n.Text
	warnings  []problem.Warning
}

func (tc *templateChange) note(unchecked i18n.Text) {
	tc.unchecked = append(tc.unchecked, unchecked.Public())
}

func sameTemplate(a, b *corev1.PodTemplateSpec) bool {
	return a == b || equality.Semantic.DeepEqual(a, b)
}

// holdsFor reports whether another reading of the template asks the same of the scheduler.
func (tc *templateChange) holdsFor(other *templateChange) bool {
	return tc.unreadable == nil && other.unreadable == nil && sameTemplate(other.before, tc.before) && sameTemplate(other.after, tc.after) &&
		other.Restarts == tc.Restarts && other.After.Style == tc.After.Style && other.After.Replicas == tc.After.Replicas &&
		other.After.Budget(other.After.Replicas) == tc.After.Budget(tc.After.Replicas)
}

// An objectChange is two states of an object. It holds what its templates share, so that none works that out again.
type objectChange struct {
	before, after *kinds.Object
	progress      kinds.Progress
	// changes are by template; those of the object as a whole are under "".
	changes map[string][]patch.Change
	// recreatesAll is set where an operator answers a change to one template by recreating the pods of all.
	recreatesAll bool
	// applied is set for a manifest, which can change any field. With creates, it has no earlier state.
	applied, creates bool
}

// to gives the change from where this one begins to another state.
func (oc *objectChange) to(after *kinds.Object) *objectChange {
	other := newObjectChange(oc.before, after)
	other.applied, other.creates = oc.applied, oc.creates
	return other
}

func newObjectChange(before, after *kinds.Object) *objectChange {
	all := patch.Diff(before, after)
	return &objectChange{
		before: before, after: after, progress: before.Progress(),
		changes:      slice.GroupWith(all, func(c patch.Change) string { return c.Template }),
		recreatesAll: after.Style() == kinds.Recreate && patch.Restarts(after, all),
	}
}

// template fills in what the two states of the object say by themselves.
func (oc *objectChange) template(name string) *templateChange {
	tc := &templateChange{name: name, object: oc}
	var errs [2]error
	tc.Before, tc.before, errs[0] = readSide(oc.before, name)
	if tc.After, tc.after = tc.Before, tc.before; oc.after != oc.before {
		tc.After, tc.after, errs[1] = readSide(oc.after, name)
	}
	if tc.unreadable = cmp.Or(errs[0], errs[1]); tc.unreadable != nil {
		return tc
	}
	tc.Workload = simulate.NewWorkload(oc.after, oc.after.Template(name))
	tc.Uncertain = oc.after.Template(name).Uncertain(&tc.after.Spec)
	tc.Restarts = oc.recreatesAll || patch.Restarts(oc.after, oc.changes[name]) ||
		oc.applied && len(oc.changes[name]) == 0 && !sameTemplate(tc.before, tc.after) && oc.after.Restarts(kinds.Slot{Template: name})
	tc.rolling = oc.progress.Reported && !oc.progress.Done
	return tc
}

// ReadChanges gives what two states of an object say of each pod template, in order and up to one that cannot
// be read. The sides have no Pod.
func ReadChanges(before, after *kinds.Object) ([]*simulate.Update, error) {
	oc := newObjectChange(before, after)
	var changes []*simulate.Update
	for _, name := range before.TemplateNames() {
		tc := oc.template(name)
		if tc.unreadable != nil {
			return changes, tc.unreadable
		}
		changes = append(changes, &tc.Update)
	}
	return changes, nil
}

func readSide(object *kinds.Object, name string) (simulate.Side, *corev1.PodTemplateSpec, error) {
	template := object.Template(name)
	if template == nil {
		return simulate.Side{}, nil, problem.New(problem.Conflict, "the pod template %q has just been removed", name)
	}
	pod, err := template.Pod()
	if err != nil {
		return simulate.Side{}, nil, err
	}
	if len(pod.Spec.Containers) == 0 {
		return simulate.Side{}, nil, problem.New(problem.Unsupported, "the pod template %q has no containers, so its pods are made from something else", name)
	}
	return simulate.Side{Template: &pod.Spec, Replicas: template.Replicas(), Style: object.Style(), Budget: template.BudgetFor}, pod, nil
}

// read gives the change to one template, with the pods that run from it.
func (p *previewer) read(oc *objectChange, name string, edited bool) *templateChange {
	tc := oc.template(name)
	tc.DeletesStuckPods = p.deletesStuckPods
	if tc.edited = edited; tc.unreadable == nil && p.unknown == nil {
		tc.own = tc.Pods(p.snapshot)
		tc = p.followWorkloadRef(tc)
	}
	tc.After.Replicas = cmp.Or(p.replicas, tc.After.Replicas)
	return tc
}

// addPods gives each side the Pod that the scheduler would be given, or warns that it cannot.
func (p *previewer) addPods(ctx context.Context, tc *templateChange) *templateChange {
	err := tc.unreadable
	switch {
	case err != nil:
	case tc.object.after.Kind.Class == kinds.Pod && !tc.object.creates:
		if tc.Before.Pod, err = livePod(tc.object.before); err == nil {
			tc.After.Pod, err = livePod(tc.object.after)
		}
	default:
		p.makePods(ctx, tc)
	}
	if err != nil {
		tc.warnings = append(tc.warnings, placementUnknown(err))
	}
	return tc
}

// livePod reads a Pod as if it had no node yet, which asks where else it could run.
func livePod(object *kinds.Object) (*state.Pod, error) {
	var pod corev1.Pod
	if err := runtime.DefaultUnstructuredConverter.FromUnstructured(object.Content, &pod); err != nil {
		return nil, problem.From(err)
	}
	pod.Spec.NodeName, pod.Status.NominatedNodeName = "", ""
	return state.NewPod(&pod), nil
}
