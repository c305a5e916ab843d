package simulate

import (
	"context"
	"slices"

	"github.com/duke-git/lancet/v2/slice"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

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
	// nodes is what its rules and volumes allow, and selectors what they ask of a pool's node.
	nodes     state.Bitset
	selectors []corev1.NodeSelector
}

// NewIdleWorkloads leaves out the templates of DaemonSets, and those that have no node as it is.
func NewIdleWorkloads(ctx context.Context, snapshot *state.Snapshot, templates []Template) *IdleWorkloads {
	idle, handle := &IdleWorkloads{snapshot, map[int][]idleTemplate{}}, plugins.NewHandle(snapshot)
	for i := range templates {
		t := &templates[i]
		if t.Controller.PinsPods() {
			continue
		}
		next := t.nextPod(snapshot)
		f, err := handle.NewFramework(ctx, next, false)
		if err != nil {
			break
		}
		nodes := f.EligibleSet()
		if next.HasClaims() {
			nodes = slices.Clone(nodes)
			nodes.And(f.Volumes().Allowed())
		}
		if first := nodes.Next(0); first >= 0 {
			idle.bySlot[first] = append(idle.bySlot[first], idleTemplate{t, nodes, f.NodeSelectors()})
		}
	}
	return idle
}

// Claims names those that the template's first pod mounts.
func (t *Template) Claims() (names []string) {
	for _, volume := range t.Spec.Volumes {
		if claim := volume.PersistentVolumeClaim; claim != nil {
			names = append(names, claim.ClaimName)
		}
	}
	for _, template := range t.ClaimTemplates {
		names = append(names, t.ordinalClaim(template.Name, t.firstOrdinal))
	}
	return names
}

// nextPod has only what ties the template's next pod to some nodes for good: its rules for nodes, and its bound volumes.
func (t *Template) nextPod(snapshot *state.Snapshot) *state.Pod {
	spec := t.Controller.podSpec(t.Spec)
	next := &corev1.Pod{ObjectMeta: metav1.ObjectMeta{Namespace: t.Namespace}, Spec: corev1.PodSpec{
		NodeName: spec.NodeName, NodeSelector: spec.NodeSelector, Tolerations: spec.Tolerations,
		Affinity: &corev1.Affinity{NodeAffinity: &corev1.NodeAffinity{RequiredDuringSchedulingIgnoredDuringExecution: state.RequiredNodes(spec)}},
	}}
	for _, name := range t.Claims() {
		if snapshot.Objects.Claim == nil {
			break
		}
		if claim, found := snapshot.Objects.Claim(t.Namespace, name); found && (claim.NodeAffinity != nil || len(claim.Zones) > 0) {
			next.Spec.Volumes = append(next.Spec.Volumes, corev1.Volume{
				Name: name, VolumeSource: corev1.VolumeSource{PersistentVolumeClaim: &corev1.PersistentVolumeClaimVolumeSource{ClaimName: name}},
			})
		}
	}
	return state.NewPod(next)
}

// Stranded gives those whose rules and volumes allow only these nodes, and none that a pool could add. elsewhere, if set, limits the pools' nodes.
func (idle *IdleWorkloads) Stranded(nodes []*state.NodeInfo, elsewhere *corev1.NodeSelector) (stranded []state.Ref) {
	gone := idle.snapshot.NodeSet(nodes...)
	var limits []corev1.NodeSelector
	if elsewhere != nil {
		limits = append(limits, *elsewhere)
	}
	for _, n := range nodes {
		for _, t := range idle.bySlot[n.Slot] {
			if t.nodes.Without(gone).Empty() && !hasPool(idle.snapshot, t.Controller.podSpec(t.Spec), slices.Concat(t.selectors, limits)) {
				stranded = append(stranded, t.Ref())
			}
		}
	}
	return slice.Unique(stranded)
}

// hasPool reports whether an autoscaler could add a node that a pod tolerates, and that matches every selector.
func hasPool(snapshot *state.Snapshot, spec *corev1.PodSpec, selectors []corev1.NodeSelector) bool {
	return spec.NodeName == "" && slices.ContainsFunc(snapshot.Objects.Pools, func(pool state.Pool) bool {
		return plugins.PoolServes(snapshot, &pool, spec.Tolerations, selectors)
	})
}
