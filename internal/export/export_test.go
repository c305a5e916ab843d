package export

import (
	"os/exec"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

func TestAShellPassesEveryNameToKubectlAsItIs(t *testing.T) {
	for _, text := range []string{"plain", "ops@lab #2", "it's", `$(echo no) "x" \ !`, "two\necho lines", "`echo no`;*", "集群", "--server=x"} {
		files, err := Files(Kubectl, []Patch{{
			Cluster: text, Application: text, Kind: schema.GroupVersionKind{Group: "apps", Version: "v1", Kind: "Deployment"},
			Namespace: "shop", Name: "web", Type: "merge", Body: []byte(text),
		}})
		if err != nil {
			t.Fatal(err)
		}
		out, err := exec.CommandContext(t.Context(), "sh", "-c", `kubectl() { printf '%s|' "$@"; }`+"\n"+files[0].Content).CombinedOutput()
		want := strings.Join([]string{"--context=" + text, "--namespace=shop", "patch", "deployment.v1.apps/web", "--type=merge", "--patch", text, ""}, "|")
		if err != nil || string(out) != want {
			t.Errorf("got %q, %v; want %q", out, err, want)
		}
	}
}

func TestFilesAreGroupedByClusterAndApplicationUnderSafeNames(t *testing.T) {
	files, err := Files(Kubectl, []Patch{
		{Cluster: "eu/shop", Application: "Argo CD store"}, {Cluster: "eu-shop", Application: "Argo CD store"},
		{Cluster: "../..", Application: ""}, {Cluster: "eu/shop", Application: "Argo CD store"},
	})
	got := map[string]int{}
	for _, file := range files {
		got[file.Name] = file.Objects
	}
	want := map[string]int{"unnamed/unmanaged.sh": 1, "eu-shop/argo-cd-store.sh": 1, "eu-shop/argo-cd-store_2.sh": 2}
	if diff := cmp.Diff(want, got); err != nil || diff != "" {
		t.Errorf("%v\n%s", err, diff)
	}
}
