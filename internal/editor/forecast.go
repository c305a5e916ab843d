package editor

import (
	"context"
	"slices"

	"berth/internal/inventory"
	"berth/internal/k8s"
	"berth/internal/kinds"
	"berth/internal/patch"
	"berth/internal/placement"
	"berth/internal/problem"
)

// A Forecast places many edited workloads of one cluster one after another on one snapshot, with no
// request for each. It is not safe for concurrent use.
type Forecast struct {
	site        *inventory.Site
	ground      inventory.Ground
	unknown     error
	plan        *placement.Plan
	byNamespace map[string]*forecaster
}

// NewForecast takes the snapshot. Where that fails, each workload gets PlacementUnknown.
func (e *Editor) NewForecast(ctx context.Context, cluster *k8s.Cluster, caller k8s.Caller) *Forecast {
	f := &Forecast{site: e.Site(cluster, caller), byNamespace: map[string]*forecaster{}}
	if f.ground, f.unknown = f.site.Ground(ctx, ""); f.unknown == nil {
		f.plan = f.ground.NewPlan()
	}
	return f
}

// Add places one more workload, and gives its warnings. The objects may be trimmed ones from the cache.
func (f *Forecast) Add(ctx context.Context, before, after *kinds.Object) []problem.Warning {
	namespace := before.Namespace()
	if f.byNamespace[namespace] == nil {
		f.byNamespace[namespace] = forecasterOn(ctx, f.site, f.ground, f.unknown, namespace)
	}
	forecaster, changes := f.byNamespace[namespace], patch.Diff(before, after)
	if !slices.ContainsFunc(changes, func(c patch.Change) bool { return c.Template != "" }) {
		// One side may be trimmed and the other whole, which must not pass for a new template.
		after = before.Clone()
		for _, change := range changes {
			change.Slot.Set(after.Content, change.After)
		}
	}
	var all []problem.Warning
	for _, name := range after.TemplateNames() {
		if !slices.ContainsFunc(changes, func(c patch.Change) bool { return c.Template == name || c.Template == "" }) {
			continue
		}
		pr := forecaster.prospect(ctx, before, after, name, true)
		warnings := pr.warnings
		if pr.After.Pod != nil && f.unknown == nil {
			warnings = append(warnings, f.plan.Add(&pr.Change, forecaster.factsFor(ctx, pr, DefaultLimit))...)
		} else if pr.After.Pod != nil {
			warnings = append(warnings, placement.Blind(&pr.Change)...)
		}
		all = append(all, ofTemplate(warnings, name, len(after.Templates))...)
	}
	switch {
	case f.unknown != nil:
		all = append(all, placementUnknown(f.unknown))
	case f.ground.SomePods:
		all = append(all, problem.Warn(problem.PlacementUnknown, "Berth cannot list all pods, so there may be less room than it counts."))
	}
	return all
}

// Demands sets what the workloads so far ask of each set of nodes against the room there.
func (f *Forecast) Demands() []placement.Demand {
	if f.unknown != nil {
		return nil
	}
	return f.plan.Demands()
}
