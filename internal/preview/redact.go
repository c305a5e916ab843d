package preview

import (
	"reflect"
	"slices"

	"github.com/duke-git/lancet/v2/slice"

	"berth/internal/i18n"
	"berth/internal/problem"
)

// This file makes the answer for a caller who may not list nodes. It copies what they may have, so a new field is
// left out until it is added here.

func (v Vocabulary) redactPreview(p Preview) Preview {
	if v == nil {
		return p
	}
	return Preview{
		NodesHidden: true, Summary: v.Redact(p.Summary), Fixes: v.RedactFixes(p.Fixes), Remedies: v.redactRemedies(p.Remedies),
		Before: v.redactPlacement(p.Before), After: v.redactPlacement(p.After),
		Rollout: v.redactRollout(p.Rollout), NextRollout: v.redactRollout(p.NextRollout),
		GainedCount: p.GainedCount, LostCount: p.LostCount, KeptCount: p.KeptCount, PreferredCount: p.PreferredCount, CurrentCount: p.CurrentCount,
		Impact: p.withoutNodes(),
	}
}

// RedactFixes keeps the fixes that can be said whole.
func (v Vocabulary) RedactFixes(fixes []Fix) []Fix {
	return slice.FilterMap(fixes, func(_ int, fix Fix) (Fix, bool) {
		return Fix{Edits: fix.Edits, Summary: v.Redact(fix.Summary), Placeable: fix.Placeable, DeleteStuckPods: fix.DeleteStuckPods}, v.Allows(fix.Edits)
	})
}

func (v Vocabulary) redactRemedies(remedies []Remedy) []Remedy {
	return slice.FilterMap(remedies, func(_ int, remedy Remedy) (Remedy, bool) {
		return Remedy{Code: remedy.Code, Msg: v.Redact(remedy.Msg), Fix: remedy.Fix}, v.Allows(remedy.Fix)
	})
}

func (v Vocabulary) redactAll(texts []i18n.Text) []i18n.Text {
	return slice.Map(texts, func(_ int, text i18n.Text) i18n.Text { return v.Redact(text) })
}

// redactWarnings gives once those that now read alike.
func (v Vocabulary) redactWarnings(warnings []problem.Warning) []problem.Warning {
	if v == nil {
		return warnings
	}
	redacted := slice.Map(warnings, func(_ int, w problem.Warning) problem.Warning {
		return problem.Warning{Code: w.Code, Msg: v.Redact(w.Msg)}
	})
	return slices.CompactFunc(redacted, func(a, b problem.Warning) bool { return a.Code == b.Code && a.Msg.Equal(b.Msg) })
}

func (v Vocabulary) redactPlacement(p *Placement) *Placement {
	if p == nil {
		return nil
	}
	return &Placement{
		Total: p.Total, Fit: p.Fit, Eligible: p.Eligible, PoolCount: p.PoolCount, Replicas: p.Replicas, Placeable: p.Placeable,
		Rejected: v.redactRejections(p.Rejected), Unchecked: v.redactAll(p.Unchecked),
	}
}

// redactRejections adds up those that now read alike.
func (v Vocabulary) redactRejections(rejections []Rejection) (merged []Rejection) {
	index := map[[2]string]int{}
	for _, r := range rejections {
		redacted := Rejection{Rule: r.Rule, Detail: v.Redact(r.Detail), Count: r.Count}
		if v.Allows(r.Fix) {
			redacted.Fix = r.Fix
		}
		key := [2]string{redacted.Rule, redacted.Detail.String()}
		at, seen := index[key]
		if !seen {
			index[key], merged = len(merged), append(merged, redacted)
		} else if merged[at].Count += r.Count; !reflect.DeepEqual(merged[at].Fix, redacted.Fix) {
			merged[at].Fix = nil
		}
	}
	slices.SortStableFunc(merged, func(a, b Rejection) int { return b.Count - a.Count })
	return merged
}

func (v Vocabulary) redactRollout(r *Rollout) *Rollout {
	if r == nil {
		return nil
	}
	return &Rollout{
		Surge: r.Surge, Unavailable: r.Unavailable, Outcome: r.Outcome, Stalls: r.Stalls, DependsOn: v.redactAll(r.DependsOn),
		Ready: r.Ready, Lowest: r.Lowest, Final: r.Final, Steps: r.Steps, LandingCount: r.LandingCount,
	}
}

// withoutNodes keeps the pods, which are only those that the caller may list.
func (i *Impact) withoutNodes() Impact {
	return Impact{
		Evictions: Evictions{EvictedCount: i.EvictedCount, Evicted: slice.Map(i.Evicted, func(_ int, e Eviction) Eviction {
			return Eviction{Namespace: e.Namespace, Name: e.Name, AfterSeconds: e.AfterSeconds}
		})},
		Preempted:      slice.Map(i.Preempted, func(_ int, p Victim) Victim { return Victim{Namespace: p.Namespace, Name: p.Name} }),
		PreemptedCount: i.PreemptedCount, loss: i.loss,
	}
}
