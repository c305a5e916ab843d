package e2e

import (
	"archive/zip"
	"bytes"
	"encoding/json"
	"io/fs"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/yaml"

	"berth/test/chart"
	"berth/test/harness"
	"berth/test/sandbox"
)

// A repository is a folder as Git would hold it. Exports are unpacked into its folder berth.
type repository struct {
	*world
	t   *testing.T
	dir string
}

func (w *world) repository(t *testing.T) *repository { return &repository{w, t, t.TempDir()} }

// write takes names and contents in turn.
func (r *repository) write(files ...string) {
	r.t.Helper()
	for i := 0; i < len(files); i += 2 {
		path := filepath.Join(r.dir, files[i])
		must(r.t, os.MkdirAll(filepath.Dir(path), 0o700))
		must(r.t, os.WriteFile(path, []byte(files[i+1]), 0o600))
	}
}

// unpack downloads an export's archive, and gives the names in it.
func (r *repository) unpack(client *harness.Client, request string) (names []string) {
	r.t.Helper()
	asZip := harness.Client{URL: client.URL, Bearer: client.Bearer, Header: http.Header{"Accept": {"application/zip"}}}
	body := asZip.Post("/k8s/bulk/export", request).OK(r.t).Body
	archive, err := zip.NewReader(bytes.NewReader(body), int64(len(body)))
	must(r.t, err)
	for _, file := range archive.File {
		content, err := fs.ReadFile(archive, file.Name)
		must(r.t, err)
		r.write("berth/"+file.Name, string(content))
		must(r.t, os.Chmod(filepath.Join(r.dir, "berth", file.Name), file.Mode()))
		names = append(names, file.Name)
	}
	return names
}

func (r *repository) read(name string) string {
	r.t.Helper()
	content, err := os.ReadFile(filepath.Join(r.dir, name))
	must(r.t, err)
	return string(content)
}

// run starts an unpacked script as a program.
func (r *repository) run(script, kubeconfig string) error {
	shell := exec.CommandContext(r.t.Context(), "sh", "-c", `"$0"`, filepath.Join(r.dir, "berth", script))
	shell.Env = append(os.Environ(), "KUBECONFIG="+kubeconfig, "KUBECACHEDIR="+filepath.Join(r.cluster.Dir, "kubectl-cache"),
		"PATH="+filepath.Dir(r.cluster.Program("kubectl"))+":"+os.Getenv("PATH"))
	_, err := sandbox.Output(shell)
	return err
}

// kustomize builds a manifest in a base, under an overlay. Each has more fields in its kustomization.
func (r *repository) kustomize(manifest, base, overlay string) (string, error) {
	r.write("base/manifest.yaml", manifest, "base/kustomization.yaml", "{resources: [manifest.yaml], "+base+"}", "kustomization.yaml", "{resources: [base], "+overlay+"}")
	return r.cluster.Kubectl(r.t.Context(), "kustomize", r.dir)
}

const (
	asComponent    = "components: [berth/sandbox/unmanaged]"
	asTransformers = "transformers: [berth/sandbox/unmanaged/transformers.yaml]"
)

// chart writes a chart with a Deployment for each key of its values, which reads them as the one of helm create does.
func (r *repository) chart(defaults string) {
	r.write("chart/Chart.yaml", "{apiVersion: v2, name: shop, version: 1.0.0}", "chart/values.yaml", defaults, "chart/templates/apps.yaml", `
{{- range $name, $values := .Values.apps }}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: {{ $name }}}
spec:
  selector: {matchLabels: {app: {{ $name }}}}
  template:
    metadata: {labels: {app: {{ $name }}}}
    spec:
      containers: [{name: main, image: app}]
      {{- range $field := list "tolerations" "affinity" "nodeSelector" "topologySpreadConstraints" }}
      {{- with get $values $field }}
      {{ $field }}: {{- toYaml . | nindent 8 }}
      {{- end }}
      {{- end }}
{{- end }}`)
}

// helm installs or upgrades the release "store" with files of values.
func (r *repository) helm(namespace string, values ...string) {
	r.t.Helper()
	dir, err := chart.HelmDir()
	must(r.t, err)
	helm := exec.CommandContext(r.t.Context(), filepath.Join(dir, "helm"), "upgrade", "--install", "store", "./chart", "--kubeconfig", r.cluster.Kubeconfig, "--namespace", namespace)
	for _, file := range values {
		helm.Args = append(helm.Args, "--values", file)
	}
	helm.Dir = r.dir
	_, err = sandbox.Output(helm)
	must(r.t, err)
}

// deployed finds a Deployment that something else makes.
func (w *world) deployed(t *testing.T, namespace, name string) *object {
	t.Helper()
	direct, err := w.cluster.Resource("apps/v1", "Deployment", namespace)
	must(t, err)
	return &object{Object: harness.Object{Cluster: "sandbox", APIVersion: "apps/v1", Kind: "Deployment", Namespace: namespace, Name: name}, t: t, berth: w.berth, direct: direct}
}

// admitted is what the API server would store of a manifest of the object's kind.
func (o *object) admitted(manifest string) map[string]any {
	o.t.Helper()
	content := &unstructured.Unstructured{}
	must(o.t, yaml.Unmarshal([]byte(manifest), content))
	content.SetName(unique("built"))
	content, err := o.direct.Create(o.t.Context(), content, metav1.CreateOptions{DryRun: []string{metav1.DryRunAll}, FieldValidation: "Strict"})
	must(o.t, err)
	return content.Object
}

func jsonText(t *testing.T, value any) string {
	t.Helper()
	text, err := json.Marshal(value)
	must(t, err)
	return string(text)
}
