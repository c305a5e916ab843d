package editor

import (
	"context"
	"slices"

	"berth/internal/karmada"
	"berth/internal/patch"
	"berth/internal/problem"
)

// reviewPolicy judges a plan for a Karmada policy against the members and bindings that the caller may read.
func (s *subject) reviewPolicy(ctx context.Context, plan *patch.Plan, limit int) (*karmada.Impact, error) {
	client, err := s.cluster.Dynamic(ctx, s.caller)
	if err != nil {
		return nil, err
	}
	impact, err := karmada.Client{Interface: client}.Review(ctx, plan.Before.Content, plan.After.Content, limit)
	return impact, s.cluster.Explain(s.caller, err)
}

// guardPolicy refuses a member that does not exist, whatever the options, and the unconfirmed loss of one.
func (w *write) guardPolicy(ctx context.Context) error {
	impact, err := w.reviewPolicy(ctx, w.plan, DefaultLimit)
	if err != nil {
		return err
	}
	w.plan.Warnings = append(w.plan.Warnings, impact.Warnings...)
	if !w.options.guards() {
		return nil
	}
	return impact.Refusal()
}

func (p *preview) ofPolicy(ctx context.Context, tried func() (trial, error)) (*Outlook, error) {
	t, err := tried()
	if err != nil {
		return nil, err
	}
	outlook := &Outlook{Result: *t.Result}
	impact, err := p.reviewPolicy(ctx, outlook.Plan, p.options.Limit)
	if err != nil {
		return nil, err
	}
	if !t.skipped.IsZero() {
		impact.Unchecked = append(impact.Unchecked, t.skipped)
	}
	capped := func(names []string) ([]string, int) { return names[:min(len(names), p.options.Limit)], len(names) }
	outlook.Gained, outlook.GainedCount = capped(impact.Gained)
	outlook.Lost, outlook.LostCount = capped(impact.Lost)
	outlook.Kept, outlook.KeptCount = capped(impact.Kept)
	outlook.Members, outlook.NeedsConfirmation = impact, impact.NeedsConfirmation
	for _, warning := range impact.Warnings {
		// A dry run has been through the guard, and has them already.
		if !slices.ContainsFunc(outlook.Warnings, func(w problem.Warning) bool { return w.Code == warning.Code }) {
			outlook.Warnings = append(outlook.Warnings, warning)
		}
	}
	return outlook, nil
}
