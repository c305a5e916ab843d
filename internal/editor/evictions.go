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

// evictions is the pods that a change deletes outside a rollout's budget, or why that cannot be checked.
type evictions struct {
	pods      []simulate.Eviction
	unchecked i18n.Text
}

// listEvictions reads pods from the API server as the caller, and only where the change could delete any at all.
func listEvictions(ctx context.Context, src *live.Source, before, after *kinds.Object) (all evictions, err error) {
	switch {
	case before.Kind.Class == kinds.Node:
		change, err := preview.ReadNodeChange(before, after)
		if err != nil {
			return all, err
		}
		return evictionsFromNode(ctx, src, change)
	case simulate.PinsPods(before.Kind):
		changes, unreadable := preview.ReadChanges(before, after)
		for i, change := range changes {
			found, err := evictionsOfDaemon(ctx, src, change, before.Templates[i].Selector())
			if err != nil || !found.unchecked.IsZero() {
				return found, err
			}
			all.pods = append(all.pods, found.pods...)
		}
		if unreadable != nil {
			all.unchecked = i18n.T("this can delete pods at once, and the pod template cannot be read to check")
		}
	}
	return all, nil
}

func evictionsFromNode(ctx context.Context, src *live.Source, change *simulate.NodeUpdate) (none evictions, err error) {
	if change.Relabels() {
		var complete bool
		if change.Templates, complete, err = src.Templates(ctx, false); err != nil {
			return none, err
		}
		if !complete {
			return evictions{unchecked: i18n.T("a change of labels can take DaemonSet pods off the node, and Berth may not list DaemonSets to check")}, nil
		}
	}
	if !change.AddsNoExecute() && !change.DropsDaemons() {
		return none, nil
	}
	snapshot := state.NewSnapshot()
	err = src.ListPods(ctx, snapshot, k8s.Collection{FieldSelector: "spec.nodeName=" + change.After.Name})
	if problem.Is(err, problem.Forbidden) {
		return evictions{unchecked: i18n.T("this can delete pods on the node at once, and you may not list pods to see which")}, nil
	} else if err != nil {
		return none, err
	}
	impact, err := change.Impact(ctx, snapshot)
	return evictions{pods: impact.Evicted}, err
}

func evictionsOfDaemon(ctx context.Context, src *live.Source, change *simulate.Update, selector *metav1.LabelSelector) (none evictions, err error) {
	if !change.MayEvict() {
		return none, nil
	}
	snapshot, own := state.NewSnapshot(), k8s.Collection{Namespace: change.Namespace}
	if selector != nil {
		own.LabelSelector = metav1.FormatLabelSelector(selector)
	}
	if err = src.ListPods(ctx, snapshot, own); err == nil && len(change.Pods(snapshot)) > 0 {
		err = listNodes(ctx, src, change.Namespace, snapshot)
	}
	if problem.Is(err, problem.Forbidden) {
		return evictions{unchecked: i18n.T("this can delete the pods of some nodes at once, and you may not list nodes and pods to see which")}, nil
	} else if err != nil {
		return none, err
	}
	evicted, err := change.Evictions(ctx, snapshot)
	return evictions{pods: evicted}, err
}

// listNodes takes the watched nodes for a caller who may get placements, and not list nodes.
func listNodes(ctx context.Context, src *live.Source, namespace string, into *state.Snapshot) error {
	if err := src.ListNodes(ctx, into); !problem.Is(err, problem.Forbidden) {
		return err
	}
	watched, err := src.Placements(ctx, namespace)
	if err != nil {
		return err
	}
	for _, n := range watched.Nodes() {
		into.SetNode(n.Node)
	}
	return nil
}
