package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"berth/test/harness"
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
