package e2e

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"berth/test/harness"
)

func (b *batch) path() string { return fmt.Sprint("/k8s/bulk/batches/", b.At("batch")) }

func (b *batch) record() *harness.Response { return b.client.Get(b.path()) }

// byID sends a job that names nothing but the batch.
func (b *batch) byID(route, terms string) *harness.Response {
	return b.client.Post("/k8s/bulk/"+route, fmt.Sprintf("{batch: %q, %s}", b.At("batch"), terms))
}

// as is the same batch, seen through another client.
func (b *batch) as(client *harness.Client) *batch { return &batch{b.Response, b.t, client, b.edits} }

func (b *batch) becomes(path string, want any) {
	b.t.Helper()
	becomes(b.t, func() any { return b.record().At(path) }, want)
}

// replicas starts Berths that share their records.
func (w *world) replicas(t *testing.T) (start func() *harness.Berth, folder string) {
	home := t.TempDir()
	return func() *harness.Berth { return w.startBerth(t, harness.Options{StateHome: home}) }, filepath.Join(home, "berth")
}

func TestABatchIsUndoneByItsIDAfterARestartAndAHundredEdits(t *testing.T) {
	t.Parallel()
	w := still(t)
	start, _ := w.replicas(t)
	first, apps := start(), w.apps(t, w.namespace(t), "", "")
	plan := planBatch(t, first.Client, targetsOf(apps...), tolerateSpot)
	harness.Same(t, plan.apply("wave: 0, reason: ' spot trial '").OK(t).At("state"), "done")
	harness.Same(t, apps[0].get("list_history").At("rows.0.reason"), "spot trial")
	awaitLog(t, first, `"why":"spot trial".*"outcome":"changed"`)
	first.Kill()

	for i := range 100 {
		apps[0].post("add_tolerations", fmt.Sprintf("{key: later-%d}", i)).OK(t)
	}
	plan = plan.as(start().Client)
	listed := plan.client.Get("/k8s/bulk/batches").OK(t)
	harness.Same(t, []any{listed.At("count"), listed.At("rows.0.batch") == plan.At("batch"), listed.At("rows.0.reason"), listed.At("rows.0.summary"),
		listed.At("rows.0.state"), listed.At("rows.0.counts.changed")}, "[1, true, spot trial, add tolerations spot Exists, done, 2]")

	undone := plan.byID("undo?reason=over", "").OK(t)
	harness.Same(t, []any{undone.At("state"), column(undone, "outcome")}, "[undone, [changed, changed]]")
	kept, _ := apps[0].stored("spec.template.spec.tolerations").([]any)
	harness.Same(t, []any{len(kept), kept[0], apps[1].stored("spec.template.spec.tolerations")}, "[100, {key: later-0}, null]")
	record := plan.record().OK(t)
	harness.Same(t, []any{record.At("state"), record.At("edits.0.rule.key"), record.At("jobs.1.action"), record.At("jobs.1.reason")}, "[undone, spot, undo, over]")
}

func TestUndoFindsABatchThatLargeEditsHavePushedOutOfTheHistory(t *testing.T) {
	t.Parallel()
	var hosts []string
	for i := range 100 {
		hosts = append(hosts, fmt.Sprintf("ip-10-20-30-%d.eu-west-1.compute.internal", i))
	}
	app := still(t).deployment(t, "affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: "+
		"[{matchExpressions: [{key: kubernetes.io/hostname, operator: In, values: ["+strings.Join(hosts, ", ")+"]}]}]}}}")
	plan := planBatch(t, app.berth.Client, targetsOf(app), "edits: ["+adding("node_affinity", "key: batch, operator: Exists")+"]")
	plan.apply("wave: 0").OK(t)
	app.post("add_node_affinity", "{key: one, operator: Exists}").OK(t)
	app.post("add_node_affinity", "{key: two, operator: Exists}").OK(t)
	harness.Same(t, slices.Compact(column(app.get("list_history"), "batch")), "[null]")

	harness.Same(t, column(plan.undo("wave: 0").OK(t), "outcome"), "[changed]")
	harness.Same(t, column(app.get("list_node_affinity?after="+fmt.Sprint(app.stored("metadata.resourceVersion"))), "key"), "[kubernetes.io/hostname, one, two]")
}

func TestARollbackNeitherHidesABatchNorHasItWrittenAgain(t *testing.T) {
	f := newFleet(t)
	f.nodes("a")
	rollBack := func(app *object) {
		_, err := f.cluster.Kubectl(t.Context(), "rollout", "undo", "deployment/"+app.Name, "--namespace", f.ns)
		must(t, err)
		f.awaitRollout(app, 1)
	}
	app := f.running(1, "Deployment", "shop", "replicas: 1", "")
	app.patch("{spec: {template: {spec: {containers: [{name: main, image: next}]}}}}")
	f.awaitRollout(app, 1)
	surge := planBatch(t, app.berth.Client, targetsOf(app), "edits: ["+adding("rollout", "key: maxSurge, value: 3")+"]")
	surge.apply("").OK(t)
	rollBack(app) // of the image; it rewinds the history too
	harness.Same(t, []any{app.stored("spec.strategy.rollingUpdate.maxSurge"), app.stored("metadata.annotations").(map[string]any)["scheduling.berth/history"]}, "[3, null]")
	harness.Same(t, column(surge.byID("undo", "").OK(t), "outcome"), "[changed]")
	app.holds("spec.strategy.rollingUpdate.maxSurge", "25%")

	spot := planBatch(t, app.berth.Client, targetsOf(app), tolerateSpot)
	harness.Same(t, column(spot.apply("").OK(t), "state"), "[done]")
	rollBack(app) // of the batch's own change
	spot.becomes("rows.0.state", "reverted")
	for _, resumed := range []*harness.Response{spot.byID("apply", ""), spot.apply("")} {
		harness.Same(t, []any{column(resumed.OK(t), "outcome"), column(resumed, "state")}, "[[changed], [reverted]]")
	}
	app.holds("spec.template.spec.tolerations", "null")
	harness.Same(t, column(spot.byID("undo", "").OK(t), "outcome"), "[unchanged]")
}

func TestABatchWithNoRecordIsUndoneThroughTheHistory(t *testing.T) {
	t.Parallel()
	w := still(t)
	apps := w.apps(t, w.namespace(t), "", "", "", "")
	plan := planBatch(t, w.berth.Client, targetsOf(apps...), tolerateSpot)
	plan.apply("wave: 0, skip: [" + apps[3].target() + "]").OK(t)
	for i := range 10 {
		apps[1].post("add_node_selector", fmt.Sprintf("{key: later-%d}", i)).OK(t)
	}
	apps[2].post("undo_scheduling", "{}").OK(t)

	plan = plan.as(w.startBerth(t, harness.Options{}).Client)
	plan.byID("undo", "").Refused(t, 404, "NotFound", "targets")
	report := plan.undo("wave: 0").OK(t)
	harness.Same(t, []any{report.At("state"), column(report, "outcome")}, "[incomplete, [changed, conflict, unchanged, unchanged]]")
	apps[0].holds("spec.template.spec.tolerations", "null")
	harness.Same(t, plan.byID("undo", "skip: ["+apps[1].target()+"]").OK(t).At("state"), "undone")
}

func TestUndoLeavesAnObjectThatWasMadeAgainAndARowThatHasChanged(t *testing.T) {
	t.Parallel()
	w := still(t)
	namespace := w.namespace(t)
	apps := w.apps(t, namespace, "", "")
	plan := planBatch(t, w.berth.Client, targetsOf(apps...), "edits: ["+adding("node_selector", "key: pool, value: new")+"]")
	plan.apply("wave: 0").OK(t)
	must(t, apps[0].direct.Delete(t.Context(), apps[0].Name, metav1.DeleteOptions{}))
	w.apps(t, namespace, "")[0].patch("{spec: {template: {spec: {nodeSelector: {pool: new}}}}}")
	apps[1].patch("{spec: {template: {spec: {nodeSelector: {pool: newer}}}}}")

	report := plan.byID("undo", "").OK(t)
	harness.Same(t, []any{report.At("state"), column(report, "outcome")}, "[incomplete, [conflict, conflict]]")
	harness.Same(t, generations(apps), "[2, 3]")
}

func TestAPlanMayBeAppliedInPartsButNotWithOtherEdits(t *testing.T) {
	t.Parallel()
	w := still(t)
	apps := w.apps(t, w.namespace(t), "", "")
	plan := planBatch(t, w.berth.Client, targetsOf(apps...), tolerateSpot)
	harness.Same(t, column(plan.byID("apply", targetsOf(apps[1], apps[1])+", wave: 0, "+tolerateSpot).OK(t), "outcome"), "[changed, changed]")
	plan.byID("apply", targetsOf(apps[0])+", edits: ["+adding("tolerations", "key: other")+"]").Refused(t, 409, "Conflict", "edits")
	plan.byID("apply", targetsOf(apps[0])+", wave: 0").OK(t)
	harness.Same(t, []any{column(plan.record(), "name"), generations(apps)}, "[[app-001, app-000], [2, 2]]")

	harness.Same(t, plan.byID("undo", targetsOf(apps[0])+", wave: 0").OK(t).At("state"), "incomplete")
	harness.Same(t, []any{column(plan.record(), "outcome"), generations(apps)}, "[[notStarted, changed], [3, 2]]")
	plan.byID("undo", targetsOf(apps[0])).OK(t)
	harness.Same(t, plan.record().At("wave"), "10") // a request with targets takes no term from an earlier one
}

func TestACallerSeesAndChangesOnlyTheirOwnRowsOfABatch(t *testing.T) {
	t.Parallel()
	w := still(t)
	berth, home, away := w.startBerth(t, harness.Options{}), w.namespace(t), w.namespace(t)
	mine, theirs := w.apps(t, home, "")[0], w.apps(t, away, "")[0]
	editor, reader, owner := unique("editor"), unique("reader"), unique("owner")
	w.letEdit(t, home, "User", editor)
	w.bindRules(t, "", "User", reader, "{apiGroups: [apps], resources: [deployments], verbs: [get]}")
	w.bindRules(t, away, "User", owner, "{apiGroups: [apps], resources: [deployments], resourceNames: ["+theirs.Name+"], verbs: [get, patch]}")
	plan := planBatch(t, berth.Client, targetsOf(mine, theirs), tolerateSpot)
	plan.apply("wave: 0").OK(t)

	stranger := plan.as(berth.As(unique("nobody")))
	stranger.record().Refused(t, 404, "NotFound")
	harness.Same(t, column(stranger.undo("").OK(t), "outcome"), "[refused, refused]")
	planBatch(t, stranger.client, targetsOf(mine), tolerateSpot).apply("").OK(t)
	harness.Same(t, []any{stranger.client.Get("/k8s/bulk/batches").At("count"), berth.Get("/k8s/bulk/batches").At("count")}, "[0, 1]")

	reading := plan.as(berth.As(reader))
	reading.byID("undo", "").Refused(t, 403, "Forbidden")
	harness.Same(t, column(reading.undo("").OK(t), "reason"), "[Forbidden, Forbidden]")
	harness.Same(t, []any{reading.record().At("state"), reading.record().At("mayWrite")}, "[done, false]")

	editing := plan.as(berth.As(editor))
	for _, reply := range []*harness.Response{editing.client.Get("/k8s/bulk/batches"), editing.record(), editing.byID("undo", "")} {
		if strings.Contains(string(reply.OK(t).Body), `"`+away+`"`) {
			t.Errorf("another namespace is shown: %s", reply)
		}
	}
	harness.Same(t, []any{editing.client.Get("/k8s/bulk/batches").At("rows.0.count"), editing.record().At("hidden"), editing.record().At("state")}, "[1, 1, incomplete]")
	harness.Same(t, generations([]*object{mine, theirs}), "[3, 2]")

	byName := planBatch(t, berth.As(owner), targetsOf(theirs), "edits: ["+adding("tolerations", "key: own")+"]")
	byName.apply("wave: 0").OK(t)
	harness.Same(t, []any{byName.client.Get("/k8s/bulk/batches").At("count"), column(byName.byID("undo", "").OK(t), "outcome")}, "[1, [changed]]")
}

func TestAnUnreadableRecordIsNamedAndHidesNoOther(t *testing.T) {
	t.Parallel()
	w := still(t)
	start, folder := w.replicas(t)
	berth, app := start(), w.deployment(t, "")
	for _, id := range []string{"sound", "cut", "newer", "partless", "Odd/id%"} {
		berth.Post("/k8s/bulk/apply", fmt.Sprintf("{batch: %q, wave: 0, %s, %s}", id, targetsOf(app), tolerateSpot)).OK(t)
	}
	must(t, os.Truncate(filepath.Join(folder, "batches", "cut.json"), 40))
	must(t, os.WriteFile(filepath.Join(folder, "batches", "newer.json"), []byte(`{"format": 3, "batch": {}}`), 0o600))
	must(t, os.Remove(filepath.Join(folder, "targets", "partless-0.json")))

	listed := berth.Get("/k8s/bulk/batches").OK(t)
	harness.Same(t, column(listed, "batch"), "[Odd/id%, partless, sound]")
	mentions(t, listed.At("warnings.0.msg"), "cut.json is damaged")
	mentions(t, listed.At("warnings.1.msg"), "later release")
	berth.Get("/k8s/bulk/batches/Odd%2Fid%25").OK(t)
	for _, c := range []struct {
		id              string
		code            int
		reason, mention string
	}{
		{"cut", 422, "Invalid", "cut.json"}, {"newer", 422, "Unsupported", "format 3"}, {"partless", 422, "Invalid", "partless-0.json"}, {"absent", 404, "NotFound", "absent"},
	} {
		berth.Get("/k8s/bulk/batches/"+c.id).Refused(t, c.code, c.reason, c.mention)
		for _, route := range []string{"apply", "undo", "batches/" + c.id + "/cancel"} {
			body := map[bool]string{true: "{}", false: "{batch: " + c.id + "}"}[strings.HasSuffix(route, "cancel")]
			berth.Post("/k8s/bulk/"+route, body).Refused(t, c.code, c.reason, c.mention)
		}
	}
	app.holds("metadata.generation", "2")
}

func TestAJobDoesNotStartWithoutItsRecord(t *testing.T) {
	t.Parallel()
	w := still(t)
	start, folder := w.replicas(t)
	berth, app := start(), w.deployment(t, "")
	plan := planBatch(t, berth.Client, targetsOf(app), tolerateSpot)

	plan.apply("reason: "+strings.Repeat("x", 501)).Refused(t, 413, "TooLarge", "reason")
	plan.apply("skip: [{name: other}]").Refused(t, 422, "Invalid", "skip.0")
	huge := "edits: [" + adding("node_affinity", "key: a, operator: In, values: ["+strings.Repeat(strings.Repeat("v", 60)+",", 8000)+"]") + "]"
	plan.byID("apply", targetsOf(app)+", "+huge).Refused(t, http.StatusRequestEntityTooLarge, "TooLarge", "KiB")
	stored, err := filepath.Glob(filepath.Join(folder, "*", "*"))
	must(t, err)
	harness.Same(t, stored, "null")

	must(t, os.WriteFile(filepath.Join(folder, "targets"), nil, 0o600)) // a file where a folder is needed
	plan.apply("").Refused(t, 503, "StoreUnavailable", "did not start", "not a directory")
	harness.Same(t, []any{app.stored("metadata.generation"), berth.Get("/k8s/bulk/batches").OK(t).At("count")}, "[1, 0]")
}
