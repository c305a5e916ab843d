package findings

import (
	"context"

	"berth/internal/i18n"
	"berth/internal/preview"
	"berth/internal/problem"
)

// A rule raises at most one finding for a pod template.
type rule struct {
	code       problem.Code
	title, why i18n.Text
	// check gives no severity where there is nothing to say.
	check func(context.Context, *subject) (Severity, i18n.Text)
	// fixes, if set, gives edits that may help, the best first, and the message for where none of them does.
	fixes func(ctx context.Context, s *subject, msg i18n.Text) (candidates []preview.Fix, otherwise i18n.Text)
	// static rules need no nodes. Idle ones hold also of a workload that wants no pods now, and then as info.
	static, idle bool
	// placement rules say that pods do not start. No fix may bring one of their findings.
	placement bool
}

// rules is in the order in which findings of one severity are listed.
var rules = []*rule{
	podRejected, noNodeFits, notAllReplicasFit, podMustBeDeleted, rolloutStalls, nextRolloutStalls, daemonSetMissesNodes, rolloutMayStall,
	singleNode, singleZone, budgetBlocksDrain, budgetsOverlap, scaleOutBlocked, fullOutage, podsPreempted, podsEvicted, unknownLabel, ruleViolated,
	toleratesEverything, needsScaleUp, exceedsDisruptionBudget, unevenSpread, unusedToleration, allowedNotRequired,
}

// Codes lists those that a finding can have.
func Codes() []string {
	codes := make([]string, len(rules))
	for i, r := range rules {
		codes[i] = string(r.code)
	}
	return codes
}

// none is what a check gives where there is nothing to say.
func none() (Severity, i18n.Text) { return "", i18n.Text{} }

// ifSaid is a finding if the preview has words for it.
func ifSaid(severity Severity, msg i18n.Text) (Severity, i18n.Text) {
	if msg.IsZero() {
		return none()
	}
	return severity, msg
}

// maxNamed keeps a message to a few lines.
const maxNamed = 3

func firstFew[S ~[]T, T any](all S) S { return all[:min(len(all), maxNamed)] }
