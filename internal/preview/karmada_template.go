package preview

import (
	"context"
	"sync"

	corev1 "k8s.io/api/core/v1"

	"berth/internal/i18n"
	"berth/internal/karmada"
	"berth/internal/kinds"
	"berth/internal/problem"
	"berth/internal/scheduling/admission"
	"berth/internal/scheduling/simulate"
	"berth/internal/source"
)

// withoutDryRuns is a control plane. It would refuse a Pod for want of a class or an account that only members need.
type withoutDryRuns struct{ source.Source }

func (withoutDryRuns) DryRunPod(context.Context, *corev1.Pod) (*corev1.Pod, error) {
	return nil, source.ErrNoDryRun
}

// ofTemplates sets the previewer up for a Karmada control plane.
func (p *previewer) ofTemplates(ctx context.Context, namespace string) *previewer {
	p.source, p.admission = withoutDryRuns{p.source}, &admission.Chain{}
	p.propagation = sync.OnceValue(func() karmada.Propagation {
		bindings, err := p.source.Bindings(ctx, namespace)
		if err != nil {
			return nil
		}
		return karmada.NewPropagation(bindings)
	})
	return p
}

// whyUnknown gives the warnings for an object that has no snapshot to be placed on.
func (p *previewer) whyUnknown(object *kinds.Object) []problem.Warning {
	if p.propagation == nil {
		return []problem.Warning{placementUnknown(p.unknown)}
	}
	return p.propagation().Warnings(object.Kind.Group, object.Kind.Kind, object.Name())
}

// unplaced gives the preview of a change that has no snapshot to be placed on.
func (p *previewer) unplaced(tc *templateChange) Preview {
	answer := Preview{Impact: Impact{loss: Loss{MayEvict: tc.MayEvict()}}}
	if p.propagation != nil {
		answer.Summary = p.whyUnknown(tc.object.before)[0].Msg
		answer.Rollout = &Rollout{Outcome: simulate.Depends, DependsOn: []i18n.Text{i18n.T("the nodes of the Karmada members that run it")}}
	}
	return answer
}
