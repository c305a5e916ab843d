package preview

import (
	"context"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"berth/internal/i18n"
	"berth/internal/patch"
	"berth/internal/scheduling/state"
)

// SpreadOver offers a spread over a key as a preference, and then as a rule. Each also prefers the further keys.
// Neither has been simulated. It needs a snapshot.
func (p *Present) SpreadOver(ctx context.Context, key string, further ...string) (fixes []Fix) {
	// The scheduler gives no spread score at all to a node that lacks the key of one preference.
	further = slices.DeleteFunc(slices.Clone(further), func(other string) bool {
		return p.spreads(other, corev1.ScheduleAnyway) ||
			slices.ContainsFunc(p.Prepared(ctx).Framework.Eligible(), func(n *state.NodeInfo) bool { return !metav1.HasLabel(n.Object.ObjectMeta, other) })
	})
	preferred := further
	if !p.spreads(key, corev1.ScheduleAnyway) {
		preferred = slices.Concat([]string{key}, further)
	}
	if len(preferred) > 0 {
		fixes = append(fixes, Fix{Summary: i18n.T("Prefer to spread the pods over %s.", strings.Join(preferred, ", ")), Edits: p.addSpreads(corev1.ScheduleAnyway, preferred...)})
	}
	if !p.spreads(key, corev1.DoNotSchedule) {
		fixes = append(fixes, Fix{
			Summary: i18n.T("Require an even spread over %s.", key),
			Edits:   slices.Concat(p.addSpreads(corev1.DoNotSchedule, key), p.addSpreads(corev1.ScheduleAnyway, further...)),
		})
	}
	return fixes
}

// spreads reports whether the template has such a constraint, of which it may have only one.
func (p *Present) spreads(key string, when corev1.UnsatisfiableConstraintAction) bool {
	return slices.ContainsFunc(p.Side.Template.TopologySpreadConstraints, func(c corev1.TopologySpreadConstraint) bool {
		return c.TopologyKey == key && c.WhenUnsatisfiable == when
	})
}

func (p *Present) addSpreads(when corev1.UnsatisfiableConstraintAction, keys ...string) (edits []patch.Edit) {
	for _, key := range keys {
		c := corev1.TopologySpreadConstraint{TopologyKey: key, MaxSkew: 1, WhenUnsatisfiable: when}
		if when == corev1.DoNotSchedule {
			c.NodeTaintsPolicy = new(corev1.NodeInclusionPolicyHonor)
		}
		if label := p.Workload.RevisionLabel; label != "" && p.Workload.Controller.Interchangeable() {
			c.MatchLabelKeys = []string{label}
		}
		e := EditOf(patch.Add, "topology_spread", &c)
		e.Rule["self"] = true
		edits = append(edits, e)
	}
	return edits
}
