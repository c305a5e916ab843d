// Package clients generates clients from the served Swagger document with stock generators, and drives Berth with them.
// The folders go and typescript pin the generators, and hold the programs that use what they make.
package clients

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/rest"

	"berth/test/harness"
	"berth/test/sandbox"
)

// A generated client has to escape the cluster's name, and to honour the base path.
const clusterName, basePath = "arn:aws:eks:eu-north-1:0:cluster/shop #2", "/tools/berth"

const deployment = `{apiVersion: apps/v1, kind: Deployment, metadata: {name: %s, namespace: default},
  spec: {replicas: 8, selector: {matchLabels: {app: a}}, template: {metadata: {labels: {app: a}}, spec: {containers: [{name: a, image: a}]}}}}`

var steps = map[string][]string{
	"go": {
		"go tool swagger validate DOCUMENT",
		"go tool swagger generate client --quiet --spec DOCUMENT --name berth --target generated",
		"go mod tidy -diff",
		"go test -count 1 .",
	},
	"typescript": {
		"npm ci --prefer-offline --no-audit --no-fund",
		"npx openapi-ts --silent --no-log-file --input DOCUMENT --output generated",
		"npx tsc",
		"npx tsx drive.ts",
	},
}

func TestGeneratedClientsEditAWorkload(t *testing.T) {
	cluster, err := sandbox.Start(sandbox.Options{})
	must(t, err)
	t.Cleanup(cluster.Stop)
	must(t, sandbox.WriteKubeconfig(cluster.Path("named"), map[string]*rest.Config{clusterName: cluster.Config}))
	berth, err := harness.Start(harness.Options{Kubeconfigs: []string{cluster.Path("named")}, Config: "basePath: " + basePath})
	must(t, err)
	t.Cleanup(berth.Stop)

	for language, commands := range steps {
		t.Run(language, func(t *testing.T) {
			t.Parallel()
			must(t, cluster.Apply(t.Context(), fmt.Sprintf(deployment, language)))
			run(t, berth, language, commands)

			stored, err := cluster.Client.AppsV1().Deployments("default").Get(t.Context(), language, metav1.GetOptions{})
			must(t, err)
			harness.Same(t, stored.Spec.Strategy.RollingUpdate, `{maxUnavailable: 0, maxSurge: 25%}`)
			harness.Same(t, stored.Spec.Template.Spec.Tolerations, `[{key: drain, operator: Exists, effect: NoExecute, tolerationSeconds: 0}]`)
			harness.Same(t, stored.Spec.Template.Spec.NodeSelector, `{disk: nvme}`)
		})
	}
}

// run generates in place, where the go command's cache still holds from the last time.
func run(t *testing.T, berth *harness.Berth, language string, commands []string) {
	t.Helper()
	generated := filepath.Join(language, "generated")
	must(t, os.RemoveAll(generated))
	must(t, os.Mkdir(generated, 0o750))
	for _, command := range commands {
		words := strings.Fields(strings.ReplaceAll(command, "DOCUMENT", berth.URL+basePath+"/swagger/doc.json"))
		cmd := exec.CommandContext(t.Context(), words[0], words[1:]...)
		cmd.Dir = language
		cmd.Env = append(cmd.Environ(), "BERTH_ORIGIN="+berth.URL, "BERTH_TOKEN="+berth.Bearer, "BERTH_CLUSTER="+clusterName)
		_, err := sandbox.Output(cmd)
		must(t, err)
	}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
