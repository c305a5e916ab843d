package e2e

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"

	"berth/test/harness"
)

const historyKey = "scheduling.berth/history"

func (o *object) annotation(key string) any {
	annotations, _ := o.stored("metadata.annotations").(map[string]any)
	return annotations[key]
}

func TestUndoThroughAnotherProcess(t *testing.T) {
	t.Parallel()
	w := still(t)
	app := w.deployment(t, "priority: 0")
	before, _ := json.Marshal(app.stored("spec"))
	app.post("add_pod_settings", "{key: priorityClassName, value: urgent}").OK(t)
	app.holds(podSpec+"priority", "null")
	app.post("add_tolerations", "{key: a}").OK(t)
	app.holds("spec.template.metadata.annotations", "null")

	app.berth = w.startBerth(t, harness.Options{})
	history := app.get("list_history").OK(t)
	harness.Same(t, []any{history.At("count"), history.At("rows.0.summary"), history.At("rows.0.changes.0.after")}, "[2, add tolerations a, [{key: a}]]")
	app.post("undo_scheduling", fmt.Sprintf("{id: %q}", history.At("rows.1.id"))).OK(t)
	app.post("undo_scheduling", "{}").OK(t)
	app.holds("spec", string(before))
	app.post("undo_scheduling", "{}").Refused(t, 404, "RuleNotFound")
	harness.Same(t, app.get("list_history").OK(t).At("count"), "4")
}

func TestUndoGoesByRowAndDoesNotOverwriteALaterChange(t *testing.T) {
	t.Parallel()
	app := still(t).deployment(t, "")
	app.post("add_tolerations", "{key: a}").OK(t)
	app.patch("{spec: {template: {spec: {tolerations: [{key: a, value: theirs}, {key: b}]}}}}")
	app.post("undo_scheduling", "{}").Refused(t, 409, "Conflict", "the toleration of a has been changed")
	app.holds(podSpec+"tolerations", "[{key: a, value: theirs}, {key: b}]")

	app.patch("{spec: {template: {spec: {tolerations: [{key: a}, {key: b}]}}}}")
	app.post("undo_scheduling", "{}").OK(t)
	app.holds(podSpec+"tolerations", "[{key: b}]")
}

func TestHistoriesThatBerthCannotRead(t *testing.T) {
	t.Parallel()
	app := still(t).deployment(t, "")
	plant := func(history string) {
		app.patch(fmt.Sprintf("{metadata: {annotations: {%s: %q}}}", historyKey, history))
	}

	const newer = `{"format": 2, "log": []}`
	plant(newer)
	harness.Same(t, app.post("add_tolerations", "{key: a}").OK(t).At("warnings.0.code"), "HistoryNotKept")
	harness.Same(t, app.annotation(historyKey), fmt.Sprintf("%q", newer))
	app.post("undo_scheduling", "{}").Refused(t, 422, "Unsupported")

	plant("not JSON")
	app.post("add_tolerations", "{key: b}").OK(t)
	harness.Same(t, app.get("list_history").OK(t).At("count"), "1")
}

func TestAnEditTooLargeForTheHistoryIsStillMade(t *testing.T) {
	t.Parallel()
	app := still(t).deployment(t, "")
	values := slices.Repeat([]string{strings.Repeat("v", 60)}, 300)
	result := app.post("add_node_affinity", map[string]any{"key": "host", "operator": "In", "values": values}).OK(t)
	harness.Same(t, []any{result.At("changed"), result.At("warnings.0.code"), app.annotation(historyKey)}, "[true, HistoryNotKept, null]")
}
