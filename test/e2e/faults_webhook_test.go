package e2e

import (
	"encoding/base64"
	"encoding/pem"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"berth/test/harness"
	"berth/test/sandbox"
)

// admitWith has a webhook answer for a namespace's Deployments: verdict gives the fields of its response, in JSON.
func (w *world) admitWith(t *testing.T, namespace string, verdict func(review string) string) *httptest.Server {
	t.Helper()
	hook := httptest.NewTLSServer(http.HandlerFunc(func(out http.ResponseWriter, request *http.Request) {
		review, _ := io.ReadAll(request.Body) // a short read fails the request under test
		_, uid, _ := strings.Cut(string(review), `"uid":`)
		uid, _, _ = strings.Cut(uid, ",")
		_, _ = fmt.Fprintf(out, `{"apiVersion": "admission.k8s.io/v1", "kind": "AdmissionReview", "response": {"uid": %s, %s}}`, uid, verdict(string(review)))
	}))
	t.Cleanup(hook.Close)
	authority := pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: hook.Certificate().Raw})
	must(t, w.cluster.Apply(t.Context(), fmt.Sprintf(`{apiVersion: admissionregistration.k8s.io/v1, kind: MutatingWebhookConfiguration, metadata: {name: %[1]s},
  webhooks: [{name: policy.example.com, sideEffects: None, admissionReviewVersions: [v1], clientConfig: {url: %[2]q, caBundle: %[3]s},
    namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: %[1]s}}, rules: [{operations: [UPDATE], apiGroups: [apps], apiVersions: [v1], resources: [deployments]}]}]}`,
		namespace, hook.URL, base64.StdEncoding.EncodeToString(authority))))
	return hook
}

func TestAWebhookThatRejectsRewritesOrIsDown(t *testing.T) {
	t.Parallel()
	w := still(t)
	namespace := w.namespace(t)
	app := w.workload(t, "Deployment", namespace, "", "")
	hook := w.admitWith(t, namespace, func(review string) string {
		switch {
		case strings.Contains(review, "banned"):
			return `"allowed": false, "status": {"code": 409, "message": "that key is banned"}`
		case strings.Contains(review, `"tolerations":[{"key":"spot"`):
			rewrite := `[{"op": "replace", "path": "/spec/template/spec/tolerations/0/key", "value": "preemptible"}]`
			return `"allowed": true, "warnings": ["spot has a new name"], "patchType": "JSONPatch", "patch": "` + base64.StdEncoding.EncodeToString([]byte(rewrite)) + `"`
		}
		return `"allowed": true`
	})
	must(t, sandbox.Await(func() error {
		_, err := app.direct.Patch(t.Context(), app.Name, "application/merge-patch+json", []byte(`{"metadata": {"labels": {"banned": ""}}}`), metav1.PatchOptions{DryRun: []string{"All"}})
		if err == nil {
			return errors.New("the webhook is not in force")
		}
		return nil
	}))

	app.post("add_tolerations", "{key: banned}").Refused(t, 422, "Invalid", "that key is banned")
	rewritten := app.post("add_tolerations", "{key: spot}").OK(t)
	harness.Same(t, rewritten.At("sections.tolerations.0.key"), "preemptible")
	harness.Same(t, app.get("list_tolerations").At("rows.0.key"), "preemptible")
	if said := fmt.Sprint(rewritten.At("warnings")); !strings.Contains(said, "Mutated") || !strings.Contains(said, "spot has a new name") {
		t.Errorf("the warnings are %s", said)
	}
	app.post("undo_scheduling", "{}").OK(t)
	app.holds(podSpec+"tolerations", "null")
	app.post("add_tolerations", "{key: preemptible}").OK(t)

	hook.Close()
	if down := app.post("add_tolerations", "{key: later}").Refused(t, 503, "ClusterUnavailable", "policy.example.com"); strings.Contains(down.Msg, "may have been stored") {
		t.Errorf("a certain failure is called uncertain: %s", down)
	}
	harness.Same(t, app.tolerated(), "[preemptible]")
}
