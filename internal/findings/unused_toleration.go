package findings

import (
	"context"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"berth/internal/i18n"
	"berth/internal/patch"
	"berth/internal/preview"
	"berth/internal/problem"
	"berth/internal/scheduling/plugins"
	"berth/internal/scheduling/state"
)

var unusedToleration = &rule{
	code: problem.UnusedToleration, idle: true, check: checkUnusedToleration, fixes: fixUnusedToleration,
	title: i18n.T("A toleration matches no taint"),
	why:   i18n.T("It is mistyped or left over, and will let the pods onto any node that is given that taint."),
}

// A spareToleration matches no taint of a node or a pool.
type spareToleration struct {
	corev1.Toleration
	// meant is a node's taint that it just misses, or nil.
	meant *corev1.Taint
}

func (s *subject) isUsed(t corev1.Toleration) bool {
	return slices.ContainsFunc(s.nodeSummary().taints, func(taint corev1.Taint) bool { return plugins.Tolerates([]corev1.Toleration{t}, &taint) })
}

// spareTolerations looks at the template as written, so it has none of those that admission or a controller adds.
func (s *subject) spareTolerations() (spare []spareToleration) {
	written := s.Side.Template.Tolerations
	for _, t := range written {
		if t.Key == "" || state.IsSystemTaint(t.Key) || s.isUsed(t) {
			continue
		}
		meant := nearTaint(t, s.nodeSummary().nodeTaints())
		if meant != nil && !s.Vocabulary.Has(meant.ToString()) {
			meant = nil // even that it is a typo would help to guess the taint
		}
		switch {
		case meant != nil && plugins.Tolerates(written, meant):
			// The same taint is often tolerated under each effect.
		case meant != nil:
			spare = append(spare, spareToleration{t, meant})
		case !s.isDaemonSet() && !s.Snapshot.Objects.PoolsUnknown:
			// An agent is ready for any node, and an unknown pool may bring the taint.
			spare = append(spare, spareToleration{t, nil})
		}
	}
	return spare
}

// nearTaint finds the taint that a toleration would match but for one thing: its effect, or a typo in its key or value.
func nearTaint(t corev1.Toleration, taints []corev1.Taint) *corev1.Taint {
	for i, taint := range taints {
		otherEffect, otherKey, otherValue := t, t, t
		otherEffect.Effect = taint.Effect
		if isTypo(t.Key, taint.Key) {
			otherKey.Key = taint.Key
		}
		if t.Value == "" || isTypo(t.Value, taint.Value) {
			otherValue.Value = taint.Value
		}
		if !state.IsSystemTaint(taint.Key) && plugins.Tolerates([]corev1.Toleration{otherEffect, otherKey, otherValue}, &taint) {
			return &taints[i]
		}
	}
	return nil
}

func isTypo(typed, meant string) bool {
	return problem.Likely(typed, slices.Values([]string{meant})) != "" && !differInDigits(typed, meant)
}

func (t spareToleration) String() string {
	return strings.TrimSuffix((&corev1.Taint{Key: t.Key, Value: t.Value, Effect: t.Effect}).ToString(), ":")
}

func checkUnusedToleration(_ context.Context, s *subject) (Severity, i18n.Text) {
	spare := s.spareTolerations()
	if len(spare) == 0 {
		return none()
	}
	severity := Info
	var typos, others []i18n.Text
	for _, t := range spare {
		if t.meant != nil {
			severity, typos = Warning, append(typos, i18n.T("it tolerates %s, but the nodes' taint is %s", t.String(), t.meant.ToString()))
		} else {
			others = append(others, i18n.T("it tolerates %s, which no node or pool has", t.String()))
		}
	}
	return severity, i18n.Sentence(i18n.Join(firstFew(append(typos, others...))))
}

// fixUnusedToleration opens other nodes to the pods first only if they lack room: those may be somebody else's.
func fixUnusedToleration(ctx context.Context, s *subject, msg i18n.Text) ([]preview.Fix, i18n.Text) {
	var remove preview.Fix
	var names []string
	var meant plugins.UntoleratedTaints
	for _, t := range s.spareTolerations() {
		remove.Edits, names = append(remove.Edits, preview.EditOf(patch.Delete, "tolerations", &t.Toleration)), append(names, t.String())
		if t.meant != nil {
			meant = addTaints(meant, plugins.UntoleratedTaints{*t.meant})
		}
	}
	remove.Summary = i18n.T("Stop tolerating %s.", strings.Join(names, ", "))
	candidates := []preview.Fix{remove}
	for _, tolerate := range preview.Tolerate(meant) {
		candidates = append(candidates, both(remove, tolerate))
	}
	if lacksRoom(s.trouble(ctx)) {
		slices.Reverse(candidates)
	}
	return candidates, msg
}
