package e2e

import (
	"fmt"
	"net/http"
	"path/filepath"
	"strings"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/util/csaupgrade"

	"berth/test/harness"
	"berth/test/sandbox"
)

func textHolds(t *testing.T, text string, words ...string) {
	t.Helper()
	for _, word := range words {
		if !strings.Contains(text, word) {
			t.Errorf("%q is not in:\n%s", word, text)
		}
	}
}

// pluck lists one field of the items of a list in a reply.
func pluck(reply *harness.Response, list, field string) []any {
	items, _ := reply.At(list).([]any)
	values := make([]any, len(items))
	for i, item := range items {
		values[i] = harness.At(item, field)
	}
	return values
}

func TestAPlansExportLeavesOutWhatThePlanRefused(t *testing.T) {
	t.Parallel()
	w := still(t)
	namespace := w.namespace(t)
	apps := w.apps(t, namespace, "", "", "")
	w.admitWith(t, namespace, func(review string) string {
		for name, code := range map[string]int{apps[1].Name: http.StatusForbidden, apps[2].Name: http.StatusUnprocessableEntity} {
			if strings.Contains(review, name) {
				return fmt.Sprintf(`"allowed": false, "status": {"code": %d, "message": "no spot here"}`, code)
			}
		}
		return `"allowed": true`
	})
	var plan *batch
	becomes(t, func() string {
		plan = planBatch(t, w.berth.Client, targetsOf(apps...), tolerateSpot)
		return fmt.Sprint(column(plan.Response, "outcome"))
	}, "[change refused refused]")

	for _, targets := range []string{"targets: " + jsonText(t, plan.At("rows")), targetsOf(apps...)} {
		request := "{" + targets + ", " + tolerateSpot + "}"
		exported := w.berth.Post("/k8s/bulk/export", request).OK(t)
		harness.Same(t, []any{pluck(exported, "files", "objects"), pluck(exported, "skipped", "name"), pluck(exported, "skipped", "outcome")},
			"[[1], [app-001, app-002], [refused, refused]]")
		git := w.repository(t)
		git.unpack(w.berth.Client, request)
		textHolds(t, git.read("berth/SKIPPED.txt"), "app-001: refused", "app-002: refused", "no spot here")
	}
	// Nobody has seen the change of a row that the plan could not read.
	unread := strings.Replace(targetsOf(apps[0]), "{", "{outcome: refused, reason: ClusterUnavailable, ", 1)
	exported := w.berth.Post("/k8s/bulk/export", "{"+unread+", "+tolerateSpot+"}").OK(t)
	harness.Same(t, []any{exported.At("files"), pluck(exported, "skipped", "reason")}, "[[], [ClusterUnavailable]]")
}

func TestAReaderExportsAPlanGroupedByApplication(t *testing.T) {
	t.Parallel()
	w := still(t)
	namespace, reader := w.namespace(t), unique("reader")
	w.bindRules(t, namespace, "User", reader, "{apiGroups: [apps], resources: [deployments], verbs: [get, list]}")
	apps := w.apps(t, namespace, "", "", "", "")
	for _, app := range apps[:2] {
		app.patch("{metadata: {labels: {kustomize.toolkit.fluxcd.io/name: apps, kustomize.toolkit.fluxcd.io/namespace: flux}}}")
	}
	plan := planAll(t, w.berth.As(reader), namespace, 4, tolerateSpot)
	harness.Same(t, column(plan.Response, "reason"), "[Forbidden, Forbidden, Forbidden, Forbidden]")
	apps[3].post("add_node_selector", "{key: since, value: planned}").OK(t)

	export := plan.client.Post("/k8s/bulk/export", "{targets: "+jsonText(t, plan.At("rows"))+", "+tolerateSpot+"}").OK(t)
	harness.Same(t, []any{export.At("files.0.name"), export.At("files.1.application"), export.At("files.1.objects"), export.At("skipped.0.outcome")},
		"[sandbox/unmanaged.sh, Flux flux/apps, 2, conflict]")
}

func TestOneArchiveHoldsEveryClusterAndRunsAsUnpacked(t *testing.T) {
	t.Parallel()
	const awkward = `../it's $(ops) @lab #2`
	w, kubeconfig := still(t), filepath.Join(t.TempDir(), "kubeconfig")
	must(t, sandbox.WriteKubeconfig(kubeconfig, map[string]*rest.Config{"sandbox": w.cluster.Config, awkward: w.cluster.Config}))
	berth := w.startBerth(t, harness.Options{Kubeconfigs: []string{kubeconfig}, Args: []string{"--read-only"}})
	apps := w.apps(t, w.namespace(t), "", "", "")
	apps[0].patch(`{metadata: {annotations: {meta.helm.sh/release-name: "../x\nexit 3", meta.helm.sh/release-namespace: shop}}}`)
	apps[0].Cluster, apps[1].Cluster = awkward, awkward

	git := w.repository(t)
	scripts := git.unpack(berth.Client, "{"+targetsOf(apps...)+", "+tolerateSpot+"}")
	harness.Same(t, scripts, "[it-s-ops-lab-2/unmanaged.sh, it-s-ops-lab-2/helm-shop-x-exit-3.sh, sandbox/unmanaged.sh]")
	for _, script := range append(scripts, scripts[0]) {
		must(t, git.run(script, kubeconfig))
	}
	for _, app := range apps {
		app.holds("spec.template.spec.tolerations", "[{key: spot, operator: Exists}]")
	}
}

func TestAnExportNamesTheEvictedPodsThatTheCallerMaySee(t *testing.T) {
	t.Parallel()
	w := still(t)
	node, own, other, reader := w.create(t, "{apiVersion: v1, kind: Node}"), w.namespace(t), w.namespace(t), unique("reader")
	for _, namespace := range []string{own, other} {
		must(t, w.cluster.Apply(t.Context(), "{apiVersion: v1, kind: ServiceAccount, metadata: {name: default, namespace: "+namespace+"}}"))
		w.create(t, "{apiVersion: v1, kind: Pod, metadata: {name: web, namespace: "+namespace+"}, spec: {nodeName: "+node.Name+", containers: [{name: main, image: app}]}}")
	}
	w.bindRules(t, "", "User", reader, "{apiGroups: [''], resources: [nodes], verbs: [get, list]}")
	w.bindRules(t, own, "User", reader, "{apiGroups: [''], resources: [pods], verbs: [get, list]}")
	request := targetsOf(node) + ", edits: [{verb: add, section: taints, rule: {key: drain, effect: NoExecute}}]"
	warnings := func(client *harness.Client) string {
		return fmt.Sprint(client.Post("/k8s/bulk/export", "{"+request+"}").OK(t).At("warnings"))
	}
	becomes(t, func() bool { return strings.Contains(warnings(w.berth.Client), "running pods (2)") }, true)
	textHolds(t, warnings(w.berth.Client), "PodsEvicted", own+"/web", other+"/web")

	for _, format := range []string{"kubectl", "kustomize"} {
		exported := w.berth.As(reader).Post("/k8s/bulk/export", "{format: "+format+", "+request+"}").OK(t)
		textHolds(t, fmt.Sprint(exported.At("files.0.content")), "# Warning, Node "+node.Name+": The pods deleted include "+own+"/web.\n")
		if strings.Contains(string(exported.Body), other+"/") {
			t.Errorf("the reader is told of a pod in %s: %s", other, exported)
		}
	}
	node.holds("spec.taints", "null")
}

func TestAnExportNamesThePodsThatADaemonSetLoses(t *testing.T) {
	f := newFleet(t)
	f.nodes("a")
	agent := f.app("DaemonSet", "agent", "", "")
	f.awaitRollout(agent, 1)
	becomes(t, func() bool {
		exported := f.berth.Post("/k8s/bulk/export", "{"+targetsOf(agent)+", edits: [{verb: add, section: node_selector, rule: {key: pool, value: none}}]}").OK(t)
		return strings.Contains(fmt.Sprint(exported.At("warnings")), "The pods deleted include "+f.ns+"/agent-")
	}, true)
}

// Flux's kustomize-controller takes over the fields of every manager whose name begins with kubectl, and then applies what Git holds.
func TestFluxKeepsWhatAnExportedLineWrote(t *testing.T) {
	t.Parallel()
	w := still(t)
	namespace, git := w.namespace(t), w.repository(t)
	git.write("web.yaml", webManifest("name: web, namespace: "+namespace, "", ""))
	web := w.deployed(t, namespace, "web")
	kubectl := func(args ...string) {
		_, err := w.cluster.Kubectl(t.Context(), append(args, "-f", filepath.Join(git.dir, "web.yaml"))...)
		must(t, err)
	}
	apply := func() { kubectl("apply", "--server-side", "--force-conflicts", "--field-manager=kustomize-controller") }
	apply()
	must(t, git.run(git.unpack(w.berth.Client, "{"+targetsOf(web)+", "+tolerateSpot+"}")[0], w.cluster.Kubeconfig))
	kubectl("patch", "--patch", `{"spec": {"template": {"spec": {"nodeSelector": {"by": "hand"}}}}}`)

	stored, err := web.direct.Get(t.Context(), web.Name, metav1.GetOptions{})
	must(t, err)
	managers := sets.New[string]()
	for _, entry := range stored.GetManagedFields() {
		if strings.HasPrefix(entry.Manager, "kubectl") {
			managers.Insert(entry.Manager)
		}
	}
	takeOver, err := csaupgrade.UpgradeManagedFieldsPatch(stored, managers, "kustomize-controller")
	must(t, err)
	_, err = web.direct.Patch(t.Context(), web.Name, types.JSONPatchType, takeOver, metav1.PatchOptions{})
	must(t, err)
	apply()
	web.holds("spec.template.spec.nodeSelector", "null")
	web.holds("spec.template.spec.tolerations", "[{key: spot, operator: Exists}]")
}

func TestHelmValuesOfARelease(t *testing.T) {
	t.Parallel()
	w := still(t)
	namespace, git := w.namespace(t), w.repository(t)
	git.chart("apps: {api: {nodeSelector: {os: linux, pool: old}}, worker: {tolerations: [{key: batch}]}}")
	git.write("own.yaml", "apps: {worker: {nodeSelector: {os: linux, pool: old}}}")
	git.helm(namespace, "own.yaml")
	api, worker := w.deployed(t, namespace, "api"), w.deployed(t, namespace, "worker")
	request := func(key, moreEdits string) string {
		return "{format: helm, key: '" + key + "', " + targetsOf(api, worker) + ", edits: [{verb: delete, section: node_selector, rule: {key: pool}}, " + moreEdits + "]}"
	}

	clash := w.berth.Post("/k8s/bulk/export", request("apps.api", "")).OK(t)
	harness.Same(t, []any{clash.At("files"), pluck(clash, "skipped", "reason")}, "[[], [Ambiguous, Ambiguous]]")
	partly := w.berth.Post("/k8s/bulk/export", request("apps.{name}", "{verb: update, section: rollout, rule: {key: maxSurge, value: 3}}")).OK(t)
	harness.Same(t, []any{partly.At("files"), pluck(partly, "skipped", "reason")}, "[[], [Unsupported, Unsupported]]")
	textHolds(t, fmt.Sprint(partly.At("skipped.0.msg")), "maxSurge")
	w.berth.Post("/k8s/bulk/export", request("apps..api", "")).Refused(t, http.StatusBadRequest, "BadRequest", "key")

	values := "berth/sandbox/helm-" + namespace + "-store.values.yaml"
	git.unpack(w.berth.Client, request("apps.{name}", ""))
	textHolds(t, git.read(values), "worker: Helm merges node selectors, so delete the key pool")
	git.helm(namespace, "own.yaml", values)
	worker.holds("spec.template.spec.nodeSelector", "{os: linux, pool: old}") // and never an empty label
	git.write("own.yaml", "apps: {api: {nodeSelector: {pool: null}}}")
	git.helm(namespace, "own.yaml", values)
	api.holds("spec.template.spec.nodeSelector", "{os: linux}")
	worker.holds("spec.template.spec.nodeSelector", "{os: linux}")
}
