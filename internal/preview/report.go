package preview

import (
	"context"
	"slices"

	"berth/internal/i18n"
	"berth/internal/problem"
	"berth/internal/scheduling/simulate"
	"berth/internal/scheduling/state"
)

// A report gathers the warnings about one change, and their remedies.
type report struct {
	change *templateChange
	// facts is nil where there is no snapshot.
	facts    *facts
	warnings []problem.Warning
	remedies []Remedy
	// result is what judge found.
	result simulate.RolloutResult
	// unplaced becomes Loss.Unplaced.
	unplaced i18n.Text
}

func (r *report) warn(code problem.Code, msg i18n.Text) {
	r.warnings = append(r.warnings, problem.Warning{Code: code, Msg: msg})
}

// staticWarnings need no knowledge of nodes.
func staticWarnings(tc *templateChange) []problem.Warning {
	r := &report{change: tc}
	r.warnOfRules()
	r.warnOfOutage(tc.After.Replicas, tc.After.Budget(tc.After.Replicas))
	return r.warnings
}

// judge plays the rollout and gathers the warnings.
func (r *report) judge(ctx context.Context, after *simulate.Simulation) (*Rollout, error) {
	budget := after.Side.Budget(after.Wanted)
	if r.change.overQuota && len(after.Snapshot.Objects.Quotas) == 0 {
		r.change.Uncertain = append(r.change.Uncertain, i18n.T("a full ResourceQuota that Berth cannot read"))
	}
	var err error
	if r.result, err = after.RollOut(ctx, &r.change.Update, budget); err != nil {
		return nil, err
	}
	r.warnOfRoom(after)
	r.warnOfStuckPods(after)
	r.warnOfLoss(after)
	r.warnOfRules()
	if len(after.Pods) == 0 || slices.ContainsFunc(after.Pods, func(p *state.Pod) bool { return !p.Pending() }) {
		r.warnOfOutage(after.Wanted, budget)
		r.warnOfDisruption(after, budget)
	}
	return r.rollout(after, budget), ctx.Err()
}
