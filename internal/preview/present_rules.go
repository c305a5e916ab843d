package preview

import (
	"context"

	corev1 "k8s.io/api/core/v1"

	"berth/internal/i18n"
	"berth/internal/patch"
	"berth/internal/problem"
	"berth/internal/scheduling/plugins"
	"berth/internal/scheduling/state"
)

// This file gives what a preview says of a template's rules with no run. None of its fixes has been simulated.

// fixes gives the remedies of a code as one fix, or none.
func (r *report) fixes(code problem.Code) []Fix {
	var fix Fix
	for _, remedy := range r.remedies {
		if remedy.Code == code {
			fix.Edits, fix.Summary = append(fix.Edits, remedy.Fix...), i18n.AndThen(fix.Summary, remedy.Msg)
		}
	}
	if fix.Edits == nil {
		return nil
	}
	return []Fix{fix}
}

// RuleWarning gives the warning ToleratesEverything or UnevenSpread, with its remedy. The words are zero if there is none.
func (p *Present) RuleWarning(code problem.Code) (i18n.Text, []Fix) {
	r := &report{change: p.change}
	r.warnOfRules()
	return r.warning(code), r.fixes(code)
}

// RestartWarning gives the warning FullOutage or ExceedsDisruptionBudget of the next restart. The latter needs a snapshot.
func (p *Present) RestartWarning(ctx context.Context, code problem.Code) i18n.Text {
	restart, wanted := *p.change, p.Wanted(ctx)
	restart.Restarts = true
	r, budget := &report{change: &restart, facts: p.facts}, p.Side.Budget(wanted)
	if code == problem.FullOutage {
		r.warnOfOutage(wanted, budget)
	} else {
		r.warnOfDisruption(p.Prepared(ctx), budget)
	}
	return r.warning(code)
}

// LooseToleration gives the warning AllowedNotRequired on today's nodes, with its remedies. It needs a snapshot.
func (p *Present) LooseToleration(ctx context.Context) (i18n.Text, []Fix) {
	spec := &p.Side.Pod.Spec
	rules := corev1.PodSpec{Tolerations: p.Side.Template.Tolerations}
	if spec.Affinity != nil {
		rules.Affinity = &corev1.Affinity{NodeAffinity: spec.Affinity.NodeAffinity}
	}
	encoded, _ := rules.Marshal() // generated code that cannot fail
	s := p.Prepared(ctx)
	r := p.survey.loose.Get(s.Framework.EligibleSet().Key()+string(encoded), func() *report {
		r := &report{change: p.change}
		r.warnOfLooseToleration(s, s)
		return &report{warnings: r.warnings, remedies: r.remedies}
	})
	return r.warning(problem.AllowedNotRequired), r.fixes(problem.AllowedNotRequired)
}

// FixRequirement corrects or drops a requirement of the pod that no node meets, if an edit can.
func (p *Present) FixRequirement(ctx context.Context, r plugins.NodeRequirement) []Fix {
	_, repair := explainRequirements(p.Prepared(ctx), plugins.UnmetRequirements{r})
	return repair.fixes()
}

// Tolerate gives the fix that tolerates some taints. There is none for a system taint.
func Tolerate(taints plugins.UntoleratedTaints) []Fix { return tolerate(taints, true).fixes() }

func (r repair) fixes() []Fix {
	if len(r.edits) == 0 {
		return nil
	}
	return []Fix{{Edits: r.edits, Summary: i18n.Sentence(r.words)}}
}

// Diagnose words a requirement that no node meets. Where it looks like a typo, it also gives what was likely meant.
func Diagnose(snapshot *state.Snapshot, r state.Requirement) (i18n.Text, *state.Requirement) {
	unmet := plugins.NodeRequirement{Requirement: r}
	switch detail, meant := diagnose(snapshot, unmet); {
	case meant != nil:
		return detail, &meant.Requirement
	case !detail.Equal(unmet.Message()):
		return detail, nil
	}
	return i18n.T("no node meets %s", state.FormatRequirement(r)), nil
}

// EditOf makes an edit whose row is one of Kubernetes' own types.
func EditOf[T any](verb, section string, value *T) patch.Edit {
	return edit(verb, section, rowOf(value))
}

// OneDown gives the fix that lets one pod be down at a time in a rollout, and no more.
func (p *Present) OneDown(ctx context.Context) Fix {
	return oneDown(p.Workload.Controller, p.Side.Budget(p.Wanted(ctx))).fixes()[0]
}
