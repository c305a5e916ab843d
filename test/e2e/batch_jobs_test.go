package e2e

import (
	"bufio"
	"net/http"
	"os"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"

	"berth/test/harness"
)

func (b *batch) detach(terms string) *harness.Response {
	return b.client.Do(http.MethodPost, "/k8s/bulk/apply?detach=true", b.body(b.edits+", "+terms))
}

// follow opens the stream of a recorded batch.
func (b *batch) follow() *runningJob {
	request, err := b.client.Request(b.t.Context(), http.MethodGet, b.path(), "")
	must(b.t, err)
	request.Header.Set("Accept", "text/event-stream")
	reply, err := http.DefaultClient.Do(request)
	must(b.t, err)
	b.t.Cleanup(func() { _ = reply.Body.Close() })
	return &runningJob{t: b.t, lines: bufio.NewReader(reply.Body)}
}

func TestADetachedJobIsFollowedCancelledAndResumedFromAnotherReplica(t *testing.T) {
	t.Parallel()
	w := still(t)
	start, _ := w.replicas(t)
	first, second, apps := start(), start(), w.apps(t, w.namespace(t), "", "", "")
	plan := planBatch(t, first.Client, targetsOf(apps...), tolerateSpot)
	harness.Same(t, plan.detach("wave: 1").OK(t).At("state"), "running")

	other := plan.as(second.Client)
	stream := other.follow()
	stream.until(waitingFor(apps[0])...)
	other.byID("undo", "").Refused(t, 409, "Conflict", "running")
	apps[0].finishRollout()
	stream.until(waitingFor(apps[1])...)
	cancelled := second.Post(plan.path()+"/cancel", "{}").OK(t)
	harness.Same(t, []any{cancelled.At("state"), cancelled.At("stopped"), column(cancelled, "outcome")}, "[incomplete, cancelled, [changed, changed, notStarted]]")
	harness.Same(t, stream.report().At("stopped"), "cancelled")

	other.byID("apply?detach=true", "").OK(t)
	apps[1].finishRollout()
	plan.becomes("rows.2.state", "waiting")
	apps[2].finishRollout()
	plan.becomes("state", "done")
	harness.Same(t, []any{column(plan.record(), "outcome"), column(plan.record(), "state"), generations(apps)}, "[[changed, changed, changed], [done, done, done], [2, 2, 2]]")
}

func TestADetachedJobEndsWithItsProcessOrItsSession(t *testing.T) {
	t.Parallel()
	w := still(t)
	home, namespace, group := t.TempDir(), w.namespace(t), unique("team")
	apps := w.apps(t, namespace, "", "")
	w.letEdit(t, namespace, "Group", group)
	plan := planBatch(t, w.berth.Client, targetsOf(apps...), tolerateSpot)
	observer := plan.as(w.startBerth(t, harness.Options{StateHome: home}).Client)
	for _, c := range []struct {
		end  func(*harness.Berth) error
		want string
	}{
		{func(b *harness.Berth) error { return b.Signal(syscall.SIGKILL) }, "interrupted"},
		{func(b *harness.Berth) error { return b.Signal(syscall.SIGTERM) }, "cancelled"},
		{func(b *harness.Berth) error { return os.WriteFile(b.ConfigFile(), []byte("users: []"), 0o600) }, "cancelled"},
	} {
		berth := w.startBerth(t, harness.Options{StateHome: home, Config: passwordUser(t, "right", group)})
		plan.as(signedIn(t, berth, berth.Post("/auth/login", "{username: alice, password: right}"))).detach("wave: 1").OK(t)
		observer.becomes("rows.0.state", "waiting")
		must(t, c.end(berth))
		observer.becomes("state", "incomplete")
		harness.Same(t, []any{observer.record().At("stopped"), observer.client.Get("/k8s/bulk/batches").At("rows.0.state")}, "["+c.want+", incomplete]")
	}
	harness.Same(t, observer.byID("apply", "wave: 0").OK(t).At("state"), "done")
	harness.Same(t, generations(apps), "[2, 2]")
}

func TestAStalledRowIsSkippedAndStaysSkipped(t *testing.T) {
	t.Parallel()
	w := still(t)
	apps := w.apps(t, w.namespace(t), "", "", "paused: true")
	plan := planBatch(t, w.berth.Client, targetsOf(apps...), tolerateSpot)
	stands := func(report *harness.Response) []any {
		return []any{report.OK(t).At("state"), column(report, "outcome"), column(report, "skipped")}
	}
	harness.Same(t, stands(plan.apply("wave: 1, waveTimeout: 100ms")), "[incomplete, [changed, notStarted, notStarted], [null, null, null]]")
	harness.Same(t, stands(plan.byID("apply", "")), "[incomplete, [changed, notStarted, notStarted], [null, null, null]]")
	asTyped := strings.NewReplacer("Deployment", "deployments", "version: v1, ", "").Replace(apps[0].target())
	harness.Same(t, stands(plan.byID("apply", "skip: ["+asTyped+"]")), "[incomplete, [changed, changed, notStarted], [true, null, null]]")
	harness.Same(t, stands(plan.byID("apply", "skip: ["+apps[1].target()+"]")), "[done, [changed, changed, changed], [true, true, null]]")
	harness.Same(t, []any{plan.record().At("counts.stalled"), plan.record().At("counts.skipped")}, "[2, 2]")

	harness.Same(t, stands(plan.byID("undo", "wave: 0, skip: ["+apps[2].target()+"]")), "[undone, [changed, changed, notStarted], [null, null, true]]")
	harness.Same(t, stands(plan.byID("undo", "")), "[undone, [changed, changed, changed], [null, null, null]]")
	harness.Same(t, generations(apps), "[3, 3, 3]")
}

func TestTheRowsOfAClusterThatWasDownAreRetried(t *testing.T) {
	t.Parallel()
	w := still(t)
	apps := w.apps(t, w.namespace(t), "", "", "")
	var down atomic.Bool
	berth, _ := w.berthBehind(t, func(out http.ResponseWriter, _ *http.Request) bool {
		if down.Load() {
			out.WriteHeader(http.StatusBadGateway)
			return true
		}
		return false
	})
	apps[2].Cluster = "direct"
	plan := planBatch(t, berth.Client, targetsOf(apps...), tolerateSpot)
	down.Store(true)
	harness.Same(t, plan.apply("wave: 0").OK(t).At("state"), "incomplete")
	harness.Same(t, column(plan.record().OK(t), "outcome"), "[refused, refused, changed]")

	apps[1].patch("{spec: {template: {spec: {nodeSelector: {by: colleague}}}}}")
	down.Store(false)
	becomes(t, func() []any { return column(plan.byID("apply", "").OK(t), "outcome") }, []any{"changed", "conflict", "changed"})
	harness.Same(t, plan.record().At("state"), "incomplete")

	replanned := planBatch(t, berth.Client, targetsOf(apps[1]), tolerateSpot)
	harness.Same(t, plan.byID("apply", "targets: "+asJSON(t, replanned.At("rows"))+", wave: 0").OK(t).At("state"), "done")
}

func TestPodsThatWerePendingBeforeDoNotHoldABatchUp(t *testing.T) {
	f := newFleet(t)
	f.node("a", "allocatable: {cpu: 3}")
	pending := f.app("Deployment", "pending", "replicas: 2", requesting("64"))
	short := f.app("Deployment", "short", "replicas: 2", requesting("2"))
	healthy := f.running(1, "Deployment", "healthy", "replicas: 1", "")
	becomes(t, func() []any {
		return []any{pending.stored("status.replicas"), short.stored("status.availableReplicas")}
	}, []any{int64(2), int64(1)})
	becomes(t, func() any { return short.get("get_scheduling").At("progress.available") }, 1.0)

	report := planBatch(t, healthy.berth.Client, targetsOf(pending, short, healthy), tolerateSpot).apply("wave: 1, waveTimeout: 8s").OK(t)
	harness.Same(t, []any{report.At("state"), column(report, "state")}, "[done, [notAwaited, notAwaited, done]]")
	mentions(t, report.At("rows.0.msg"), "before this change")
}

func TestAResetConnectionCostsAPlanNoRow(t *testing.T) {
	t.Parallel()
	w := still(t)
	namespace := w.namespace(t)
	apps := w.apps(t, namespace, make([]string, 40)...)
	var dryRuns atomic.Int32
	berth, _ := w.berthBehind(t, func(_ http.ResponseWriter, request *http.Request) bool {
		if request.Method == http.MethodPatch && dryRuns.Add(1) <= 16 {
			panic(http.ErrAbortHandler)
		}
		return false
	})
	for i, outcome := range column(planAll(t, berth.Client, namespace, len(apps), tolerateSpot).Response, "outcome") {
		if outcome != "change" {
			t.Errorf("row %d is %v", i, outcome)
		}
	}
}

func TestAWriteInFlightWhenBerthIsKilledIsAuditedAndAccountedFor(t *testing.T) {
	t.Parallel()
	w := still(t)
	apps := w.apps(t, w.namespace(t), "", "", "")
	stored, rolledBack := apps[0], apps[1]
	plan, log := w.killedAmidWrites(t, apps, 2)
	for _, app := range apps {
		if !strings.Contains(log, `"name":"`+app.Name+`","summary":"add tolerations spot Exists","batch":"`+plan.At("batch").(string)+`","outcome":"requested"`) {
			t.Errorf("%s has no audit line:\n%s", app.Name, log)
		}
	}

	// Neither history is left to go by.
	stored.patch("{metadata: {annotations: null}}")
	rolledBack.patch("{metadata: {annotations: null}, spec: {template: {spec: {tolerations: null}}}}")
	harness.Same(t, column(plan.byID("apply", "").OK(t), "outcome"), "[changed, conflict, changed]")
	harness.Same(t, column(plan.byID("undo", "").OK(t), "outcome"), "[changed, unchanged, changed]")
	for _, app := range apps {
		app.holds("spec.template.spec.tolerations", "null")
	}
}
