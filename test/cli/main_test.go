// Package cli tests the commands through the built program, on one real control plane: live, by --berth and from files.
package cli

import (
	"cmp"
	"context"
	"encoding/json"
	"flag"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"

	"berth/test/harness"
	"berth/test/sandbox"
)

const zone = "topology.kubernetes.io/zone"

var (
	cluster *sandbox.Cluster
	server  *harness.Berth
	program string
)

func TestMain(m *testing.M) {
	// The tests mostly wait, so more of them run at once than there are cores.
	if err := cmp.Or(flag.Set("test.parallel", "8"), withCluster(m)); err != nil {
		log.Fatal(err)
	}
}

func withCluster(m *testing.M) (err error) {
	if program, err = harness.Program(); err != nil {
		return err
	}
	if cluster, err = sandbox.Start(sandbox.Full()); err != nil {
		return err
	}
	defer cluster.Stop()
	for _, node := range []sandbox.Node{
		{Name: "a-1", Labels: map[string]string{zone: "a", "pool": "general"}},
		{Name: "b-1", Labels: map[string]string{zone: "b", "pool": "general"}},
		{Name: "gpu-1", Labels: map[string]string{zone: "c", "pool": "gpu"}, Taints: []corev1.Taint{{Key: "gpu", Value: "true", Effect: "NoSchedule"}}},
		{Name: "spare-1", Labels: map[string]string{"pool": "spare"}, Taints: []corev1.Taint{{Key: "spare", Effect: "NoSchedule"}}},
		{Name: "lone-1", Labels: map[string]string{"pool": "lone"}, Taints: []corev1.Taint{{Key: "lone", Effect: "NoSchedule"}}},
	} {
		if err := cluster.AddNode(context.Background(), node); err != nil {
			return err
		}
	}
	if server, err = harness.Start(harness.Options{Kubeconfigs: []string{cluster.Kubeconfig}}); err != nil {
		return err
	}
	defer server.Stop()
	m.Run()
	return nil
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// A shell is one user's, with a home folder and a namespace of its own.
type shell struct {
	*testing.T
	home, namespace string
	env             []string
}

// newShell makes the test parallel. Its commands reach the cluster by KUBECONFIG, and $NS is its namespace.
func newShell(t *testing.T, namespace string) *shell {
	t.Helper()
	t.Parallel()
	s := &shell{T: t, home: t.TempDir(), namespace: namespace}
	bin := t.TempDir()
	must(t, os.Symlink(program, filepath.Join(bin, "berth")))
	must(t, os.Symlink(program, filepath.Join(bin, "kubectl-berth")))
	s.env = []string{
		"HOME=" + s.home, "KUBECONFIG=" + cluster.Kubeconfig, "NS=" + namespace, "URL=" + server.URL, "BERTH_TOKEN=" + server.Bearer, "TMP=" + t.TempDir(),
		"PATH=" + bin + ":" + filepath.Dir(cluster.Program("kubectl")) + ":" + os.Getenv("PATH"), "GORACE=" + os.Getenv("GORACE"), "TERM=xterm",
	}
	must(t, cluster.Apply(t.Context(), "{apiVersion: v1, kind: Namespace, metadata: {name: "+namespace+"}}"))
	return s
}

// deploy makes a Deployment, whose pod spec also has these fields.
func (s *shell) deploy(name string, replicas int, spec string) {
	s.Helper()
	must(s.T, cluster.Apply(s.Context(), fmt.Sprintf(`{apiVersion: apps/v1, kind: Deployment, metadata: {name: %s, namespace: %s, labels: {tier: front}},
  spec: {replicas: %d, selector: {matchLabels: {app: %[1]s}}, template: {metadata: {labels: {app: %[1]s}}, spec: {containers: [{name: app, image: app}], %[4]s}}}}`,
		name, s.namespace, replicas, spec)))
}

func (s *shell) kubectl(args ...string) string {
	s.Helper()
	out, err := cluster.Kubectl(s.Context(), append(args, "-n", s.namespace)...)
	must(s.T, err)
	return out
}

func (s *shell) awaitRollout(name string) {
	s.Helper()
	s.kubectl("rollout", "status", "deploy/"+name, "--timeout=2m")
}

// stored checks a part of an object, given by a dotted path, against YAML.
func (s *shell) stored(object, path, want string) {
	s.Helper()
	harness.Same(s.T, result{s.T, "", s.kubectl("get", object, "-o", "json"), ""}.at(path), want)
}

func (s *shell) command(line string) *exec.Cmd {
	ctx, cancel := context.WithTimeout(s.Context(), 3*time.Minute)
	s.Cleanup(cancel)
	cmd := exec.CommandContext(ctx, "sh", "-c", line)
	cmd.Env, cmd.Dir, cmd.WaitDelay = s.env, s.home, time.Second
	return cmd
}

type result struct {
	t                    *testing.T
	line, stdout, stderr string
}

// run runs a line as it is typed, and ends the test unless it has this exit status.
func (s *shell) run(status int, line string) result {
	s.Helper()
	var stdout, stderr strings.Builder
	cmd := s.command(line)
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	if err := cmd.Run(); cmd.ProcessState.ExitCode() != status {
		s.Fatalf("%s: want status %d, got %v:\n%s%s", line, status, err, &stdout, &stderr)
	}
	return result{s.T, line, stdout.String(), stderr.String()}
}

func (r result) holds(text string, want bool, phrases []string) result {
	r.t.Helper()
	// Tables are padded to their widest cell.
	squeezed := strings.Join(strings.Fields(text), " ")
	for _, phrase := range phrases {
		if strings.Contains(squeezed, phrase) != want {
			r.t.Errorf("%s: %q should be there: %t\n%s%s", r.line, phrase, want, r.stdout, r.stderr)
		}
	}
	return r
}

func (r result) prints(phrases ...string) result {
	r.t.Helper()
	return r.holds(r.stdout, true, phrases)
}

func (r result) complains(phrases ...string) result {
	r.t.Helper()
	return r.holds(r.stderr, true, phrases)
}

func (r result) omits(phrases ...string) {
	r.t.Helper()
	r.holds(r.stdout+r.stderr, false, phrases)
}

// at reads the output as one JSON document.
func (r result) at(path string) any {
	r.t.Helper()
	var data any
	if err := json.Unmarshal([]byte(r.stdout), &data); err != nil {
		r.t.Fatalf("%s: %v:\n%s", r.line, err, r.stdout)
	}
	return harness.At(data, path)
}

// offered gives the first command of the output that begins so.
func (r result) offered(start string) string {
	r.t.Helper()
	for line := range strings.Lines(r.stdout) {
		if i := strings.Index(line, start); i >= 0 {
			return strings.TrimSpace(line[i:])
		}
	}
	r.t.Fatalf("%s offers no %q:\n%s", r.line, start, r.stdout)
	return ""
}
