package preview

import (
	"context"
	"slices"

	"berth/internal/kinds"
	"berth/internal/scheduling/state"
)

// This file says which changes of an application are in whose way.

// judgeContests tries by itself each template that has not finished. If some then do, it plays all again with those first.
func (s *Survey) judgeContests(ctx context.Context, start *state.Snapshot, templates []*appliedTemplate) {
	var crowdedOut, finished []*appliedTemplate
	for _, t := range templates {
		if t.finishes {
			finished = append(finished, t.afresh())
		} else if alone := t.afresh(); t.effects.Fails && t.tried.previewer.snapshot != start {
			if s.try(ctx, alone, start); !alone.effects.Fails {
				t.contest, crowdedOut = CrowdedOut, append(crowdedOut, t.afresh())
			}
		}
	}
	if len(crowdedOut) == 0 {
		return
	}
	reordered := slices.Concat(crowdedOut, finished)
	s.play(ctx, start, reordered)
	if slices.ContainsFunc(reordered, func(t *appliedTemplate) bool { return t.effects.Fails }) {
		return
	}
	for _, t := range templates {
		if t.contest == CrowdedOut {
			t.contest = Raced
		}
	}
}

func (t *appliedTemplate) afresh() *appliedTemplate {
	return &appliedTemplate{object: t.object, ref: t.ref, name: t.name}
}

// ContestOf is Uncontested for a workload that the application does not change. An empty template is the only one.
func (a *Application) ContestOf(object *kinds.Object, template string) Contest {
	if template == "" && len(object.Templates) > 0 {
		template = object.Templates[0].Name
	}
	if t := a.applied[appliedKey{RefOf(object), template}]; t != nil {
		return t.contest
	}
	return Uncontested
}

// Rival is the changed workload that adds the most pods to the nodes that another may use, or else to its namespace, or else at all.
func (a *Application) Rival(ctx context.Context, object *kinds.Object) (rival state.Ref) {
	eligible := a.snapshot.NodeSet()
	presents, _ := a.Templates(ctx, object, true) // its finding came from one that can be read
	for _, present := range presents {
		if present.Snapshot != nil {
			eligible.Or(present.Prepared(ctx).Framework.EligibleSet())
		}
	}
	var best []int
	for _, t := range a.templates {
		if t.ref == RefOf(object) || t.tried == nil {
			continue
		}
		near, sameNamespace := len(state.Where(t.landing, eligible.Has)), 0
		if t.ref.Namespace == object.Namespace() {
			sameNamespace = 1
		}
		if score := []int{min(near, 1), sameNamespace, near - len(t.tried.change.own)}; best == nil || slices.Compare(score, best) > 0 {
			rival, best = t.ref, score
		}
	}
	return rival
}
