package patch

import (
	"math"
	"slices"

	"github.com/duke-git/lancet/v2/maputil"

	"berth/internal/kinds"
	"berth/internal/problem"
)

// A ClusterWeight is a member's share of the replicas that a Karmada policy divides. A weight that the policy
// gives by a selector is listed with its targetCluster in place of a cluster.
type ClusterWeight struct {
	Listed
	Cluster string `json:"cluster,omitzero" example:"eu-west"`
	// At least 1. Once any member has a weight, those without get no replicas.
	Weight *int64 `json:"weight,omitzero" extensions:"x-nullable"`
} // @name ClusterWeight

var clusterWeights = &Section{
	Name:        "cluster_weights",
	Shape:       shapeOf[ClusterWeight](),
	fields:      []kinds.Field{kinds.ReplicaScheduling},
	wholeObject: true,
	selectors:   []string{"cluster"},
	keyed:       true,
	identity:    []string{"cluster", "targetCluster"},
	labelled:    []string{"cluster", "weight"},
	open:        openClusterWeights,
	check: func(c *checker) {
		c.required("weight")
		c.between("weight", 1, math.MaxInt32)
	},
}

type clusterWeightTable struct {
	*rowList
	strategy map[string]any
	// item is the index of the stored item that a row came from. One item can name several members.
	item map[*entry]int
}

func openClusterWeights(s *rowList) table {
	t := &clusterWeightTable{rowList: s, strategy: as[map[string]any](s, s.stored()), item: map[*entry]int{}}
	for i, item := range s.objects(as[map[string]any](s, t.strategy["weightPreference"])["staticWeightList"]) {
		target := as[map[string]any](s, item["targetCluster"])
		names := as[[]any](s, target["clusterNames"])
		if len(names) == 0 || len(target) > 1 {
			s.hold(item)
			continue
		}
		for _, name := range names {
			t.item[s.hold(maputil.Merge(without(item, "targetCluster"), Row{"cluster": name}))] = i
		}
	}
	return t
}

func (t *clusterWeightTable) add(row Row) error {
	if row["cluster"] == nil {
		return problem.InField(problem.Invalid, "cluster", "is required")
	}
	return t.rowList.add(row)
}

func (t *clusterWeightTable) update(targets []*entry, row Row) error {
	if targets[0].row["targetCluster"] != nil && row["cluster"] != nil {
		return problem.InField(problem.Invalid, "cluster", "this weight goes to the members that a selector picks; delete it and add one for the member")
	}
	return t.rowList.update(targets, row)
}

func (t *clusterWeightTable) store() error {
	strategy := maputil.Merge(t.strategy)
	if slices.ContainsFunc(t.entries, func(e *entry) bool { return e.edited }) {
		if err := t.divideByWeight(strategy); err != nil {
			return err
		}
	}
	for _, e := range t.entries {
		if e.edited && e.row["cluster"] != nil && len(t.agreeing(t.entries, e.row, "cluster")) > 1 {
			return problem.InField(problem.Invalid, "cluster", "%s would have two weights; delete one", wordIn(e.row, "cluster"))
		}
	}
	if len(t.entries) == 0 {
		t.plan.warn(problem.Warn(problem.WidensPolicy, "That was the last weight, and with none, every member that matches gets an equal share."))
	}
	rework(strategy, "weightPreference", func(preference map[string]any) { putList(preference, "staticWeightList", t.items()) })
	t.set(orNil(strategy))
	return nil
}

// divideByWeight refuses a weight that Karmada would store and ignore.
func (t *clusterWeightTable) divideByWeight(strategy map[string]any) error {
	preference, _ := strategy["weightPreference"].(map[string]any)
	if strategy["replicaSchedulingType"] == "Duplicated" || strategy["replicaDivisionPreference"] == "Aggregated" || preference["dynamicWeight"] != nil {
		return problem.New(problem.Unsupported,
			"this policy duplicates its replicas or divides them by free room, so Karmada would ignore a weight; change its replicaScheduling first")
	}
	if t.strategy == nil {
		strategy["replicaSchedulingType"], strategy["replicaDivisionPreference"] = "Divided", "Weighted"
		t.plan.warn(problem.Warn(problem.DividesReplicas, "Until now every member ran all the replicas. With weights, the members share them."))
	}
	return nil
}

// items keeps members that shared an item together for as long as they share its weight.
func (t *clusterWeightTable) items() []any {
	var items []any
	shared := map[int]map[string]any{}
	for _, e := range t.entries {
		name := e.row["cluster"]
		if name == nil {
			items = append(items, e.row)
			continue
		}
		index, stays := t.item[e]
		stays = stays && e.row["weight"] == e.read["weight"]
		if target := shared[index]; stays && target != nil {
			target["clusterNames"] = append(target["clusterNames"].([]any), name)
			continue
		}
		target := map[string]any{"clusterNames": []any{name}}
		if stays {
			shared[index] = target
		}
		items = append(items, maputil.Merge(without(e.row, "cluster"), Row{"targetCluster": target}))
	}
	return items
}
