package patch

import (
	"maps"
	"slices"
	"strings"

	"github.com/duke-git/lancet/v2/maputil"

	"berth/internal/i18n"
	"berth/internal/kinds"
	"berth/internal/problem"
)

// A ClusterAffinity is one member that a Karmada policy names or excludes, or one requirement on members.
// All of them must hold, but that a member needs to be only one of those named; with none named, any will do.
type ClusterAffinity struct {
	Listed
	// A member's name. A row has either this or a key.
	Cluster string `json:"cluster,omitzero" example:"eu-west"`
	// True to keep the policy off that member.
	Exclude  bool     `json:"exclude,omitzero"`
	Key      string   `json:"key,omitzero" example:"env"`
	Operator string   `json:"operator,omitzero" enums:"In,NotIn,Exists,DoesNotExist"`
	Values   []string `json:"values,omitzero"`
	// True if the key is a field of the member (provider, region or zone) rather than a label.
	Field bool `json:"field,omitzero"`
	// The affinityName, in a policy that has clusterAffinities.
	Group string `json:"group,omitzero"`
} // @name ClusterAffinity

var clusterTolerations = tolerationSection("cluster_tolerations", kinds.ClusterTolerations, true)

var clusterAffinity = &Section{
	Name:        "cluster_affinity",
	Shape:       shapeOf[ClusterAffinity](),
	fields:      []kinds.Field{kinds.ClusterAffinity, kinds.ClusterAffinities},
	wholeObject: true,
	selectors:   []string{"key", "exclude", "operator"},
	keyless:     true,
	identity:    []string{"group", "cluster", "key"},
	labelled:    []string{"group", "cluster", "exclude", "key", "operator", "values"},
	open:        openClusterAffinity,
	check:       checkClusterAffinity,
}

func checkClusterAffinity(c *checker) {
	switch operator := c.word("operator"); {
	case c.row["cluster"] != nil:
		for _, column := range []string{"key", "operator", "values", "field"} {
			if c.row[column] != nil {
				c.fault(column, i18n.T("does not go with cluster: a row names a member, or is a requirement"))
			}
		}
	case c.row["key"] == nil || c.row["exclude"] != nil:
		c.fault("cluster", i18n.T("is required, unless the row is a requirement: a key, an operator and values"))
	case c.row["field"] == nil:
		c.requirement("", c.word("key"), operator, wordsOf(c.row["values"]))
	case !slices.Contains([]string{"provider", "region", "zone"}, c.word("key")):
		c.fault("key", i18n.T("%q is not one of %s", c.word("key"), "provider, region, zone"))
	case operator != "In" && operator != "NotIn":
		c.fault("operator", i18n.T("%q is not one of %s", operator, "In, NotIn"))
	default:
		c.required("values")
	}
}

type clusterAffinityTable struct {
	*rowList
	// groups are the stored clusterAffinities. Without any, the rows are those of the one clusterAffinity.
	groups []map[string]any
	// asLabel holds the rows that were read from matchLabels, and go back there if they still can.
	asLabel map[*entry]bool
}

func openClusterAffinity(s *rowList) table {
	t := &clusterAffinityTable{rowList: s, asLabel: map[*entry]bool{}}
	if t.groups = s.objects(t.groupsSlot().Path.Get(s.object().Content)); len(t.groups) == 0 {
		t.holdAffinity(as[map[string]any](s, s.stored()), nil)
	}
	for _, group := range t.groups {
		t.holdAffinity(group, Row{"group": group["affinityName"]})
	}
	return t
}

func (t *clusterAffinityTable) groupsSlot() kinds.Slot {
	slot, _ := t.object().Slot("", kinds.ClusterAffinities)
	return slot
}

func (t *clusterAffinityTable) holdAffinity(affinity map[string]any, common Row) {
	hold := func(rows ...Row) *entry { return t.hold(maputil.Merge(append(rows, common)...)) }
	for _, name := range as[[]any](t.rowList, affinity["clusterNames"]) {
		hold(Row{"cluster": name}).derived = Row{"exclude": false}
	}
	for _, name := range as[[]any](t.rowList, affinity["exclude"]) {
		hold(Row{"cluster": name, "exclude": true})
	}
	selector := as[map[string]any](t.rowList, affinity["labelSelector"])
	labels := as[map[string]any](t.rowList, selector["matchLabels"])
	for _, key := range slices.Sorted(maps.Keys(labels)) {
		t.asLabel[hold(Row{"key": key, "operator": "In", "values": []any{labels[key]}})] = true
	}
	for _, requirement := range t.objects(selector["matchExpressions"]) {
		hold(requirement)
	}
	for _, requirement := range t.objects(as[map[string]any](t.rowList, affinity["fieldSelector"])["matchExpressions"]) {
		hold(requirement, Row{"field": true})
	}
}

func (t *clusterAffinityTable) add(row Row) error {
	if err := t.settleGroup(row); err != nil {
		return err
	}
	return t.rowList.add(row)
}

func (t *clusterAffinityTable) update(targets []*entry, row Row) error {
	if group := targets[0].row["group"]; row["group"] == nil && group != nil {
		row["group"] = group
	}
	if err := t.settleGroup(row); err != nil {
		return err
	}
	return t.rowList.update(targets, row)
}

func (t *clusterAffinityTable) settleGroup(row Row) error {
	var names []string
	for _, group := range t.groups {
		names = append(names, wordIn(group, "affinityName"))
	}
	switch group := wordIn(row, "group"); {
	case group == "" && len(names) == 1:
		row["group"] = names[0]
	case group == "" && len(names) > 1:
		return problem.New(problem.Ambiguous, "this policy has several groups of members; set group to one of %s", strings.Join(names, ", "))
	case group != "" && len(names) == 0:
		return problem.InField(problem.Invalid, "group", "this policy has no clusterAffinities; leave the group out")
	case group != "" && !slices.Contains(names, group):
		return problem.InField(problem.Invalid, "group", "%q is not one of %s", group, strings.Join(names, ", "))
	}
	return nil
}

func (t *clusterAffinityTable) store() error {
	if len(t.groups) == 0 {
		t.set(orNil(t.rebuilt(as[map[string]any](t.rowList, t.stored()), nil)))
		return nil
	}
	groups := make([]any, len(t.groups))
	for i, group := range t.groups {
		groups[i] = t.rebuilt(group, group["affinityName"])
	}
	t.groupsSlot().Set(t.object().Content, groups)
	return nil
}

// rebuilt returns a stored affinity with the rows of its group in it, and whatever else it held.
func (t *clusterAffinityTable) rebuilt(stored map[string]any, group any) map[string]any {
	var names, excluded, expressions, fields []any
	labels := map[string]any{}
	for _, e := range t.matching(func(e *entry) bool { return e.row["group"] == group }) {
		switch key, values := wordIn(e.row, "key"), wordsOf(e.row["values"]); {
		case e.row["exclude"] != nil:
			excluded = append(excluded, e.row["cluster"])
		case e.row["cluster"] != nil:
			names = append(names, e.row["cluster"])
		case e.row["field"] != nil:
			fields = append(fields, without(e.row, "group", "field"))
		case t.asLabel[e] && e.row["operator"] == "In" && len(values) == 1 && labels[key] == nil:
			labels[key] = values[0]
		default:
			expressions = append(expressions, without(e.row, "group"))
		}
	}
	affinity := maputil.Merge(stored)
	putList(affinity, "clusterNames", names)
	putList(affinity, "exclude", excluded)
	rework(affinity, "labelSelector", func(selector map[string]any) {
		putList(selector, "matchExpressions", expressions)
		rework(selector, "matchLabels", func(held map[string]any) { clear(held); maps.Copy(held, labels) })
	})
	rework(affinity, "fieldSelector", func(selector map[string]any) { putList(selector, "matchExpressions", fields) })
	t.warnOfNames(len(wordsOf(stored["clusterNames"])), len(names))
	return affinity
}

func (t *clusterAffinityTable) warnOfNames(before, after int) {
	switch {
	case before == 0 && after > 0:
		t.plan.warn(problem.Warn(problem.NarrowsPolicy, "With no member named, every member matched. From now on only those named do."))
	case before > 0 && after == 0:
		t.plan.warn(problem.Warn(problem.WidensPolicy, "That was the last member named, and with none named, every member matches."))
	}
}
