package editor

import (
	"context"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"berth/internal/i18n"
	"berth/internal/k8s"
	"berth/internal/kinds"
	"berth/internal/preview"
	"berth/internal/problem"
	"berth/internal/scheduling/simulate"
	"berth/internal/scheduling/state"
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
	case simulate.PinsPods(before.Kind):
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

func guardNode(ctx context.Context, src *live.Source, change *simulate.NodeUpdate) (err error) {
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
	snapshot := state.NewSnapshot()
	err = src.ListPods(ctx, snapshot, k8s.Collection{FieldSelector: "spec.nodeName=" + change.After.Name})
	if problem.Is(err, problem.Forbidden) {
		return unchecked(i18n.T("this can delete pods on the node at once, and you may not list pods to see which; send it with confirm=true to go ahead"))
	} else if err != nil {
		return err
	}
	impact, err := change.Impact(ctx, snapshot)
	if err != nil {
		return err
	}
	return refuseEvictions(impact.Evicted)
}

func guardDaemon(ctx context.Context, src *live.Source, change *simulate.Update, selector *metav1.LabelSelector) (err error) {
	if !change.MayEvict() {
		return nil
	}
	snapshot, own := state.NewSnapshot(), k8s.Collection{Namespace: change.Namespace}
	if selector != nil {
		own.LabelSelector = metav1.FormatLabelSelector(selector)
	}
	if err = src.ListPods(ctx, snapshot, own); err == nil && len(change.Pods(snapshot)) > 0 {
		err = src.ListNodes(ctx, snapshot)
	}
	if problem.Is(err, problem.Forbidden) {
		return unchecked(i18n.T("this can delete the pods of some nodes at once, and you may not list nodes and pods to see which; send it with confirm=true to go ahead"))
	} else if err != nil {
		return err
	}
	evicted, err := change.Evictions(ctx, snapshot)
	if err != nil {
		return err
	}
	return refuseEvictions(evicted)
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

func refuseEvictions(evicted []simulate.Eviction) error {
	if len(evicted) == 0 {
		return nil
	}
	// The caller has just listed these pods.
	evictions := preview.Disclose(simulate.Impact{Evicted: evicted}, preview.DefaultLimit, func(state.Ref) bool { return true }).Evictions
	refusal := problem.New(problem.NeedsConfirmation, "this deletes running pods (%d), outside any rollout's budget; send it with confirm=true to go ahead", evictions.EvictedCount)
	refusal.Data = evictions
	return refusal
}

// unchecked has no data: an empty list would say that nothing is evicted.
func unchecked(why i18n.Text) error {
	return &problem.Error{Reason: problem.NeedsConfirmation, Msg: why}
}
