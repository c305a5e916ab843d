package patch

import (
	"flag"
	"maps"
	"slices"
	"testing"

	jsonpatch "github.com/evanphx/json-patch/v5"
	"pgregory.net/rapid"

	"berth/internal/kinds"
)

func init() {
	// Each run tries the same cases, unless -rapid.seed says otherwise.
	_ = flag.Set("rapid.seed", "1")
	_ = flag.Set("rapid.checks", "200")
}

// Few choices make rows collide, which is where editors go wrong.
var rowChoices = map[string][]string{
	"tolerations":       {"{operator: Exists}", "{key: a}", "{key: a, value: x}", "{key: a, value: x, effect: NoSchedule}", "{key: b, operator: Exists, effect: NoExecute, tolerationSeconds: 0}"},
	"node_affinity":     {"{key: a, operator: Exists}", "{key: a, operator: In, values: [x, z]}", "{key: b, operator: Gt, values: ['3']}"},
	"pod_affinity":      {"{topologyKey: a}", "{topologyKey: a, labelSelector: {}}", "{topologyKey: b, labelSelector: {matchLabels: {app: x}}, namespaces: [web]}"},
	"pod_anti_affinity": {"{topologyKey: a}", "{topologyKey: a, namespaceSelector: {}, labelSelector: {EXPR: [{key: a, operator: Exists}]}}"},
	"topology_spread":   {"{topologyKey: a, maxSkew: 1, whenUnsatisfiable: DoNotSchedule}", "{topologyKey: b, maxSkew: 2, whenUnsatisfiable: DoNotSchedule}", "{topologyKey: a, maxSkew: 3, whenUnsatisfiable: ScheduleAnyway}"},
	"node_selector":     {"{key: a, value: x}", "{key: b, value: z}"},
}

// freshRows are valid rows that no generated object holds.
var freshRows = map[string]string{
	"tolerations":       "{key: fresh, operator: Exists}",
	"node_affinity":     "{key: fresh, operator: Exists}",
	"pod_affinity":      "{topologyKey: fresh}",
	"pod_anti_affinity": "{topologyKey: fresh}",
	"topology_spread":   "{topologyKey: fresh, maxSkew: 1, whenUnsatisfiable: ScheduleAnyway}",
	"node_selector":     "{key: fresh, value: x}",
}

func maybeUnknown(t *rapid.T, fields Row) Row {
	if rapid.Bool().Draw(t, "has an unknown field") {
		fields["future"] = Row{"big": int64(1<<53 + 1), "list": []any{"", false}}
	}
	return fields
}

func drawList(t *rapid.T, least int, item func() any) []any {
	list := make([]any, rapid.IntRange(least, 3).Draw(t, "length"))
	for i := range list {
		list[i] = item()
	}
	return list
}

func drawObject(t *rapid.T) *kinds.Object {
	row := func(section string) func() any {
		return func() any { return maybeUnknown(t, parse(t, rapid.SampledFrom(rowChoices[section]).Draw(t, section))) }
	}
	weighted := func(key string, inner func() any) func() any {
		return func() any {
			return maybeUnknown(t, Row{"weight": rapid.Int64Range(1, 2).Draw(t, "weight"), key: inner()})
		}
	}
	nodeTerm := func() any { return maybeUnknown(t, Row{"matchExpressions": drawList(t, 1, row("node_affinity"))}) }
	spec := Row{"hostNetwork": true}
	put := func(path string, list []any) {
		if len(list) > 0 {
			kinds.Slot{Path: kinds.ParsePath(shorthand.Replace(path))}.Set(spec, list)
		}
	}
	put("tolerations", drawList(t, 0, row("tolerations")))
	put("affinity.nodeAffinity.REQ.TERMS", drawList(t, 0, nodeTerm))
	put("affinity.nodeAffinity.PREF", drawList(t, 0, weighted("preference", nodeTerm)))
	for _, section := range []*Section{podAffinity, podAntiAffinity} {
		put("affinity."+string(section.fields[0])+".REQ", drawList(t, 0, row(section.Name)))
		put("affinity."+string(section.fields[0])+".PREF", drawList(t, 0, weighted("podAffinityTerm", row(section.Name))))
	}
	var spread []any
	for _, text := range rowChoices["topology_spread"][:rapid.IntRange(0, 3).Draw(t, "spread")] {
		spread = append(spread, maybeUnknown(t, parse(t, text)))
	}
	put("topologySpreadConstraints", spread)
	if rapid.Bool().Draw(t, "has a selector") {
		spec["nodeSelector"] = Row{"a": "x", "b": ""}
	}
	return withPodSpec(t, widget, spec)
}

// allRows lists every section without ids and terms, which move when other rows do.
func allRows(t failer, object *kinds.Object) map[string][]Row {
	rows := map[string][]Row{}
	for section := range rowChoices {
		rows[section] = []Row{}
		for _, row := range listed(t, object, section) {
			rows[section] = append(rows[section], without(row, "id", "term"))
		}
	}
	return rows
}

func drawSection(t *rapid.T) string {
	return rapid.SampledFrom(slices.Sorted(maps.Keys(rowChoices))).Draw(t, "section")
}

// drawRow picks a listed row, and skips the case if the section has none.
func drawRow(t *rapid.T, object *kinds.Object, section string) (int, Row) {
	rows := listed(t, object, section)
	if len(rows) == 0 {
		t.Skip("no rows")
	}
	index := rapid.IntRange(0, len(rows)-1).Draw(t, "row")
	return index, rows[index]
}

func TestPostingAListedRowBackChangesNothing(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		object, section := drawObject(t), drawSection(t)
		_, row := drawRow(t, object, section)
		verb := rapid.SampledFrom([]string{Add, Update}).Draw(t, "verb")
		same(t, object.Content, planned(t, object, Edit{Verb: verb, Section: section, Rule: row}).After.Content)
	})
}

func TestADeleteRemovesOnlyTheRowThatItNames(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		object, section := drawObject(t), drawSection(t)
		index, row := drawRow(t, object, section)
		plan := planned(t, object, Edit{Verb: Delete, Section: section, Rule: Row{"id": row["id"]}})
		want := allRows(t, object)
		want[section] = slices.Delete(want[section], index, index+1)
		same(t, want, allRows(t, plan.After))
		checkPatchAndUndo(t, plan)
	})
}

func TestAnUpdateChangesOnlyTheRowThatItNames(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		object, section := drawObject(t), drawSection(t)
		index, row := drawRow(t, object, section)
		if section == "node_selector" {
			row["value"] = "fresh" // a new key would move the row, since these are listed by key
		} else {
			row[FindSection(section).selectors[0]] = "fresh"
		}
		plan := planned(t, object, Edit{Verb: Update, Section: section, Rule: row})
		want := allRows(t, object)
		want[section][index] = without(row, "id", "term")
		same(t, want, allRows(t, plan.After))
		checkPatchAndUndo(t, plan)
	})
}

func TestAnAddAndItsDeleteLeaveTheObjectAsItWas(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		object, section := drawObject(t), drawSection(t)
		row := parse(t, freshRows[section])
		if FindSection(section).Shape.has("weight") && rapid.Bool().Draw(t, "preferred") {
			row["weight"] = int64(7)
		}
		added := planned(t, object, Edit{Verb: Add, Section: section, Rule: row})
		same(t, 1, len(added.Changes))
		checkPatchAndUndo(t, added)
		same(t, object.Content, planned(t, added.After, Edit{Verb: Delete, Section: section, Rule: row}).After.Content)
	})
}

// checkPatchAndUndo has another library apply the patch, and then undoes the edit from its history.
func checkPatchAndUndo(t failer, plan *Plan) {
	t.Helper()
	patched, err := jsonpatch.MergePatch(canonicalJSON(plan.Before.Content), canonicalJSON(plan.Patch()))
	if err != nil {
		t.Fatalf("%v", err)
	}
	same(t, plan.After.Content, parse(t, string(patched)))
	same(t, false, Basis(plan.Before) == Basis(plan.After))
	undo, err := Undo(recorded(plan, "e1"), "")
	if err != nil {
		t.Fatalf("undo: %v", err)
	}
	same(t, plan.Before.Content["spec"], undo.After.Content["spec"])
}
