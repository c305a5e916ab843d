package editor

import (
	"context"

	"berth/internal/karmada"
	"berth/internal/patch"
)

// deletionsNamed is how many deletions a refusal lists.
const deletionsNamed = 200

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
	impact, err := w.reviewPolicy(ctx, w.plan, deletionsNamed)
	if err != nil {
		return err
	}
	w.plan.Warnings = append(w.plan.Warnings, impact.Warnings...)
	if !w.options.guards() {
		return nil
	}
	return impact.Refusal()
}
