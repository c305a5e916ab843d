package e2e

import (
	"fmt"
	"io"
	"net/http"
	"path"
	"strings"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"berth/test/harness"
)

func TestAnEmptyListOfTargetsIsNotTheWholeBatch(t *testing.T) {
	t.Parallel()
	w := still(t)
	apps := w.apps(t, w.namespace(t), "", "")
	plan := planBatch(t, w.berth.Client, targetsOf(apps...), tolerateSpot)
	plan.apply("wave: 1, waveTimeout: 100ms").OK(t)
	for _, route := range []string{"apply", "undo"} {
		harness.Same(t, plan.byID(route, "targets: [], wave: 0").OK(t).At("count"), "0")
	}
	harness.Same(t, generations(apps), "[2, 1]")
}

func TestUndoWithNoRecordBelievesTheHistoryOverTheRowsSent(t *testing.T) {
	t.Parallel()
	w := still(t)
	apps := w.apps(t, w.namespace(t), "", "", "")
	plan := planBatch(t, w.berth.Client, targetsOf(apps...), tolerateSpot)
	plan.apply("wave: 0, skip: [" + apps[2].target() + "]").OK(t)

	// Release 0.1.0 answers unchanged for what it wrote before a resume, and writes rows that the plan refused.
	var rows []string
	for i, claim := range []string{"outcome: unchanged", "outcome: refused, reason: ClusterUnavailable", "outcome: unchanged"} {
		rows = append(rows, strings.Replace(apps[i].target(), "{", "{"+claim+", ", 1))
	}
	report := plan.as(w.startBerth(t, harness.Options{}).Client).byID("undo", "wave: 0, targets: ["+strings.Join(rows, ", ")+"]").OK(t)
	harness.Same(t, []any{report.At("state"), column(report, "outcome"), generations(apps)}, "[undone, [changed, changed, unchanged], [3, 3, 1]]")
}

func TestAnUndoAfterAResumeForgetsAnEarlierUndosSkips(t *testing.T) {
	t.Parallel()
	w := still(t)
	apps := w.apps(t, w.namespace(t), "", "")
	plan := planBatch(t, w.berth.Client, targetsOf(apps...), tolerateSpot)
	plan.apply("wave: 0").OK(t)
	plan.byID("undo", "skip: ["+apps[1].target()+"]").OK(t)
	plan.byID("apply", "").OK(t)
	harness.Same(t, []any{plan.byID("undo", "").OK(t).At("state"), generations(apps)}, "[undone, [3, 3]]")
}

func TestABatchsIDAloneDoesNotShowItsEdits(t *testing.T) {
	t.Parallel()
	w := still(t)
	home, outsider := w.namespace(t), unique("outsider")
	w.letEdit(t, home, "User", outsider)
	own := w.apps(t, home, "")[0]
	plan := planBatch(t, w.berth.Client, targetsOf(w.deployment(t, "")), tolerateSpot)
	plan.apply("wave: 0").OK(t)

	theirs := plan.as(w.berth.As(outsider))
	harness.Same(t, column(theirs.byID("undo", targetsOf(own)).OK(t), "outcome"), "[unchanged]")
	theirs.record().Refused(t, 404, "NotFound")
	theirs.byID("apply", targetsOf(own)).Refused(t, 422, "Invalid", "edits")
	harness.Same(t, []any{plan.record().At("state"), plan.record().At("count")}, "[done, 1]")

	// Whoever has the plan may apply their part of it.
	harness.Same(t, column(theirs.byID("apply", targetsOf(own)+", wave: 0, "+tolerateSpot).OK(t), "outcome"), "[changed]")
}

func TestAnUndoIsJudgedByThePodsThatItFinds(t *testing.T) {
	t.Parallel()
	w := still(t)
	apps := w.apps(t, w.namespace(t), "", "")
	fails, recovers := apps[0], apps[1]
	loseItsPod := func(app *object) {
		app.patch(fmt.Sprintf("{status: {observedGeneration: %d, replicas: 1, updatedReplicas: 1, readyReplicas: 0, availableReplicas: 0}}", app.stored("metadata.generation")), "status")
	}
	fails.finishRollout()
	loseItsPod(recovers)
	plan := planBatch(t, w.berth.Client, targetsOf(apps...), tolerateSpot)
	plan.apply("wave: 0").OK(t)
	loseItsPod(fails)
	recovers.finishRollout()
	becomes(t, func() any { return recovers.get("get_scheduling").At("progress.available") }, 1.0)

	// Neither rollout is ever taken up, so each stays as the undo finds it.
	harness.Same(t, column(plan.byID("undo", "wave: 2, waveTimeout: 100ms").OK(t), "state"), "[notAwaited, stalled]")
}

// killedAmidWrites kills a Berth while all of a batch's writes are in flight, of which the first few are stored.
// It gives the batch as the next Berth sees it, and the log of the dead one.
func (w *world) killedAmidWrites(t *testing.T, apps []*object, stored int) (_ *batch, log string) {
	t.Helper()
	home, inFlight := t.TempDir(), make(chan struct{}, len(apps))
	kubeconfig, _ := w.proxied(t, func(_ http.ResponseWriter, request *http.Request) bool {
		if !isStoringPatch(request) {
			return false
		}
		body, _ := io.ReadAll(request.Body)
		if name := path.Base(request.URL.Path); name < fmt.Sprintf("app-%03d", stored) {
			if _, err := apps[0].direct.Patch(request.Context(), name, types.StrategicMergePatchType, body, metav1.PatchOptions{}); err != nil {
				t.Error(err)
			}
		}
		inFlight <- struct{}{}
		<-request.Context().Done()
		return true
	})
	doomed := w.startBerth(t, harness.Options{Kubeconfigs: []string{kubeconfig}, StateHome: home})
	plan := planBatch(t, doomed.Client, targetsOf(apps...), tolerateSpot)
	plan.detach("wave: 0").OK(t)
	for range apps {
		<-inFlight
	}
	doomed.Kill()
	return plan.as(w.startBerth(t, harness.Options{StateHome: home}).Client), doomed.Log()
}

func TestAnInterruptedBatchShowsTheWritesThatWereStored(t *testing.T) {
	t.Parallel()
	w := still(t)
	plan, _ := w.killedAmidWrites(t, w.apps(t, w.namespace(t), "", ""), 1)
	plan.becomes("counts.changed", 1.0)
	harness.Same(t, []any{plan.record().At("state"), column(plan.record(), "outcome")}, "[incomplete, [changed, notStarted]]")
}

func TestAnInterruptedBatchDoesNotClaimAnothersWrite(t *testing.T) {
	t.Parallel()
	w := still(t)
	for route, want := range map[string]string{"apply": "[[changed, unchanged], [2, 2]]", "undo": "[[changed, unchanged], [3, 2]]"} {
		apps := w.apps(t, w.namespace(t), "", "")
		plan, _ := w.killedAmidWrites(t, apps, 1)
		planBatch(t, plan.client, targetsOf(apps...), tolerateSpot).apply("wave: 0").OK(t)
		harness.Same(t, []any{column(plan.byID(route, "").OK(t), "outcome"), generations(apps)}, want)
	}
}
