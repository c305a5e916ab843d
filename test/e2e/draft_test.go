package e2e

import (
	"fmt"
	"strings"
	"testing"

	"berth/test/harness"
)

const requiredTerms = "affinity.nodeAffinity.requiredDuringSchedulingIgnoredDuringExecution.nodeSelectorTerms"

// terms spells out required terms such as "pool=general zone=a".
func terms(short ...string) string {
	var all []string
	for _, term := range short {
		var rows []string
		for row := range strings.FieldsSeq(term) {
			key, value, _ := strings.Cut(row, "=")
			rows = append(rows, fmt.Sprintf("{key: %s, operator: In, values: [%s]}", key, value))
		}
		all = append(all, "{matchExpressions: ["+strings.Join(rows, ", ")+"]}")
	}
	return "[" + strings.Join(all, ", ") + "]"
}

func requiring(short ...string) string {
	return "affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: " + terms(short...) + "}}}"
}

// rebaseAfter patches the pod spec behind Berth's back, and sends a draft to be rebased on that.
func (o *object) rebaseAfter(podSpec string, drafted *harness.Response) *harness.Response {
	o.t.Helper()
	o.patch("{spec: {template: {spec: {" + podSpec + "}}}}")
	return o.post(fmt.Sprint("draft_scheduling?after=", o.stored("metadata.resourceVersion")), drafted.At("draft")).OK(o.t)
}

func (o *object) applyDraft(rebased *harness.Response) *harness.Response {
	return o.post(fmt.Sprint("edit_scheduling?basis=", rebased.At("basis")), map[string]any{"edits": rebased.At("edits")})
}

func (o *object) draftedRow(section string, n int) any {
	o.t.Helper()
	rows, _ := o.post("draft_scheduling", "{}").OK(o.t).At("rows").([]any)
	var found []any
	for _, row := range rows {
		if harness.At(row, "section") == section {
			found = append(found, row)
		}
	}
	return found[n]
}

func TestADraftedORStaysAnOR(t *testing.T) {
	t.Parallel()
	app := still(t).deployment(t, requiring("pool=general"))
	drafted := app.post("draft_scheduling", "{edits: [{verb: add, section: node_affinity, termId: new, rule: {key: zone, operator: In, values: [a]}}]}").OK(t)
	rebased := app.rebaseAfter(requiring("pool=general", "pool=storage"), drafted)
	harness.Same(t, []any{rebased.At("moved"), rebased.At("conflicts"), rebased.At("applied")}, "[true, [], false]")
	app.applyDraft(drafted).Refused(t, 409, "Conflict")
	app.applyDraft(rebased).OK(t)
	app.holds(podSpec+requiredTerms, terms("pool=general", "pool=storage", "zone=a"))

	// A client that lost that reply learns that its edits are there.
	readBack := app.rebaseAfter("", rebased)
	harness.Same(t, []any{readBack.At("applied"), readBack.At("edits"), readBack.At("conflicts")}, "[true, [], []]")
}

func TestADraftedANDStaysAnAND(t *testing.T) {
	t.Parallel()
	app := still(t).deployment(t, requiring("pool=general", "pool=storage"))
	drafted := app.post("draft_scheduling", fmt.Sprintf("{edits: [{verb: add, section: node_affinity, termId: %q, rule: {key: zone, operator: In, values: [a]}}]}",
		harness.At(app.draftedRow("node_affinity", 1), "termId"))).OK(t)
	app.applyDraft(app.rebaseAfter(requiring("pool=storage"), drafted)).OK(t)
	app.holds(podSpec+requiredTerms, terms("pool=storage zone=a"))
}

func TestAConflictShowsBothVersionsAndTakesAChoice(t *testing.T) {
	t.Parallel()
	for _, choice := range []string{"mine", "theirs"} {
		app := still(t).deployment(t, "tolerations: [{key: gpu, value: base}]")
		drafted := app.post("draft_scheduling", fmt.Sprintf(`{edits: [{verb: update, section: tolerations, rule: {id: %q, key: gpu, value: mine}},
			{verb: add, section: node_selector, rule: {key: disk, value: nvme}}]}`, harness.At(app.draftedRow("tolerations", 0), "id"))).OK(t)
		rebased := app.rebaseAfter("tolerations: [{key: gpu, value: theirs}, {key: spot}]", drafted)
		harness.Same(t, []any{rebased.At("conflicts.0.mine"), rebased.At("conflicts.0.theirs"), rebased.At("conflicts.1"), rebased.At("rows.1.rule.key")},
			"[[{rule: {key: gpu, value: mine}}], [{rule: {key: gpu, value: theirs}}], null, spot]")

		draft, _ := rebased.At("draft").(map[string]any)
		draft["choices"] = map[string]any{fmt.Sprint(rebased.At("conflicts.0.id")): choice}
		app.applyDraft(app.post("draft_scheduling", draft).OK(t)).OK(t)
		app.holds(podSpec+"tolerations", "[{key: gpu, value: "+choice+"}, {key: spot}]")
		app.holds(podSpec+"nodeSelector", "{disk: nvme}")
	}
}

func TestARowsWeightIsItsTerms(t *testing.T) {
	t.Parallel()
	const both = "preference: {matchExpressions: [{key: a, operator: Exists}, {key: b, operator: Exists}]}"
	app := still(t).deployment(t, "affinity: {nodeAffinity: {preferredDuringSchedulingIgnoredDuringExecution: [{weight: 50, "+both+"}]}}")
	app.post("update_node_affinity", "{key: a, operator: Exists, weight: 80}").OK(t)
	app.holds(podSpec+"affinity.nodeAffinity.preferredDuringSchedulingIgnoredDuringExecution", "[{weight: 80, "+both+"}]")
}

func TestUndoFindsItsTermAfterOthersHaveMoved(t *testing.T) {
	t.Parallel()
	app := still(t).deployment(t, requiring("pool=general", "pool=storage"))
	app.post("add_node_affinity", "{key: zone, operator: In, values: [a], term: 1}").OK(t)
	app.patch("{spec: {template: {spec: {" + requiring("pool=storage zone=a disk=nvme", "pool=gpu") + "}}}}")
	app.post("undo_scheduling", "{}").OK(t)
	app.holds(podSpec+requiredTerms, terms("pool=storage disk=nvme", "pool=gpu"))
}
