package findings

import (
	"context"

	"berth/internal/i18n"
	"berth/internal/preview"
	"berth/internal/problem"
	"berth/internal/scheduling/simulate"
)

var rolloutStalls = &rule{
	code: problem.RolloutStalls, placement: true, check: checkRolloutStalls,
	title: i18n.T("The rollout is stalled"),
	why:   i18n.T("It will not finish by itself, and holds up every later change."),
	fixes: func(ctx context.Context, s *subject, _ i18n.Text) ([]preview.Fix, i18n.Text) {
		return s.Now(ctx).Fixes(ctx, s.describeStall(ctx))
	},
}

// Where pods find no node, that is the finding. This one is added only if old pods are waiting to be replaced.
func checkRolloutStalls(ctx context.Context, s *subject) (Severity, i18n.Text) {
	now := s.Now(ctx)
	if now.Warning(problem.RolloutStalls).IsZero() {
		return none()
	}
	result, trouble, rolling := now.Result(), s.trouble(ctx), s.isRolling()
	if trouble != problem.RolloutStalls && (!rolling || !lacksRoom(trouble)) {
		return none()
	}
	msg := i18n.Sentence(s.describeStall(ctx))
	// With no rollout under way, a pod that is unwell or on a node that is down may well be back before the next.
	if passing := !rolling && (result.Stall.Unready != nil || result.Stall.DeadNode != nil); passing || result.Outcome != simulate.Stalls {
		return Warning, msg
	}
	return Error, msg
}

func (s *subject) describeStall(ctx context.Context) i18n.Text {
	now := s.Now(ctx)
	if now.Placed() {
		return now.Describe(ctx)
	}
	if s.Applied != nil {
		return i18n.T("the rollout would stall with %d of %d pods ready: %s", min(now.Result().Final, s.Wanted(ctx)), s.Wanted(ctx), now.Describe(ctx))
	}
	return i18n.T("the rollout is stalled with %d of %d pods ready: %s", min(now.Result().Final, s.Wanted(ctx)), s.Wanted(ctx), now.Describe(ctx))
}
