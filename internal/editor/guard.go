package editor

import (
	"context"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"berth/internal/i18n"
	"berth/internal/k8s"
	"berth/internal/kinds"
	"berth/internal/placement"
	"berth/internal/preview"
	"berth/internal/problem"
	"berth/internal/source/live"
)

// guardPods refuses a write that deletes pods outside a rollout's budget, or that may and cannot be
// checked with the caller's rights. It reads live, so no cache can be behind, and only where the
// edit could delete anything at all.
func guardPods(ctx context.Context, src *live.Source, before, after *kinds.Object) error {
	switch {
	case before.Kind.Class == kinds.Node:
		change, err := preview.ReadNodeChange(before, after)
		if err != nil {
			return err
		}
		return guardNode(ctx, src, change)
	case before.Kind.Pods == kinds.PerNode:
		changes, unreadable := preview.ReadChanges(before, after)
		for i, change := range changes {
			if err := guardDaemon(ctx, src, change, before.Templates[i].Selector()); err != nil {
				return err
			}
		}
		if unreadable != nil {
			return unchecked(i18n.T("this can delete pods at once, and the pod template cannot be read to check; send it with confirm=true to go ahead"))
		}
	}
	return nil
}

func guardNode(ctx context.Context, src *live.Source, change *placement.NodeChange) (err error) {
	if change.Relabels() {
		var complete bool
		if change.Templates, complete, err = src.Templates(ctx, false); err != nil {
			return err
		}
		if !complete {
			return unchecked(i18n.T("a change of labels can take DaemonSet pods off the node, and Berth may not list DaemonSets to check; send it with confirm=true to go ahead"))
		}
	}
	if !change.AddsNoExecute() && !change.DropsDaemons() {
		return nil
	}
	model := placement.NewModel()
	err = src.ListPods(ctx, model, k8s.Collection{FieldSelector: "spec.nodeName=" + change.After.Name})
	if problem.Is(err, problem.Forbidden) {
		return unchecked(i18n.T("this can delete pods on the node at once, and you may not list pods to see which; send it with confirm=true to go ahead"))
	} else if err != nil {
		return err
	}
	impact := model.NodeImpact(change, placement.Facts{})
	impact.Disclose(preview.DefaultLimit, func(placement.Ref) bool { return true })
	return refuseEvictions(impact.Evictions)
}

func guardDaemon(ctx context.Context, src *live.Source, change *placement.Change, selector *metav1.LabelSelector) (err error) {
	if !placement.MayLoseNodes(change.Before.Template, change.After.Template) {
		return nil
	}
	model, own := placement.NewModel(), k8s.Collection{Namespace: change.Namespace}
	if selector != nil {
		own.LabelSelector = metav1.FormatLabelSelector(selector)
	}
	if err = src.ListPods(ctx, model, own); err == nil && len(model.Pods(&change.Workload)) > 0 {
		err = src.ListNodes(ctx, model)
	}
	if problem.Is(err, problem.Forbidden) {
		return unchecked(i18n.T("this can delete the pods of some nodes at once, and you may not list nodes and pods to see which; send it with confirm=true to go ahead"))
	} else if err != nil {
		return err
	}
	facts := placement.Facts{Limit: preview.DefaultLimit, SeesPods: func(string) bool { return true }}
	return refuseEvictions(model.DaemonImpact(change, facts).Evictions)
}

// guardPolicy refuses a member that does not exist, whatever the options, and the unconfirmed loss of one.
func (w *write) guardPolicy(ctx context.Context) error {
	impact, err := w.editor.Source(w.cluster, w.caller).PolicyImpact(ctx, w.plan.Before, w.plan.After, preview.DefaultLimit)
	if err != nil {
		return err
	}
	w.plan.Warnings = append(w.plan.Warnings, impact.Warnings...)
	if !w.options.guards() {
		return nil
	}
	return impact.Refusal()
}

func refuseEvictions(evictions placement.Evictions) error {
	if evictions.EvictedCount == 0 {
		return nil
	}
	refusal := problem.New(problem.NeedsConfirmation, "this deletes running pods (%d), outside any rollout's budget; send it with confirm=true to go ahead", evictions.EvictedCount)
	refusal.Data = evictions
	return refusal
}

// unchecked has no data: an empty list would say that nothing is evicted.
func unchecked(why i18n.Text) error {
	return &problem.Error{Reason: problem.NeedsConfirmation, Msg: why}
}
