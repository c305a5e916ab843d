package simulate

import (
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"berth/internal/kinds"
	"berth/internal/scheduling/state"
)

const defaultBackoffLimit = 6

// ReadController reads from an object how its deleted pods are made again.
func ReadController(object *kinds.Object) *state.Controller {
	progress := object.Progress()
	c := &state.Controller{
		Known: object.KnowsController() && object.Kind.Pods != kinds.OnDemand, Scale: progress.Replicas,
		Rolling: progress.Reported && !progress.Done && progress.Updated < progress.Current && (progress.Style == kinds.Rolling || progress.Style == kinds.Recreate),
	}
	content := &unstructured.Unstructured{Object: object.Content}
	c.Version, c.Owner = content.GroupVersionKind().Version, state.OwnerOf(content)
	if len(object.Templates) == 1 {
		c.NodeName, _ = object.Value(object.Templates[0].Name, kinds.NodeName).(string)
	}
	if object.Kind.Pods == kinds.Ordinal && len(object.Templates) > 0 {
		w := NewWorkload(object, object.Templates[0])
		c.Ordered, c.FirstOrdinal = w.ordered, w.firstOrdinal
	}
	if object.Kind.BuiltIn && object.Kind.Kind == "Job" {
		c.Retries, c.Known = retriesOfJob(object.Content)
	}
	return c
}

// retriesOfJob gives nil where a lost pod does not count as a failure. known is false where other rules decide.
func retriesOfJob(job map[string]any) (retries *int, known bool) {
	if rules, _, _ := unstructured.NestedSlice(job, "spec", "podFailurePolicy", "rules"); len(rules) > 0 {
		first, _ := rules[0].(map[string]any)
		conditions, _ := first["onPodConditions"].([]any)
		for _, condition := range conditions {
			if fields, _ := condition.(map[string]any); fields["type"] == string(corev1.DisruptionTarget) && first["action"] == "Ignore" {
				return nil, true
			}
		}
		return nil, false
	}
	if _, perIndex, _ := unstructured.NestedInt64(job, "spec", "backoffLimitPerIndex"); perIndex {
		return nil, false
	}
	limit, set, _ := unstructured.NestedInt64(job, "spec", "backoffLimit")
	if !set {
		limit = defaultBackoffLimit
	}
	failed, _, _ := unstructured.NestedInt64(job, "status", "failed")
	return new(int(max(0, limit-failed))), true
}
