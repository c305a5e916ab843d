package editor

import (
	"context"
	"math"
	"slices"

	schedulingv1 "k8s.io/api/scheduling/v1"

	"berth/internal/kinds"
	"berth/internal/preview"
	"berth/internal/problem"
	"berth/internal/scheduling/simulate"
	"berth/internal/scheduling/state"
	"berth/internal/source"
	"berth/internal/source/live"
)

// This file tells, without a simulation, the changes that cannot need confirmation.

// idle reports whether a workload surely has no pod, and its new ones cannot preempt any.
func idle(ctx context.Context, src *live.Source, change preview.Change) bool {
	object := change.Before
	progress := object.Progress()
	if object.Kind.Class != kinds.Workload || progress.Current+progress.Ready > 0 {
		return false
	}
	cached := src.Cached()
	hasPods := func(t *kinds.Template) bool {
		workload := simulate.NewWorkload(object, t)
		return len(workload.Pods(cached)) > 0
	}
	switch {
	case cached != nil && slices.ContainsFunc(object.Templates, hasPods):
		return false
	case wantsNoPods(object):
		return true
	}
	return (cached != nil || progress.Reported && object.Observed()) && !mayPreempt(ctx, src, change.After, cached)
}

// unplaceable reports whether the caller may not see placement, so that there is no forecast to wait for. What a
// controller evicts is checked all the same.
func unplaceable(ctx context.Context, src *live.Source, object *kinds.Object) bool {
	return object.Kind.Class == kinds.Workload && !simulate.PinsPods(object.Kind) && problem.Is(src.NeedNodes(ctx), problem.Forbidden) &&
		!src.MayPlace(ctx, object.Namespace())
}

func wantsNoPods(object *kinds.Object) bool {
	return object.Kind.Class == kinds.Workload && !simulate.PinsPods(object.Kind) && object.Replicas() == 0 && object.Progress().Current == 0
}

// mayPreempt reports whether any pod may have a lower priority than a workload's. The snapshot may be nil.
func mayPreempt(ctx context.Context, src *live.Source, object *kinds.Object, cached *state.Snapshot) bool {
	classes := source.ByName[schedulingv1.PriorityClass](src.List(ctx, source.PriorityClasses, ""), "")
	var lowest, highest int32
	for _, class := range classes {
		if lowest = min(lowest, class.Value); class.GlobalDefault {
			highest = max(highest, class.Value)
		}
	}
	for _, slot := range object.Slots {
		if slot.Field != kinds.PriorityClassName && slot.Field != kinds.Priority || slot.Get(object.Content) == nil {
			continue
		}
		value := int32(math.MaxInt32) // its class may be newer than the cache
		if name, _ := slot.Get(object.Content).(string); classes[name] != nil {
			value = classes[name].Value
		}
		highest = max(highest, value)
	}
	if cached != nil {
		return cached.HasPodBelow(highest)
	}
	return classes == nil || lowest < highest
}

// harmless reports whether a change is to a node, and can evict nothing.
func harmless(change preview.Change) bool {
	if change.Before.Kind.Class != kinds.Node {
		return false
	}
	update, err := preview.ReadNodeChange(change.Before, change.After)
	return err == nil && !update.AddsNoExecute() && !update.Relabels()
}

// needsWhole reports whether some pods may be of an earlier template, against which only a whole object can be held.
func needsWhole(object *kinds.Object) bool {
	// The status counts no terminating pod, and Recreate waits for those.
	return (object.Progress().Current > 0 || object.Style() == kinds.Recreate && object.Replicas() > 0) && preview.NeedsRevisions(object)
}

// withoutPods spares a workload that wants no pods the watch of all others.
type withoutPods struct{ *live.Source }

func (s withoutPods) Snapshot(ctx context.Context, _ string) (*state.Snapshot, error) {
	snapshot, err := s.Nodes(ctx)
	if err == nil {
		snapshot.Objects.SomePods = true
	}
	return snapshot, err
}
