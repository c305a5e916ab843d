package findings

import (
	"context"

	"berth/internal/i18n"
	"berth/internal/problem"
	"berth/internal/scheduling/simulate"
)

var rolloutStalls = &rule{
	code: problem.RolloutStalls, placement: true, check: checkRolloutStalls, fixes: fixTrouble,
	title: i18n.T("The rollout is stalled"),
	why:   i18n.T("It will not finish by itself, and holds up every later change."),
}

// Where pods find no node, that is the finding. This one is added only if old pods are waiting to be replaced.
func checkRolloutStalls(ctx context.Context, s *subject) (Severity, i18n.Text) {
	now := s.Now(ctx)
	if now.Warning(problem.RolloutStalls).IsZero() {
		return none()
	}
	result, trouble, rolling := now.Result(), s.trouble(ctx), s.isRolling()
	msg := s.describeTrouble(ctx)
	switch {
	case trouble == problem.RolloutStalls:
	case rolling && (trouble == problem.NoNodeFits || trouble == problem.NotAllReplicasFit):
		msg = andThen(i18n.T("The rollout is stalled with %d of %d pods ready.", min(result.Final, s.Wanted(ctx)), s.Wanted(ctx)), msg)
	default:
		return none()
	}
	// With no rollout under way, a pod that is unwell or on a node that is down may well be back before the next.
	if passing := !rolling && (result.Stall.Unready != nil || result.Stall.DeadNode != nil); passing || result.Outcome != simulate.Stalls {
		return Warning, msg
	}
	return Error, msg
}
