package e2e

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"berth/test/harness"
	"berth/test/sandbox"
)

func waitingFor(app *object) []string {
	return []string{fmt.Sprintf(`"name":%q`, app.Name), `"state":"waiting"`}
}

func TestWavesFollowRealRolloutsAndStopAtAStall(t *testing.T) {
	t.Parallel()
	w := live(t)
	namespace, pool := w.namespace(t), unique("waves")
	must(t, w.cluster.AddNode(t.Context(), sandbox.Node{Name: pool, Labels: map[string]string{pool: "x"}}))
	apps := w.apps(t, namespace, "replicas: 2", "replicas: 2", "replicas: 2")
	moveTo := func(value string) *batch {
		return planAll(t, w.berth.Client, namespace, 3, fmt.Sprintf("edits: [{verb: add, section: node_selector, rule: {key: %s, value: %s}}]", pool, value))
	}

	harness.Same(t, column(moveTo("x").apply("wave: 2").OK(t), "state"), "[done, done, done]")
	for _, app := range apps {
		harness.Same(t, []any{app.stored("status.replicas"), app.stored("status.updatedReplicas"), app.stored("status.availableReplicas")}, "[2, 2, 2]")
	}

	nowhere := moveTo("nowhere")
	report := nowhere.apply("wave: 1, waveTimeout: 2s").OK(t)
	harness.Same(t, []any{report.At("stopped"), report.At("rows.0.state"), column(report, "outcome")}, "[stalled, stalled, [changed, notStarted, notStarted]]")
	harness.Same(t, column(nowhere.undo("wave: 1").OK(t), "state"), "[done, null, null]")
	apps[0].holds("spec.template.spec.nodeSelector", "{"+pool+": x}")
}

func TestWorkloadsUnderOneDisruptionBudgetNeverShareAWave(t *testing.T) {
	t.Parallel()
	w := still(t)
	namespace, user := w.namespace(t), unique("editor")
	w.apps(t, namespace, "", "", "")
	w.create(t, "{apiVersion: policy/v1, kind: PodDisruptionBudget, metadata: {namespace: "+namespace+
		"}, spec: {maxUnavailable: 1, selector: {matchExpressions: [{key: app, operator: In, values: [a0, a1]}]}}}")
	w.letEdit(t, namespace, "User", user) // who may not list the budget
	report := planAll(t, w.berth.As(user), namespace, 3, tolerateSpot).apply("waveTimeout: 100ms").OK(t)
	harness.Same(t, column(report, "outcome"), "[changed, notStarted, changed]")
}

func TestWorkloadsThatDoNotRollAreNotWaitedForAndSaySo(t *testing.T) {
	t.Parallel()
	w := still(t)
	namespace := w.namespace(t)
	paused := w.workload(t, "Deployment", namespace, "paused: true", "")
	onDelete := w.workload(t, "StatefulSet", namespace, "updateStrategy: {type: OnDelete}", "")
	never := w.workload(t, "ReplicaSet", namespace, "", "")
	report := planBatch(t, w.berth.Client, targetsOf(paused, onDelete, never), tolerateSpot).apply("wave: 1").OK(t)
	harness.Same(t, column(report, "state"), "[notAwaited, notAwaited, notAwaited]")
	for i, word := range []string{"paused", "OnDelete", "no running pods"} {
		if msg := fmt.Sprint(column(report, "msg")[i]); !strings.Contains(msg, word) {
			t.Errorf("%q does not say %q", msg, word)
		}
	}
}

func TestAJobCutShortIsFinishedBySendingItAgain(t *testing.T) {
	t.Parallel()
	w := still(t)
	namespace, doomed := w.namespace(t), w.startBerth(t, harness.Options{})
	apps := w.apps(t, namespace, "", "", "")
	plan := planAll(t, doomed.Client, namespace, 3, tolerateSpot)

	job := plan.start("wave: 1")
	job.until(waitingFor(apps[0])...)
	apps[0].finishRollout()
	harness.Same(t, job.until(append(waitingFor(apps[1]), `"wave":2`)...).At("settled"), "1")
	doomed.Kill()
	harness.Same(t, generations(apps), "[2, 2, 1]")

	plan.client = w.berth.Client
	job = plan.start("wave: 1")
	job.until(append(waitingFor(apps[1]), `"wave":2`)...)
	harness.Same(t, generations(apps), "[2, 2, 1]")
	apps[1].finishRollout()
	job.until(append(waitingFor(apps[2]), `"wave":3`)...)
	apps[2].finishRollout()
	harness.Same(t, column(job.report(), "outcome"), "[changed, changed, changed]")
	harness.Same(t, generations(apps), "[2, 2, 2]")
}

func TestAJobEndsWithItsConnectionOrItsSession(t *testing.T) {
	t.Parallel()
	w := still(t)
	namespace, group := w.namespace(t), unique("team")
	apps := w.apps(t, namespace, "", "")
	w.letEdit(t, namespace, "Group", group)
	berth := w.startBerth(t, harness.Options{Config: passwordUser(t, "right", group)})
	plan := planAll(t, signedIn(t, berth, berth.Post("/auth/login", "{username: alice, password: right}")), namespace, 2, tolerateSpot)

	job := plan.start("wave: 1")
	job.until(waitingFor(apps[0])...)
	job.cancel()
	awaitLog(t, berth, `"msg":"bulk job ended".*"stopped":"cancelled"`)

	job = plan.start("wave: 1")
	job.until(waitingFor(apps[0])...)
	must(t, os.WriteFile(berth.ConfigFile(), []byte("users: []"), 0o600))
	report := job.report()
	harness.Same(t, []any{report.At("stopped"), column(report, "outcome")}, "[cancelled, [changed, notStarted]]")
	harness.Same(t, generations(apps), "[2, 1]")
}

func TestARevertedTargetIsReported(t *testing.T) {
	t.Parallel()
	w := still(t)
	namespace := w.namespace(t)
	apps := w.apps(t, namespace, "", "")
	apps[0].patch("{metadata: {annotations: {argocd.argoproj.io/tracking-id: 'store:apps/Deployment:" + namespace + "/" + apps[0].Name + "'}}}")
	plan := planAll(t, w.berth.Client, namespace, 2, tolerateSpot)
	if !strings.Contains(fmt.Sprint(plan.At("rows.0.warnings")), "ManagedElsewhere") || plan.At("rows.0.managedBy.name") != "store" {
		t.Errorf("the plan does not warn: %s", plan)
	}

	job := plan.start("wave: 1")
	job.until(waitingFor(apps[0])...)
	apps[0].patch("{spec: {template: {spec: {tolerations: null}}}}")
	job.until(append(waitingFor(apps[1]), `"wave":2`)...)
	apps[1].finishRollout()
	harness.Same(t, column(job.report(), "state"), "[reverted, done]")
	harness.Same(t, column(plan.apply("wave: 0"), "state"), "[reverted, done]")
}
