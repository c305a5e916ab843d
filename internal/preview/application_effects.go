package preview

import (
	"context"

	"berth/internal/i18n"
	"berth/internal/kinds"
	"berth/internal/problem"
)

// Effects are what happens on the way when a template is applied. The cluster that it leaves does not show them.
type Effects struct {
	// Fails is true if its pods do not all start.
	Fails bool
	// HadPods counts those that it has today, and Evicted those of them that go outside a rollout's budget.
	HadPods, Evicted int
	// Preempted and NeedsScaleUp are the preview's warnings of those codes, or zero.
	Preempted, NeedsScaleUp i18n.Text
	// DependsOn is what Berth does not imitate, and has a say in the outcome.
	DependsOn []i18n.Text
}

// effects takes what Now gives.
func (p *Present) effects(ctx context.Context, now *Trial) Effects {
	tc := p.change
	evicted, _ := tc.Evictions(ctx, p.Snapshot) // the caller gives the context's error
	e := Effects{
		HadPods: len(p.Pods), Evicted: len(evicted), DependsOn: tc.Uncertain,
		Preempted: now.Warning(problem.PodsPreempted), NeedsScaleUp: now.Warning(problem.NeedsScaleUp),
	}
	if now != nil {
		e.Fails, e.DependsOn = !now.sound(), now.Result().DependsOn
	}
	e.DependsOn = p.Vocabulary.redactAll(e.DependsOn)
	return e
}

// DependsOn gives the effects' own for each template of an object.
func (a *Application) DependsOn(object *kinds.Object) (all []i18n.Text) {
	for _, name := range object.TemplateNames() {
		if t := a.applied[appliedKey{RefOf(object), name}]; t != nil && !t.effects.Fails {
			all = append(all, t.effects.DependsOn...)
		}
	}
	return all
}

// present gives the template as the application leaves it. Only interchangeable pods can be told from those of the snapshot,
// so any other template stays as it was at its turn.
func (t *appliedTemplate) present(ctx context.Context, end *Survey) *Present {
	blank, tc := &Present{survey: end, previewer: t.tried.previewer, bound: t.tried.bound, Applied: &t.effects}, t.tried.change
	if t.finishes && tc.Controller.Interchangeable() && tc.Ref() == t.ref && !tc.After.Pod.HasClaims() {
		namespace, object, pods := end.in(ctx, t.ref.Namespace), t.object.after, len(t.landing)
		done := kinds.Progress{Replicas: pods, Current: pods, Updated: pods, Ready: pods, Available: pods, Style: object.Style(), Counted: true, Reported: true, Done: true}
		p := namespace.previewer
		blank.previewer, blank.bound = p, namespace.bound
		tc = p.addPods(ctx, p.read(&objectChange{before: object, after: object, progress: done}, t.name, false))
	}
	return blank.of(tc)
}
