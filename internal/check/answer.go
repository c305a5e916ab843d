package check

import (
	"context"
	"slices"

	"github.com/duke-git/lancet/v2/slice"

	"berth/internal/findings"
	"berth/internal/i18n"
	"berth/internal/kinds"
	"berth/internal/preview"
	"berth/internal/problem"
	"berth/internal/scheduling/state"
	"berth/internal/source"
)

// An inquiry is one check, and the cluster that it is asked of.
type inquiry struct {
	Query
	*input
	selection findings.Selection
	catalogue *kinds.Catalogue

	source source.Source
	before *preview.Survey
	// listed has every workload that the caller may list, and live the whole ones of the manifests.
	listed      []findings.Workload
	listedByRef map[state.Ref]findings.Workload
	live        map[state.Ref]map[string]any
	// reduced is true if the live objects are a snapshot's.
	reduced bool

	overlay *source.Overlay
	changes []*change
	byRef   map[state.Ref]*change
	after   *preview.Application
}

// maxFixed is how many rows get fixes. Each search takes a few dozen simulations.
const maxFixed = 50

func (q *inquiry) answer(ctx context.Context) (*Result, error) {
	q.lay(ctx)
	supported := q.before.With(q.overlay)
	q.after = supported.Apply(ctx, slice.Map(q.changes, func(_ int, c *change) preview.Change { return c.Change }))
	workloads := findings.WorkloadsOf(slice.Map(q.changes, func(_ int, c *change) *kinds.Object { return c.After }))
	if len(q.after.Changed)+len(q.supporting) > 0 {
		workloads = append(workloads, slice.Filter(q.listed, func(_ int, w findings.Workload) bool { return q.byRef[refOfWorkload(w)] == nil })...)
	}
	report, err := findings.ExamineOn(ctx, q.overlay, q.after.Survey, workloads, findings.Selection{})
	if err != nil {
		return nil, err
	}
	baseline, err := q.newBaseline(ctx, report.Findings(), workloads, supported)
	if err != nil {
		return nil, err
	}
	var brought findings.Counts
	report.Revise(func(f *findings.Finding) bool {
		if !baseline.judge(f) {
			return false
		} else if !f.Existing {
			brought.Add(f.Severity)
		}
		return q.selection.Has(f)
	})
	fixed := maxFixed
	if q.Quick {
		fixed = 0
	}
	result := &Result{List: *report.List(ctx, nil, fixed), Objects: q.objects}
	for i := range result.Rows {
		baseline.blame(ctx, &result.Rows[i])
	}
	q.conclude(result, baseline)
	result.summarize(brought)
	return result, ctx.Err()
}

// conclude counts the workloads, and says what the check cannot tell.
func (q *inquiry) conclude(result *Result, baseline *baseline) {
	result.Workloads = len(q.workloads)
	for _, c := range q.changes {
		ref := preview.RefOf(c.After)
		switch {
		case ref != c.entry.ref:
		case c.Before == nil:
			result.Created++
		case q.after.Changed[ref]:
			result.Changed++
		}
		if dependsOn := q.after.DependsOn(c.After); len(dependsOn) > 0 {
			q.warn(problem.Warn(problem.OutcomeDepends, "%s: whether the pods of %s %s start depends on %s.", c.entry.At().String(), ref.Kind, ref.Name, i18n.Join(dependsOn)))
		}
		if q.reduced && c.Before != nil && !q.after.Changed[ref] && baseline.stallsNext[ref] {
			q.warn(problem.Warn(problem.RolloutUnknown,
				"%s: a rollout of %s %s would stall. A snapshot has no environment, commands or annotations, so it cannot tell whether the manifest starts one by changing those.",
				c.entry.At().String(), ref.Kind, ref.Name))
		}
	}
	for i, warning := range result.Warnings {
		if warning.Code == problem.PlacementUnknown { // the nodes were seen
			result.Warnings[i].Code = problem.PodsUnknown
		}
	}
	result.Warnings = slices.Concat(slice.Map(q.warnings, func(_ int, w problem.Warning) findings.ClusterWarning { return findings.ClusterWarning{Warning: w} }), result.Warnings)
}

func refOfWorkload(w findings.Workload) state.Ref { return refAt(w.Group, w.Kind, w.Namespace, w.Name) }

func refOfFinding(f *findings.Finding) state.Ref { return refAt(f.Group, f.Kind, f.Namespace, f.Name) }

func refAt(group, kind, namespace, name string) state.Ref {
	return state.Ref{Group: kinds.APIGroup(group), Kind: kind, Namespace: namespace, Name: name}
}
