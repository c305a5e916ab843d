package e2e

import (
	"encoding/json"
	"maps"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"berth/test/harness"
	"berth/test/sandbox"
)

const (
	sandboxPath = "/k8s/cluster/sandbox"
	spotPool    = "pools: [{name: spot, labels: {zone: c}, allocatable: {cpu: 4, memory: 8Gi}, maxNodes: 2}]"
)

// alone is for a test whose answers count every node and pod.
var alone = sharedWorld(sandbox.Full())

func inShop(apiVersion, kind, name string) harness.Object {
	return harness.Object{Cluster: "sandbox", APIVersion: apiVersion, Kind: kind, Namespace: "shop", Name: name}
}

var (
	shopWeb, shopCart, shopMail = inShop("apps/v1", "Deployment", "web"), inShop("apps/v1", "Deployment", "cart"), inShop("apps/v1", "Deployment", "mail")
	shopCanary                  = inShop("argoproj.io/v1alpha1", "Rollout", "canary")
	cappedWorker                = harness.Object{Cluster: "sandbox", APIVersion: "apps/v1", Kind: "Deployment", Namespace: "capped", Name: "worker"}
	nodeA                       = harness.Object{Cluster: "sandbox", APIVersion: "v1", Kind: "Node", Name: "a"}

	backToAnyDisk = "{verb: delete, section: node_selector, rule: {key: disk}}"
	// shopDrafts are previewed, beside no edits.
	shopDrafts = map[harness.Object][]string{
		shopWeb:  {restart, adding("node_selector", "key: zone, value: c"), adding("pod_settings", "key: runtimeClassName, value: sandboxed")},
		shopCart: {backToAnyDisk}, shopMail: {backToAnyDisk}, cappedWorker: {restart},
		inShop("apps/v1", "StatefulSet", "db"):                               {adding("node_selector", "key: zone, value: b")},
		inShop("apps/v1", "DaemonSet", "agent"):                              {adding("node_selector", "key: zone, value: a")},
		inShop("batch/v1", "CronJob", "report"):                              nil,
		inShop("elasticsearch.k8s.elastic.co/v1", "Elasticsearch", "search"): {"{verb: add, section: tolerations, template: data, rule: {key: gpu, operator: Exists}}"},
		nodeA: {adding("taints", "key: drain, effect: NoExecute")},
	}
)

// buildShop makes the cluster of testdata/snapshot.yaml, and stalls two rollouts. That of mail also changes its
// environment, so that taking the selector back does not lead to the template that its ready pod has.
func buildShop(t *testing.T, w *world, berth *harness.Berth) {
	ctx := t.Context()
	for name, zone := range map[string]string{"a": "a", "b1": "b", "b2": "b"} {
		must(t, w.cluster.AddNode(ctx, sandbox.Node{Name: name, Labels: map[string]string{"zone": zone}}))
	}
	must(t, w.cluster.InstallCRD(ctx, sandbox.CRD{Group: "elasticsearch.k8s.elastic.co", Version: "v1", Kind: "Elasticsearch"}))
	must(t, w.cluster.InstallCRD(ctx, sandbox.CRD{Group: "argoproj.io", Version: "v1alpha1", Kind: "Rollout"}))
	manifests, err := os.ReadFile("testdata/snapshot.yaml")
	must(t, err)
	must(t, w.cluster.Apply(ctx, string(manifests)))
	kubectl := func(args ...string) {
		_, err := w.cluster.Kubectl(ctx, args...)
		must(t, err)
	}
	for _, settled := range []harness.Object{shopWeb, shopCart, shopMail, inShop("apps/v1", "StatefulSet", "db"), inShop("apps/v1", "DaemonSet", "agent")} {
		becomes(t, func() any { return berth.Get(settled.Path("get_scheduling")).At("progress.done") }, any(true))
	}
	kubectl("annotate", "node", "a", "key=hunter2")
	kubectl("patch", "node", "a", "--subresource=status", "-p", `{"status": {"addresses": [{"type": "Hostname", "address": "hunter2"}], "nodeInfo": {"machineID": "hunter2"}}}`)
	kubectl("patch", "-n", "shop", "deploy/mail", "-p",
		`{"spec": {"template": {"spec": {"nodeSelector": {"disk": "none"}, "containers": [{"name": "main", "env": [{"name": "A", "value": "hunter2-new"}]}]}}}}`)
	berth.Post(shopCart.Path("edit_scheduling")+"?confirm=true", "{edits: ["+adding("node_selector", "key: disk, value: none")+"]}").OK(t)
	berth.Post(shopCanary.Path("edit_scheduling"), "{edits: [{verb: update, section: rollout, rule: {key: setWeight, step: 0, value: 30}}]}").OK(t)
	berth.Post(nodeA.Path("edit_scheduling"), "{edits: ["+adding("taints", "key: old, effect: PreferNoSchedule")+"]}").OK(t)
	for _, waiting := range []harness.Object{shopCart, shopMail, cappedWorker} {
		becomes(t, func() bool {
			return berth.Post(waiting.Path("preview_scheduling"), "{edits: []}").At("observed.0") != nil
		}, true)
	}
}

// shopAnswers asks a Berth all that a snapshot is to answer. cluster is its name for the cluster.
func shopAnswers(t *testing.T, berth *harness.Berth, cluster string) map[string]any {
	t.Helper()
	answers := map[string]any{}
	ask := func(path, body string) {
		reply := berth.Get
		if body != "" {
			reply = func(path string) *harness.Response { return berth.Post(path, body) }
		}
		data := reply(strings.Replace(path, sandboxPath, "/k8s/cluster/"+cluster, 1)).OK(t).Data
		var answer any
		must(t, json.Unmarshal([]byte(strings.ReplaceAll(string(data), "--context="+cluster, "--context=sandbox")), &answer))
		answers[path+" "+body] = withoutDryRuns(answer)
	}
	for _, list := range []string{"/workloads", "/workloads?pending=true", "/findings", "/nodes", "/namespaces", "/edits"} {
		ask(sandboxPath+list, "")
	}
	for _, question := range []string{"{action: lose, selector: zone=a}", "{action: drain, selector: zone=b}", "{action: drain, each: zone}"} {
		ask(sandboxPath+"/whatif", question)
	}
	for object, drafts := range shopDrafts {
		ask(object.Path("get_scheduling"), "")
		ask(object.Path("list_history"), "")
		preview := object.Path("preview_scheduling") + map[string]string{"Elasticsearch": "?template=data"}[object.Kind]
		for _, draft := range append(drafts, "") {
			ask(preview, "{edits: ["+draft+"]}")
		}
	}
	return answers
}

// withoutDryRuns drops what tells a cluster that can be written to, and its signing key.
func withoutDryRuns(node any) any {
	switch node := node.(type) {
	case map[string]any:
		maps.DeleteFunc(node, func(key string, _ any) bool {
			return slices.Contains([]string{"resourceVersion", "editable", "mayPatch", "whyNot", "impactToken", "cluster"}, key)
		})
		for key, below := range node {
			node[key] = withoutDryRuns(below)
		}
	case []any:
		kept := []any{}
		for _, element := range node {
			text, _ := element.(string)
			if !strings.Contains(text, "dry run") && harness.At(element, "code") != "DryRunSkipped" {
				kept = append(kept, withoutDryRuns(element))
			}
		}
		return kept
	}
	return node
}

// berthFrom serves a file's content. Its kubeconfig does not exist.
func berthFrom(t *testing.T, content []byte, config string) *harness.Berth {
	t.Helper()
	path := filepath.Join(t.TempDir(), "cluster.yaml")
	must(t, os.WriteFile(path, content, 0o600))
	berth, err := harness.Start(harness.Options{Args: []string{"--from", path}, Env: []string{"KUBECONFIG=" + path + ".none"}, Config: config})
	must(t, err)
	t.Cleanup(berth.Stop)
	return berth
}

func TestASnapshot(t *testing.T) {
	t.Parallel()
	w := alone(t)
	berth := w.startBerth(t, harness.Options{Config: spotPool})
	buildShop(t, w, berth)

	var live map[string]any
	var asYAML, asLines *harness.Response
	var dump string
	// The controllers must not have acted between the answers and the files.
	becomes(t, func() string {
		live = shopAnswers(t, berth, "sandbox")
		asYAML, asLines = berth.Get(sandboxPath+"/snapshot"), berth.Get(sandboxPath+"/snapshot?format=json")
		var err error
		dump, err = w.cluster.Kubectl(t.Context(), "get", "-A", "-o", "yaml", "--show-managed-fields",
			"no,po,ns,deploy,rs,sts,ds,cj,controllerrevisions,pdb,hpa,quota,limits,pc,runtimeclasses,pv,pvc,sc,csidrivers,ev,cm,elasticsearches,rollouts")
		must(t, err)
		return cmp.Diff(live, shopAnswers(t, berth, "sandbox"))
	}, "")
	offline := berthFrom(t, asYAML.Body, "")

	t.Run("answers as the cluster does", func(t *testing.T) {
		for name, answers := range map[string]map[string]any{
			"YAML": shopAnswers(t, offline, "sandbox"), "JSON": shopAnswers(t, berthFrom(t, asLines.Body, ""), "sandbox"),
			"kubectl's dump": shopAnswers(t, berthFrom(t, []byte(dump), spotPool), "files"),
		} {
			for question, want := range live {
				if diff := cmp.Diff(want, answers[question]); diff != "" {
					t.Errorf("from %s, %s (-live +files)\n%s", name, question, diff)
				}
			}
		}
	})
	t.Run("holds no secret", func(t *testing.T) {
		mentions(t, dump, "hunter2")
		for line := range strings.Lines(string(asYAML.Body) + string(asLines.Body)) {
			if strings.Contains(line, "hunter2") {
				t.Error(line)
			}
		}
	})
	t.Run("is its own snapshot", func(t *testing.T) {
		if diff := cmp.Diff(objectsOf(asYAML), objectsOf(offline.Get(sandboxPath+"/snapshot"))); diff != "" {
			t.Error(diff)
		}
	})
	t.Run("takes no write", func(t *testing.T) { refusesWrites(t, offline) })
	t.Run("is of what the caller may list", func(t *testing.T) { snapshotsByRights(t, w, berth) })
	t.Run("breaks if a list fails", func(t *testing.T) { snapshotBreaks(t, w) })
}

// objectsOf leaves out the header.
func objectsOf(snapshot *harness.Response) []string {
	return strings.Split(string(snapshot.Body), "---\n")[2:]
}

func refusesWrites(t *testing.T, offline *harness.Berth) {
	edits := "{edits: [" + restart + "]}"
	offline.Post(shopWeb.Path("edit_scheduling"), edits).Refused(t, http.StatusForbidden, "Forbidden", "from files")
	mentions(t, offline.Post(shopWeb.Path("edit_scheduling")+"?dryRun=true", edits).OK(t).At("warnings"), "DryRunSkipped")
	mentions(t, offline.Post(shopWeb.Path("preview_scheduling"), edits).OK(t).At("after.unchecked"), "there is no API server")

	targets := "targets: [{cluster: sandbox, group: apps, version: v1, kind: Deployment, ns: shop, name: web}]"
	request := "{" + targets + ", edits: [" + restart + "]}"
	plan := offline.Post("/k8s/bulk/plan", request).OK(t)
	harness.Same(t, plan.At("rows.0.outcome"), "change")
	mentions(t, plan.At("rows.0.warnings"), "DryRunSkipped")
	mentions(t, offline.Post("/k8s/bulk/export", request).OK(t).At("files.0.content"), "kubectl --context=sandbox --namespace=shop patch deployment")
	offline.Post("/k8s/bulk/apply", "{batch: abcdefghijklmnop, "+request[1:]).Refused(t, http.StatusForbidden, "Forbidden", "from files")
	steps := offline.Post("/k8s/bulk/export", `{targets: [{cluster: sandbox, group: argoproj.io, version: v1alpha1, kind: Rollout, ns: shop, name: canary}],
		edits: [{verb: update, section: rollout, rule: {key: setWeight, step: 0, value: 40}}]}`)
	mentions(t, steps, "only part of each canary step")

	stranger := &harness.Client{URL: offline.URL}
	stranger.Post("/auth/login", "{cluster: sandbox, token: anything}").Refused(t, http.StatusUnauthorized, "Unauthorized")
	stranger.Get(sandboxPath+"/workloads").Refused(t, http.StatusUnauthorized, "Unauthorized")
	offline.As("ada").Get(sandboxPath + "/workloads").OK(t)
}

func snapshotsByRights(t *testing.T, w *world, berth *harness.Berth) {
	const listPods = `{apiGroups: [""], resources: [pods], verbs: [list]}`
	developer, operator := unique("developer"), unique("operator")
	w.bindRules(t, "", "User", developer, listNodes)
	w.bindRules(t, "shop", "User", developer, listPods)
	w.bindRules(t, "", "User", operator, listNodes+", "+listPods+", {apiGroups: [apps], resources: [deployments], verbs: [list]}")
	var partial *harness.Response
	becomes(t, func() int { partial = berth.As(operator).Get(sandboxPath + "/snapshot"); return partial.Code }, http.StatusOK)
	berth.As(developer).Get(sandboxPath+"/snapshot").Refused(t, http.StatusForbidden, "Forbidden", "may not list all pods")
	berth.Get(sandboxPath+"/snapshot?format=xml").Refused(t, http.StatusBadRequest, "BadRequest")

	mentions(t, partial.Header.Values("Warning"), `299 - "the snapshot is incomplete: `+operator+` may not list all statefulsets.apps"`)
	holdsNone(t, partial, "minReplicas", "volumeClaimTemplates")
	offline := berthFrom(t, partial.Body, "")
	mentions(t, offline.Get(sandboxPath+"/workloads").OK(t).At("gaps"), "could not list statefulsets.apps")
	mentions(t, offline.Get(sandboxPath+"/findings").OK(t).At("warnings"), "BudgetsUnknown")
}

func snapshotBreaks(t *testing.T, w *world) {
	// So many that the reply has begun before the events are listed.
	classes := make([]string, 260)
	for i := range classes {
		classes[i] = "{apiVersion: node.k8s.io/v1, kind: RuntimeClass, metadata: {name: " + unique("class") + "}, handler: runc}"
	}
	must(t, w.cluster.Apply(t.Context(), "---\n"+strings.Join(classes, "\n---\n")))
	for resource, wantCode := range map[string]int{"nodes": http.StatusServiceUnavailable, "events": 0} {
		berth, _ := w.berthBehind(t, func(out http.ResponseWriter, request *http.Request) bool {
			fails := request.URL.Path == "/api/v1/"+resource
			if fails {
				out.WriteHeader(http.StatusInternalServerError)
			}
			return fails
		})
		if reply := berth.Get(sandboxPath + "/snapshot"); reply.Code != wantCode || wantCode == 0 && !strings.Contains(reply.Msg, "unexpected EOF") {
			t.Errorf("with %s failing, got %s", resource, reply)
		}
	}
}
