package findings

import (
	"context"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"berth/internal/i18n"
	"berth/internal/patch"
	"berth/internal/preview"
	"berth/internal/problem"
	"berth/internal/scheduling/plugins"
)

var toleratesEverything = &rule{
	code: problem.ToleratesEverything, static: true, idle: true, fixes: fixToleratesEverything,
	title: i18n.T("Every taint is tolerated"),
	why:   i18n.T("Its pods can land on a node that is being drained or has failed, and stay there."),
	check: func(_ context.Context, s *subject) (Severity, i18n.Text) {
		// A node's agent is meant to run on it whatever happens to it.
		if s.isDaemonSet() || !slices.ContainsFunc(s.Side.Template.Tolerations, isBlanket) {
			return none()
		}
		msg, _ := s.RuleWarning(problem.ToleratesEverything)
		return ifSaid(Warning, msg)
	},
}

// isBlanket is false for a toleration that only delays an eviction.
func isBlanket(t corev1.Toleration) bool {
	return t.Key == "" && t.TolerationSeconds == nil && t.Effect != corev1.TaintEffectPreferNoSchedule
}

// fixToleratesEverything first keeps the pods on the tainted nodes that they use.
func fixToleratesEverything(_ context.Context, s *subject, msg i18n.Text) ([]preview.Fix, i18n.Text) {
	remove := preview.Fix{Summary: i18n.T("Remove the toleration that has no key.")}
	var named []corev1.Toleration
	for _, t := range s.Side.Template.Tolerations {
		if isBlanket(t) {
			remove.Edits = append(remove.Edits, preview.EditOf(patch.Delete, "tolerations", &t))
		} else {
			named = append(named, t)
		}
	}
	var used plugins.UntoleratedTaints
	for _, n := range s.Snapshot.Bound(s.Pods) {
		used = addTaints(used, plugins.Untolerated(named, n.Object.Spec.Taints, false))
	}
	var candidates []preview.Fix
	for _, tolerate := range preview.Tolerate(used) {
		candidates = append(candidates, both(remove, tolerate))
	}
	return append(candidates, remove), i18n.AndThen(msg, i18n.T("Tolerate by name only the taints that it needs."))
}

// addTaints adds those that a list lacks.
func addTaints(to, more plugins.UntoleratedTaints) plugins.UntoleratedTaints {
	for _, taint := range more {
		if taint.TimeAdded = nil; !slices.Contains(to, taint) {
			to = append(to, taint)
		}
	}
	return to
}
