package preview

import (
	"cmp"
	"context"
	"fmt"
	"sync"

	"github.com/duke-git/lancet/v2/slice"

	"berth/internal/async"
	"berth/internal/kinds"
	"berth/internal/problem"
	"berth/internal/scheduling/simulate"
	"berth/internal/scheduling/state"
	"berth/internal/source"
)

// A Change is one edited object, for a forecast.
type Change struct {
	// These are both whole, or both trimmed as in a cache.
	Before, After *kinds.Object
	Whole         bool
	// DeleteStuckPods is set if the write also deletes the pods that hold its rollout up.
	DeleteStuckPods bool
}

// A Forecast makes many changes of one cluster one after another on one snapshot, with no request for each.
type Forecast struct {
	source source.Source
	scope
	limit int
	// single is set if no change follows the first, which then need not be kept.
	single bool
	// planned is the snapshot with the changes so far.
	planned *state.Snapshot
	added   int
	demands demands
	nodes   *nodeFacts

	mu          sync.Mutex
	byNamespace map[string]func() *previewer
}

// NewForecast takes the snapshot. Where that fails, each change gets PlacementUnknown.
func NewForecast(ctx context.Context, src source.Source) *Forecast { return newForecast(ctx, src, "") }

func newForecast(ctx context.Context, src source.Source, namespace string) *Forecast {
	f := &Forecast{source: src, limit: DefaultLimit, byNamespace: map[string]func() *previewer{}, demands: demands{byNodes: map[string]*demand{}}}
	f.scope = newScope(ctx, src, namespace)
	f.planned = f.snapshot
	return f
}

// Judge forecasts one change as a quick preview does.
func Judge(ctx context.Context, src source.Source, change Change) Verdict {
	f := newForecast(ctx, src, change.Before.Namespace())
	f.single = true
	return f.Add(ctx, change)
}

// Prepare gathers the facts of namespaces at once, so that Add does not wait for each in turn. For a caller who may
// not list nodes, Add places workloads only in namespaces that have been prepared.
func (f *Forecast) Prepare(ctx context.Context, namespaces []string) {
	f.include(ctx, f.source, namespaces...)
	f.planned = cmp.Or(f.planned, f.snapshot)
	async.Map(slice.Unique(namespaces), source.ReviewsAtOnce, func(namespace string) (gathered namespaceFacts) {
		if p := f.previewer(ctx, namespace); p.unknown == nil {
			gathered, _ = p.facts()
		}
		return gathered
	})
}

func (f *Forecast) previewer(ctx context.Context, namespace string) *previewer {
	f.mu.Lock()
	if f.byNamespace[namespace] == nil {
		snapshot, unknown := f.snapshotFor(namespace)
		f.byNamespace[namespace] = sync.OnceValue(func() *previewer { return newPreviewer(ctx, f.source, snapshot, unknown, namespace) })
	}
	once := f.byNamespace[namespace]
	f.mu.Unlock()
	return once()
}

// Add makes one more change, to a workload or a node. It is not safe for concurrent use.
func (f *Forecast) Add(ctx context.Context, change Change) Verdict {
	if change.Before.Kind.Class == kinds.Node {
		verdict, _ := f.addNode(ctx, change)
		return verdict
	}
	p, oc := *f.previewer(ctx, change.Before.Namespace()), newObjectChange(change.Before, change.After)
	p.readsRevisions, p.deletesStuckPods = change.Whole, change.DeleteStuckPods
	verdict, names := Verdict{Unknown: p.unknown}, oc.after.TemplateNames()
	for _, name := range names {
		if ctx.Err() == nil && (len(oc.changes[""])+len(oc.changes[name]) > 0 || change.DeleteStuckPods) {
			warnings := f.addTemplate(ctx, &p, p.addPods(ctx, p.read(oc, name, true)), &verdict)
			verdict.Warnings = append(verdict.Warnings, ofTemplate(warnings, name, len(names))...)
		}
	}
	if !f.single && p.unknown == nil && f.snapshot.Objects.SomePods && (oc.progress.Current > 0 || !oc.progress.Reported) {
		// This snapshot has no pods, and the write's will have those of its namespace.
		verdict.Loss = Judge(ctx, f.source, change).Loss
	}
	switch verdict.Unknown = cmp.Or(verdict.Unknown, ctx.Err()); {
	case p.unknown != nil:
		verdict.Warnings = append(verdict.Warnings, p.whyUnknown(change.Before)...)
	case verdict.Unknown != nil:
		verdict.Warnings = append(verdict.Warnings, placementUnknown(verdict.Unknown))
	case f.snapshot.Objects.SomePods && (oc.progress.Replicas > 0 || simulate.PinsPods(oc.after.Kind)):
		verdict.Warnings = append(verdict.Warnings, somePodsUnknown())
	}
	return verdict
}

// addTemplate gives the warnings for one template.
func (f *Forecast) addTemplate(ctx context.Context, p *previewer, tc *templateChange, verdict *Verdict) []problem.Warning {
	if tc.After.Pod == nil || p.unknown != nil {
		answer, warnings, _ := p.place(ctx, tc, f.limit) // Add tells of the context's error
		verdict.Loss.add(answer.loss)
		return warnings
	}
	return f.place(ctx, tc, p.factsFor(tc, f.planned, f.limit), verdict)
}

// place leaves the change's pods in the way of the next.
func (f *Forecast) place(ctx context.Context, tc *templateChange, known *facts, verdict *Verdict) []problem.Warning {
	r := &report{change: tc, facts: known}
	s, err := r.simulate(ctx)
	if err == nil && f.single && len(looseTaints(s)) > 0 {
		var before *simulate.Simulation
		if before, err = simulate.Run(ctx, known.snapshot, &tc.Workload, &tc.Before); err == nil {
			r.warnOfLooseToleration(before, s)
		}
	}
	var impact Impact
	if err == nil {
		impact, err = r.warnOfEvictions(ctx)
	}
	if err != nil {
		verdict.Unknown = err
		return tc.warnings
	}
	verdict.Loss.add(impact.loss)
	if !f.single {
		f.demands.add(s, &r.result, known.vocabulary)
		f.added++
		s.Commit(fmt.Sprintf("%s/%d/", tc.Name, f.added)) // no real pod has such a name
		f.planned = s.Snapshot
	}
	return append(tc.warnings, known.vocabulary.redactWarnings(r.warnings)...)
}

// Demands sets what the workloads so far ask of each set of nodes against the room there.
func (f *Forecast) Demands() []Demand {
	if f.unknown != nil {
		return nil
	}
	return f.demands.against(f.planned)
}
