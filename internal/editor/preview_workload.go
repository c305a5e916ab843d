package editor

import (
	"context"
	"slices"
	"strings"

	"github.com/duke-git/lancet/v2/slice"

	"berth/internal/i18n"
	"berth/internal/kinds"
	"berth/internal/patch"
	"berth/internal/placement"
	"berth/internal/problem"
)

func (p *preview) ofWorkload(ctx context.Context, plan *patch.Plan, tried func() (trial, error)) (*Outlook, error) {
	names, err := p.templates(plan)
	if err != nil {
		return nil, err
	}
	f := newForecaster(ctx, p.site, plan.Before.Namespace())
	f.dryRuns, f.looksUp = !p.options.Quick, true
	edited := len(plan.Touched) > 0
	// The edit nearly always comes back from its dry run as it was sent, so it is placed meanwhile.
	early := f.prospect(ctx, plan.Before, plan.After, names[0], edited)
	observed := inBackground(func() ([]placement.Observation, error) { return p.observed(ctx, early), nil })
	answer, warnings := f.preview(ctx, early, p.options.Limit)
	t, err := tried()
	if err != nil {
		return nil, err
	}
	outlook := &Outlook{Result: *t.Result, Template: names[0]}
	for i, name := range names {
		if i > 0 || !early.isOf(t.Plan.Before, t.Stored) {
			answer, warnings = f.preview(ctx, f.prospect(ctx, t.Plan.Before, t.Stored, name, edited), p.options.Limit)
		}
		if i == 0 {
			outlook.show(answer, t)
		}
		outlook.NeedsConfirmation = outlook.NeedsConfirmation || answer.NeedsConfirmation
		outlook.Warnings = append(outlook.Warnings, ofTemplate(warnings, name, len(names))...)
	}
	if f.unknown != nil {
		outlook.Warnings = append(outlook.Warnings, placementUnknown(f.unknown))
	}
	outlook.Observed, err = observed()
	return outlook, err
}

// templates names the pod templates that a preview is about, the one to place first.
func (p *preview) templates(plan *patch.Plan) ([]string, error) {
	object, asked := plan.After, p.options.Template
	if err := patch.Readable(object); err != nil {
		return nil, err
	}
	all := asked == patch.AllTemplates || len(object.Templates) == 1
	var names []string
	if asked != "" && asked != patch.AllTemplates {
		if names = append(names, asked); object.Template(asked) == nil {
			return nil, problem.New(problem.NotFound, "there is no pod template named %q; this object has %s", asked, strings.Join(object.TemplateNames(), ", "))
		}
	}
	for _, scope := range plan.Touched {
		if all = all || scope.Template == ""; scope.Template != "" {
			names = append(names, scope.Template)
		}
	}
	if all {
		names = append(names, object.TemplateNames()...)
	}
	switch {
	case len(object.Templates) == 0:
		return nil, problem.New(problem.Unsupported, "this %s has no pod template to place", object.Kind.Kind)
	case len(names) == 0:
		return nil, problem.New(problem.Ambiguous, "this object has several pod templates; name one with template: %s", strings.Join(object.TemplateNames(), ", "))
	}
	return slice.Unique(names), nil
}

func ofTemplate(warnings []problem.Warning, name string, templates int) []problem.Warning {
	for i := range warnings {
		if templates > 1 {
			warnings[i].Msg = i18n.T("Template %s: %s", name, warnings[i].Msg)
		}
	}
	return warnings
}

// observed asks for events only where something is amiss, and not for each keystroke of a draft.
func (p *preview) observed(ctx context.Context, pr *prospect) []placement.Observation {
	amiss := slices.ContainsFunc(pr.own, (*placement.Pod).Pending) || len(pr.own) < max(pr.Before.Replicas, 1) || pr.rolling
	if !amiss || pr.After.Pod == nil || p.options.Quick && pr.Edited {
		return nil
	}
	return p.site.Observed(ctx, &pr.Workload, pr.own)
}

func (o *Outlook) show(answer placement.Preview, t trial) {
	if o.Preview = answer; o.After != nil && !t.skipped.IsZero() {
		o.After.Unchecked = append(o.After.Unchecked, t.skipped)
	}
	o.vetFixes(t.Result, o.Template)
}

// vetFixes keeps the fixes that the object would take: a Pod or a started Job takes few.
func (o *Outlook) vetFixes(result *Result, template string) {
	vet := func(object *kinds.Object, fix []patch.Edit) []patch.Edit {
		if len(fix) == 0 {
			return nil
		}
		for i := range fix {
			if len(object.Templates) > 1 && fix[i].Section != "rollout" {
				fix[i].Template = template
			}
		}
		if plan, err := patch.Apply(object, fix); err != nil || len(plan.Changes) == 0 {
			return nil
		}
		return fix
	}
	for side, object := range map[*placement.Placement]*kinds.Object{o.Before: result.Plan.Before, o.After: result.Stored} {
		for i := 0; side != nil && i < len(side.Rejected); i++ {
			side.Rejected[i].Fix = vet(object, side.Rejected[i].Fix)
		}
	}
	o.Remedies = slices.DeleteFunc(o.Remedies, func(r placement.Remedy) bool { return vet(result.Stored, r.Fix) == nil })
}
