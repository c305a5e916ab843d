package e2e

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"berth/test/harness"
)

const mistyped = "key: disk, value: sdd"

func warningCodes(warnings any) (codes []any) {
	all, _ := warnings.([]any)
	for _, warning := range all {
		codes = append(codes, harness.At(warning, "code"))
	}
	return codes
}

func warnsOf(t *testing.T, warnings any, codes ...string) {
	t.Helper()
	for _, code := range codes {
		if !slices.Contains(warningCodes(warnings), any(code)) {
			t.Errorf("no %s in %v", code, warnings)
		}
	}
}

func needsConfirmation(t *testing.T, reply *harness.Response, mentions ...string) *harness.Response {
	t.Helper()
	return reply.Refused(t, http.StatusConflict, "NeedsConfirmation", mentions...)
}

// ready is running, once Berth has seen the pods ready too.
func (f *fleet) ready(pods int, kind, name, spec, podSpec string) *object {
	f.t.Helper()
	app := f.running(pods, kind, name, spec, podSpec)
	f.awaitReady(app, pods)
	return app
}

func (f *fleet) awaitReady(app *object, pods int) {
	f.t.Helper()
	becomes(f.t, func() int { return app.preview("?quick=true", restart).Rollout.Ready }, pods)
}

// stuck breaks a StatefulSet of two pods, and waits until Berth has seen the second one pending.
func (f *fleet) stuck(app *object) {
	f.t.Helper()
	app.post("add_node_selector?confirm=true", "{"+mistyped+"}").OK(f.t)
	f.awaitStuck(app)
}

func (f *fleet) awaitStuck(app *object) {
	f.t.Helper()
	f.runsOn(app.Name, "a", "pending")
	becomes(f.t, func() bool {
		warnings := app.post("preview_scheduling", "{edits: [{verb: delete, section: node_selector, rule: {key: disk}}]}").At("warnings")
		return slices.Contains(warningCodes(warnings), "PodMustBeDeleted")
	}, true)
}

func TestAWriteThatTakesAReplicaDownNeedsConfirmation(t *testing.T) {
	f := newFleet(t)
	f.nodes("a")
	db := f.ready(2, "StatefulSet", "db", "replicas: 2", "")

	dryRun := db.post("add_node_selector?dryRun=true", "{"+mistyped+"}").OK(t)
	warnsOf(t, dryRun.At("warnings"), "NoNodeFits", "ReadyPodsLost")
	harness.Same(t, []any{dryRun.At("needsConfirmation"), dryRun.At("confirmation.readyLost")}, "[true, 1]")
	for _, query := range []string{"", "?quick=true"} {
		shown := db.preview(query, adding("node_selector", mistyped))
		harness.Same(t, []any{shown.NeedsConfirmation, shown.Confirmation.ImpactToken == dryRun.At("confirmation.impactToken")}, "[true, true]")
	}
	refusal := needsConfirmation(t, db.post("add_node_selector", "{"+mistyped+"}"), "from 2 to 1 for good", "a new pod finds no node (no node has label disk")
	harness.Same(t, []any{refusal.At("ready"), refusal.At("readyLost"), refusal.At("evicted"), refusal.At("evictedCount")}, "[2, 1, [], 0]")
	db.holds("metadata.generation", "1")

	db.post("add_node_selector?impactToken=nonsense", "{"+mistyped+"}").Refused(t, http.StatusBadRequest, "BadRequest", "impactToken")
	written := db.post(fmt.Sprint("add_node_selector?impactToken=", refusal.At("impactToken")), "{"+mistyped+"}").OK(t)
	warnsOf(t, written.At("warnings"), "NoNodeFits", "ReadyPodsLost")
	f.runsOn("db", "a", "pending")
}

func TestAStallThatLosesNoPodIsWrittenWithItsWarnings(t *testing.T) {
	f := newFleet(t)
	f.nodes("a")
	web := f.ready(2, "Deployment", "web", "replicas: 2", "")
	written := web.post("add_node_selector", "{"+mistyped+"}").OK(t)
	warnsOf(t, written.At("warnings"), "NoNodeFits", "RolloutStalls")
	harness.Same(t, written.At("needsConfirmation"), "false")
	f.runsOn("web", "a", "a", "pending")

	// It starts no rollout, and lets the one that is under way take every pod down.
	becomes(t, func() any { return web.stored("status.updatedReplicas") }, any(int64(1)))
	needsConfirmation(t, web.post("update_rollout", "{key: maxUnavailable, value: 2}"), "to 0 for good")
	web.post("update_rollout", "{key: maxSurge, value: 2}").OK(t)

	idle := f.app("Deployment", "idle", "replicas: 0", "")
	warnsOf(t, idle.post("add_node_selector", "{"+mistyped+"}").OK(t).At("warnings"), "NoNodeFits")
}

func TestAnUndoIsGuardedAsAnEditIs(t *testing.T) {
	f := newFleet(t)
	f.nodes("a")
	web := f.app("Deployment", "web", "replicas: 2, strategy: {type: Recreate}", "nodeSelector: {disk: sdd}")
	f.runsOn("web", "pending", "pending")
	web.post("delete_node_selector", "{key: disk}").OK(t)
	f.awaitRollout(web, 2)
	f.awaitReady(web, 2)

	warnsOf(t, web.post("undo_scheduling?dryRun=true", "{}").OK(t).At("warnings"), "NoNodeFits", "ReadyPodsLost")
	needsConfirmation(t, web.post("undo_scheduling", "{}"), "to 0 for good")
	web.post("undo_scheduling?confirm=true", "{}").OK(t)
	f.runsOn("web", "pending", "pending")
}

func TestAWriteThatPreemptsNeedsConfirmation(t *testing.T) {
	f, rivals := newFleet(t), placing(t).namespace(t)
	f.node("a", "labels: {size: small}, allocatable: {cpu: 2}")
	f.node("b", "labels: {size: large}, allocatable: {cpu: 2}")
	class := f.create(t, "{apiVersion: scheduling.k8s.io/v1, kind: PriorityClass, value: 1000}")
	others := &fleet{f.world, t, rivals}
	others.ready(1, "Deployment", "secret", "replicas: 1", "nodeSelector: {fleet: "+f.ns+", size: large}, "+requesting("2"))
	web := f.ready(1, "Deployment", "web", "replicas: 1", "nodeSelector: {size: small}, "+requesting("1"))
	edits := "{edits: [" + adding("pod_settings", "key: priorityClassName, value: "+class.Name) + ", " + adding("node_selector", "key: size, value: large") + "]}"

	user := unique("developer")
	f.bindRules(t, f.ns, "User", user, `{apiGroups: ["", apps], resources: ["*"], verbs: [get, list, patch]}`)
	f.bindRules(t, "", "User", user, listNodes)
	developer := web.granted(user)
	becomes(t, func() any { return developer.post("preview_scheduling", edits).At("preemptedCount") }, any(1.0))
	hidden := needsConfirmation(t, developer.post("edit_scheduling", edits), "preempt")
	harness.Same(t, []any{hidden.At("preempted"), hidden.At("preemptedCount")}, "[[], 1]")
	holdsNone(t, hidden, "secret", rivals)

	victim := others.pods("secret")[0].Name
	harness.Same(t, web.post("preview_scheduling", edits).OK(t).At("preempted.0.name"), victim)
	harness.Same(t, needsConfirmation(t, web.post("edit_scheduling", edits), "preempt").At("preempted.0.name"), victim)
	developer.post(fmt.Sprint("edit_scheduling?impactToken=", hidden.At("impactToken")), edits).OK(t)
	f.runsOn("web", "b")
	others.runsOn("secret", "pending")
}

func TestACallerWhoMayNotSeePlacementIsWarnedThatItIsUnknown(t *testing.T) {
	f := newFleet(t)
	f.nodes("a")
	db, user := f.ready(2, "StatefulSet", "db", "replicas: 2", ""), unique("developer")
	f.bindRules(t, f.ns, "User", user, `{apiGroups: [apps], resources: ["*"], verbs: [get, list, patch]}`)
	blind := db.granted(user)
	harness.Same(t, blind.preview("", adding("node_selector", mistyped)).NeedsConfirmation, "false")
	written := blind.post("add_node_selector?deleteStuckPods=true", "{"+mistyped+"}").OK(t)
	harness.Same(t, warningCodes(written.At("warnings")), "[PlacementUnknown]")
	mentions(t, written.At("stuckPods.msg"), "placement is unknown")
}

func TestDeleteStuckPodsLetsAnUndoFinish(t *testing.T) {
	f := newFleet(t)
	f.nodes("a")
	db := f.ready(2, "StatefulSet", "db", "replicas: 2", "")
	f.stuck(db)
	healthy := f.pods("db")[0].UID

	warnsOf(t, db.post("undo_scheduling?dryRun=true", "{}").OK(t).At("warnings"), "PodMustBeDeleted")
	harness.Same(t, db.post("undo_scheduling?dryRun=true&deleteStuckPods=true", "{}").OK(t).At("stuckPods.kept"), "[db-1]")
	harness.Same(t, db.preview("?deleteStuckPods=true", "{verb: delete, section: node_selector, rule: {key: disk}}").StuckPods.Kept, "[db-1]")
	f.runsOn("db", "a", "pending")

	harness.Same(t, db.post("undo_scheduling?deleteStuckPods=true", "{}").OK(t).At("stuckPods.deleted"), "[db-1]")
	f.awaitRollout(db, 2)
	harness.Same(t, f.pods("db")[0].UID, string(healthy))
	awaitLog(t, f.berth, f.ns+`.*db-1.*podDeleted`)
	mentions(t, db.post("edit_scheduling?deleteStuckPods=true", "{edits: []}").OK(t).At("stuckPods.msg"), "No pod is stuck")
}

func TestStuckPodsAreDeletedAsTheCallerAlsoAfterTheFix(t *testing.T) {
	f := newFleet(t)
	f.nodes("a")
	db, user := f.ready(2, "StatefulSet", "db", "replicas: 2", ""), unique("developer")
	f.bindRules(t, "", "User", user, listNodes)
	f.bindRules(t, f.ns, "User", user, `{apiGroups: ["", apps], resources: ["*"], verbs: [get, list, patch]}`)
	f.stuck(db)

	refused := db.granted(user).post("delete_node_selector?deleteStuckPods=true", "{key: disk}").OK(t)
	harness.Same(t, []any{refused.At("changed"), refused.At("stuckPods.deleted"), refused.At("stuckPods.kept")}, "[true, [], [db-1]]")
	mentions(t, refused.At("stuckPods.msg"), "cannot delete")

	again := db.post("edit_scheduling?deleteStuckPods=true", "{edits: []}").OK(t)
	harness.Same(t, []any{again.At("changed"), again.At("stuckPods.deleted")}, "[false, [db-1]]")
	f.awaitRollout(db, 2)
}

func listsAllPods(request *http.Request) bool { return request.URL.Path == "/api/v1/pods" }

func TestAWriteWaitsWhileItsClusterLoads(t *testing.T) {
	f := newFleet(t)
	f.nodes("a")
	db, idle := f.ready(2, "StatefulSet", "db", "replicas: 2", ""), f.app("Deployment", "idle", "replicas: 0", "")
	asked, loaded := make(chan struct{}), make(chan struct{})
	noteAsked, release := sync.OnceFunc(func() { close(asked) }), sync.OnceFunc(func() { close(loaded) })
	defer release()
	berth, _ := f.berthBehind(t, func(_ http.ResponseWriter, request *http.Request) bool {
		if listsAllPods(request) {
			noteAsked()
			<-loaded
		}
		return false
	})

	warnsOf(t, idle.as(berth.Client).post("add_node_selector", "{"+mistyped+"}").OK(t).At("warnings"), "NoNodeFits")
	select {
	case <-asked:
		t.Error("a workload that wants no pods had all pods loaded")
	default:
	}

	db = db.as(berth.Client)
	body := fmt.Sprintf("{batch: %s, %s, edits: [%s]}", unique("batch"), targetsOf(db), adding("node_selector", mistyped))
	job := make(chan *harness.Response)
	go func() { job <- berth.Post("/k8s/bulk/apply", body) }()
	db.post("add_node_selector", "{"+mistyped+"}").Refused(t, http.StatusServiceUnavailable, "ClusterUnavailable", "still being loaded")
	(<-job).Refused(t, http.StatusServiceUnavailable, "ClusterUnavailable", "still being loaded")
	db.holds("metadata.generation", "1")

	go release()
	needsConfirmation(t, db.post("add_node_selector", "{"+mistyped+"}"))
}

func TestAGuardedWriteAfterQuietWaitsForNoReview(t *testing.T) {
	f := newFleet(t)
	f.nodes("a")
	first, second := f.ready(1, "Deployment", "first", "replicas: 1", ""), f.ready(1, "Deployment", "second", "replicas: 1", "")
	seen, patched := &traffic{counts: map[string]int{}}, make(chan struct{})
	notePatched := sync.OnceFunc(func() { close(patched) })
	defer notePatched()
	var holding atomic.Bool
	berth, _ := f.berthBehind(t, func(out http.ResponseWriter, request *http.Request) bool {
		if holding.Load() && isStoringPatch(request) {
			notePatched()
		} else if holding.Load() && strings.HasSuffix(request.URL.Path, "/selfsubjectaccessreviews") {
			<-patched
		}
		return seen.count(out, request)
	})
	first.as(berth.Client).apply(restart)
	seen.outlastReviews(t)

	holding.Store(true)
	counts := seen.during(func() {
		warnsOf(t, second.as(berth.Client).post("add_node_selector", "{"+mistyped+"}").OK(t).At("warnings"), "NoNodeFits")
	})
	atMost(t, "a write", counts, map[string]int{"PATCH second": 1, "POST selfsubjectaccessreviews": 3})
}

func TestAJobAppliesNoRowThatLosesPodsUnconfirmed(t *testing.T) {
	f := newFleet(t)
	f.node("a", "allocatable: {cpu: 4}")
	const recreate = "replicas: 1, strategy: {type: Recreate}"
	cart, shop := f.ready(1, "Deployment", "cart", recreate, requesting("2")), f.ready(1, "Deployment", "shop", recreate, requesting("2"))
	f.node("b", "labels: {disk: ssd}, allocatable: {cpu: 2}")
	move := adding("node_selector", "key: disk, value: ssd")
	f.fits(shop, move, "b")

	// Either fits alone.
	harness.Same(t, shop.preview("", move).NeedsConfirmation, "false")
	plan := planBatch(t, f.berth.Client, targetsOf(cart, shop), "edits: ["+move+"]")
	harness.Same(t, column(plan.Response, "needsConfirmation"), "[null, true]")
	refusal := needsConfirmation(t, plan.apply("wave: 1"), "shop", "to 0 for good")
	harness.Same(t, []any{refusal.At("count"), refusal.At("rows.0.impact.readyLost"), refusal.At("impactToken") == plan.At("impactToken")}, "[1, 1, true]")
	cart.holds("metadata.generation", "1")

	report := plan.apply(fmt.Sprintf("wave: 1, waveTimeout: 3s, impactToken: %q", plan.At("impactToken"))).OK(t)
	harness.Same(t, column(report, "outcome"), "[changed, changed]")
	warnsOf(t, report.At("rows.1.warnings"), "NoNodeFits", "ReadyPodsLost")

	user := unique("developer")
	f.letEdit(t, f.ns, "User", user)
	seen := shop.granted(user).berth.Get(fmt.Sprint("/k8s/bulk/batches/", plan.At("batch"))).OK(t)
	harness.Same(t, warningCodes(seen.At("rows.1.warnings")), "[PlacementUnknown]")
}

func TestEachWriteOfAJobIsGuardedWhenItsTurnComes(t *testing.T) {
	f := newFleet(t)
	f.nodes("a")
	spare := f.node("b", "labels: {disk: ssd}")
	const recreate = "replicas: 1, strategy: {type: Recreate}"
	cart, shop := f.ready(1, "Deployment", "cart", recreate, ""), f.ready(1, "Deployment", "shop", recreate, "")
	move := adding("node_selector", "key: disk, value: ssd")
	written, relabelled := make(chan struct{}), make(chan struct{})
	once := sync.OnceFunc(func() { close(written); <-relabelled })
	berth, _ := f.berthBehind(t, func(_ http.ResponseWriter, request *http.Request) bool {
		if isStoringPatch(request) {
			once()
		}
		return false
	})
	cart.patch("{spec: {paused: true}}") // so that the job goes on at once
	plan := planBatch(t, berth.Client, targetsOf(cart, shop), "edits: ["+move+"]")
	job := plan.start("wave: 1")
	<-written
	spare.patch("{metadata: {labels: {disk: null}}}")
	f.fits(shop.as(berth.Client), move)
	close(relabelled)
	report := job.report()
	harness.Same(t, []any{column(report, "outcome"), report.At("rows.1.reason")}, "[[changed, refused], NeedsConfirmation]")
	shop.holds("metadata.generation", "1")
}

func TestAJobDeletesStuckPods(t *testing.T) {
	f := newFleet(t)
	f.nodes("a")
	db := f.ready(2, "StatefulSet", "db", "replicas: 2", "")
	plan := planBatch(t, f.berth.Client, targetsOf(db), "edits: ["+adding("node_selector", mistyped)+"]")
	plan.apply(fmt.Sprintf("wave: 0, impactToken: %q", plan.At("impactToken"))).OK(t)
	f.awaitStuck(db)
	stalled := plan.undo("wave: 1, waveTimeout: 1s").OK(t)
	harness.Same(t, stalled.At("rows.0.state"), "notAwaited")
	warnsOf(t, stalled.At("rows.0.warnings"), "PodMustBeDeleted")

	resumed := f.berth.Post("/k8s/bulk/undo?deleteStuckPods=true", fmt.Sprintf("{batch: %q, waveTimeout: 1m}", plan.At("batch"))).OK(t)
	harness.Same(t, []any{resumed.At("state"), resumed.At("rows.0.stuckPods.deleted")}, "[undone, [db-1]]")
}
