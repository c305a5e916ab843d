package e2e

import (
	"fmt"
	"testing"

	"berth/test/harness"
)

func TestAWriteWithAnIDIsMadeOnce(t *testing.T) {
	t.Parallel()
	app := still(t).deployment(t, "")
	app.post("add_tolerations", "{key: first}").OK(t)
	add := fmt.Sprintf("add_tolerations?id=second-edit&basis=%s", app.post("add_tolerations?dryRun=true", "{key: first}").OK(t).At("basis"))
	for _, action := range []struct{ path, body, leaves string }{
		{add, "{key: second}", "[{key: first}, {key: second}]"},
		{"undo_scheduling?id=undo-of-second", "{}", "[{key: first}]"},
	} {
		sent, resent := app.post(action.path, action.body).OK(t), app.post(action.path, action.body).OK(t)
		harness.Same(t, []any{sent.At("changed"), sent.At("alreadyWritten"), resent.At("changed"), resent.At("alreadyWritten")}, "[true, null, false, true]")
		app.holds(podSpec+"tolerations", action.leaves)
		history := app.get(fmt.Sprintf("list_history?after=%s", resent.At("resourceVersion"))).OK(t)
		harness.Same(t, history.At("basis") == resent.At("basis"), "true")
	}
	history := app.get("list_history").OK(t)
	harness.Same(t, []any{history.At("count"), history.At("rows.0.id"), history.At("rows.0.undoes")}, "[3, undo-of-second, second-edit]")
	app.post("add_tolerations?id=short", "{key: third}").Refused(t, 400, "BadRequest", "id")
}
