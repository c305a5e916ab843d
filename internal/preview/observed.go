package preview

import (
	"context"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"

	"berth/internal/placement"
	"berth/internal/source"
)

const (
	failedCreate    = "FailedCreate"
	maxObservations = 20
)

// observations lists, newest first, what the cluster says of a workload's pending pods and of pods that
// it failed to create. It holds only what the caller may read.
func observations(ctx context.Context, src source.Source, w *placement.Workload, pods []*placement.Pod) []placement.Observation {
	pending := map[string]bool{}
	var all []placement.Observation
	if src.MayList(ctx, source.Pods.GroupResource(), w.Namespace) {
		for _, pod := range pods {
			// Events expire, and the pod's own condition does not.
			if pending[pod.Name] = pod.Pending(); pod.Excuse() != nil {
				all = append(all, *pod.Excuse())
			}
		}
	}
	for _, event := range src.Events(ctx, w.Namespace) {
		about := event.InvolvedObject
		if about.Kind == "Pod" && pending[about.Name] || event.Reason == failedCreate && makesPodsFor(about, w) {
			all = append(all, placement.Observation{Reason: event.Reason, Msg: event.Message, Kind: about.Kind, Name: about.Name, Time: lastSeen(event)})
		}
	}
	slices.SortStableFunc(all, func(a, b placement.Observation) int { return b.Time.Compare(a.Time) })
	said := map[string]bool{}
	all = slices.DeleteFunc(all, func(o placement.Observation) bool {
		repeated := said[o.Msg]
		said[o.Msg] = true
		return repeated
	})
	return all[:min(len(all), maxObservations)]
}

// makesPodsFor recognises the workload itself, and the ReplicaSets and Jobs that it names after itself.
func makesPodsFor(about corev1.ObjectReference, w *placement.Workload) bool {
	if about.Kind == w.Kind {
		return about.Name == w.Name
	}
	suffix, found := strings.CutPrefix(about.Name, w.Name+"-")
	makes := about.Kind == "ReplicaSet" && (w.Kind == "Deployment" || w.Kind == "Rollout") || about.Kind == "Job" && w.Kind == "CronJob"
	return makes && found && !strings.Contains(suffix, "-")
}

func lastSeen(event *corev1.Event) time.Time {
	times := []time.Time{event.CreationTimestamp.Time, event.LastTimestamp.Time, event.EventTime.Time}
	if event.Series != nil {
		times = append(times, event.Series.LastObservedTime.Time)
	}
	return slices.MaxFunc(times, time.Time.Compare).UTC()
}
