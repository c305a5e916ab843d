package preview

import (
	"context"
	"slices"

	"berth/internal/i18n"
	"berth/internal/problem"
	"berth/internal/scheduling/simulate"
)

// A Trial is a Present's rollout, played and judged.
type Trial struct {
	*trial
	*report
	// follows is the trial of the present, if this is the one of the next rollout.
	follows *Trial
}

// play gives nil if ctx has ended.
func (f *facts) play(ctx context.Context, tc *templateChange) *Trial {
	r := &report{change: tc, facts: f}
	s, err := r.simulate(ctx)
	if err != nil {
		return nil
	}
	return &Trial{trial: &trial{tc, s, r.result}, report: r}
}

// Simulation has placed all the pods wanted.
func (t *Trial) Simulation() *simulate.Simulation { return t.simulation }

// Result is what came of the rollout.
func (t *Trial) Result() *simulate.RolloutResult { return &t.trial.result }

// Refused reports whether the cluster would refuse to create the pods whatever its quotas have room for.
func (t *Trial) Refused() bool { return t.trial.change.Refused }

// Placed reports whether every pod finds a node, or a pool could add it.
func (t *Trial) Placed() bool { return t.placed() }

// Sound reports whether the pods are admitted and placed, and the rollout finishes.
func (t *Trial) Sound() bool { return t.sound() }

// Stalls reports whether some run stalls, and no pool cures that.
func (t *Trial) Stalls() bool { return t.stalls() }

// Warning gives the words of the preview's first warning of a code. They are zero if there is none, or t is nil.
func (t *Trial) Warning(code problem.Code) i18n.Text {
	if t == nil {
		return i18n.Text{}
	}
	return t.warning(code)
}

func (r *report) warning(code problem.Code) i18n.Text {
	if at := slices.IndexFunc(r.warnings, func(w problem.Warning) bool { return w.Code == code }); at >= 0 {
		return r.warnings[at].Msg
	}
	return i18n.Text{}
}

// Describe says what happens, and why if that is bad. It is a clause, as in a preview's summary.
func (t *Trial) Describe(ctx context.Context) i18n.Text {
	switch {
	case t.follows == nil:
		return t.describe(ctx, t.trial)
	case t.follows.paused():
		return t.describeNext(ctx, t.follows.Describe(ctx), t.follows.trial, t.trial)
	}
	return t.describeNext(ctx, i18n.T("nothing is stuck now"), t.follows.trial, t.trial)
}

// Fixes gives a preview's fixes for a trial that has gone wrong. otherwise adds to a clause what would help if none does.
func (t *Trial) Fixes(ctx context.Context, clause i18n.Text) (fixes []Fix, otherwise i18n.Text) {
	found, exhausted := t.facts.findFixes(ctx, t.trial, t.follows != nil && !t.follows.paused())
	for _, fix := range found {
		fixes = append(fixes, fix.Fix)
	}
	return fixes, i18n.Sentence(t.facts.withOtherRemedy(ctx, clause, t.trial, exhausted))
}
