package simulate

import (
	"context"
	"slices"

	"github.com/duke-git/lancet/v2/slice"
	corev1 "k8s.io/api/core/v1"

	"berth/internal/scheduling/plugins"
	"berth/internal/scheduling/state"
)

// IdleWorkloads are those that no pod speaks for, such as a CronJob between its runs. It is safe for concurrent use.
type IdleWorkloads struct {
	snapshot *state.Snapshot
	// bySlot has each template under the first node that it may use, so that a set of nodes meets only those it could strand.
	bySlot map[int][]idleTemplate
}

type idleTemplate struct {
	*Template
	eligible state.Bitset
}

// NewIdleWorkloads leaves out the templates of DaemonSets, and those that have no node as it is.
func NewIdleWorkloads(ctx context.Context, snapshot *state.Snapshot, templates []Template) *IdleWorkloads {
	idle, handle := &IdleWorkloads{snapshot, map[int][]idleTemplate{}}, plugins.NewHandle(snapshot)
	for i := range templates {
		t := &templates[i]
		if t.Controller.PinsPods() {
			continue
		}
		spec := t.Controller.podSpec(t.Spec)
		f, err := handle.NewFramework(ctx, state.NewPod(&corev1.Pod{Spec: corev1.PodSpec{
			NodeName: spec.NodeName, NodeSelector: spec.NodeSelector, Tolerations: spec.Tolerations,
			Affinity: &corev1.Affinity{NodeAffinity: &corev1.NodeAffinity{RequiredDuringSchedulingIgnoredDuringExecution: state.RequiredNodes(spec)}},
		}}), false)
		if err != nil {
			break
		}
		if first := f.EligibleSet().Next(0); first >= 0 {
			idle.bySlot[first] = append(idle.bySlot[first], idleTemplate{t, f.EligibleSet()})
		}
	}
	return idle
}

// Stranded gives those whose rules allow only these nodes, and none that a pool could add. elsewhere, if set, limits the pools' nodes.
func (idle *IdleWorkloads) Stranded(nodes []*state.NodeInfo, elsewhere *corev1.NodeSelector) (stranded []state.Ref) {
	gone := idle.snapshot.NodeSet(nodes...)
	for _, n := range nodes {
		for _, t := range idle.bySlot[n.Slot] {
			if t.eligible.Without(gone).Empty() && !hasPool(idle.snapshot, t.Controller.podSpec(t.Spec), elsewhere) {
				stranded = append(stranded, t.Ref())
			}
		}
	}
	return slice.Unique(stranded)
}

// hasPool reports whether an autoscaler could add a node that a pod's rules allow.
func hasPool(snapshot *state.Snapshot, spec *corev1.PodSpec, elsewhere *corev1.NodeSelector) bool {
	selectors := state.NodeSelectors(spec)
	if elsewhere != nil {
		selectors = append(selectors, *elsewhere)
	}
	return spec.NodeName == "" && slices.ContainsFunc(snapshot.Objects.Pools, func(pool state.Pool) bool {
		return plugins.PoolServes(snapshot, &pool, spec.Tolerations, selectors)
	})
}
