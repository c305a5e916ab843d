package sourcetest

import (
	"os"
	"path/filepath"
	"testing"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"berth/internal/kinds"
	"berth/internal/problem"
	"berth/internal/source"
)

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
	if admission := source.AdmissionIn(t.Context(), f, "default"); admission.PriorityClasses != nil {
		t.Error("files without a PriorityClass pass for a cluster that has none")
	}
}
