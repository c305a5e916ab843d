package preview

import (
	"context"
	"slices"

	"berth/internal/i18n"
	"berth/internal/kinds"
	"berth/internal/scheduling/simulate"
	"berth/internal/scheduling/state"
	"berth/internal/source"
)

// WhyPending words why a pod that a controller has made finds no node on a snapshot, to follow "because". It is zero if it finds one.
func WhyPending(ctx context.Context, src source.Source, snapshot *state.Snapshot, pod *state.Pod) i18n.Text {
	s, err := simulate.RunPods(ctx, snapshot, pod, 1)
	if err != nil || len(s.Placed) > 0 {
		return i18n.Text{}
	}
	return factsOn(ctx, src, snapshot).whyPending(s, s.Unplaced)
}

// QuotaWords says that a quota is full, and names it if the caller may list it.
func QuotaWords(ctx context.Context, src source.Source, exceeded simulate.ExceededQuota) i18n.Text {
	exceeded.Quota = new(*exceeded.Quota)
	exceeded.Quota.Hidden = !src.MayList(ctx, source.Quotas.GroupResource(), exceeded.Quota.Namespace)
	return quotaWords(&exceeded)
}

// FixesOn finds the edits that let all of an object's pods run after a disruption, wherever that has left the other pods.
// Its pods on the present snapshot show what admission does to them.
func FixesOn(ctx context.Context, src source.Source, present *state.Snapshot, of *simulate.Disruption, object *kinds.Object) (fixes []Fix) {
	p := &previewer{source: src, snapshot: present}
	p.readAdmission(ctx, object.Namespace())
	f, unchanged := factsOn(ctx, src, of.Shortfall.After()), newObjectChange(object, object)
	f.vary = p.vary
	for _, name := range object.TemplateNames() {
		tc := p.addPods(ctx, p.read(unchanged, name, false))
		if tc.After.Pod == nil {
			continue
		}
		if t, err := f.try(ctx, tc, false); err == nil && !t.sound() {
			found, _ := f.findFixes(ctx, t, false)
			for _, fix := range found {
				if len(fix.Edits) > 0 && !slices.ContainsFunc(of.PendingAfter, func(after func() *state.Snapshot) bool { return !placesAll(ctx, after(), fix.change) }) {
					fixes = append(fixes, fix.Fix)
				}
			}
		}
	}
	return fixes
}

func placesAll(ctx context.Context, snapshot *state.Snapshot, tc *templateChange) bool {
	s, err := simulate.Run(ctx, snapshot, &tc.Workload, &tc.After)
	return err == nil && (len(s.Placed) == s.Wanted || len(s.ScaleUp) > 0)
}

func factsOn(ctx context.Context, src source.Source, snapshot *state.Snapshot) *facts {
	seesPods := func(namespace string) bool { return src.MayList(ctx, source.Pods.GroupResource(), namespace) }
	return &facts{snapshot: snapshot, seesPods: seesPods, limit: DefaultLimit}
}
