package preview

import (
	"context"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"berth/internal/scheduling/state"
	"berth/internal/source"
)

// ClusterFacts is what the successors of evicted pods meet, in whichever namespace.
type ClusterFacts struct {
	// Objects has every quota, and none of them may be named without asking.
	Objects state.Objects

	source   source.Source
	snapshot *state.Snapshot
	// limited has the namespaces with a quota, and read those whose unmade pods are among the objects.
	limited, read map[string]bool
}

// GatherClusterFacts reads what does not depend on the pods.
func GatherClusterFacts(ctx context.Context, src source.Source, snapshot *state.Snapshot) *ClusterFacts {
	known := &ClusterFacts{Objects: gatherFacts(ctx, src, snapshot, "").objects, source: src, snapshot: snapshot, limited: map[string]bool{}, read: map[string]bool{}}
	for _, stored := range source.AllSorted[corev1.ResourceQuota](src.List(ctx, source.Quotas, "")) {
		quota := state.NewQuota(stored, snapshot)
		quota.Hidden, known.limited[quota.Namespace] = true, true
		known.Objects.Quotas = append(known.Objects.Quotas, quota)
	}
	return known
}

// ReadStorage adds the claims and volumes, unless it has them.
func (known *ClusterFacts) ReadStorage(ctx context.Context) {
	if known.Objects.Claim == nil {
		known.Objects.Storage = source.StorageIn(ctx, known.source, "")
	}
}

// ReadFor adds what some pods need: their volumes, their controllers, and what those have yet to make.
func (known *ClusterFacts) ReadFor(ctx context.Context, pods []*state.Pod) {
	objects := &known.Objects
	if objects.Claim == nil && (slices.ContainsFunc(pods, (*state.Pod).HasClaims) || pendingWithClaims(known.snapshot, "") || known.mayPreemptClaims(pods)) {
		known.ReadStorage(ctx)
	}
	var classes []*state.PodClass
	seen := map[*state.PodClass]bool{}
	for _, p := range pods {
		if seen[p.PodClass] {
			continue
		}
		if seen[p.PodClass] = true; p.Owner.Kind != "" && !p.StaysOnNode() {
			classes = append(classes, p.PodClass)
		}
		// Any pod that goes leaves room in a quota, whether or not it is made again.
		if known.limited[p.Namespace] && !known.read[p.Namespace] {
			known.read[p.Namespace] = true
			objects.Unmade = append(objects.Unmade, source.UnmadeIn(ctx, known.source, p.Namespace)...)
		}
	}
	objects.Controller = source.Controllers(ctx, known.source, classes)
}

// mayPreemptClaims reports whether one of the pods outranks a pod that has volumes.
func (known *ClusterFacts) mayPreemptClaims(pods []*state.Pod) bool {
	if len(pods) == 0 {
		return false
	}
	highest := slices.MaxFunc(pods, func(a, b *state.Pod) int { return int(int64(a.Priority()) - int64(b.Priority())) }).Priority()
	for members := range known.snapshot.Classes() {
		if members.Class.Priority() < highest && members.Pods[0].HasClaims() {
			return true
		}
	}
	return false
}
