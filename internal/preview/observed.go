package preview

import (
	"context"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"

	"berth/internal/i18n"
	"berth/internal/kinds"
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

// observations lists, newest first, what the cluster says of a workload's pending pods, of pods that it failed to
// create, and of a rollout past its deadline. It holds only what the caller may read with kubectl.
func observations(ctx context.Context, src source.Source, object *kinds.Object, w *simulate.Workload, pods []*state.Pod) []Observation {
	pending := map[string]bool{}
	var all []Observation
	for _, failure := range object.Failures() {
		all = append(all, Observation{failure.Reason, failure.Message, w.Kind, w.Name, failure.Since})
	}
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

// quoteCluster is the summary where Berth has no forecast to give. It is zero if the cluster has said nothing.
func quoteCluster(observed []Observation) i18n.Text {
	if at := slices.IndexFunc(observed, func(o Observation) bool { return o.Reason == failedScheduling }); at >= 0 {
		return i18n.T("Pod %s is pending, and the scheduler says: %s", observed[at].Name, observed[at].Msg)
	} else if len(observed) > 0 {
		return i18n.T("The cluster says: %s", observed[0].Msg)
	}
	return i18n.Text{}
}

func lastSeen(event *corev1.Event) time.Time {
	times := []time.Time{event.CreationTimestamp.Time, event.LastTimestamp.Time, event.EventTime.Time}
	if event.Series != nil {
		times = append(times, event.Series.LastObservedTime.Time)
	}
	return slices.MaxFunc(times, time.Time.Compare).UTC()
}
