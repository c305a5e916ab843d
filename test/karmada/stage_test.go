//go:build karmada

package karmada_test

import (
	"context"
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"berth/test/harness"
	"berth/test/karmada"
	"berth/test/sandbox"
)

// A stage is a fleet with the shop on it, and a Berth that reaches its control plane through a gate.
// Its scenes run in order, each on what the last one left.
type stage struct {
	*karmada.Fleet
	gate       *gate
	kubeconfig string
	berth      *harness.Berth
	// member is the cluster that is renamed, and name what it is called now.
	member *sandbox.Cluster
	name   string
	// watcher is a witness that spans scenes, and lasts is the context that it watches in.
	watcher *witness
	lasts   context.Context
}

type scene struct {
	name string
	run  func(*stage, *testing.T)
}

func play(t *testing.T, options karmada.Options, scenes ...scene) {
	t.Parallel()
	fleet, err := karmada.StartShop(t.Context(), options)
	check(t, err)
	t.Cleanup(fleet.Stop)
	s := &stage{Fleet: fleet, lasts: t.Context(), member: fleet.Members[karmada.First], name: karmada.First, kubeconfig: filepath.Join(t.TempDir(), "kubeconfig")}
	s.gate = newGate(t, fleet.ControlPlane)
	contexts := fleet.Contexts()
	contexts["karmada"], contexts["second-door"] = s.gate.config, contexts[karmada.Second]
	check(t, sandbox.WriteKubeconfig(s.kubeconfig, contexts))
	s.berth = s.startBerth(t)
	t.Cleanup(func() { s.berth.Stop() })
	for _, scene := range scenes {
		if !t.Run(scene.name, func(t *testing.T) { scene.run(s, t) }) {
			t.Fatalf("the later scenes build on this one; Berth's log ends:\n%s", s.berth.LogTail())
		}
	}
}

func (s *stage) startBerth(t *testing.T, args ...string) *harness.Berth {
	t.Helper()
	berth, err := harness.Start(harness.Options{Kubeconfigs: []string{s.kubeconfig}, Args: args})
	check(t, err)
	return berth
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// kubectl runs a command on the control plane, in the namespace shop.
func (s *stage) kubectl(t *testing.T, args ...string) string {
	t.Helper()
	out, err := s.ControlPlane.Kubectl(t.Context(), append([]string{"-n", "shop"}, args...)...)
	check(t, err)
	return out
}

// apply creates objects on the control plane. In them, MEMBER stands for the member's present name.
func (s *stage) apply(t *testing.T, manifests string) {
	t.Helper()
	check(t, s.ControlPlane.Apply(t.Context(), strings.ReplaceAll(manifests, "MEMBER", s.name)))
}

func (s *stage) patch(t *testing.T, object, patch string) {
	t.Helper()
	s.kubectl(t, "patch", object, "--type=merge", "-p", patch)
}

func (s *stage) settle(t *testing.T) {
	t.Helper()
	check(t, sandbox.Await(func() error { return s.Settled(t.Context()) }))
}

// await waits until a JSONPath on an object in the namespace shop gives a value. An absent object gives "".
func await(t *testing.T, cluster *sandbox.Cluster, object, path, want string) {
	t.Helper()
	check(t, sandbox.Await(func() error {
		got, err := cluster.Kubectl(t.Context(), "-n", "shop", "get", object, "--ignore-not-found", "-o", "jsonpath="+path)
		if err == nil && got != want {
			return fmt.Errorf("%s of %s is %q, want %q", path, object, got, want)
		}
		return err
	}))
}

const members = "/k8s/cluster/karmada/karmada/members"

func (s *stage) renamePath(suffix string) string { return members + "/" + s.name + "/rename" + suffix }

func (s *stage) rename(body string) *harness.Response {
	return s.berth.Post(s.renamePath("?confirm=true"), body)
}

// finish sends the rename, and expects it to run to its end.
func (s *stage) finish(t *testing.T, to string) *harness.Response {
	t.Helper()
	reply := s.rename("{to: " + to + "}").OK(t)
	harness.Same(t, reply.At("state"), "done")
	s.name = to
	return reply
}

// stopAt sends the rename to cedar, and has it stop with that step next.
func (s *stage) stopAt(t *testing.T, step string) {
	t.Helper()
	s.gate.once(step, true, func() {})
	s.rename("{to: cedar}").Refused(t, 403, "Forbidden", "stopped")
}

// column returns one field of each row of a list in a reply.
func column(reply *harness.Response, list, field string) []string {
	rows, _ := reply.At(list).([]any)
	values := []string{}
	for _, row := range rows {
		values = append(values, fmt.Sprint(harness.At(row, field)))
	}
	return values
}

// deployment is a template and a policy of one name.
func deployment(name string, replicas int, policy string) string {
	return fmt.Sprintf(`
apiVersion: policy.karmada.io/v1alpha1
kind: PropagationPolicy
metadata: {name: %[1]s, namespace: shop}
spec: {resourceSelectors: [{apiVersion: apps/v1, kind: Deployment, name: %[1]s}], %[3]s}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: %[1]s, namespace: shop}
spec:
  replicas: %[2]d
  selector: {matchLabels: {app: %[1]s}}
  template:
    metadata: {labels: {app: %[1]s}}
    spec: {containers: [{name: app, image: "app:1", resources: {requests: {cpu: 10m}}}]}
`, name, replicas, policy)
}
