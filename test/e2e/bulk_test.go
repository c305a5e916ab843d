package e2e

import (
	"bufio"
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
	"testing"

	"sigs.k8s.io/yaml"

	"berth/test/harness"
	"berth/test/sandbox"
)

const tolerateSpot = "edits: [{verb: add, section: tolerations, rule: {key: spot, operator: Exists}}]"

// A batch is a plan, ready to be applied or undone.
type batch struct {
	*harness.Response
	t      *testing.T
	client *harness.Client
	edits  string
}

func planBatch(t *testing.T, client *harness.Client, choice, edits string) *batch {
	t.Helper()
	return &batch{client.Post("/k8s/bulk/plan", "{"+choice+", "+edits+"}").OK(t), t, client, edits}
}

// planAll plans a change to every workload in a namespace, once Berth lists them all.
func planAll(t *testing.T, client *harness.Client, namespace string, count int, edits string) *batch {
	t.Helper()
	awaitListed(t, client, "sandbox", namespace, count)
	return planBatch(t, client, "clusters: [sandbox], ns: "+namespace, edits)
}

func targetsOf(objects ...*object) string {
	var targets []string
	for _, o := range objects {
		targets = append(targets, o.target())
	}
	return "targets: [" + strings.Join(targets, ", ") + "]"
}

func (b *batch) body(terms string) string {
	rows, err := json.Marshal(b.At("rows"))
	must(b.t, err)
	body, err := yaml.YAMLToJSON(fmt.Appendf(nil, "{batch: %q, targets: %s, %s}", b.At("batch"), rows, terms))
	must(b.t, err)
	return string(body)
}

func (b *batch) apply(terms string) *harness.Response {
	return b.client.Do(http.MethodPost, "/k8s/bulk/apply", b.body(b.edits+", "+terms))
}

func (b *batch) undo(terms string) *harness.Response {
	return b.client.Do(http.MethodPost, "/k8s/bulk/undo", b.body(terms))
}

// column lists one field of a reply's rows.
func column(reply *harness.Response, field string) []any {
	rows, _ := reply.At("rows").([]any)
	values := make([]any, len(rows))
	for i, row := range rows {
		values[i] = harness.At(row, field)
	}
	return values
}

// A runningJob is an apply that streams its progress.
type runningJob struct {
	t      *testing.T
	lines  *bufio.Reader
	cancel context.CancelFunc
}

func (b *batch) start(terms string) *runningJob {
	ctx, cancel := context.WithCancel(b.t.Context())
	request, err := b.client.Request(ctx, http.MethodPost, "/k8s/bulk/apply", b.body(b.edits+", "+terms))
	must(b.t, err)
	request.Header.Set("Accept", "text/event-stream")
	reply, err := http.DefaultClient.Do(request)
	must(b.t, err)
	b.t.Cleanup(func() { _ = reply.Body.Close() })
	return &runningJob{b.t, bufio.NewReader(reply.Body), cancel}
}

// until reads up to the first event whose data holds all the words.
func (j *runningJob) until(words ...string) *harness.Response {
	j.t.Helper()
	for {
		line, err := j.lines.ReadString('\n')
		if err != nil {
			j.t.Fatalf("no event with %q: %v %s", words, err, line)
		}
		data, holds := strings.CutPrefix(line, "data: ")
		for _, word := range words {
			holds = holds && strings.Contains(data, word)
		}
		if holds {
			return &harness.Response{Data: json.RawMessage(data)}
		}
	}
}

func (j *runningJob) report() *harness.Response { return j.until(`"batch":`) }

// apps makes Deployments whose names sort in the order of their making.
func (w *world) apps(t *testing.T, namespace string, specs ...string) (apps []*object) {
	t.Helper()
	for i, spec := range specs {
		apps = append(apps, w.create(t, fmt.Sprintf(
			"{apiVersion: apps/v1, kind: Deployment, metadata: {name: app-%03[1]d, namespace: %[2]s}, spec: {selector: {matchLabels: {app: a%[1]d}}, template: %[3]s, %[4]s}}",
			i, namespace, podTemplate(fmt.Sprint("a", i), ""), spec)))
	}
	return apps
}

// finishRollout plays the controller of a one-replica Deployment.
func (o *object) finishRollout() {
	o.patch(fmt.Sprintf("{status: {observedGeneration: %d, replicas: 1, updatedReplicas: 1, readyReplicas: 1, availableReplicas: 1}}", o.stored("metadata.generation")), "status")
}

func generations(apps []*object) (all []any) {
	for _, app := range apps {
		all = append(all, app.stored("metadata.generation"))
	}
	return all
}

func TestABatchIsPlannedAppliedOnceAndUndone(t *testing.T) {
	t.Parallel()
	w := still(t)
	namespace := w.namespace(t)
	apps := w.apps(t, namespace, "", "", "", "")
	apps[1].patch("{spec: {template: {spec: {tolerations: [{key: spot, operator: Exists}]}}}}")
	w.create(t, "{apiVersion: batch/v1, kind: Job, metadata: {name: job, namespace: "+namespace+"}, spec: {template: "+podTemplate("job", "restartPolicy: Never")+"}}")

	plan := planAll(t, w.berth.Client, namespace, 5, tolerateSpot)
	harness.Same(t, column(plan.Response, "outcome"), "[change, unchanged, change, change, refused]")
	harness.Same(t, generations(apps), "[1, 2, 1, 1]")

	apps[2].patch("{spec: {template: {spec: {nodeSelector: {by: colleague}}}}}")
	apps[3].patch("{spec: {replicas: 5}}")
	harness.Same(t, column(plan.apply("wave: 0").OK(t), "outcome"), "[changed, unchanged, conflict, changed, refused]")
	harness.Same(t, column(plan.apply("wave: 0").OK(t), "outcome"), "[changed, unchanged, conflict, changed, refused]")
	harness.Same(t, generations(apps), "[2, 2, 2, 3]")
	harness.Same(t, apps[0].get("list_history").At("rows.0.batch") == plan.At("batch"), "true")

	apps[3].post("add_node_selector", "{key: later, value: edit}").OK(t)
	harness.Same(t, column(plan.undo("wave: 0").OK(t), "outcome"), "[changed, unchanged, unchanged, changed, unchanged]")
	harness.Same(t, column(plan.undo("wave: 0").OK(t), "outcome"), "[changed, unchanged, unchanged, changed, unchanged]")
	apps[0].holds("spec.template.spec.tolerations", "null")
	apps[1].holds("spec.template.spec.tolerations", "[{key: spot, operator: Exists}]")
	apps[3].holds("spec.template.spec.nodeSelector", "{later: edit}")
	again := plan.apply("wave: 0").OK(t)
	harness.Same(t, []any{again.At("state"), column(again, "outcome"), again.At("rows.0.state")}, "[undone, [changed, unchanged, conflict, changed, conflict], reverted]")
	harness.Same(t, generations(apps), "[3, 2, 2, 5]")
}

func TestBadBulkRequestsAreRefusedWhole(t *testing.T) {
	t.Parallel()
	w := still(t)
	app := w.deployment(t, "")
	targets := "targets: [" + app.target() + "], "
	for _, c := range []struct {
		route, body     string
		code            int
		reason, mention string
	}{
		{"plan", tolerateSpot, 422, "Invalid", "clusters"},
		{"plan", "clusters: [sandbox]", 422, "Invalid", "edits"},
		{"plan", "clusters: [sandbx], " + tolerateSpot, 404, "ClusterNotFound", "sandbx"},
		{"plan", "clusters: [sandbox], namespace: shop, " + tolerateSpot, 400, "BadRequest", "namespace"},
		{"plan", "clusters: [sandbox], selector: '=', " + tolerateSpot, 400, "BadRequest", "selector"},
		{"plan", targets + "q: web, " + tolerateSpot, 422, "Invalid", "targets"},
		{"plan", targets + "edits: [{verb: add, section: tolerations, rule: {key: a, effect: Never}}]", 422, "Invalid", "effect"},
		{"apply", targets + "batch: b, edits: [{verb: add, section: tolerations, rule: {kye: a}}]", 400, "BadRequest", "kye"},
		{"plan", "targets: [], edits: [{verb: add, section: node_selector, rule: {key: 'a b'}}]", 422, "Invalid", "key"},
		{"apply", targets + tolerateSpot, 422, "Invalid", "batch"},
		{"apply", targets + "batch: b, wave: -1, " + tolerateSpot, 422, "Invalid", "wave"},
		{"apply", targets + "batch: b, waveTimeout: '10', " + tolerateSpot, 422, "Invalid", "waveTimeout"},
		{"apply?dryRun=true", targets + "batch: b, " + tolerateSpot, 400, "BadRequest", "dryRun"},
		{"apply", "targets: [{name: web}], batch: b, " + tolerateSpot, 422, "Invalid", "targets.0"},
		{"apply", "targets: [" + strings.Repeat(app.target()+",", 5001) + "], batch: b, " + tolerateSpot, 413, "TooLarge", "5,000"},
		{"undo", targets, 422, "Invalid", "batch"},
		{"export", targets + "format: jsonnet, " + tolerateSpot, 400, "BadRequest", "format"},
	} {
		w.berth.Post("/k8s/bulk/"+c.route, "{"+c.body+"}").Refused(t, c.code, c.reason, c.mention)
	}
	unfit := planBatch(t, w.berth.Client, targetsOf(app), "edits: [{verb: add, section: rollout, rule: {key: partition, value: 1}}]")
	harness.Same(t, column(unfit.Response, "outcome"), "[refused]")
	w.berth.Do(http.MethodPost, "/k8s/bulk/apply", strings.Repeat(" ", 8<<20+1)).Refused(t, 413, "TooLarge")
	app.holds("metadata.generation", "1")
}

func TestRulesAreCopiedToTickedWorkloads(t *testing.T) {
	t.Parallel()
	w := still(t)
	source, target := w.deployment(t, "tolerations: [{key: gpu, operator: Exists}]"), w.deployment(t, "tolerations: [{key: own}]")
	source.post("edit_scheduling", w.berth.Post("/k8s/presets/one-per-node/expand", "{}").OK(t).At("")).OK(t)
	edits, err := json.Marshal(source.get("copy_scheduling").OK(t).At("edits"))
	must(t, err)

	planBatch(t, w.berth.Client, targetsOf(target), "edits: "+string(edits)).apply("wave: 0").OK(t)
	target.holds("spec.template.spec.tolerations", "[{key: own}, {key: gpu, operator: Exists}]")
	target.holds("spec.template.spec.affinity.podAntiAffinity.requiredDuringSchedulingIgnoredDuringExecution.0.labelSelector", "{matchLabels: {app: "+target.Name+"}}")
}

func TestAPlanPlacesItsWorkloadsOneAfterAnother(t *testing.T) {
	t.Parallel()
	w := still(t)
	namespace, pool := w.namespace(t), unique("small")
	must(t, w.cluster.AddNode(t.Context(), sandbox.Node{Name: pool, Labels: map[string]string{pool: "x"}})) // 8 cpu
	for _, app := range w.apps(t, namespace, "", "", "", "", "") {
		app.patch("{spec: {template: {spec: {containers: [{name: main, image: app, resources: {requests: {cpu: 3}}}]}}}}")
	}
	must(t, sandbox.Await(func() error {
		if reply := w.berth.Get("/k8s/cluster/sandbox/nodes?selector=" + pool); reply.At("count") != 1.0 {
			return fmt.Errorf("the node is not listed: %s", reply)
		}
		return nil
	}))
	plan := planAll(t, w.berth.Client, namespace, 5, "edits: [{verb: add, section: node_selector, rule: {key: "+pool+", value: x}}]")
	var fits []bool
	for _, warnings := range column(plan.Response, "warnings") {
		fits = append(fits, !strings.Contains(fmt.Sprint(warnings), "NoNodeFits"))
	}
	harness.Same(t, fits, "[true, true, false, false, false]")
	harness.Same(t, []any{plan.At("pools.0.replicas"), plan.At("pools.0.placeable"), plan.At("pools.0.demand.cpu"), plan.At("pools.0.room.cpu")}, "[5, 2, '15', '8']")
}

func TestAPlanOfRolloutSettingsAloneForeseesNoRollout(t *testing.T) {
	f := newFleet(t)
	f.node("a", "allocatable: {cpu: 1}")
	app := f.running(1, "Deployment", "shop", "replicas: 1", "containers: [{name: main, image: app, resources: {requests: {cpu: 1}}}]")
	plan := planAll(t, app.berth.Client, f.ns, 1, "edits: [{verb: add, section: rollout, rule: {key: maxSurge, value: 2}}]")
	harness.Same(t, []any{plan.At("rows.0.outcome"), plan.At("rows.0.warnings")}, "[change, []]")
}

func TestAJobThatDestroysPodsIsRefusedWholeUntilConfirmed(t *testing.T) {
	t.Parallel()
	w := still(t)
	namespace, node := w.namespace(t), unique("held")
	must(t, w.cluster.AddNode(t.Context(), sandbox.Node{Name: node}))
	app, agent := w.workload(t, "Deployment", namespace, "", ""), w.workload(t, "DaemonSet", namespace, "", "")
	w.create(t, fmt.Sprintf("{apiVersion: v1, kind: Pod, metadata: {namespace: %s, labels: {app: %s}, ownerReferences: [{apiVersion: apps/v1, kind: DaemonSet, name: %[2]s, uid: %s, controller: true}]}, "+
		"spec: {nodeName: %s, containers: [{name: main, image: app}]}}", namespace, agent.Name, agent.stored("metadata.uid"), node))
	plan := planBatch(t, w.berth.Client, targetsOf(app, agent), "edits: [{verb: add, section: node_selector, rule: {key: elsewhere, value: x}}]")
	harness.Same(t, []any{column(plan.Response, "outcome"), column(plan.Response, "needsConfirmation")}, "[[change, change], [null, true]]")

	harness.Same(t, plan.apply("wave: 0").Refused(t, 409, "NeedsConfirmation", agent.Name).At("rows.0.impact.evicted.0.ns"), namespace)
	harness.Same(t, generations([]*object{app, agent}), "[1, 1]")
	harness.Same(t, column(w.berth.Do(http.MethodPost, "/k8s/bulk/apply?confirm=true", plan.body("wave: 0, "+plan.edits)).OK(t), "outcome"), "[changed, changed]")
}
