package placement

import (
	"slices"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"berth/internal/i18n"
)

// A Pool is a group of nodes to which an autoscaler can add one, even when it has none.
type Pool struct {
	Name string
	// Labels are those that all its nodes have, and Requirements bound the ones that vary.
	Labels       map[string]string
	Requirements []corev1.NodeSelectorRequirement
	Taints       []corev1.Taint
	// Allocatable is what one new node offers. It is nil where the autoscaler chooses among machine types.
	Allocatable corev1.ResourceList
	// Declared is true for a pool from Berth's config.
	Declared bool
	// Exhausted is true for a pool that is at its limit or not ready.
	Exhausted bool
	// Hidden is true if the caller may not list it: it counts, and is never named.
	Hidden bool
}

// KarpenterPoolLabel names the NodePool that a node came from.
const KarpenterPoolLabel = "karpenter.sh/nodepool"

// machineLabels are on every node that a cloud makes, whether or not its pool mentions them.
var machineLabels = []string{
	corev1.LabelOSStable, corev1.LabelArchStable, corev1.LabelTopologyZone, corev1.LabelTopologyRegion, corev1.LabelInstanceTypeStable,
	corev1.LabelFailureDomainBetaZone, corev1.LabelFailureDomainBetaRegion, corev1.LabelInstanceType, "beta.kubernetes.io/os", "beta.kubernetes.io/arch",
}

// providerLabels begin the keys whose values Karpenter's providers choose to suit a pod.
var providerLabels = []string{"karpenter.", "topology.", "eks.amazonaws.com/", "kubernetes.azure.com/", corev1.LabelWindowsBuild}

// unseen stands for a label value that nothing names, such as a new node's host name.
const unseen = "\x00"

func (f *fitter) poolsThatServe(taints *taintFilter) []Pool {
	if len(f.Pools) == 0 || f.pod.Node != "" {
		return nil
	}
	var demands []corev1.NodeSelector
	for _, one := range slices.Concat(f.fixed, f.moving) {
		if d, ok := one.(demander); ok {
			demands = append(demands, d.demands()...)
		}
	}
	return slices.DeleteFunc(slices.Clone(f.Pools), func(pool Pool) bool {
		return !pool.holds(f.pod.requests) || !f.serves(&pool, taints, demands)
	})
}

func (m *Model) serves(pool *Pool, taints *taintFilter, demands []corev1.NodeSelector) bool {
	return !pool.Exhausted && len(taints.obstacles(pool.Taints)) == 0 && m.canLabel(pool, demands, nil)
}

func (p *Pool) holds(requests amounts) bool {
	offers := newAmounts(p.Allocatable)
	return p.Allocatable == nil || !slices.ContainsFunc(requests, func(want amount) bool {
		_, stated := p.Allocatable[want.name]
		return want.value > offers.of(want.name) && (stated || strings.Contains(string(want.name), "/"))
	})
}

// canLabel reports whether a new node of the pool can meet one term of each demand, and those chosen so far.
func (m *Model) canLabel(pool *Pool, demands []corev1.NodeSelector, chosen []requirement) bool {
	if len(demands) == 0 {
		return true
	}
	return slices.ContainsFunc(demands[0].NodeSelectorTerms, func(term corev1.NodeSelectorTerm) bool {
		byName := slices.ContainsFunc(term.MatchFields, func(r requirement) bool { return !satisfies(r, unseen, true) })
		if byName || len(term.MatchExpressions)+len(term.MatchFields) == 0 {
			return false
		}
		all := slices.Concat(chosen, term.MatchExpressions)
		clash := slices.ContainsFunc(term.MatchExpressions, func(r requirement) bool { return !m.canValue(pool, r.Key, all) })
		return !clash && m.canLabel(pool, demands[1:], all)
	})
}

// canValue reports whether some value of one key, or its absence, suits both the pool and the pod.
func (m *Model) canValue(pool *Pool, key string, wanted []requirement) bool {
	onKey := func(all []requirement) []requirement {
		return slices.DeleteFunc(slices.Clone(all), func(r requirement) bool { return r.Key != key })
	}
	bounds := onKey(pool.Requirements)
	all := slices.Concat(bounds, onKey(wanted))
	suits := func(value string, present bool) bool {
		return !slices.ContainsFunc(all, func(r requirement) bool { return !satisfies(r, value, present) })
	}
	candidates, always := m.poolValues(pool, key, all, len(bounds) > 0)
	return !always && suits("", false) || slices.ContainsFunc(candidates, func(value string) bool { return suits(value, true) })
}

// poolValues lists values worth trying for a new node's label, and whether the node always has it.
func (m *Model) poolValues(pool *Pool, key string, mentions []requirement, bounded bool) (values []string, always bool) {
	if value, found := pool.Labels[key]; found {
		return []string{value}, true
	}
	machine := slices.Contains(machineLabels, key)
	switch {
	case key == corev1.LabelHostname:
		return []string{unseen}, true
	case machine && !bounded && pool.Declared && m.labelKeys[key] > 0:
		return m.topology(key).values, true
	case machine || bounded || !pool.Declared && slices.ContainsFunc(providerLabels, func(prefix string) bool { return strings.HasPrefix(key, prefix) }):
		return tellingValues(mentions), machine
	}
	return nil, false
}

// tellingValues has a value from each class that the requirements tell apart.
func tellingValues(requirements []requirement) []string {
	values := []string{unseen}
	for _, r := range requirements {
		if r.Operator != corev1.NodeSelectorOpNotIn {
			values = append(values, r.Values...)
		}
		if bound, err := strconv.Atoi(strings.Join(capped(r.Values, 1), "")); err == nil {
			values = append(values, strconv.Itoa(bound-1), strconv.Itoa(bound+1))
		}
	}
	return values
}

func poolNames(pools []Pool) []string {
	var names []string
	for _, pool := range pools {
		if !pool.Hidden {
			names = append(names, pool.Name)
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// adviseOnPools withdraws the fixes that would drop a rule which a pool could serve. Where only a
// pool's taints are in the way, it offers to tolerate those instead.
func (t *trial) adviseOnPools(rejected []Rejection) {
	var tainted []Pool
	if len(t.pools) == 0 && len(t.eligible) == 0 {
		tainted = t.poolsThatServe(&taintFilter{tolerations: []corev1.Toleration{{Operator: corev1.TolerationOpExists}}})
	}
	for i := range rejected {
		switch r := &rejected[i]; {
		case r.Rule == taintRule || len(t.pools)+len(tainted) == 0:
		case len(t.pools) > 0 || tainted[0].Hidden || r.Rule != nodeAffinityRule:
			r.Fix = nil
		default:
			obstacles := t.taints.obstacles(tainted[0].Taints)
			r.Detail = i18n.T("%s; pool %s could add such a node, but its taint %s is not tolerated", r.Detail, tainted[0].Name, taintWords(obstacles))
			r.Fix = tolerate(obstacles)
		}
	}
}
