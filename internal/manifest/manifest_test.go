package manifest

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/text/encoding/unicode"
	appsv1 "k8s.io/api/apps/v1"
)

func node(name string) string { return "apiVersion: v1\nkind: Node\nmetadata:\n  name: " + name + "\n" }

func jsonNode(name string) string {
	return `{"apiVersion": "v1", "kind": "Node", "metadata": {"name": "` + name + `"}}`
}

// readFolder writes the files, by path, and reads their folder.
func readFolder(t *testing.T, texts map[string]string) ([]*Object, error) {
	t.Helper()
	t.Chdir(t.TempDir())
	for path, text := range texts {
		if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	files, err := Load(nil, ".")
	if err != nil {
		return nil, err
	}
	return Parse(files...)
}

func TestObjectsAreFoundWithTheirLinesHoweverTheyWereSaved(t *testing.T) {
	both := node("a") + "---\n" + node("b")
	utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(both)
	item := func(name string) string {
		return "- " + strings.ReplaceAll(strings.TrimSpace(node(name)), "\n", "\n  ") + "\n"
	}
	for name, c := range map[string]struct {
		text  string
		lines [2]int
	}{
		"documents":            {both, [2]int{4, 9}},
		"empty documents":      {"# nodes\n---\n--- # none\n{}\n---\n" + both + "...\n---\n", [2]int{9, 14}},
		"a directive":          {"%YAML 1.1\n---\n" + both, [2]int{6, 11}},
		"Windows":              {"\ufeff" + strings.ReplaceAll(both, "\n", "\r\n"), [2]int{4, 9}},
		"joined Windows files": {"\ufeff" + node("a") + "\ufeff---\n" + node("b"), [2]int{4, 9}},
		"carriage returns":     {strings.ReplaceAll(both, "\n", "\r"), [2]int{4, 9}},
		"PowerShell":           {utf16, [2]int{4, 9}},
		"flow style":           {"{apiVersion: v1, kind: Node, metadata: {name: a}}\n--- " + jsonNode("b"), [2]int{1, 2}},
		"a List of kubectl":    {"apiVersion: v1\nitems:\n" + item("a") + "\n# b\n" + item("b") + "kind: List\nmetadata:\n  resourceVersion: ''\n", [2]int{6, 12}},
		"a List in JSON":       {"{\"apiVersion\": \"v1\", \"kind\": \"List\", \"items\": [\n\t" + jsonNode("a") + ",\n\t" + jsonNode("b") + "]}", [2]int{2, 3}},
		"a NodeList":           {"apiVersion: v1\nkind: NodeList\nitems:\n- metadata: {name: a}\n- metadata: {name: b}", [2]int{4, 5}},
		"merged keys":          {"apiVersion: v1\nkind: NodeList\nitems:\n- &a {metadata: {name: a}}\n- {<<: *a, metadata: {name: b}}", [2]int{4, 5}},
		"joined JSON":          {"\n" + jsonNode("a") + "\n\n" + jsonNode("b") + "\n", [2]int{2, 4}},
		"a JSON array":         {"[" + jsonNode("a") + ",\n" + jsonNode("b") + "]", [2]int{1, 2}},
		"a template in a text": {node("a") + "  annotations:\n    note: |\n      {{ .Value }}\n      ---\n---\n" + node("b"), [2]int{4, 13}},
	} {
		t.Run(name, func(t *testing.T) {
			objects, err := readFolder(t, map[string]string{"x.YAML": c.text})
			if err != nil {
				t.Fatal(err)
			}
			var got []string
			for _, o := range objects {
				got = append(got, fmt.Sprint(o.Content()["kind"], " ", o.Name, " ", o.At("metadata", "name", "none")))
			}
			if diff := cmp.Diff([]string{fmt.Sprint("Node a x.YAML:", c.lines[0]), fmt.Sprint("Node b x.YAML:", c.lines[1])}, got); diff != "" {
				t.Error(diff)
			}
		})
	}
}

func TestAFolderGivesItsManifestsAndNoOtherFile(t *testing.T) {
	objects, err := readFolder(t, map[string]string{"a.yml": node("a"), "more/b.json": jsonNode("b"), "README.md": "# no", ".git/c.yaml": node("c"), "._a.yml": "\x00"})
	if err != nil || len(objects) != 2 || objects[1].At().String() != "more/b.json:1" {
		t.Errorf("got %v, %v", objects, err)
	}
	if _, err := readFolder(t, map[string]string{"README.md": "# no"}); err == nil || !strings.Contains(err.Error(), "has no .yaml") {
		t.Errorf("got %v", err)
	}
}

func TestABadFileIsNamedWithItsLineAndFault(t *testing.T) {
	const deployment = "---\n# Source: shop/templates/web.yaml\napiVersion: apps/v1\nkind: Deployment\nmetadata: {name: web}\nspec:\n"
	for text, want := range map[string]string{
		node("a") + "---\n" + node("b") + " spec: x\n":     "x.yaml:9: this is not valid YAML",
		node("a") + "\tspec: x\n":                          "x.yaml:5: this is not valid YAML",
		node("a") + node("b"):                              `x.yaml:5: this is not valid YAML: key "apiVersion" already set`,
		jsonNode("a") + "\n" + `{"kind": `:                 "x.yaml:2: this is not valid YAML",
		"{\"kind\": \"Node\",\n\"kind\": \"Pod\"}":         "x.yaml:1: kind: duplicate object member name",
		"NAME STATUS\na Ready\n":                           "x.yaml:1: this is not a Kubernetes object",
		"\nmetadata: {name: a}":                            "x.yaml:2: the object lacks its apiVersion or its kind",
		"apiVersion: v1\nkind: List\nitems:\n- \n- a: b\n": "x.yaml:5: the object lacks",
		"apiVersion: v1\nkind: node":                       `x.yaml:2: "node" is no kind`,
		"apiVersion: a/b/c\nkind: Node":                    `x.yaml:1: "a/b/c" is no apiVersion`,
		"apiVersion: v1\nkind: NODELIST\nitems: []":        "must end in List",
		node("123"):   "x.yaml:4: metadata.name: must be a string",
		"# nothing\n": "x.yaml holds no Kubernetes object",
		node("a") + "---\n" + node("{{ .Release.Name }}"):                                                          "x.yaml:9: this is a template that has not been rendered",
		"{{- if .Values.on }}\n" + node("a") + "{{- end }}\n":                                                      "x.yaml:1: this is a template",
		node("a") + "  labels:\n{% if x %}\n":                                                                      "x.yaml:6: this is a template",
		deployment + "  replicas: two":                                                                             "x.yaml:7 (shop/templates/web.yaml): Deployment web: spec.replicas: must be a whole number",
		deployment + "  template: {spec: {\n nodeSelector: {'1': yes}}}":                                           "x.yaml:8 (shop/templates/web.yaml): Deployment web: spec.template.spec.nodeSelector.1: must be a string",
		deployment + "  template:\n    spec:\n      containers:\n      - resources:\n          limits: {cpu: 1GB}": "x.yaml:11 (shop/templates/web.yaml): Deployment web: spec.template.spec.containers[0].resources.limits.cpu: quantities must match",
	} {
		t.Run(want, func(t *testing.T) {
			objects, err := readFolder(t, map[string]string{"x.yaml": text})
			if err == nil {
				err = objects[0].Decode(&appsv1.Deployment{})
			}
			if err == nil || !strings.Contains(err.Error(), want) {
				t.Errorf("got %v", err)
			}
		})
	}
}
