// Package install tries Berth as its users get it, away from this checkout. make test-install runs it.
package install

import (
	"crypto/sha256"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/yaml"

	"berth/test/harness"
	"berth/test/sandbox"
)

var archive = flag.String("archive", "", "a .tar.gz from make dist, for this machine")

// Each script leaves the program at ./berth. It is given the archive and the checkout.
var ways = map[string]string{
	"archive":    `tar -xzf "$0" --strip-components 1`,
	"go-install": `git clone -q "$1" clone && (export GOBIN=$PWD && cd clone && go install .) && rm -rf clone`,
}

func TestAnInstalledBerthServesTheUIAndEditsAWorkload(t *testing.T) {
	if *archive == "" {
		t.Skip("it needs a release archive: run make test-install")
	}
	checkout, err := filepath.Abs("../..")
	must(t, err)
	cluster, err := sandbox.Start(sandbox.Options{})
	must(t, err)
	t.Cleanup(cluster.Stop)
	for name, script := range ways {
		t.Run(name, func(t *testing.T) {
			t.Chdir(t.TempDir())
			_, err := sandbox.Output(exec.Command("sh", "-c", script, *archive, checkout))
			must(t, err)
			harness.Program = func() (string, error) { return filepath.Abs("berth") }
			berth, err := harness.Start(harness.Options{Kubeconfigs: []string{cluster.Kubeconfig}})
			must(t, err)
			t.Cleanup(berth.Stop)
			servesTheUI(t, berth)
			edits(t, berth, cluster, name)
		})
	}
}

// It installs as Krew does: it checks the archive, moves the manifest's files, and links its bin.
func TestKrewsManifestInstallsAPluginWithCompletion(t *testing.T) {
	if *archive == "" {
		t.Skip("it needs a release archive: run make test-install")
	}
	var manifest struct {
		Spec struct {
			Platforms []struct {
				Selector         metav1.LabelSelector
				URI, SHA256, Bin string
				Files            []struct{ From, To string }
			}
		}
	}
	text, err := os.ReadFile(filepath.Join(filepath.Dir(*archive), "berth.yaml"))
	must(t, err)
	must(t, yaml.Unmarshal(text, &manifest))
	platform := manifest.Spec.Platforms[0]
	harness.Same(t, platform.Selector.MatchLabels, fmt.Sprintf("{os: %s, arch: %s}", runtime.GOOS, runtime.GOARCH))
	packed, err := os.ReadFile(*archive)
	must(t, err)
	if platform.SHA256 != fmt.Sprintf("%x", sha256.Sum256(packed)) || path.Base(platform.URI) != filepath.Base(*archive) {
		t.Fatalf("the manifest names another archive: %+v", platform)
	}
	programs, err := sandbox.Programs()
	must(t, err)
	t.Chdir(t.TempDir())
	script := `tar -xzf "$0" && mkdir store`
	for _, file := range platform.Files {
		script += " && mv " + file.From + " store/" + file.To
	}
	script += " && ln -s " + platform.Bin + ` store/kubectl-berth && PATH=$PWD/store:$1:$PATH && kubectl berth why --help && kubectl __complete berth wha`
	out, err := sandbox.Output(exec.Command("sh", "-c", script, *archive, programs))
	must(t, err)
	if !strings.Contains(out, "kubectl berth why deploy/") || !strings.Contains(out, "\nwhatif\t") {
		t.Errorf("the plugin's help and completion are:\n%s", out)
	}
}

func servesTheUI(t *testing.T, berth *harness.Berth) {
	t.Helper()
	page := berth.Get("/").OK(t)
	assets := regexp.MustCompile(`assets/[^"]+\.(js|css)`).FindAllString(string(page.Body), -1)
	if len(assets) == 0 {
		t.Errorf("the page loads nothing: %s", page)
	}
	for _, asset := range append(assets, "swagger/swagger-ui-bundle.js") {
		if reply := berth.Get("/" + asset).OK(t); len(reply.Body) == 0 || reply.Header.Get("Content-Type") == page.Header.Get("Content-Type") {
			t.Errorf("%s is %s", asset, reply)
		}
	}
}

func edits(t *testing.T, berth *harness.Berth, cluster *sandbox.Cluster, name string) {
	t.Helper()
	_, err := cluster.Kubectl(t.Context(), "create", "deployment", name, "--image=app")
	must(t, err)
	app := harness.Object{Cluster: "sandbox", APIVersion: "apps/v1", Kind: "Deployment", Namespace: "default", Name: name}
	berth.Post(app.Path("add_tolerations"), "{key: gpu}").OK(t)
	stored, err := cluster.Client.AppsV1().Deployments("default").Get(t.Context(), name, metav1.GetOptions{})
	must(t, err)
	harness.Same(t, stored.Spec.Template.Spec.Tolerations, "[{key: gpu}]")
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
