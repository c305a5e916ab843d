package patch

import (
	"slices"
	"testing"

	"berth/internal/kinds"
)

func sparkWith(t *testing.T, selector string) *kinds.Object {
	t.Helper()
	return objectOf(t, "sparkoperator.k8s.io/v1beta2 SparkApplication",
		parse(t, "{spec: {nodeSelector: "+selector+", driver: {template: {spec: {containers: [], nodeSelector: {z: own}}}}, executor: {cores: 1}}}"))
}

func rebasedOn(t *testing.T, object *kinds.Object, draft Draft) *Rebased {
	t.Helper()
	rebased, err := Rebase(object, draft)
	if err != nil {
		t.Fatal(err)
	}
	return rebased
}

func TestADraftEditsASharedRowForEveryTemplate(t *testing.T) {
	const start = "{a: one, b: two}"
	for _, c := range []struct {
		name, do, theirs, choice, want string
		edits                          int
	}{
		{"a change", "update node_selector@driver {id: 0, value: mine}", start, "", "{a: mine, b: two}", 1},
		{"a removal", "delete node_selector@executor {key: a}", start, "", "{b: two}", 1},
		{"the last removal", "delete node_selector@driver {id: 0}\ndelete node_selector@executor {key: b}", start, "", "null", 2},
		{"a new key", "update node_selector@driver {id: 0, key: c, value: one}", start, "", "{b: two, c: one}", 2},
		{"an added row, changed", "add node_selector@* {key: c, value: x}\nupdate node_selector@driver {id: added-0, value: mine}", start, "", "{a: one, b: two, c: mine}", 1},
		{"a template's own row", "delete node_selector@driver {key: z}", start, "", start, 1},
		{"beside their change", "update node_selector@driver {id: 0, value: mine}", "{a: one, b: theirs}", "", "{a: mine, b: theirs}", 1},
		{"made already", "delete node_selector@driver {id: 0}", "{b: two}", "", "{b: two}", 0},
		{"one conflict, and mine", "update node_selector@driver {id: 0, value: mine}", "{a: theirs, b: two}", Mine, "{a: mine, b: two}", 1},
		{"one conflict, and theirs", "delete node_selector@driver {id: 0}", "{a: theirs, b: two}", Theirs, "{a: theirs, b: two}", 0},
	} {
		t.Run(c.name, func(t *testing.T) {
			base, live := sparkWith(t, start), sparkWith(t, c.theirs)
			rebased := rebasedOn(t, live, rebasedOn(t, base, Draft{Edits: edits(t, base, c.do)}).Draft)
			if c.choice != "" {
				same(t, 1, len(rebased.Conflicts))
				rebased.Draft.Choices = map[string]string{rebased.Conflicts[0].ID: c.choice}
				rebased = rebasedOn(t, live, rebased.Draft)
			}
			same(t, []int{0, c.edits}, []int{len(rebased.Conflicts), len(rebased.Edits)})
			same(t, parse(t, "{is: "+c.want+"}")["is"], kinds.ParsePath("spec.nodeSelector").Get(planned(t, live, rebased.Edits...).After.Content))
		})
	}
}

func TestBothTemplatesCreditTheOneEditOfASharedRow(t *testing.T) {
	object := sparkWith(t, "{a: one}")
	credited := map[string][]int{}
	for _, row := range rebasedOn(t, object, Draft{Edits: edits(t, object, "delete node_selector@driver {id: 0}")}).Rows {
		if row.State == "removed" {
			credited[row.Template] = row.Edits
		}
	}
	same(t, map[string][]int{"driver": {0}, "executor": {0}}, credited)
	_, err := Rebase(object, Draft{Edits: edits(t, object, "add node_selector@driver {key: new}")})
	refused(t, err, "Unsupported")
}

func TestEditsAreLimitedForEachTemplate(t *testing.T) {
	object := manyTemplates(t, 300)
	draft := rebasedOn(t, object, Draft{Edits: edits(t, object, "add tolerations@* {key: a}\ndelete tolerations@* {key: k}")}).Draft
	same(t, 600, len(draft.Edits))
	same(t, 300, len(planned(t, object, rebasedOn(t, object, draft).Edits...).Changes))
	for counts, want := range map[[3]int]bool{{200, 200, 0}: true, {201, 0, 0}: false, {0, 150, 50}: true, {0, 150, 51}: false} {
		var all []Edit
		for template, count := range map[string]int{"a": counts[0], "b": counts[1], AllTemplates: counts[2]} {
			all = append(all, slices.Repeat([]Edit{{Verb: Add, Section: "tolerations", Template: template}}, count)...)
		}
		same(t, want, CheckEdits(all) == nil)
	}
}
