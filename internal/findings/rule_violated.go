package findings

import (
	"context"

	corev1 "k8s.io/api/core/v1"

	"berth/internal/i18n"
	"berth/internal/problem"
	"berth/internal/scheduling/plugins"
	"berth/internal/scheduling/state"
)

var ruleViolated = &rule{
	code: problem.RuleViolated, check: checkRuleViolated,
	title: i18n.T("Running pods no longer meet their rules"),
	why:   i18n.T("The scheduler heeds a rule only when it places a pod, and nothing moves the pod afterwards."),
}

// A violation is the pods that break rules of one severity, and the first of them.
type violation struct {
	pods int
	pod  *state.Pod
	rule plugins.Rejection
}

// A DaemonSet's controller deletes such pods itself, and those of a Job soon end.
func checkRuleViolated(ctx context.Context, s *subject) (Severity, i18n.Text) {
	if len(s.Pods) == 0 || s.isDaemonSet() || s.isBatch() || s.Side.Pod.Node != "" || s.Uncertain(ctx) {
		return none()
	}
	active := s.active()
	// A spread is uneven for as long as pods come and go.
	settled, bySeverity := len(active) == s.Side.Replicas && !s.isRolling(), map[Severity]*violation{}
	for p, n := range s.Snapshot.Bound(active) {
		// The template stands only for the pods that admission treated as it did the newest.
		if s.Outdated(p) || p.Constraints != active[0].Constraints || n.Down {
			continue
		}
		for _, broken := range s.Prepared(ctx).Framework.Violations(p, n) {
			if severity := weigh(broken, settled); severity != "" {
				if bySeverity[severity] == nil {
					bySeverity[severity] = &violation{pod: p, rule: broken}
				}
				bySeverity[severity].pods++
				break
			}
		}
	}
	for _, severity := range []Severity{Warning, Info} {
		if v := bySeverity[severity]; v != nil {
			return severity, s.describeViolation(ctx, v, len(active))
		}
	}
	return none()
}

// weigh gives no severity to what is passing. To taint a node and let its pods stay is often meant, and each new node skews a spread over nodes.
func weigh(broken plugins.Rejection, settled bool) Severity {
	switch cause := broken.Reason.Cause.(type) {
	case plugins.UntoleratedTaints:
		if hasSystemTaint(cause) {
			return ""
		}
		return Info
	case plugins.UnmetSpread:
		if !settled {
			return ""
		} else if cause.TopologyKey == corev1.LabelHostname {
			return Info
		}
	}
	return Warning
}

func (s *subject) describeViolation(ctx context.Context, v *violation, pods int) i18n.Text {
	why := v.rule.Reason.Message
	if spread, is := v.rule.Reason.Cause.(plugins.UnmetSpread); is && v.rule.Reason.MissingKey == "" {
		why = i18n.T("the spread over %s is more uneven than it allows", spread.TopologyKey)
	}
	msg := s.ifSeesPods(
		i18n.T("%d of %d pods could not be placed where they run, such as %s on node %s: %s.", v.pods, pods, v.pod.Name, v.pod.Node, why),
		i18n.T("%d of %d pods could not be placed where they run: %s.", v.pods, pods, why))
	if s.trouble(ctx) != "" {
		return i18n.AndThen(msg, i18n.T("Do not restart them before new pods can start."))
	}
	return i18n.AndThen(msg, i18n.T("Replace those pods to have them placed again."))
}
