package preview

import (
	"cmp"
	"context"
	"slices"

	"berth/internal/kinds"
	"berth/internal/scheduling/simulate"
	"berth/internal/scheduling/state"
)

// An Application is many workloads, created or changed together. Its Survey is of the cluster that they leave: one whose rollout
// finishes is there with its new pods, and one whose rollout does not is there with that rollout still to be played.
type Application struct {
	*Survey
	// Changed has the workloads whose pods would be made or placed otherwise than now.
	Changed map[state.Ref]bool

	templates []*appliedTemplate
}

// An appliedTemplate is one pod template that an application changes, and what has come of it.
type appliedTemplate struct {
	object *objectChange
	ref    state.Ref
	name   string
	rank   int32
	// tried is its last try, on the snapshot of its turn.
	tried *Present
	// finishes is true once a try has; landing then has the nodes of its pods.
	finishes bool
	landing  []*state.NodeInfo
	effects  Effects
	contest  Contest
}

// A Contest says what the other changes have to do with one that does not finish.
type Contest int

// Alone it would finish, in both cases. Raced ones all finish in another order.
const (
	Uncontested Contest = iota
	CrowdedOut
	Raced
)

// Apply makes the changes, whose Before is nil for a new object and whose objects are whole. It needs a snapshot.
func (s *Survey) Apply(ctx context.Context, changes []Change) *Application {
	a := &Application{Changed: map[state.Ref]bool{}}
	var namespaces []string
	for _, change := range changes {
		for _, t := range changedTemplates(change) {
			a.templates, a.Changed[t.ref], namespaces = append(a.templates, t), true, append(namespaces, t.ref.Namespace)
		}
	}
	slices.Sort(namespaces)
	namespaces = slices.Compact(namespaces)
	s.Prepare(ctx, namespaces)
	start := s.withPodsOf(ctx, namespaces)
	// The scheduler takes the pods of the highest priority first.
	for _, t := range a.templates {
		t.rank = s.priorityOf(ctx, t)
	}
	slices.SortStableFunc(a.templates, func(x, y *appliedTemplate) int { return cmp.Compare(y.rank, x.rank) })
	a.Survey = s.With(s.source)
	a.snapshot, a.base, a.applied = s.play(ctx, start, a.templates), s, map[appliedKey]*appliedTemplate{}
	s.judgeContests(ctx, start, a.templates)
	for _, t := range a.templates {
		a.applied[appliedKey{t.ref, t.name}] = t
	}
	return a
}

type appliedKey struct {
	state.Ref
	template string
}

// RefOf names an object as its pods name their workload.
func RefOf(object *kinds.Object) state.Ref {
	return state.Ref{Group: object.Kind.Group, Kind: object.Kind.Kind, Namespace: object.Namespace(), Name: object.Name()}
}

func changedTemplates(change Change) (changed []*appliedTemplate) {
	created := &objectChange{before: change.After, after: change.After, applied: true, creates: true}
	updated := created
	if change.Before != nil {
		updated = (&objectChange{before: change.Before, applied: true}).to(change.After)
	}
	for _, name := range change.After.TemplateNames() {
		oc := updated
		if oc.before.Template(name) == nil {
			oc = created
		}
		if tc := oc.template(name); tc.unreadable == nil && (oc.creates || tc.changesPods()) {
			changed = append(changed, &appliedTemplate{object: oc, ref: RefOf(change.After), name: name})
		}
	}
	return changed
}

func (tc *templateChange) changesPods() bool {
	before, after := &tc.Before, &tc.After
	return !sameTemplate(tc.before, tc.after) || before.Replicas != after.Replicas || before.Style != after.Style ||
		before.Budget(after.Replicas) != after.Budget(after.Replicas)
}

// withPodsOf gives the snapshot with the pods of some namespaces, which a caller who may not list all pods reads apart.
func (s *Survey) withPodsOf(ctx context.Context, namespaces []string) *state.Snapshot {
	all := s.snapshot.Fork()
	for i := 0; i < len(namespaces) && all.Objects.SomePods; i++ {
		for pod := range s.in(ctx, namespaces[i]).snapshot.Pods() {
			all.SetPod(pod)
		}
	}
	return all
}

func (s *Survey) priorityOf(ctx context.Context, t *appliedTemplate) int32 {
	name, _ := t.object.after.Value(t.name, kinds.PriorityClassName).(string)
	if class := s.in(ctx, t.ref.Namespace).admission.PriorityClasses[name]; class != nil {
		return class.Value
	}
	return 0
}

// play rolls the templates out one after another, and gives the snapshot that they leave. One that does not finish takes no
// room, and is tried again after the others: they may free room for it, or bring the pods that it must be near.
func (s *Survey) play(ctx context.Context, snapshot *state.Snapshot, waiting []*appliedTemplate) *state.Snapshot {
	triedOn := map[*appliedTemplate]*state.Snapshot{}
	for again := true; again && ctx.Err() == nil; {
		again = false
		for _, t := range waiting {
			if !t.finishes && triedOn[t] != snapshot && ctx.Err() == nil {
				triedOn[t], again = snapshot, true
				snapshot = s.try(ctx, t, snapshot)
			}
		}
	}
	return snapshot
}

// try gives the snapshot with the template's new pods, or the same one if its rollout does not finish.
func (s *Survey) try(ctx context.Context, t *appliedTemplate, snapshot *state.Snapshot) *state.Snapshot {
	namespace := s.in(ctx, t.ref.Namespace).on(snapshot)
	p := namespace.previewer
	p.readsRevisions = true
	tc := p.addPods(ctx, p.read(t.object, t.name, false))
	if tc.After.Pod == nil {
		return snapshot
	}
	present := (&Present{survey: s, previewer: p, bound: namespace.bound}).of(tc)
	t.tried = &Present{previewer: p, bound: namespace.bound, change: tc}
	now := present.Now(ctx)
	if t.effects = present.effects(ctx, now); ctx.Err() != nil || now != nil && (!now.sound() || now.simulation.Wanted == 0) {
		return snapshot
	}
	// Pods that come and go keep no room, and those of a controller that replaces none stay where they are.
	if t.object.after.Kind.Pods == kinds.OnDemand || !tc.After.ReplacesPods() && len(tc.own) > 0 {
		return snapshot
	}
	var simulation *simulate.Simulation
	if now != nil {
		simulation = now.simulation
	} else {
		simulation = simulate.RunLikely(ctx, present.Snapshot, &tc.Update)
	}
	t.finishes, t.landing = true, simulation.Landing()
	simulation.Commit(t.ref.Kind + "/" + t.ref.Name + "/" + t.name) // no real pod has such a name
	return simulation.Snapshot
}
