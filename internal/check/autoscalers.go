package check

import (
	"cmp"
	"context"

	"github.com/go-json-experiment/json"
	autoscalingv1 "k8s.io/api/autoscaling/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"berth/internal/manifest"
	"berth/internal/scheduling/state"
	"berth/internal/source"
)

// asPodAutoscaler gives for KEDA's ScaledObject the HorizontalPodAutoscaler that KEDA makes of it, and any other object as it is.
func asPodAutoscaler(object *manifest.Object) *manifest.Object {
	var scaled struct {
		Spec struct {
			Target   autoscalingv1.CrossVersionObjectReference `json:"scaleTargetRef"`
			Min      int32                                     `json:"minReplicaCount"`
			Max      int32                                     `json:"maxReplicaCount"`
			Advanced struct {
				Autoscaler struct {
					Name string `json:"name"`
				} `json:"horizontalPodAutoscalerConfig"`
			} `json:"advanced"`
		} `json:"spec"`
	}
	if object.GroupKind().String() != "ScaledObject.keda.sh" || object.Decode(&scaled) != nil {
		return object
	}
	spec, made := &scaled.Spec, *object
	made.GroupVersionKind = autoscalingv1.SchemeGroupVersion.WithKind("HorizontalPodAutoscaler")
	made.Name = cmp.Or(spec.Advanced.Autoscaler.Name, "keda-hpa-"+object.Name)
	spec.Target.APIVersion, spec.Target.Kind = cmp.Or(spec.Target.APIVersion, "apps/v1"), cmp.Or(spec.Target.Kind, "Deployment")
	made.JSON, _ = json.Marshal(map[string]any{ // plain values
		"metadata": map[string]any{"name": made.Name},
		"spec":     map[string]any{"scaleTargetRef": spec.Target, "minReplicas": max(spec.Min, 1), "maxReplicas": cmp.Or(spec.Max, 100)},
	})
	return &made
}

// A replicaRange is the fewest and the most pods that an autoscaler allows.
type replicaRange struct{ min, max int64 }

func targetOf(hpa *autoscalingv1.HorizontalPodAutoscaler) state.Ref {
	target := hpa.Spec.ScaleTargetRef
	return state.Ref{Group: schema.FromAPIVersionAndKind(target.APIVersion, target.Kind).Group, Kind: target.Kind, Namespace: hpa.Namespace, Name: target.Name}
}

// replicaRanges gives those of some namespaces, by the workload that each is for.
func replicaRanges(ctx context.Context, src source.Source, namespaces []string) map[state.Ref]replicaRange {
	ranges := map[state.Ref]replicaRange{}
	for _, namespace := range namespaces {
		for _, hpa := range source.Sorted[autoscalingv1.HorizontalPodAutoscaler](src.List(ctx, source.PodAutoscalers, namespace), namespace) {
			ranges[targetOf(hpa)] = replicaRange{int64(*cmp.Or(hpa.Spec.MinReplicas, new(int32(1)))), int64(hpa.Spec.MaxReplicas)}
		}
	}
	return ranges
}

// hold scales an object into the range, as its autoscaler would at once. That leaves one alone that has been scaled to zero.
func (r replicaRange) hold(content map[string]any) {
	spec, _ := content["spec"].(map[string]any)
	replicas, stated := spec["replicas"].(int64)
	if !stated {
		replicas = 1
	}
	if held := min(max(replicas, r.min), r.max); spec != nil && r.max > 0 && replicas > 0 && held != replicas {
		spec["replicas"] = held
	}
}
