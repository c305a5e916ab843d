package preview

import (
	"context"
	"errors"
	"slices"
	"sync"

	"berth/internal/async"
	"berth/internal/karmada"
	"berth/internal/kinds"
	"berth/internal/problem"
	"berth/internal/scheduling/admission"
	"berth/internal/scheduling/state"
	"berth/internal/source"
)

// A previewer places the workloads of one namespace. It is safe for concurrent use.
type previewer struct {
	source   source.Source
	snapshot *state.Snapshot
	// unknown is why there is no snapshot, if there is none.
	unknown   error
	facts     func() (namespaceFacts, error)
	storage   func() state.Storage
	admission *admission.Chain
	// argoRollout reads one of the namespace, or gives nil.
	argoRollout func(name string) *kinds.Object
	// propagation is set on a Karmada control plane.
	propagation func() karmada.Propagation
	// dryRuns has the API server admit each Pod. readsRevisions looks up the templates that running pods were made from.
	dryRuns, readsRevisions bool
	deletesStuckPods        bool
	// replicas, unless zero, takes the place of the number of pods that a template wants.
	replicas int
}

func newPreviewer(ctx context.Context, src source.Source, snapshot *state.Snapshot, unknown error, namespace string) *previewer {
	p := &previewer{source: src, snapshot: snapshot, unknown: unknown}
	if errors.Is(unknown, errPlacedByMembers) {
		return p.ofTemplates(ctx, namespace)
	}
	if unknown == nil {
		p.facts = async.Start(func() (namespaceFacts, error) { return gatherFacts(ctx, src, snapshot, namespace), nil })
	}
	p.storage = sync.OnceValue(func() state.Storage { return source.StorageIn(ctx, src, namespace) })
	p.readAdmission(ctx, namespace)
	return p
}

// readAdmission sets up what making a Pod of a template needs.
func (p *previewer) readAdmission(ctx context.Context, namespace string) {
	p.argoRollout = func(name string) *kinds.Object { return p.source.Workload(ctx, kinds.ArgoRollout, namespace, name) }
	p.admission = source.AdmissionIn(ctx, p.source, namespace)
}

// factsFor forks a snapshot for one change.
func (p *previewer) factsFor(tc *templateChange, snapshot *state.Snapshot, limit int) *facts {
	gathered, _ := p.facts()
	if len(tc.ClaimTemplates) > 0 || tc.After.Pod.HasClaims() || slices.ContainsFunc(tc.own, (*state.Pod).HasClaims) || pendingWithClaims(snapshot, tc.Namespace) {
		gathered.objects.Storage = p.storage()
	}
	known := &facts{snapshot: snapshot.With(gathered.objects), seesPods: gathered.seesPods, unchecked: tc.unchecked, limit: limit}
	if gathered.objects.NodesHidden {
		known.vocabulary = tc.vocabulary()
	}
	return known
}

// place gives what can be said of a change. Without a snapshot, that is only some warnings.
func (p *previewer) place(ctx context.Context, tc *templateChange, limit int) (Preview, []problem.Warning, error) {
	if tc.After.Pod == nil {
		return Preview{Impact: Impact{loss: Loss{MayEvict: tc.object.mayEvictUnread()}}}, tc.warnings, ctx.Err()
	}
	if p.unknown != nil {
		return p.unplaced(tc), append(tc.warnings, staticWarnings(tc)...), ctx.Err()
	}
	known := p.factsFor(tc, p.snapshot, limit)
	if tc.shown {
		known.vary = p.vary
	}
	answer, warnings, err := compare(ctx, tc, known)
	return known.vocabulary.redactPreview(answer), append(tc.warnings, known.vocabulary.redactWarnings(warnings)...), err
}

// placementUnknown turns a failure to read nodes and pods into a warning: the edit's result stands without them.
func placementUnknown(err error) problem.Warning {
	if problem.Is(err, problem.Forbidden) {
		return problem.Warn(problem.PlacementUnknown, "Placement is unknown, because %s.", problem.From(err).Msg)
	}
	return problem.Warn(problem.PlacementUnknown, "Placement is unknown: %s", problem.From(err).Msg)
}

func somePodsUnknown() problem.Warning {
	return problem.Warn(problem.PlacementUnknown, "Berth cannot list all pods, so there may be less room than it counts.")
}
