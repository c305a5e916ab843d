// Package chart renders Berth's Helm chart with the real helm, and installs it in a sandbox.
package chart

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"k8s.io/client-go/rest"

	"berth/test/sandbox"
)

const packagedHelm, sourceHelm = "4.2.0", "4.3.2"

// HelmDir returns the folder that holds helm: from conda-forge if micromamba is on PATH, else built from source.
func HelmDir() (string, error) {
	if _, err := exec.LookPath("micromamba"); err == nil {
		return sandbox.Cached("helm-"+packagedHelm, func(dir string) error { return sandbox.Conda(dir, "kubernetes-helm="+packagedHelm) })
	}
	return sandbox.Cached("helm-"+sourceHelm, func(dir string) error {
		fmt.Fprintf(os.Stderr, "Building helm %s from source into %s\nThis happens once and takes a few minutes.\n", sourceHelm, dir)
		cmd := exec.Command("go", "install", "helm.sh/helm/v4/cmd/helm@v"+sourceHelm)
		cmd.Env = append(cmd.Environ(), "GOBIN="+filepath.Join(dir, "bin"))
		_, err := sandbox.Output(cmd)
		return err
	})
}

// Helm runs "helm VERB berth CHART" for a namespace of the cluster, with values in YAML.
func Helm(cluster *sandbox.Cluster, verb, namespace, values string) (string, error) {
	dir, err := HelmDir()
	if err != nil {
		return "", err
	}
	root, err := sandbox.Go(".", "list", "-m", "-f", "{{.Dir}}")
	if err != nil {
		return "", err
	}
	cmd := exec.Command(filepath.Join(dir, "helm"), append(strings.Fields(verb), "berth", filepath.Join(root, "deploy", "berth"),
		"--kubeconfig", cluster.Kubeconfig, "--namespace", namespace, "--set", "image.repository=berth", "--values", "-")...)
	cmd.Stdin = strings.NewReader(values)
	return sandbox.Output(cmd)
}

// Install applies what helm template makes, in a namespace that enforces the restricted Pod Security Standard.
// It returns the credentials of the chart's ServiceAccount.
func Install(ctx context.Context, cluster *sandbox.Cluster, namespace, values string) (*rest.Config, error) {
	manifests, err := Helm(cluster, "template", namespace, values)
	if err != nil {
		return nil, err
	}
	home := "{apiVersion: v1, kind: Namespace, metadata: {name: " + namespace + ", labels: {pod-security.kubernetes.io/enforce: restricted}}}"
	for _, stream := range []string{home, manifests} {
		if err := cluster.Apply(ctx, stream); err != nil {
			return nil, err
		}
	}
	return cluster.ServiceAccount(ctx, namespace, "berth")
}
