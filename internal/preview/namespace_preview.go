package preview

import (
	"context"
	"slices"
	"sync"

	"berth/internal/async"
	"berth/internal/kinds"
	"berth/internal/placement"
	"berth/internal/problem"
	"berth/internal/source"
)

// A previewer places the workloads of one namespace. It is safe for concurrent use.
type previewer struct {
	source   source.Source
	snapshot source.Snapshot
	// unknown is why there is no snapshot, if there is none.
	unknown   error
	facts     func() (placement.Facts, error)
	claims    func() func(namespace, name string) (placement.Claim, bool)
	admission *placement.Admission
	// dryRuns has the API server admit each Pod. readsRevisions looks up the templates that running pods were made from.
	dryRuns, readsRevisions bool
}

func newPreviewer(ctx context.Context, src source.Source, snapshot source.Snapshot, unknown error, namespace string) *previewer {
	p := &previewer{source: src, snapshot: snapshot, unknown: unknown}
	if unknown == nil {
		p.facts = async.Start(func() (placement.Facts, error) { return gatherFacts(ctx, src, snapshot, namespace), nil })
	}
	p.claims = sync.OnceValue(func() func(string, string) (placement.Claim, bool) { return source.ClaimsIn(ctx, src, namespace) })
	p.admission = source.AdmissionIn(ctx, src, namespace)
	return p
}

func (p *previewer) factsFor(tc *templateChange, limit int) placement.Facts {
	facts, _ := p.facts()
	facts.Limit, facts.Unchecked = limit, tc.unchecked
	if len(tc.ClaimTemplates) > 0 || tc.After.Pod.HasClaims() || slices.ContainsFunc(tc.own, (*placement.Pod).HasClaims) {
		facts.Claim = p.claims()
	}
	return facts
}

// place gives what can be said of a change. Without a snapshot, that is only some warnings.
func (p *previewer) place(tc *templateChange, limit int) (placement.Preview, []problem.Warning) {
	if tc.After.Pod == nil {
		return placement.Preview{}, tc.warnings
	}
	mayLose := tc.Pods == kinds.PerNode && placement.MayLoseNodes(tc.Before.Template, tc.After.Template)
	if p.unknown != nil {
		return placement.Preview{NeedsConfirmation: mayLose}, append(tc.warnings, placement.Blind(&tc.Change)...)
	}
	facts := p.factsFor(tc, limit)
	answer, warnings := p.snapshot.Preview(&tc.Change, facts)
	answer.NeedsConfirmation = answer.EvictedCount > 0 || mayLose && !facts.SeesPods(tc.Namespace)
	return answer, append(tc.warnings, warnings...)
}

// placementUnknown turns a failure to read nodes and pods into a warning: the edit's result stands without them.
func placementUnknown(err error) problem.Warning {
	if problem.Is(err, problem.Forbidden) {
		return problem.Warn(problem.PlacementUnknown, "Placement is unknown, because you may not list nodes.")
	}
	return problem.Warn(problem.PlacementUnknown, "Placement is unknown: %s", problem.From(err).Msg)
}
