package findings

import (
	"context"

	autoscalingv1 "k8s.io/api/autoscaling/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"berth/internal/kinds"
	"berth/internal/source"
)

// A podAutoscaler is a HorizontalPodAutoscaler.
type podAutoscaler struct {
	// name is empty if the caller may not list it.
	name     string
	min, max int
}

// autoscaler gives the one that scales the subject, or nil.
func (s *subject) autoscaler(ctx context.Context) *podAutoscaler {
	if len(s.Object.Templates) > 1 || s.isDaemonSet() || s.isBatch() {
		return nil
	}
	return s.cluster.autoscalersIn(ctx, s.Workload.Namespace)[s.Workload.Owner]
}

func (c *cluster) autoscalersIn(ctx context.Context, namespace string) map[kinds.Owner]*podAutoscaler {
	return c.autoscalers.Get(namespace, func() map[kinds.Owner]*podAutoscaler {
		store := c.source.List(ctx, source.PodAutoscalers, namespace)
		if store == nil {
			c.lacksAutoscalers.Store(true)
		}
		byTarget := map[kinds.Owner]*podAutoscaler{}
		for _, stored := range source.Sorted[autoscalingv1.HorizontalPodAutoscaler](store, namespace) {
			one, target := &podAutoscaler{min: 1, max: int(stored.Spec.MaxReplicas)}, stored.Spec.ScaleTargetRef
			if stored.Spec.MinReplicas != nil {
				one.min = max(1, int(*stored.Spec.MinReplicas))
			}
			if c.source.MayList(ctx, source.PodAutoscalers.GroupResource(), namespace) {
				one.name = stored.Name
			}
			byTarget[kinds.Owner{Group: schema.FromAPIVersionAndKind(target.APIVersion, target.Kind).Group, Kind: target.Kind, Name: target.Name}] = one
		}
		return byTarget
	})
}
