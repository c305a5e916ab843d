package preview

import (
	"context"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"

	"berth/internal/scheduling/simulate"
	"berth/internal/scheduling/state"
	"berth/internal/source"
)

const (
	failedScheduling = "FailedScheduling"
	// FailedCreate is the reason of the event by which a controller says that it is refused pods.
	FailedCreate    = "FailedCreate"
	maxObservations = 20
)

// observations lists, newest first, what the cluster says of a workload's pending pods and of pods that
// it failed to create. It holds only what the caller may read.
func observations(ctx context.Context, src source.Source, w *simulate.Workload, pods []*state.Pod) []Observation {
	pending := map[string]bool{}
	var all []Observation
	if src.MayList(ctx, source.Pods.GroupResource(), w.Namespace) {
		for _, pod := range pods {
			// Events expire, and the pod's own condition does not.
			if pending[pod.Name] = pod.Pending(); pod.Unschedulable != nil {
				all = append(all, Observation{failedScheduling, pod.Unschedulable.Message, "Pod", pod.Name, pod.Unschedulable.Since})
			}
		}
	}
	for _, event := range src.Events(ctx, w.Namespace) {
		about := event.InvolvedObject
		if about.Kind == "Pod" && pending[about.Name] || event.Reason == FailedCreate && w.CreatesPodsThrough(about.Kind, about.Name) {
			all = append(all, Observation{Reason: event.Reason, Msg: event.Message, Kind: about.Kind, Name: about.Name, Time: lastSeen(event)})
		}
	}
	slices.SortStableFunc(all, func(a, b Observation) int { return b.Time.Compare(a.Time) })
	said := map[string]bool{}
	all = slices.DeleteFunc(all, func(o Observation) bool {
		repeated := said[o.Msg]
		said[o.Msg] = true
		return repeated
	})
	return all[:min(len(all), maxObservations)]
}

func lastSeen(event *corev1.Event) time.Time {
	times := []time.Time{event.CreationTimestamp.Time, event.LastTimestamp.Time, event.EventTime.Time}
	if event.Series != nil {
		times = append(times, event.Series.LastObservedTime.Time)
	}
	return slices.MaxFunc(times, time.Time.Compare).UTC()
}
