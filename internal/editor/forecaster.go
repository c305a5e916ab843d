package editor

import (
	"context"
	"slices"

	"berth/internal/inventory"
	"berth/internal/kinds"
	"berth/internal/placement"
	"berth/internal/problem"
)

// A forecaster places the workloads of one namespace.
type forecaster struct {
	site   *inventory.Site
	ground inventory.Ground
	// unknown is why there is no ground, if there is none.
	unknown   error
	facts     func() (placement.Facts, error)
	admission *placement.Admission
	// dryRuns has the API server admit each Pod. looksUp reads the revisions that running pods were made from.
	dryRuns, looksUp bool
}

func newForecaster(ctx context.Context, site *inventory.Site, namespace string) *forecaster {
	ground, err := site.Ground(ctx, namespace)
	return forecasterOn(ctx, site, ground, err, namespace)
}

func forecasterOn(ctx context.Context, site *inventory.Site, ground inventory.Ground, unknown error, namespace string) *forecaster {
	f := &forecaster{site: site, ground: ground, unknown: unknown}
	if unknown == nil {
		f.facts = inBackground(func() (placement.Facts, error) { return site.Facts(ctx, ground, namespace), nil })
	}
	f.admission = site.Admission(ctx, namespace)
	return f
}

func (f *forecaster) factsFor(ctx context.Context, pr *prospect, limit int) placement.Facts {
	facts, _ := f.facts() // gathering them cannot fail: what is unreadable is unchecked
	facts.Limit, facts.Unchecked = limit, pr.unchecked
	if len(pr.ClaimTemplates) > 0 || pr.After.Pod.HasClaims() || slices.ContainsFunc(pr.own, (*placement.Pod).HasClaims) {
		facts.Claim = f.site.Claims(ctx, pr.Namespace)
	}
	return facts
}

// preview gives what can be said of a prospect. Without a ground, that is only some warnings.
func (f *forecaster) preview(ctx context.Context, pr *prospect, limit int) (placement.Preview, []problem.Warning) {
	if pr.After.Pod == nil {
		return placement.Preview{}, pr.warnings
	}
	mayLose := pr.Pods == kinds.PerNode && placement.MayLoseNodes(pr.Before.Template, pr.After.Template)
	if f.unknown != nil {
		return placement.Preview{NeedsConfirmation: mayLose}, append(pr.warnings, placement.Blind(&pr.Change)...)
	}
	facts := f.factsFor(ctx, pr, limit)
	answer, warnings := f.ground.Preview(&pr.Change, facts)
	answer.NeedsConfirmation = answer.EvictedCount > 0 || mayLose && !facts.SeesPods(pr.Namespace)
	return answer, append(pr.warnings, warnings...)
}

// placementUnknown turns a failure to read nodes and pods into a warning: the Result stands without them.
func placementUnknown(err error) problem.Warning {
	if problem.Is(err, problem.Forbidden) {
		return problem.Warn(problem.PlacementUnknown, "Placement is unknown, because you may not list nodes.")
	}
	return problem.Warn(problem.PlacementUnknown, "Placement is unknown: %s", problem.From(err).Msg)
}
