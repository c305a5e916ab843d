package check

import (
	"context"
	"slices"

	"berth/internal/findings"
	"berth/internal/kinds"
	"berth/internal/preview"
	"berth/internal/problem"
	"berth/internal/scheduling/state"
	"berth/internal/source"
)

// A baseline tells the findings that the manifests bring from those that the cluster has anyway.
type baseline struct {
	*inquiry
	workloads map[state.Ref]findings.Workload
	// today has the findings of the cluster as it is, and supported those with the manifests' quotas, budgets and the like, but
	// none of their workloads.
	today, supported map[findingKey]findings.Finding
	// stallsNext has the workloads whose next rollout would stall.
	stallsNext map[state.Ref]bool
}

type findingKey struct {
	state.Ref
	template string
	code     problem.Code
}

func keyOf(f *findings.Finding) findingKey { return findingKey{refOfFinding(f), f.Template, f.Code} }

// newBaseline examines again only the workloads that have findings in the end.
func (q *inquiry) newBaseline(ctx context.Context, found []findings.Finding, examined []findings.Workload, supported *preview.Survey) (b *baseline, err error) {
	b = &baseline{inquiry: q, workloads: map[state.Ref]findings.Workload{}, stallsNext: map[state.Ref]bool{}}
	byRef := map[state.Ref][]*findings.Finding{}
	for i, f := range found {
		ref := refOfFinding(&f)
		byRef[ref], b.stallsNext[ref] = append(byRef[ref], &found[i]), b.stallsNext[ref] || f.Code == problem.NextRolloutStalls
	}
	var live, unchanged []findings.Workload
	for _, w := range examined {
		ref := refOfWorkload(w)
		if b.workloads[ref] = w; byRef[ref] == nil {
			continue
		}
		if c := q.byRef[ref]; c == nil {
			live = append(live, w)
		} else if c.Before != nil {
			live = append(live, findings.WorkloadsOf([]*kinds.Object{c.Before})...)
		}
	}
	if b.today, err = findingsOf(ctx, q.source, q.before, live); err != nil {
		return nil, err
	}
	for ref, own := range byRef {
		if !q.after.Changed[ref] && slices.ContainsFunc(own, b.isNew) {
			unchanged = append(unchanged, b.workloads[ref])
		}
	}
	b.supported, err = findingsOf(ctx, q.overlay, supported, unchanged)
	return b, err
}

func findingsOf(ctx context.Context, src source.Source, survey *preview.Survey, workloads []findings.Workload) (map[findingKey]findings.Finding, error) {
	report, err := findings.ExamineOn(ctx, src, survey, workloads, findings.Selection{})
	if err != nil {
		return nil, err
	}
	byKey := map[findingKey]findings.Finding{}
	for _, f := range report.Findings() {
		byKey[keyOf(&f)] = f
	}
	return byKey, nil
}

// specific are the codes whose message names the cause, so that another message is another finding.
var specific = []problem.Code{problem.PodRejected, problem.NoNodeFits, problem.NotAllReplicasFit, problem.ScaleOutBlocked, problem.UnknownLabel, problem.UnusedToleration}

func (b *baseline) isNew(f *findings.Finding) bool {
	was, ref := b.today[keyOf(f)], refOfFinding(f)
	changed := b.after.Changed[ref] || b.byRef[ref] != nil && b.byRef[ref].rescaled
	return f.Severity.WorseThan(was.Severity) || changed && slices.Contains(specific, f.Code) && !f.Msg.Equal(was.Msg)
}

// bySupport reports whether a new finding of a workload that does not change comes from the manifests' other objects.
func (b *baseline) bySupport(f *findings.Finding) bool {
	return !f.Severity.WorseThan(b.supported[keyOf(f)].Severity)
}

// ofRoom are the codes that other workloads can bring, by the room that they take or the budgets that their pods join.
var ofRoom = []problem.Code{
	problem.PodRejected, problem.NoNodeFits, problem.NotAllReplicasFit, problem.RolloutStalls, problem.NextRolloutStalls, problem.ScaleOutBlocked,
	problem.PodsPreempted, problem.BudgetBlocksDrain,
}

// judge reports whether a finding is to be shown, and says how far it holds. What hangs on where other pods land is no error.
func (b *baseline) judge(f *findings.Finding) bool {
	ref, uncertain := refOfFinding(f), false
	switch c := b.byRef[ref]; {
	case !b.isNew(f):
		f.Existing = true
		return b.All && (c != nil || b.namedBy(f) != nil)
	case b.after.Changed[ref]:
		uncertain = b.after.ContestOf(c.After, f.Template) == preview.Raced
	case !b.bySupport(f):
		if uncertain = true; !slices.Contains(ofRoom, f.Code) {
			return false
		}
	}
	if uncertain && f.Severity == findings.Error {
		f.Severity = findings.Warning
	}
	return true
}
