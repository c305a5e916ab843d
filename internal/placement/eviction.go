package placement

import (
	"cmp"
	"math"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"

	"berth/internal/i18n"
	"berth/internal/problem"
)

const never = math.MaxInt64

// evictsAfter is how many seconds a pod stays on a node with these taints. Each taint is answered by
// the first toleration that matches it, however long a later one would last.
func evictsAfter(tolerations []corev1.Toleration, taints []corev1.Taint) int64 {
	seconds := int64(never)
	for _, taint := range taints {
		if taint.Effect != corev1.TaintEffectNoExecute {
			continue
		}
		at := slices.IndexFunc(tolerations, func(t corev1.Toleration) bool { return tolerates([]corev1.Toleration{t}, &taint) })
		if at < 0 {
			return 0
		}
		if limit := tolerations[at].TolerationSeconds; limit != nil {
			seconds = min(seconds, max(*limit, 0))
		}
	}
	return seconds
}

// nodeRules is the part of a pod spec that looks at a node and not at its pods.
type nodeRules struct {
	spec    *corev1.PodSpec
	selects func(*corev1.Node) bool
}

func newNodeRules(spec *corev1.PodSpec) nodeRules { return nodeRules{spec, nodeMatcher(spec)} }

func (r nodeRules) allow(node *corev1.Node, placed bool) bool {
	h := &host{Node: &Node{api: node}, name: node.Name}
	return nodeNameFilter(r.spec.NodeName).passes(h) && (&taintFilter{r.spec.Tolerations, placed}).passes(h) && r.selects(node)
}

// keep reports whether the DaemonSet controller leaves a running pod on the node.
func (r nodeRules) keep(node *corev1.Node) bool { return r.allow(node, true) }

// admit reports whether a new pod may go to the node.
func (r nodeRules) admit(node *corev1.Node) bool {
	return r.allow(node, false) && (!node.Spec.Unschedulable || toleratesCordon(r.spec.Tolerations))
}

// MayLoseNodes reports whether a change to a DaemonSet's template could, on some cluster, delete
// running pods. If not, nothing needs to be looked up.
func MayLoseNodes(before, after *corev1.PodSpec) bool {
	lostToleration := slices.ContainsFunc(before.Tolerations, func(was corev1.Toleration) bool {
		evicts := was.Effect == "" || was.Effect == corev1.TaintEffectNoExecute
		return evicts && !slices.ContainsFunc(daemonSpec(after).Tolerations, func(is corev1.Toleration) bool { return is.MatchToleration(&was) })
	})
	newSelector := len(added(asRequirements(after.NodeSelector), asRequirements(before.NodeSelector), func(r requirement) any { return r })) > 0
	newAffinity := requiredNodes(after) != nil && !equality.Semantic.DeepEqual(requiredNodes(before), requiredNodes(after))
	return lostToleration || newSelector || newAffinity || after.NodeName != "" && after.NodeName != before.NodeName
}

// DaemonImpact lists the pods that a change to a DaemonSet's template deletes at once. It reads
// only the Template of each side.
func (m *Model) DaemonImpact(c *Change, facts Facts) Impact {
	m.mu.RLock()
	defer m.mu.RUnlock()
	return (&scene{m, facts}).daemonImpact(c, m.podsOf(&c.Workload))
}

func (s *scene) daemonImpact(c *Change, own []*Pod) Impact {
	before, after := newNodeRules(daemonSpec(c.Before.Template)), newNodeRules(daemonSpec(c.After.Template))
	var impact Impact
	for p, h := range s.bound(own) {
		if !p.terminating && before.keep(h.api) && !after.keep(h.api) {
			impact.Evicted = append(impact.Evicted, Eviction{Namespace: p.Namespace, Name: p.Name, Node: p.Node})
		}
	}
	impact.Disclose(s.Limit, func(r Ref) bool { return s.mayName(r.Namespace) })
	return impact
}

// Disclose counts an impact, then keeps the names that the caller may list, in order and up to a limit.
func (i *Impact) Disclose(limit int, mayList func(Ref) bool) {
	i.EvictedCount, i.StrandedCount, i.BlockedDaemonSetCount = len(i.Evicted), len(i.Stranded), len(i.BlockedDaemonSets)
	i.Evicted = slices.DeleteFunc(i.Evicted, func(e Eviction) bool { return !mayList(Ref{Kind: "Pod", Namespace: e.Namespace}) })
	slices.SortFunc(i.Evicted, func(a, b Eviction) int {
		return cmp.Or(cmp.Compare(a.Namespace, b.Namespace), cmp.Compare(a.Name, b.Name))
	})
	i.Evicted = capped(i.Evicted, limit)
	for _, refs := range []*[]Ref{&i.Stranded, &i.BlockedDaemonSets} {
		*refs = slices.DeleteFunc(*refs, func(r Ref) bool { return !mayList(r) })
		slices.SortFunc(*refs, func(a, b Ref) int {
			return cmp.Or(cmp.Compare(a.Namespace, b.Namespace), cmp.Compare(a.Name, b.Name), cmp.Compare(a.Kind, b.Kind))
		})
		*refs = capped(*refs, limit)
	}
}

// AsWarnings words a disclosed impact.
func (i *Impact) AsWarnings() []problem.Warning {
	v := &verdict{}
	if i.EvictedCount > 0 {
		v.warn(problem.PodsEvicted, i18n.T("This deletes running pods (%d), whatever their rollout or disruption budgets say.", i.EvictedCount))
	}
	if i.StrandedCount > 0 {
		v.warn(problem.WorkloadsStranded, i18n.T("This leaves workloads (%d) with no node to run on.", i.StrandedCount))
	}
	if i.BlockedDaemonSetCount > 0 {
		v.warn(problem.DaemonSetsBlocked, i18n.T("This keeps DaemonSets (%d) from starting a pod on this node.", i.BlockedDaemonSetCount))
	}
	return v.warnings
}
