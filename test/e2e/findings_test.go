package e2e

import (
	"encoding/csv"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"

	"k8s.io/client-go/rest"

	"berth/internal/findings"
	"berth/test/harness"
	"berth/test/sandbox"
)

const clusterFindings = "/k8s/cluster/sandbox/findings"

// found lists the findings of a route as "NAME Code".
func found(t *testing.T, client *harness.Client, path string) (all []string) {
	t.Helper()
	var list findings.List
	client.Get(path).OK(t).Into(t, &list)
	for _, f := range list.Rows {
		all = append(all, strings.TrimSpace(fmt.Sprint(f.Cluster, " ", f.Name, " ", f.Code)))
	}
	return all
}

func (f *fleet) awaitFindings(query string, want ...string) *harness.Response {
	f.t.Helper()
	path := clusterFindings + "?ns=" + f.ns + query
	becomes(f.t, func() []string { return found(f.t, f.berth.Client, path) }, want)
	return f.berth.Get(path).OK(f.t)
}

func TestTheFixOfAFindingClearsIt(t *testing.T) {
	f := newFleet(t)
	f.nodes("a")
	app := f.running(2, "Deployment", "shop", "replicas: 2", "")
	f.nodes("b")
	for _, zone := range []string{"east", "west"} { // a spread over zones, which its own nodes lack, would void that over nodes
		f.node(zone, "labels: {fleet: none, topology.kubernetes.io/zone: "+zone+"}")
	}
	var reply *harness.Response
	becomes(t, func() any { // a new node has a taint until it is seen to be ready
		reply = f.awaitFindings("", "shop SingleNode")
		return reply.At("rows.0.fixes.0.summary")
	}, any("Prefer to spread the pods over kubernetes.io/hostname."))
	harness.Same(t, []any{reply.At("severities"), reply.At("codes.0.count"), reply.At("rows.0.version"), reply.At("warnings")}, "[{error: 0, warning: 1, info: 0}, 1, v1, []]")

	app.post("edit_scheduling", map[string]any{"edits": reply.At("rows.0.fixes.0.edits")}).OK(t)
	f.awaitRollout(app, 2)
	f.runsOn("shop", "a", "b")
	f.awaitFindings("")
}

func TestANextRolloutThatIsSaidToStallDoes(t *testing.T) {
	f := newFleet(t)
	f.nodes("a", "b")
	app := f.running(2, "Deployment", "rival", "replicas: 2", strings.ReplaceAll(onePerNode, "shop", "rival"))
	harness.Same(t, f.awaitFindings("", "rival NextRolloutStalls").At("rows.0.severity"), "error")

	app.patch("{spec: {template: {metadata: {annotations: {restarted: now}}}}}")
	f.runsOn("rival", "a", "b", "pending")
	app.post("edit_scheduling", map[string]any{"edits": f.awaitFindings("", "rival RolloutStalls").At("rows.0.fixes.0.edits")}).OK(t)
	f.awaitRollout(app, 2)
	f.awaitFindings("")
}

// Only the whole object and its revisions show that the pending pod is of an earlier template.
func TestAFindingTellsAStuckPodFromOneOfThePresentTemplate(t *testing.T) {
	f := newFleet(t)
	f.nodes("a")
	app := f.running(1, "StatefulSet", "db", "replicas: 1", "")
	app.patch("{spec: {template: {spec: {nodeSelector: {nowhere: at-all}}}}}")
	f.runsOn("db", "pending")
	f.awaitFindings("&severity=error", "db NoNodeFits")
	app.patch("{spec: {template: {spec: {nodeSelector: {nowhere: null}}}}}")
	fix := f.awaitFindings("", "db PodMustBeDeleted").At("rows.0.fixes.0")
	harness.Same(t, []any{harness.At(fix, "deleteStuckPods"), harness.At(fix, "edits")}, "[true, []]")
}

func TestAKubeconfigThatCannotListAllPodsHasTheFindingsOfItsNamespace(t *testing.T) {
	f := newFleet(t)
	f.nodes("a")
	app, user, kubeconfig := f.running(2, "Deployment", "shop", "replicas: 2", ""), unique("narrow"), t.TempDir()+"/kubeconfig"
	f.nodes("b")
	f.bindRules(t, "", "User", user, listNodes)
	f.bindRules(t, f.ns, "User", user, `{apiGroups: ["", apps], resources: ["*"], verbs: ["*"]}`)
	must(t, sandbox.WriteKubeconfig(kubeconfig, map[string]*rest.Config{"sandbox": f.cluster.User(user)}))
	app.granted(user)
	reply := f.startBerth(t, harness.Options{Kubeconfigs: []string{kubeconfig}}).Get(clusterFindings + "?ns=" + f.ns).OK(t)
	harness.Same(t, []any{column(reply, "code"), reply.At("warnings.0.code"), reply.At("warnings.1.code"), reply.At("warnings.2.code")},
		"[[SingleNode], PlacementUnknown, BudgetsUnknown, AutoscalersUnknown]")
}

func TestOneBatchFixesEachWorkloadInItsOwnWay(t *testing.T) {
	f := newFleet(t)
	for _, name := range []string{"cart", "shop"} {
		f.node(name, "labels: {fleet: "+f.ns+", for: "+name+"}, taints: [{key: "+name+", effect: NoSchedule}]")
	}
	cart := f.app("Deployment", "cart", "replicas: 1", "nodeSelector: {for: cart}")
	shop := f.app("Deployment", "shop", "replicas: 1", "nodeSelector: {for: shop}")
	f.runsOn("cart", "pending")
	f.runsOn("shop", "pending")
	var targets []any
	becomes(t, func() []any { // a new node has a taint that no fix tolerates, until it is seen to be ready
		reply := f.berth.Get(clusterFindings + "?code=NoNodeFits&ns=" + f.ns).OK(t)
		targets = reply.At("rows").([]any)
		return column(reply, "fixes.0.edits.0.rule.key")
	}, []any{"cart", "shop"})
	for i, row := range targets {
		targets[i] = map[string]any{
			"cluster": "sandbox", "group": "apps", "version": "v1", "kind": "Deployment", "ns": f.ns, "name": harness.At(row, "name"), "edits": harness.At(row, "fixes.0.edits"),
		}
	}
	plan := f.berth.Post("/k8s/bulk/plan", map[string]any{"targets": targets}).OK(t)
	harness.Same(t, column(plan, "outcome"), "[change, change]")
	rows, id := plan.At("rows").([]any), plan.At("batch")
	exported := f.berth.Post("/k8s/bulk/export", map[string]any{"targets": rows}).OK(t)
	harness.Same(t, []any{exported.At("skipped"), strings.Count(string(exported.Body), "NoSchedule")}, "[[], 2]")

	// The first job leaves one out, so that the second has only the record to go by.
	f.berth.Post("/k8s/bulk/apply", map[string]any{"batch": id, "targets": rows, "skip": rows[1:]}).OK(t)
	shop.holds("spec.template.spec.tolerations", "null")
	changed := map[string]any{"cluster": "sandbox", "group": "apps", "version": "v1", "kind": "Deployment", "ns": f.ns, "name": "shop"}
	harness.Same(t, f.berth.Post("/k8s/bulk/apply", map[string]any{"batch": id, "targets": []any{changed}}).OK(t).At("state"), "done")
	cart.holds("spec.template.spec.tolerations", "[{key: cart, operator: Exists, effect: NoSchedule}]")
	shop.holds("spec.template.spec.tolerations", "[{key: shop, operator: Exists, effect: NoSchedule}]")
	f.awaitFindings("&severity=error,warning")

	record := f.berth.Get(fmt.Sprint("/k8s/bulk/batches/", id)).OK(t)
	harness.Same(t, []any{record.At("edits"), record.At("summary"), column(record, "edits.0.rule.key")}, "[[], edit tolerations of each target, [cart, shop]]")
	changed["name"] = "other"
	f.berth.Post("/k8s/bulk/apply", map[string]any{"batch": id, "targets": []any{changed}}).Refused(t, 422, "Invalid", "targets.0.edits")
	for _, name := range []string{"shop", "other"} {
		changed["name"], changed["edits"] = name, harness.At(rows[0], "edits")
		f.berth.Post("/k8s/bulk/apply", map[string]any{"batch": id, "targets": []any{changed}}).Refused(t, 409, "Conflict", "make a new plan")
	}
	changed["edits"] = []any{map[string]any{"verb": "add", "section": "tolerations", "rule": map[string]any{"effect": "Never"}}}
	f.berth.Post("/k8s/bulk/plan", map[string]any{"targets": []any{rows[0], changed}}).Refused(t, 422, "Invalid", "targets.1.edits")

	harness.Same(t, f.berth.Post("/k8s/bulk/undo?confirm=true", map[string]any{"batch": id, "wave": 0}).OK(t).At("state"), "undone")
	cart.holds("spec.template.spec.tolerations", "null")
	shop.holds("spec.template.spec.tolerations", "null")
}

func TestFindingsNameNothingThatTheCallerMayNotList(t *testing.T) {
	f := newFleet(t)
	f.nodes("secret")
	app := f.running(2, "Deployment", "shop", "replicas: 2, strategy: {type: Recreate}", requesting("100m"))
	f.nodes("other")
	f.create(t, "{apiVersion: policy/v1, kind: PodDisruptionBudget, metadata: {name: secret, namespace: "+f.ns+"}, spec: {minAvailable: 2, selector: {}}}")
	f.create(t, "{apiVersion: autoscaling/v2, kind: HorizontalPodAutoscaler, metadata: {name: secret, namespace: "+f.ns+
		"}, spec: {minReplicas: 2, maxReplicas: 900, scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: shop}}}")
	all := []string{"shop SingleNode", "shop BudgetBlocksDrain", "shop ScaleOutBlocked", "shop FullOutage"}
	for _, msg := range column(f.awaitFindings("&severity=warning", all...), "msg")[:3] {
		if !strings.Contains(msg.(string), "secret") {
			t.Errorf("an administrator is told only %q", msg)
		}
	}

	viewer, developer, path := unique("viewer"), unique("developer"), clusterFindings+"?severity=warning&kind=Deployment&ns="+f.ns
	f.bindRules(t, "", "User", viewer, listNodes)
	for _, user := range []string{viewer, developer} {
		f.bindRules(t, f.ns, "User", user, "{apiGroups: [apps], resources: [deployments], verbs: [get, list]}")
	}
	client := app.granted(viewer).berth.Client
	harness.Same(t, found(t, client, path), "["+strings.Join(all, ", ")+"]")
	holdsNone(t, client.Get(path), "secret")

	client = app.granted(developer).berth.Client
	reply := client.Get(path).OK(t)
	harness.Same(t, []any{column(reply, "code"), reply.At("rows.0.fixes"), reply.At("warnings.0.code")}, "[[FullOutage], [], PlacementUnknown]")
	holdsNone(t, reply, "secret")
	if gaps := client.Get(clusterFindings + "?ns=" + f.ns).OK(t).At("gaps").([]any); len(gaps) == 0 {
		t.Error("the kinds that it may not list are not told")
	}
	if text := string(client.Get(path + "&format=csv").OK(t).Body); !strings.Contains(text, "PlacementUnknown,unknown") {
		t.Errorf("the file does not say what is missing:\n%s", text)
	}
}

const blanket = "tolerations: [{operator: Exists}]"

func TestFindingsAreFilteredPagedSilencedAndGivenAsCSV(t *testing.T) {
	f := newFleet(t)
	f.nodes("a")
	shop := f.app("Deployment", "shop", "replicas: 0", blanket)
	f.app("Deployment", "cart", "replicas: 0", blanket)
	f.awaitFindings("", "cart ToleratesEverything", "shop ToleratesEverything")
	harness.Same(t, f.awaitFindings("&perPage=1&page=2&code=tolerateseverything,+SingleNode&severity=Info", "shop ToleratesEverything").At("count"), "2")
	f.awaitFindings("&severity=error")
	harness.Same(t, found(t, f.berth.Client, clusterFindings+"?quick=true&workload="+f.ns+"/shop&workload="+f.ns+"/gone"), "[shop ToleratesEverything]")

	reply := f.berth.Get(clusterFindings + "?format=csv&ns=" + f.ns).OK(t)
	lines, err := csv.NewReader(strings.NewReader(string(reply.Body))).ReadAll()
	must(t, err)
	harness.Same(t, []any{reply.Header.Get("Content-Type"), len(lines), lines[2][:9], lines[2][10]},
		"[text/csv; charset=utf-8, 3, [sandbox, apps, v1, Deployment, "+f.ns+", shop, '', ToleratesEverything, info], Remove the toleration that has no key.]")

	shop.patch(`{metadata: {annotations: {scheduling.berth/ignore: "singlenode, tolerates-everything, SingelZone"}}}`)
	reply = f.awaitFindings("", "cart ToleratesEverything")
	harness.Same(t, []any{reply.At("ignored"), reply.At("warnings.0.code")}, "[1, UnknownIgnoreCode]")

	for query, mention := range map[string]string{
		"code=SingelZone": "nearest is SingleZone", "severity=warn": "nearest is warning", "format=xml": "json, csv", "workload=shop": "NAMESPACE/NAME",
		"selector=a%20b": "label selector", "kind=Secret": "not a workload kind", "perPage=0": "perPage",
	} {
		for _, route := range []string{clusterFindings, "/k8s/findings"} {
			f.berth.Get(route+"?"+query).Refused(t, http.StatusBadRequest, "BadRequest", mention)
		}
	}
}

func TestAClusterThatIsDownOrHangsLeavesTheOthersFindings(t *testing.T) {
	f := newFleet(t)
	f.nodes("a")
	f.app("Deployment", "shop", "replicas: 0", blanket)
	_, hanging := f.proxied(t, func(_ http.ResponseWriter, request *http.Request) bool {
		select {
		case <-request.Context().Done():
		case <-t.Context().Done():
		}
		return true
	})
	kubeconfig := t.TempDir() + "/kubeconfig"
	must(t, sandbox.WriteKubeconfig(kubeconfig, map[string]*rest.Config{
		"east": f.cluster.Config, "west": f.cluster.Config, "hangs": {Host: hanging.URL}, "down": {Host: "http://" + sandbox.Loopback(sandbox.FreePort())},
	}))
	berth, path := f.startBerth(t, harness.Options{Kubeconfigs: []string{kubeconfig}}), "/k8s/findings?ns="+f.ns
	becomes(t, func() []string { return found(t, berth.Client, path) }, []string{"east shop ToleratesEverything", "west shop ToleratesEverything"})

	var list findings.List
	berth.Get(path).OK(t).Into(t, &list)
	var left []string
	for _, warning := range list.Warnings {
		left = append(left, fmt.Sprint(warning.Cluster, " ", warning.Code))
	}
	harness.Same(t, []any{left, len(list.Rows[1].Fixes)}, "[[down ClusterDown, hangs ClusterDown], 1]")
	refused := berth.As(unique("nobody")).Get(path).OK(t)
	harness.Same(t, []any{refused.At("count"), refused.At("warnings.1.code")}, "[0, Forbidden]")
}

func TestMetricsCountFindingsAndNameNothing(t *testing.T) {
	t.Parallel()
	w, counted := still(t), "berth_findings_clusters"
	app := w.workload(t, "Deployment", w.namespace(t), "", blanket)
	unused := w.startBerth(t, harness.Options{})
	harness.Same(t, []any{unused.Metric(t, counted), unused.Metric(t, `berth_watches{state="loading"}`), unused.Metric(t, `berth_watches{state="current"}`)}, "[0, 0, 0]")
	unused.Get(clusterFindings + "?quick=true").OK(t)
	harness.Same(t, unused.Metric(t, counted), "1")

	stranger := &harness.Client{URL: w.startBerth(t, harness.Options{Config: "countAllFindings: true"}).URL}
	awaitMetric(t, stranger, counted, 1)
	if stranger.Metric(t, `berth_findings{code="ToleratesEverything",severity="warning"}`) < 1 {
		t.Error("the finding is not counted")
	}
	page := string(stranger.Get("/metrics").Body)
	if slices.ContainsFunc([]string{"sandbox", app.Namespace, app.Name}, func(name string) bool { return strings.Contains(page, name) }) {
		t.Errorf("the metrics name something:\n%s", page)
	}
}
