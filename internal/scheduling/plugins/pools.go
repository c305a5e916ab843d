package plugins

import (
	"math"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"berth/internal/scheduling/provision"
	"berth/internal/scheduling/state"
)

// NodeSelectors gives what the labels of a node yet to be made must meet for the pod, as pods stand now.
func (f *Framework) NodeSelectors() []corev1.NodeSelector { return f.selectorsBut("") }

// LastingSelectors leaves out the domains that a spread closes for the moment.
func (f *Framework) LastingSelectors() []corev1.NodeSelector {
	selectors := f.selectorsBut(PodTopologySpread)
	for _, c := range f.cycle.pod.Spec.TopologySpreadConstraints {
		if c.WhenUnsatisfiable == corev1.DoNotSchedule {
			selectors = append(selectors, state.AllOf(state.Exists(c.TopologyKey)))
		}
	}
	return selectors
}

func (f *Framework) selectorsBut(plugin string) (selectors []corev1.NodeSelector) {
	for _, one := range slices.Concat(f.static, f.dynamic) {
		if byLabel, ok := one.filter.(labelFilter); ok && one.plugin != plugin {
			selectors = append(selectors, byLabel.nodeSelectors()...)
		}
	}
	return selectors
}

// Spreading gives the topology keys, other than the host name, over which such pods must spread, and how many one new node may take.
func (f *Framework) Spreading() (keys []string, perNode int) {
	pod := f.cycle.pod
	if perNode = math.MaxInt; len(pod.HostPorts()) > 0 {
		perNode = 1
	}
	for _, term := range pod.AntiAffinity {
		if f.cycle.snapshot.TermMatches(term, pod.Namespace, pod.PodClass) {
			keys, perNode = append(keys, term.TopologyKey), 1
		}
	}
	for _, c := range pod.Spec.TopologySpreadConstraints {
		if c.WhenUnsatisfiable != corev1.DoNotSchedule {
			continue
		}
		if keys = append(keys, c.TopologyKey); c.TopologyKey == corev1.LabelHostname {
			perNode = min(perNode, max(1, int(c.MaxSkew)))
		}
	}
	return slices.DeleteFunc(keys, func(key string) bool { return key == corev1.LabelHostname }), perNode
}

// Pools lists the pools that could add a node for the pod, as pods stand now, if it had these tolerations.
func (f *Framework) Pools(tolerations []corev1.Toleration) (serving []state.Pool) {
	snapshot, pod := f.cycle.snapshot, f.cycle.pod
	if len(snapshot.Objects.Pools) == 0 || pod.Node != "" {
		return nil
	}
	selectors := f.NodeSelectors()
	for i := range snapshot.Objects.Pools {
		if pool := &snapshot.Objects.Pools[i]; pool.Serves(tolerations) && f.cycle.prepared(pool).Offer(selectors, pod.Requests) != nil {
			serving = append(serving, *pool)
		}
	}
	return serving
}

// prepared reads a pool's nodes once for all frameworks. No offer of it may be charged.
func (h *Handle) prepared(pool *state.Pool) *provision.Pool {
	return memo(&h.pools, pool, func(*state.Pool) *provision.Pool { return provision.NewPool(h.snapshot, pool) })
}

// PoolServes reports whether a pool could add a node whose taints are tolerated, and that matches every selector.
func PoolServes(snapshot *state.Snapshot, pool *state.Pool, tolerations []corev1.Toleration, selectors []corev1.NodeSelector) bool {
	return pool.Serves(tolerations) && provision.NewPool(snapshot, pool).Offer(selectors, nil) != nil
}
