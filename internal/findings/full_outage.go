package findings

import (
	"context"
	"slices"

	"berth/internal/i18n"
	"berth/internal/kinds"
	"berth/internal/patch"
	"berth/internal/preview"
	"berth/internal/problem"
	"berth/internal/scheduling/state"
)

var fullOutage = &rule{
	code: problem.FullOutage, static: true, check: checkFullOutage, fixes: fixFullOutage,
	title: i18n.T("A rollout stops every pod"),
	why:   i18n.T("Each deployment is an outage."),
}

func checkFullOutage(ctx context.Context, s *subject) (Severity, i18n.Text) {
	wanted := s.Wanted(ctx)
	if hpa := s.autoscaler(ctx); hpa != nil && hpa.min > wanted {
		return none() // it is about to be scaled
	}
	if s.Object.Rollout().Key(kinds.MaxUnavailable) == nil || s.cannotOverlap(wanted) {
		return none()
	}
	msg := s.RestartWarning(ctx, problem.FullOutage)
	if wanted == 1 { // often a program of which two must never run
		return ifSaid(Info, msg)
	}
	return ifSaid(Warning, msg)
}

// cannotOverlap reports whether old pods have to go before new ones come, so that the outage is meant.
func (s *subject) cannotOverlap(wanted int) bool {
	pod := s.Side.Pod
	if wanted == 1 {
		return !s.Workload.Controller.Interchangeable() || pod.HasClaims() || len(pod.HostPorts()) > 0
	}
	return slices.ContainsFunc(pod.Claims, func(name string) bool {
		if s.Snapshot == nil {
			return true
		}
		claim := s.Snapshot.Claim(pod.Namespace, name)
		return claim.SingleNode || claim.ReadWriteOncePod || claim.Phase == state.ClaimUnknown
	})
}

func fixFullOutage(ctx context.Context, s *subject, msg i18n.Text) ([]preview.Fix, i18n.Text) {
	if s.Side.Style == kinds.Recreate && s.Side.Replicas == 1 { // no simulation can tell whether two may run
		return nil, i18n.AndThen(msg, i18n.T("If two of its pods may run at the same time, set the type RollingUpdate."))
	}
	var rolling []patch.Edit
	if s.Side.Style == kinds.Recreate {
		rolling = append(rolling, setRollout(kinds.Type, "RollingUpdate"))
	}
	oneDown := s.OneDown(ctx)
	oneDown.Edits = slices.Concat(rolling, oneDown.Edits)
	surge := preview.Fix{
		Summary: i18n.T("Start each new pod before an old one stops."),
		Edits:   slices.Concat(rolling, []patch.Edit{setRollout(kinds.MaxSurge, int64(1)), setRollout(kinds.MaxUnavailable, int64(0))}),
	}
	candidates := []preview.Fix{surge, oneDown}
	if s.isDaemonSet() { // two agents on one node are seldom safe
		candidates = candidates[1:]
	}
	return candidates, i18n.AndThen(msg, i18n.T("To avoid that, an old and a new pod need room to run at the same time."))
}

func setRollout(key string, value any) patch.Edit {
	return patch.Edit{Verb: patch.Update, Section: "rollout", Rule: patch.Rule{"key": key, "value": value}}
}
