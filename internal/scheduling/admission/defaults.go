package admission

import (
	"iter"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"
	resourcehelper "k8s.io/component-helpers/resource"

	"berth/internal/i18n"
	"berth/internal/scheduling/state"
)

// applyDefaults makes the changes that the API server makes to a Pod and not to a template.
func applyDefaults(pod *corev1.Pod) {
	for container := range containers(&pod.Spec) {
		fillIn(&container.Resources.Requests, container.Resources.Limits)
		for i := range container.Ports {
			if port := &container.Ports[i]; pod.Spec.HostNetwork && port.HostPort == 0 {
				port.HostPort = port.ContainerPort
			}
		}
	}
	whole := pod.Spec.Resources
	if whole == nil || len(whole.Limits) == 0 {
		return
	}
	for name, total := range resourcehelper.AggregateContainerRequests(pod, resourcehelper.PodResourcesOptions{}) {
		if name == corev1.ResourceCPU || name == corev1.ResourceMemory {
			fillIn(&whole.Requests, corev1.ResourceList{name: total})
		}
	}
	fillIn(&whole.Requests, whole.Limits)
}

func containers(spec *corev1.PodSpec) iter.Seq[*corev1.Container] {
	return func(yield func(*corev1.Container) bool) {
		for _, list := range [][]corev1.Container{spec.InitContainers, spec.Containers} {
			for i := range list {
				if !yield(&list[i]) {
					return
				}
			}
		}
	}
}

// fillIn copies the entries that a map lacks.
func fillIn[M ~map[K]V, K comparable, V any](into *M, from M) {
	for key, value := range from {
		if *into == nil {
			*into = M{}
		}
		if _, found := (*into)[key]; !found {
			(*into)[key] = value
		}
	}
}

// foldLabelKeys puts matchLabelKeys and mismatchLabelKeys into the selectors of pod affinity terms.
// The scheduler reads only the selectors.
func foldLabelKeys(pod *corev1.Pod) {
	fold := func(required []corev1.PodAffinityTerm, preferred []corev1.WeightedPodAffinityTerm) {
		var terms []*corev1.PodAffinityTerm
		for i := range required {
			terms = append(terms, &required[i])
		}
		for i := range preferred {
			terms = append(terms, &preferred[i].PodAffinityTerm)
		}
		for _, t := range terms {
			t.LabelSelector = state.WithLabelKeys(t.LabelSelector, t.MatchLabelKeys, t.MismatchLabelKeys, labels.Set(pod.Labels))
		}
	}
	if a := pod.Spec.Affinity; a != nil && a.PodAffinity != nil {
		fold(a.PodAffinity.RequiredDuringSchedulingIgnoredDuringExecution, a.PodAffinity.PreferredDuringSchedulingIgnoredDuringExecution)
	}
	if a := pod.Spec.Affinity; a != nil && a.PodAntiAffinity != nil {
		fold(a.PodAntiAffinity.RequiredDuringSchedulingIgnoredDuringExecution, a.PodAntiAffinity.PreferredDuringSchedulingIgnoredDuringExecution)
	}
}

// doubledSpreadKey finds what a template may hold and a Pod may not.
func doubledSpreadKey(pod *corev1.Pod) i18n.Text {
	for _, c := range pod.Spec.TopologySpreadConstraints {
		requirements, _ := state.ParseSelector(c.LabelSelector).Requirements()
		for _, r := range requirements {
			if _, labelled := pod.Labels[r.Key()]; labelled && slices.Contains(c.MatchLabelKeys, r.Key()) {
				return i18n.T("the spread over %s has %s both in its selector and in matchLabelKeys", c.TopologyKey, r.Key())
			}
		}
	}
	return i18n.Text{}
}
