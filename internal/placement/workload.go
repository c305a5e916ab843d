package placement

import (
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/labels"

	"berth/internal/kinds"
)

// A Workload is one pod template of an object, or a single Pod, and how its controller makes pods.
type Workload struct {
	Owner
	Namespace string
	Pods      kinds.PodModel
	// Selector finds its pods where their owner does not: a custom controller may own them through others.
	Selector labels.Selector
	// RevisionLabel is the label in which the controller names a pod's version of the template, if any.
	RevisionLabel string
	// ClaimTemplates names the claims that each ordinal has one of.
	ClaimTemplates []string
	FirstOrdinal   int
	// InOrder is true where the controller does nothing more until each pod so far is ready.
	InOrder bool
	// uses tells which of its pods are made from this template, where their labels do not.
	uses func(podName string) bool
}

// NewWorkload reads one template of an object.
func NewWorkload(object *kinds.Object, template *kinds.Template) Workload {
	kind := object.Kind
	w := Workload{
		Owner:     Owner{kind.Group, kind.Kind, object.Name()},
		Namespace: object.Namespace(), Pods: kind.Pods, RevisionLabel: kind.HashLabel,
	}
	if selector := template.Selector(); selector != nil && !kind.BuiltIn {
		w.Selector = parseSelector(selector)
	}
	switch kind.Pods {
	case kinds.Ordinal:
		w.readOrdinals(object.Content)
	case kinds.Instances:
		w.uses = func(pod string) bool { return object.InstanceTemplate(ordinalOf(pod)) == template.Name }
	case kinds.Replicated, kinds.PerNode, kinds.OnDemand:
	}
	return w
}

func (w *Workload) readOrdinals(content map[string]any) {
	first, _, _ := unstructured.NestedInt64(content, "spec", "ordinals", "start")
	policy, _, _ := unstructured.NestedString(content, "spec", "podManagementPolicy")
	w.FirstOrdinal, w.InOrder = int(first), policy == "OrderedReady" || policy == "" && w.Kind == "StatefulSet"
	claims, _ := kinds.ParsePath("spec.volumeClaimTemplates").Get(content).([]any)
	for _, claim := range claims {
		if name, ok := kinds.ParsePath("metadata.name").Get(claim).(string); ok {
			w.ClaimTemplates = append(w.ClaimTemplates, name)
		}
	}
}

func ordinalOf(podName string) string { return podName[strings.LastIndexByte(podName, '-')+1:] }

func (w *Workload) isPod() bool { return w.Group == "" && w.Kind == "Pod" }

// A Side is a workload before, or after, a change.
type Side struct {
	// Pod is what the scheduler would be given.
	Pod *Pod
	// Template is the pod spec as written.
	Template *corev1.PodSpec
	// Replicas is ignored for a workload that runs a pod on each node.
	Replicas int
	Style    kinds.Style
	// Budget gives the rollout's allowance for so many pods in all.
	Budget func(total int) kinds.Budget
}

// A Change is what a preview is asked about.
type Change struct {
	Workload
	Before, After Side
	// Edited is false where the present is to be explained.
	Edited bool
	// Restarts is true if the change starts a rollout.
	Restarts bool
	// Refused is true if the cluster would refuse to create the changed pod.
	Refused bool
}

// Pods lists a workload's unfinished pods, the newest first.
func (m *Model) Pods(w *Workload) []*Pod {
	m.mu.RLock()
	defer m.mu.RUnlock()
	return m.podsOf(w)
}

func (m *Model) podsOf(w *Workload) []*Pod {
	ns := m.namespace(w.Namespace)
	if p := ns.pods[w.Name]; w.isPod() && p != nil {
		return []*Pod{p}
	}
	cohorts := slices.Values(ns.byOwner[w.Owner])
	if w.Selector != nil {
		cohorts = ns.matching(w.Selector)
	}
	var own []*Pod
	for c := range cohorts {
		own = append(own, c.pods...)
	}
	if w.uses != nil {
		own = slices.DeleteFunc(own, func(p *Pod) bool { return !w.uses(p.Name) })
	}
	slices.SortFunc(own, func(a, b *Pod) int {
		if a.created != b.created {
			return int(b.created - a.created)
		}
		return strings.Compare(a.Name, b.Name)
	})
	return own
}
