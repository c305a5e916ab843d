package preview

import (
	"context"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"

	"berth/internal/kinds"
	"berth/internal/patch"
	"berth/internal/scheduling/simulate"
	"berth/internal/scheduling/state"
)

// A Present is one pod template as it stands, or as a fix would leave it. It works out only what is asked of it, and
// is not safe for concurrent use. If a context ends, its answers mean nothing.
type Present struct {
	Object *kinds.Object
	// Template is the name of the template, and Written the template itself.
	Template string
	Written  *corev1.PodTemplateSpec
	Workload *simulate.Workload
	Side     *simulate.Side
	// Pods are those that it has now, the newest first.
	Pods []*state.Pod
	// Snapshot is nil where placement is unknown.
	Snapshot *state.Snapshot
	// SeesPods is true if the caller may list its pods.
	SeesPods bool
	// Vocabulary must redact all that is said of it to the caller.
	Vocabulary Vocabulary
	// Fixed is true for what With gives.
	Fixed bool
	// Applied is set where an Application changes the template. Some of its pods may then be simulated ones.
	Applied *Effects

	survey    *Survey
	previewer *previewer
	bound     func() *simulate.Bound
	change    *templateChange
	facts     *facts

	prepared  *simulate.Simulation
	plain     *bool
	now, next *Trial
}

// of gives another change of the same namespace.
func (p *Present) of(tc *templateChange) *Present {
	other := &Present{
		Object: tc.object.after, Template: tc.name, Written: tc.after, Workload: &tc.Workload, Side: &tc.After, Pods: tc.own, Fixed: p.Fixed, Applied: p.Applied,
		survey: p.survey, previewer: p.previewer, bound: p.bound, change: tc,
	}
	if p.previewer.unknown == nil {
		other.facts = p.previewer.factsFor(tc, p.previewer.snapshot, DefaultLimit)
		other.facts.vary = p.previewer.vary
		other.Snapshot, other.SeesPods, other.Vocabulary = other.facts.snapshot, other.facts.seesPods(tc.Namespace), other.facts.vocabulary
	}
	return other
}

// With gives the template as a fix would leave it, or nil if the object does not take the fix. It names the template in the edits.
func (p *Present) With(fix *Fix) *Present {
	fix.Edits = inTemplateOf(p.Object, p.Template, slices.Clone(fix.Edits))
	plan, err := patch.Apply(p.Object, fix.Edits)
	if err != nil || len(plan.Changes) == 0 && !fix.DeleteStuckPods {
		return nil
	}
	tc := p.previewer.vary(p.change, plan.After, false)
	if tc == nil {
		return nil
	}
	tc.edited, tc.DeletesStuckPods = false, fix.DeleteStuckPods
	fixed := p.of(tc)
	if fixed.Fixed = true; p.Applied != nil {
		fixed.Applied = &Effects{HadPods: p.Applied.HadPods}
	}
	return fixed
}

// ScaledTo gives the template with another number of pods wanted.
func (p *Present) ScaledTo(replicas int) *Present {
	scaled, previewer, tc := *p, *p.previewer, *p.change
	previewer.replicas, tc.After.Replicas, scaled.previewer = replicas, replicas, &previewer
	return scaled.of(&tc)
}

// Prepared has the scheduler's filters for the template, and places no pod. It needs a snapshot.
func (p *Present) Prepared(ctx context.Context) *simulate.Simulation {
	if p.prepared == nil {
		p.prepared = simulate.Prepare(ctx, p.Snapshot, p.Workload, p.Side, p.Pods)
	}
	return p.prepared
}

// Wanted is the number of pods that the controller would run.
func (p *Present) Wanted(ctx context.Context) int {
	if p.Snapshot != nil && p.Workload.Controller.PinsPods() {
		return p.Prepared(ctx).Wanted
	}
	return p.Side.Replicas
}

// NeedsWhole reports whether some of its pods may be of an earlier template, which only a whole object can be held against.
func (p *Present) NeedsWhole() bool {
	tc := p.change
	return len(p.Pods) > 0 && p.Applied == nil && NeedsRevisions(p.Object) && (len(sampleRevisions(tc)) > 1 || !tc.object.allUpdated())
}

// Outdated reports whether a pod is known to be of another revision of the template.
func (p *Present) Outdated(pod *state.Pod) bool {
	label := p.Workload.RevisionLabel
	return pod.Labels.Has(label) && pod.Labels.Get(label) != p.Side.Pod.Labels.Get(label)
}

// Uncertain reports whether something that Berth does not imitate has a say in where the pods go.
func (p *Present) Uncertain(ctx context.Context) bool {
	return len(p.change.Uncertain)+len(p.Prepared(ctx).Framework.Uncertain()) > 0
}

// HasRoomFor reports whether so many more pods surely start, by a bound. False says nothing.
func (p *Present) HasRoomFor(ctx context.Context, pods int) bool {
	return !p.change.Refused && p.bound().Finishes(p.Prepared(ctx), pods)
}

// Exceeded is nil if the quotas have room for so many more pods.
func (p *Present) Exceeded(pods int) *simulate.ExceededQuota {
	return p.bound().Exceeded(p.Side.Pod.PodClass, pods)
}

// isPlain reports whether a bound shows that nothing is amiss, now or at the next restart.
func (p *Present) isPlain(ctx context.Context) bool {
	if p.plain == nil {
		pods := max(p.Side.Replicas, 1)
		if p.change.Restarts { // the next restart comes on top of this one
			pods *= 2
		}
		p.plain = new(p.HasRoomFor(ctx, pods))
	}
	return *p.plain
}

// Now plays the controller from where the workload stands. It is nil where a bound shows that nothing is amiss.
func (p *Present) Now(ctx context.Context) *Trial {
	if p.isPlain(ctx) {
		return nil
	}
	return p.Played(ctx)
}

// Played is Now with no bound. It is nil only if ctx has ended.
func (p *Present) Played(ctx context.Context) *Trial {
	if p.now == nil {
		p.now = p.facts.play(ctx, p.change)
	}
	return p.now
}

// Next plays the next restart, or the resuming of a paused workload. It is nil if there is none, or where Now is.
func (p *Present) Next(ctx context.Context) *Trial {
	now := p.Now(ctx)
	if p.next != nil || now == nil {
		return p.next
	}
	known, change := p.facts, now.nextChange(now.trial)
	if change == nil {
		return nil
	}
	// Where a fix moves the pods, the next restart must find room beside them in their new places.
	if p.change.Restarts && now.sound() && !now.needsPool() && change.Controller.Interchangeable() {
		settled := *known
		settled.snapshot, known = known.snapshot.Fork(), &settled
		moved := *now.simulation
		moved.Snapshot = settled.snapshot
		moved.Commit(p.Workload.Name)
		change.Before, change.Selector = *p.Side, labels.SelectorFromValidatedSet(p.Side.Pod.Labels.Map())
	}
	if p.next = known.play(ctx, change); p.next != nil {
		p.next.follows = now
	}
	return p.next
}
