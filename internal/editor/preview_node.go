package editor

import (
	"context"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime"

	"berth/internal/inventory"
	"berth/internal/k8s"
	"berth/internal/kinds"
	"berth/internal/placement"
	"berth/internal/problem"
)

func (p *preview) ofNode(ctx context.Context, tried func() (trial, error)) (*Outlook, error) {
	t, err := tried()
	if err != nil {
		return nil, err
	}
	outlook := &Outlook{Result: *t.Result}
	if !outlook.Changed {
		return outlook, nil
	}
	if !t.skipped.IsZero() {
		outlook.Warnings = append(outlook.Warnings, problem.Warning{Code: problem.DryRunSkipped, Msg: t.skipped})
	}
	change, err := nodeChange(outlook.Plan.Before, outlook.Stored)
	if err != nil {
		return nil, err
	}
	if pool := placement.PoolOf(change.Before, p.site.Declared); pool != "" {
		outlook.Warnings = append(outlook.Warnings, problem.Warn(problem.ManagedElsewhere,
			"This node comes from pool %s. When it is replaced, the new node will not have this edit; change the pool to make it last.", pool))
	}
	whole, err := p.surveyNode(ctx, change, outlook)
	if err != nil {
		outlook.Warnings = append(outlook.Warnings, placementUnknown(err))
	}
	if mayList, _ := p.cluster.Can(ctx, p.caller, k8s.Access{Verb: "list", Resource: "pods"}); whole && mayList {
		outlook.NeedsConfirmation = outlook.EvictedCount > 0
		return outlook, nil
	}
	// Otherwise only the write's own guard can say. It lists the node's pods live, which can take seconds.
	refusal := p.editor.guardNode(ctx, p.site, change)
	if outlook.NeedsConfirmation = problem.Is(refusal, problem.NeedsConfirmation); refusal != nil && !outlook.NeedsConfirmation {
		return nil, refusal
	}
	return outlook, nil
}

// surveyNode fills in the impact from the indexes, and reports whether they hold every pod and workload.
func (p *preview) surveyNode(ctx context.Context, change *placement.NodeChange, outlook *Outlook) (whole bool, err error) {
	ground, err := p.site.Ground(ctx, "")
	if err != nil {
		return false, err
	}
	var complete bool
	if change.Templates, complete, err = inventory.NewWorkloads(p.catalogue).Templates(ctx, p.site, true); err != nil {
		return false, err
	}
	facts := p.site.Facts(ctx, ground, "")
	if ground.MountsClaims(change.After.Name) {
		facts.Claim = p.site.Claims(ctx, "")
	}
	outlook.Impact = ground.NodeImpact(change, facts)
	outlook.Disclose(p.options.Limit, func(ref placement.Ref) bool { return p.site.MayName(ctx, ref) })
	outlook.Warnings = append(outlook.Warnings, outlook.AsWarnings()...)
	if whole = complete && !ground.SomePods; !whole {
		outlook.Warnings = append(outlook.Warnings, problem.Warn(problem.PlacementUnknown,
			"Berth cannot list all pods and workloads, so more may be evicted or stranded than is shown."))
	}
	return whole, nil
}

func nodeChange(before, after *kinds.Object) (*placement.NodeChange, error) {
	change := &placement.NodeChange{Before: &corev1.Node{}, After: &corev1.Node{}}
	for node, object := range map[*corev1.Node]*kinds.Object{change.Before: before, change.After: after} {
		if err := runtime.DefaultUnstructuredConverter.FromUnstructured(object.Content, node); err != nil {
			return nil, problem.From(err)
		}
	}
	return change, nil
}
