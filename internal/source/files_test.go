package source

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"berth/internal/kinds"
	"berth/internal/problem"
)

func node(name string) string { return "apiVersion: v1\nkind: Node\nmetadata:\n  name: " + name + "\n" }

func jsonNode(name string) string {
	return `{"apiVersion": "v1", "kind": "Node", "metadata": {"name": "` + name + `"}}`
}

// readFolder writes the files, by path, and reads their folder.
func readFolder(t *testing.T, files map[string]string) (*Files, error) {
	t.Helper()
	catalogue, err := kinds.Load()
	if err != nil {
		t.Fatal(err)
	}
	t.Chdir(t.TempDir())
	for path, text := range files {
		if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	return ReadFiles(catalogue, ".")
}

func TestFilesAreReadHoweverTheyWereSaved(t *testing.T) {
	both := node("a") + "---\n" + node("b")
	utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(both)
	for name, files := range map[string]map[string]string{
		"documents":       {"x.yaml": both},
		"empty documents": {"x.yaml": "# nodes\n---\n---\n" + both + "---\n"},
		"Windows":         {"x.YAML": "\ufeff" + strings.ReplaceAll(both, "\n", "\r\n")},
		"PowerShell":      {"x.yaml": utf16},
		"flow style":      {"x.yaml": "{apiVersion: v1, kind: Node, metadata: {name: a}}\n---\n" + jsonNode("b")},
		"a List":          {"x.json": `{"apiVersion": "v1", "kind": "List", "items": [` + jsonNode("a") + "," + jsonNode("b") + "]}"},
		"a NodeList":      {"x.yaml": "apiVersion: v1\nkind: NodeList\nitems: [{metadata: {name: a}}, {metadata: {name: b}}]"},
		"merged keys":     {"x.yaml": "apiVersion: v1\nkind: NodeList\nitems: [&a {metadata: {name: a}}, {<<: *a, metadata: {name: b}}]"},
		"joined JSON":     {"x.json": jsonNode("a") + "\n" + jsonNode("b")},
		"folders":         {"a.yml": node("a"), "more/b.json": jsonNode("b"), "README.md": "# no", ".git/c.yaml": node("c"), "._a.yml": "\x00"},
		"repeats":         {"x.yaml": both, "y.yaml": both},
		"other kinds":     {"x.yaml": both, "kustomization.yaml": "apiVersion: kustomize.config.k8s.io/v1beta1\nkind: Kustomization\n"},
	} {
		t.Run(name, func(t *testing.T) {
			f, err := readFolder(t, files)
			if err != nil {
				t.Fatal(err)
			}
			snapshot, err := f.Snapshot(t.Context(), "")
			if err != nil {
				t.Fatal(err)
			}
			if got := len(snapshot.Nodes()); got != 2 || snapshot.NodeInfo("a") == nil || snapshot.NodeInfo("b") == nil {
				t.Errorf("want the nodes a and b; got %d", got)
			}
		})
	}
}

func TestABadFileIsNamedWithItsFault(t *testing.T) {
	for text, want := range map[string]string{
		node("a") + "---\n" + node("b") + " spec: x\n":              "x.yaml, document 2: yaml: line 4",
		node("a") + node("b"):                                       `line 5: key "apiVersion" already set`,
		jsonNode("a") + `{"kind": `:                                 "x.yaml, document 1: unexpected EOF",
		"NAME STATUS\na Ready\n":                                    "x.yaml, document 1: this is not a Kubernetes object",
		"metadata: {name: a}":                                       "lacks its apiVersion or its kind",
		"apiVersion: v1\nkind: Pod":                                 "Pod: the object has no metadata.name",
		node("a") + "  labels: {spot: true}":                        "Node a: json: cannot unmarshal bool into Go struct field ObjectMeta.metadata.labels",
		"apiVersion: v1\nkind: List\nitems: [null, {}]\n":           "x.yaml, document 1: item 2: the object lacks",
		"apiVersion: v1\nkind: node":                                `"node" is no kind`,
		"apiVersion: v1\nkind: NODELIST\nitems: []":                 "must end in List",
		strings.ReplaceAll(node("a")+"---\n"+node("b"), "\n", "\r"): "bare carriage return",
		"# nothing\n": ". holds no Kubernetes object",
	} {
		t.Run(want, func(t *testing.T) {
			if _, err := readFolder(t, map[string]string{"x.yaml": text}); err == nil || !strings.Contains(err.Error(), want) {
				t.Errorf("got %v", err)
			}
		})
	}
}

func TestWhatFilesLackIsUnknown(t *testing.T) {
	const web = "{apiVersion: apps/v1, kind: Deployment, metadata: {name: web}, spec: {template: {spec: {containers: [{name: web}]}}, replicas: "
	f, err := readFolder(t, map[string]string{"1.yaml": web + "1}}", "2.yaml": web + "2}}"})
	if err != nil {
		t.Fatal(err)
	}
	deployment := schema.GroupKind{Group: "apps", Kind: "Deployment"}
	if object, err := f.Object(deployment, "default", "web"); err != nil || object.Replicas() != 2 || object.Namespace() != "default" {
		t.Errorf("want the later Deployment, in the default namespace; got %v, %v", object, err)
	}
	if _, err := f.Object(deployment, "other", "web"); !problem.Is(err, problem.NotFound) {
		t.Errorf("got %v for another namespace", err)
	}
	if _, err := f.Snapshot(t.Context(), ""); err == nil {
		t.Error("files without a node pass for an empty cluster")
	}
	if admission := AdmissionIn(t.Context(), f, "default"); admission.PriorityClasses != nil {
		t.Error("files without a PriorityClass pass for a cluster that has none")
	}
}
