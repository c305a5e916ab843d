package managers

import (
	"fmt"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/yaml"
)

const (
	helmMarks = "meta.helm.sh/release-name: web, meta.helm.sh/release-namespace: shop"
	fluxMarks = "labels: {kustomize.toolkit.fluxcd.io/name: apps, kustomize.toolkit.fluxcd.io/namespace: flux}"
)

func deployment(t *testing.T, metadata string) *unstructured.Unstructured {
	t.Helper()
	object := &unstructured.Unstructured{}
	if err := yaml.Unmarshal([]byte("{apiVersion: apps/v1, kind: Deployment, metadata: {name: web, namespace: shop, "+metadata+"}}"), object); err != nil {
		t.Fatal(err)
	}
	return object
}

func TestManagersAreRecognisedByTheirMarks(t *testing.T) {
	for _, c := range []struct{ name, metadata, want string }{
		{"no marks", "", ""},
		{"labels that any chart sets", "labels: {app.kubernetes.io/instance: web, app.kubernetes.io/managed-by: Helm}", ""},
		{"Argo CD", "annotations: {argocd.argoproj.io/tracking-id: 'store:apps/Deployment:shop/web'}", "Argo CD|store|unknown"},
		{"a copied tracking id", "annotations: {argocd.argoproj.io/tracking-id: 'store:apps/Deployment:shop/other'}", ""},
		{"Argo CD by label", "labels: {app.kubernetes.io/instance: store}, managedFields: [{manager: argocd-controller}]", "Argo CD|store|unknown"},
		{"Flux", fluxMarks, "Flux|flux/apps|unknown"},
		{"Flux told to stop", fluxMarks + ", annotations: {kustomize.toolkit.fluxcd.io/reconcile: disabled}", "Flux|flux/apps|no"},
		{"Flux that only creates", fluxMarks + ", annotations: {kustomize.toolkit.fluxcd.io/ssa: IfNotPresent}", "Flux|flux/apps|no"},
		{"a HelmRelease", "labels: {helm.toolkit.fluxcd.io/name: r, helm.toolkit.fluxcd.io/namespace: flux}, annotations: {" + helmMarks + "}", "Flux|flux/r|unknown"},
		{"Helm", "annotations: {" + helmMarks + "}", "Helm|shop/web|unknown"},
		{"Fleet", "labels: {objectset.rio.cattle.io/hash: h}, annotations: {objectset.rio.cattle.io/id: i, " + helmMarks + "}", "Fleet|shop/web|unknown"},
		{"another Rancher controller", "labels: {objectset.rio.cattle.io/hash: h}, annotations: {objectset.rio.cattle.io/id: i}", ""},
		{"Karmada's copy of a chart", "labels: {karmada.io/managed: 'true'}, annotations: {" + helmMarks + "}", "Karmada|shop/web|yes"},
		{"an operator's label", "labels: {app.kubernetes.io/managed-by: store-operator}", "Other|store-operator|unknown"},
		{"a Karmada template", "labels: {propagationpolicy.karmada.io/permanent-id: x}", ""},
		{"an owner", fluxMarks + ", ownerReferences: [{apiVersion: x.io/v1, kind: Store, name: s, controller: true}]", "Controller|s|yes"},
		{"an owner that does not control", "ownerReferences: [{apiVersion: v1, kind: ConfigMap, name: s}]", ""},
	} {
		got := ""
		if m := Of(deployment(t, c.metadata)); m != nil {
			got = fmt.Sprintf("%s|%s|%s", m.Tool, m.Name, m.Reverts)
		}
		if got != c.want {
			t.Errorf("%s: got %q, want %q", c.name, got, c.want)
		}
	}
}

func TestTheWarningIsFirmerForAFieldThatTheManagerWrote(t *testing.T) {
	holding := func(manager, operation string) string {
		return ", managedFields: [{manager: " + manager + ", operation: " + operation + ", fieldsV1: {'f:spec': {'f:tolerations': {}}}}]"
	}
	helm := "annotations: {" + helmMarks + "}"
	for _, c := range []struct{ metadata, field, ending string }{
		{helm + holding("helm", "Apply"), "tolerations", "--force-conflicts."},
		{helm + holding("helm", "Update"), "tolerations", "likely to be reverted."},
		{helm + holding("helm", "Apply"), "affinity", "release's values."},
		{fluxMarks + holding("kustomize-controller", "Apply"), "tolerations", "likely to be reverted."},
		{fluxMarks + holding("berth", "Update"), "tolerations", "in Git."},
	} {
		got := Warnings(deployment(t, c.metadata), [][]string{{"spec", c.field}})
		if len(got) != 1 || !strings.HasSuffix(got[0].Msg.String(), c.ending) {
			t.Errorf("%s of %s: got %v", c.field, c.metadata, got)
		}
	}
}
