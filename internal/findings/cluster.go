package findings

import (
	"context"
	"slices"
	"sync/atomic"

	autoscalingv1 "k8s.io/api/autoscaling/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"berth/internal/async"
	"berth/internal/kinds"
	"berth/internal/preview"
	"berth/internal/scheduling/state"
	"berth/internal/source"
)

// A cluster holds what the workloads of one examination have in common. It is safe for concurrent use.
type cluster struct {
	source source.Source
	survey *preview.Survey

	nodes       async.Memo[struct{}, *nodeSummary]
	labels      async.Memo[string, *unknownRequirement]
	budgets     async.Memo[[2]string, budgetCounts]
	byNamespace async.Memo[string, map[kinds.Owner]*podAutoscaler]
	// These are set once some could not be read.
	lacksBudgets, lacksAutoscalers atomic.Bool
}

// A nodeSummary is what rules ask of all the nodes together.
type nodeSummary struct {
	// workers counts the nodes that are not kept for the control plane, and zones their zones.
	workers, zones int
	zoneKey        string
	// taints has each that a node has, and then those that only a pool gives its nodes.
	taints  []corev1.Taint
	onNodes int
}

// nodeTaints may be named to whoever has a snapshot, which those of a pool may not.
func (n *nodeSummary) nodeTaints() []corev1.Taint { return n.taints[:n.onNodes] }

func (s *subject) nodeSummary() *nodeSummary {
	return s.cluster.nodes.Get(struct{}{}, func() *nodeSummary { return summarizeNodes(s.Snapshot) })
}

func summarizeNodes(snapshot *state.Snapshot) *nodeSummary {
	summary := &nodeSummary{zoneKey: corev1.LabelTopologyZone}
	if snapshot.CountLabelled(summary.zoneKey) == 0 {
		summary.zoneKey = corev1.LabelFailureDomainBetaZone
	}
	zones, seen := map[string]bool{}, map[corev1.Taint]bool{}
	note := func(taints []corev1.Taint) {
		for _, taint := range taints {
			if taint.TimeAdded = nil; !seen[taint] {
				seen[taint], summary.taints = true, append(summary.taints, taint)
			}
		}
	}
	for _, n := range snapshot.Nodes() {
		note(n.Object.Spec.Taints)
		if slices.ContainsFunc(n.Object.Spec.Taints, func(taint corev1.Taint) bool { return state.IsControlPlaneTaint(taint.Key) }) {
			continue
		}
		summary.workers++
		if zone, labelled := n.Object.Labels[summary.zoneKey]; labelled {
			zones[zone] = true
		}
	}
	summary.onNodes = len(summary.taints)
	for _, pool := range snapshot.Objects.Pools {
		note(slices.Concat(pool.Taints, pool.StartupTaints))
	}
	summary.zones = len(zones)
	return summary
}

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
	return c.byNamespace.Get(namespace, func() map[kinds.Owner]*podAutoscaler {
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
