package inventory

import (
	"cmp"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"berth/internal/scheduling/state"
)

// maxValues bounds the values listed for one label, of which a host name has one for each node.
const maxValues = 200

// A Vocabulary is the labels and taints that rules can refer to: those of today's nodes, and those
// of nodes that a pool could add.
type Vocabulary struct {
	Labels []LabelUse `json:"labels" validate:"required"`
	Taints []TaintUse `json:"taints" validate:"required"`
	// Labels that divide the nodes, the usual ones first.
	TopologyKeys []TopologyUse `json:"topologyKeys" validate:"required"`
	Pools        []PoolUse     `json:"pools" validate:"required"`
} // @name Vocabulary

// Users says who has a label or a taint.
type Users struct {
	Nodes int `json:"nodes" validate:"required"`
	// The pools whose new nodes can have it.
	Pools []string `json:"pools" validate:"required"`
} // @name Users

// A LabelUse is one label key.
type LabelUse struct {
	Key string `json:"key" validate:"required"`
	Users
	// The 200 commonest.
	Values     []ValueUse `json:"values" validate:"required"`
	ValueCount int        `json:"valueCount" validate:"required"`
} // @name LabelUse

// A ValueUse is one value of a label.
type ValueUse struct {
	Value string `json:"value" validate:"required"`
	Users
} // @name ValueUse

// A TaintUse is one taint.
type TaintUse struct {
	Taint
	Users
	// It marks a control plane, or a node that is cordoned, failing or not ready: few pods should tolerate it.
	Guarded bool `json:"guarded" validate:"required"`
} // @name TaintUse

// A TopologyUse is a label to spread pods over.
type TopologyUse struct {
	Key     string `json:"key" validate:"required"`
	Nodes   int    `json:"nodes" validate:"required"`
	Domains int    `json:"domains" validate:"required"`
} // @name TopologyUse

// A PoolUse is an autoscaler's pool, which may have no nodes now.
type PoolUse struct {
	Name   string            `json:"name" validate:"required"`
	Nodes  int               `json:"nodes" validate:"required"`
	Labels map[string]string `json:"labels" validate:"required"`
	Taints []Taint           `json:"taints" validate:"required"`
} // @name PoolUse

// A vocabularyBuilder gathers a Vocabulary.
type vocabularyBuilder struct {
	keys   map[string]Users
	values map[string]map[string]Users
	taints map[Taint]Users
}

func use[K comparable](users map[K]Users, key K, pool string) {
	u := users[key]
	if pool == "" {
		u.Nodes++
	} else if !slices.Contains(u.Pools, pool) {
		u.Pools = append(u.Pools, pool)
	}
	users[key] = u
}

// note takes the labels and taints of a node, or with its name, of a pool.
func (b *vocabularyBuilder) note(pool string, labels map[string]string, taints []corev1.Taint) {
	for key, value := range labels {
		if b.values[key] == nil {
			b.values[key] = map[string]Users{}
		}
		use(b.keys, key, pool)
		use(b.values[key], value, pool)
	}
	for _, taint := range newTaints(taints) {
		use(b.taints, taint, pool)
	}
}

// vocabulary lists what rules can refer to.
func vocabulary(snapshot *state.Snapshot, pools []state.Pool) Vocabulary {
	var v Vocabulary
	b := &vocabularyBuilder{map[string]Users{}, map[string]map[string]Users{}, map[Taint]Users{}}
	for _, n := range snapshot.Nodes() {
		b.note("", n.Object.Labels, n.Object.Spec.Taints)
	}
	for _, pool := range slices.DeleteFunc(slices.Clone(pools), func(p state.Pool) bool { return p.Hidden }) {
		b.note(pool.Name, pool.Labels, pool.Taints)
		for _, r := range pool.Requirements {
			for i := 0; i < len(r.Values) && r.Operator == corev1.NodeSelectorOpIn; i++ {
				b.note(pool.Name, map[string]string{r.Key: r.Values[i]}, nil)
			}
		}
		nodes := state.Where(snapshot.Nodes(), func(n *state.NodeInfo) bool { return pool.Made(n.Object) })
		v.Pools = append(v.Pools, PoolUse{pool.Name, len(nodes), pool.Labels, newTaints(pool.Taints)})
	}
	v.Labels, v.Taints = b.labelUses(), b.taintUses()
	v.TopologyKeys = topologyUses(v.Labels)
	return v
}

func (b *vocabularyBuilder) labelUses() []LabelUse {
	var all []LabelUse
	for _, key := range slices.Sorted(maps.Keys(b.keys)) {
		var values []ValueUse
		for value, users := range b.values[key] {
			values = append(values, ValueUse{value, users})
		}
		slices.SortFunc(values, func(a, b ValueUse) int { return cmp.Or(cmp.Compare(b.Nodes, a.Nodes), cmp.Compare(a.Value, b.Value)) })
		all = append(all, LabelUse{key, b.keys[key], values[:min(len(values), maxValues)], len(values)})
	}
	return all
}

func (b *vocabularyBuilder) taintUses() []TaintUse {
	var all []TaintUse
	for taint, users := range b.taints {
		all = append(all, TaintUse{taint, users, state.IsSystemTaint(taint.Key)})
	}
	slices.SortFunc(all, func(a, b TaintUse) int {
		return cmp.Or(cmp.Compare(a.Key, b.Key), cmp.Compare(a.Value, b.Value), cmp.Compare(a.Effect, b.Effect))
	})
	return all
}

func topologyUses(labels []LabelUse) []TopologyUse {
	usual := []string{corev1.LabelTopologyRegion, corev1.LabelHostname, corev1.LabelTopologyZone}
	var all []TopologyUse
	for _, l := range labels {
		if l.ValueCount > 1 || slices.Contains(usual, l.Key) {
			all = append(all, TopologyUse{l.Key, l.Nodes, l.ValueCount})
		}
	}
	slices.SortStableFunc(all, func(a, b TopologyUse) int { return slices.Index(usual, b.Key) - slices.Index(usual, a.Key) })
	return all
}
