package editor

import (
	"context"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"berth/internal/i18n"
	"berth/internal/inventory"
	"berth/internal/k8s"
	"berth/internal/kinds"
	"berth/internal/placement"
	"berth/internal/problem"
)

// guardPods refuses a write that deletes pods outside a rollout's budget, or that may and cannot be
// checked with the caller's rights. It reads live, so no cache can be behind, and only where the
// edit could delete anything at all.
func (e *Editor) guardPods(ctx context.Context, cluster *k8s.Cluster, caller k8s.Caller, before, after *kinds.Object) error {
	switch {
	case before.Kind.Class == kinds.Node:
		change, err := nodeChange(before, after)
		if err != nil {
			return err
		}
		return e.guardNode(ctx, e.Site(cluster, caller), change)
	case before.Kind.Pods == kinds.PerNode:
		for _, name := range before.TemplateNames() {
			if err := guardDaemon(ctx, e.Site(cluster, caller), before, after, name); err != nil {
				return err
			}
		}
	}
	return nil
}

func (e *Editor) guardNode(ctx context.Context, site *inventory.Site, change *placement.NodeChange) (err error) {
	if change.Relabels() {
		var complete bool
		if change.Templates, complete, err = inventory.NewWorkloads(e.Catalogue).Templates(ctx, site, false); err != nil {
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
	err = site.ListPods(ctx, model, k8s.Collection{FieldSelector: "spec.nodeName=" + change.After.Name})
	if problem.Is(err, problem.Forbidden) {
		return unchecked(i18n.T("this can delete pods on the node at once, and you may not list pods to see which; send it with confirm=true to go ahead"))
	} else if err != nil {
		return err
	}
	impact := model.NodeImpact(change, placement.Facts{})
	impact.Disclose(DefaultLimit, func(placement.Ref) bool { return true })
	return refuseEvictions(impact.Evictions)
}

func guardDaemon(ctx context.Context, site *inventory.Site, before, after *kinds.Object, name string) error {
	pr, err := readProspect(before, after, name)
	if err != nil {
		return unchecked(i18n.T("this can delete pods at once, and the pod template cannot be read to check; send it with confirm=true to go ahead"))
	}
	if !placement.MayLoseNodes(pr.Before.Template, pr.After.Template) {
		return nil
	}
	model, own := placement.NewModel(), k8s.Collection{Namespace: pr.Namespace}
	if selector := before.Template(name).Selector(); selector != nil {
		own.LabelSelector = metav1.FormatLabelSelector(selector)
	}
	if err = site.ListPods(ctx, model, own); err == nil && len(model.Pods(&pr.Workload)) > 0 {
		err = site.ListNodes(ctx, model)
	}
	if problem.Is(err, problem.Forbidden) {
		return unchecked(i18n.T("this can delete the pods of some nodes at once, and you may not list nodes and pods to see which; send it with confirm=true to go ahead"))
	} else if err != nil {
		return err
	}
	facts := placement.Facts{Limit: DefaultLimit, SeesPods: func(string) bool { return true }}
	return refuseEvictions(model.DaemonImpact(&pr.Change, facts).Evictions)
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
