package e2e

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/yaml"

	"berth/test/harness"
	"berth/test/sandbox"
)

func TestAManagerIsNamedBeforeAndWithTheEdit(t *testing.T) {
	t.Parallel()
	w := still(t)
	namespace := w.namespace(t)
	manifest := filepath.Join(t.TempDir(), "chart.yaml")
	must(t, os.WriteFile(manifest, []byte(`{apiVersion: apps/v1, kind: Deployment, metadata: {name: web, namespace: `+namespace+`,
		annotations: {meta.helm.sh/release-name: store, meta.helm.sh/release-namespace: shop}},
		spec: {selector: {matchLabels: {app: web}}, template: `+podTemplate("web", "tolerations: [{key: chart}]")+`}}`), 0o600))
	upgrade := func() error {
		_, err := w.cluster.Kubectl(t.Context(), "apply", "--server-side", "--field-manager=helm", "-f", manifest)
		return err
	}
	must(t, upgrade())
	web := harness.Object{Cluster: "sandbox", APIVersion: "apps/v1", Kind: "Deployment", Namespace: namespace, Name: "web"}
	awaitListed(t, w.berth.Client, "sandbox", namespace, 1)
	harness.Same(t, w.berth.Get("/k8s/cluster/sandbox/workloads?ns="+namespace).At("rows.0.managedBy.tool"), "Helm")
	harness.Same(t, w.berth.Get(web.Path("get_scheduling")).At("managedBy.name"), "shop/store")

	// Berth foretells a blocked upgrade exactly when the API server then blocks it.
	for _, action := range []string{"add_node_selector", "add_tolerations"} {
		warnings := fmt.Sprint(w.berth.Post(web.Path(action), "{key: mine}").OK(t).At("warnings"))
		if err := upgrade(); !strings.Contains(warnings, "ManagedElsewhere") || strings.Contains(warnings, "--force-conflicts") != (err != nil) {
			t.Errorf("%s warned %s, and the upgrade gave %v", action, warnings, err)
		}
	}

	owned := w.deployment(t, "")
	owned.patch("{metadata: {ownerReferences: [{apiVersion: shop.example.com/v1, kind: Store, name: main, uid: u, controller: true}]}}")
	harness.Same(t, owned.get(fmt.Sprint("get_scheduling?after=", owned.stored("metadata.resourceVersion"))).At("managedBy.owner"),
		"{group: shop.example.com, version: v1, kind: Store, name: main}")
}

const (
	exportedRules = `nodeSelector: {gone: x, kept: x}, tolerations: [{key: gone}, {key: kept}], topologySpreadConstraints: [
		{topologyKey: zone, maxSkew: 1, whenUnsatisfiable: ScheduleAnyway}, {topologyKey: rack, maxSkew: 4, whenUnsatisfiable: DoNotSchedule, minDomains: 2},
		{topologyKey: rack, maxSkew: 1, whenUnsatisfiable: ScheduleAnyway}]`
	exportedEdits = `{verb: delete, section: node_selector, template: '*', rule: {key: gone}}, {verb: delete, section: tolerations, template: '*', rule: {key: gone}},
		{verb: add, section: node_selector, template: '*', rule: {key: number, value: '010'}},
		{verb: add, section: node_affinity, template: '*', rule: {key: ssd, operator: In, values: ['yes', 'true']}}`
	exportedSpread = `, {verb: delete, section: topology_spread, template: '*', rule: {topologyKey: rack, whenUnsatisfiable: DoNotSchedule}}`
	awkwardContext = `it's $(ops) @lab #2`
)

func TestKubectlAndKustomizeReachTheSpecThatApplyingDoes(t *testing.T) {
	t.Parallel()
	w := still(t)
	must(t, w.cluster.InstallCRD(t.Context(), sandbox.CRD{Group: "export.example.com", Version: "v1", Kind: "Troupe"}))
	kubeconfig := filepath.Join(t.TempDir(), "kubeconfig")
	must(t, sandbox.WriteKubeconfig(kubeconfig, map[string]*rest.Config{awkwardContext: w.cluster.Config}))
	berth := w.startBerth(t, harness.Options{Kubeconfigs: []string{kubeconfig}})
	template := podTemplate("web", exportedRules)
	deployment := "apiVersion: apps/v1, kind: Deployment, spec: {selector: {matchLabels: {app: web}}, template: " + template + "}"
	for _, c := range []struct{ patchType, object, edits string }{
		{"strategic", deployment, exportedEdits + ", {verb: update, section: rollout, rule: {key: type, value: Recreate}}"},
		{"strategic", deployment, "{verb: update, section: rollout, rule: {key: maxUnavailable, value: 0}}"},
		{"merge", deployment, exportedEdits + exportedSpread},
		{"merge", "apiVersion: export.example.com/v1, kind: Troupe, spec: {template: " + template + "}", exportedEdits + exportedSpread},
		{"json", "apiVersion: export.example.com/v1, kind: Troupe, spec: {acts: [{name: a, template: " + template + "}, {name: b, template: " + template + "}]}", exportedEdits + exportedSpread},
	} {
		manifest := func() string {
			return "{metadata: {name: " + unique("web.v") + ", namespace: default}, " + c.object + "}"
		}
		edits, inGit := "edits: ["+c.edits+"]", manifest()
		applied, patched, built := w.create(t, manifest()), w.create(t, manifest()), w.create(t, inGit)
		harness.Same(t, applied.post("edit_scheduling", "{"+edits+"}").OK(t).At("patchType"), c.patchType)
		exported := func(o *object, format string) string {
			o.Cluster = awkwardContext
			return fmt.Sprint(berth.Post("/k8s/bulk/export", "{format: "+format+", targets: ["+o.target()+"], "+edits+"}").OK(t).At("files.0.content"))
		}

		shell := exec.CommandContext(t.Context(), "sh", "-ec", exported(patched, "kubectl"))
		shell.Env = append(os.Environ(), "KUBECONFIG="+kubeconfig, "PATH="+filepath.Dir(w.cluster.Program("kubectl"))+":"+os.Getenv("PATH"))
		_, err := sandbox.Output(shell)
		must(t, err)

		rendered := w.kustomize(t, inGit, exported(built, "kustomize"))
		built.remove()
		for tool, got := range map[string]*object{"kubectl": patched, "kustomize": w.create(t, rendered)} {
			if diff := cmp.Diff(applied.stored("spec"), got.stored("spec")); diff != "" {
				t.Errorf("%s, with a %s patch of a %s:\n%s", tool, c.patchType, got.Kind, diff)
			}
		}
	}
}

// kustomize builds a manifest with an exported component.
func (w *world) kustomize(t *testing.T, manifest, component string) string {
	t.Helper()
	folder := t.TempDir()
	base, err := yaml.YAMLToJSON([]byte(manifest))
	must(t, err)
	must(t, os.Mkdir(filepath.Join(folder, "berth"), 0o700))
	for name, text := range map[string]string{
		"base.json": string(base), "berth/kustomization.yaml": component, "kustomization.yaml": "resources: [base.json]\ncomponents: [berth]",
	} {
		must(t, os.WriteFile(filepath.Join(folder, name), []byte(text), 0o600))
	}
	rendered, err := w.cluster.Kubectl(t.Context(), "kustomize", folder)
	must(t, err)
	return rendered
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

	export := plan.client.Post("/k8s/bulk/export", map[string]any{"targets": plan.At("rows"), "edits": []any{
		map[string]any{"verb": "add", "section": "tolerations", "rule": map[string]string{"key": "spot"}},
	}}).OK(t)
	harness.Same(t, []any{export.At("files.0.name"), export.At("files.1.application"), export.At("files.1.objects"), export.At("skipped.0.outcome")},
		"[sandbox/unmanaged.sh, Flux flux/apps, 2, conflict]")
}
