package check_test

import (
	"fmt"
	"log/slog"
	"strings"
	"testing"

	"berth/internal/app"
	"berth/internal/check"
	"berth/internal/k8s"
	"berth/internal/manifest"
	st "berth/internal/source/sourcetest"
)

type world = st.World

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// ask checks the text of one file, x.yaml, against a world.
func ask(t testing.TB, w world, text string, query check.Query) (*check.Result, error) {
	t.Helper()
	return askerOf(t, w)(text, query)
}

func askerOf(t testing.TB, w world) func(string, check.Query) (*check.Result, error) {
	t.Helper()
	server, err := app.NewServer(app.Options{
		From: []string{"-"}, Stdin: strings.NewReader(strings.Join(w, "\n---\n")), Key: make([]byte, 32), Log: slog.New(slog.DiscardHandler),
	})
	must(t, err)
	t.Cleanup(server.Clusters.Close)
	caller := k8s.Caller{AsKubeconfig: true}
	cluster, err := server.Clusters.Cluster(caller, server.Clusters.Names(caller)[0])
	must(t, err)
	return func(text string, query check.Query) (*check.Result, error) {
		return server.Check.Check(t.Context(), cluster, caller, []manifest.File{{Name: "x.yaml", Content: text}}, query)
	}
}

// brief has a line for each finding, and for each warning.
func brief(result *check.Result) string {
	var lines []string
	for _, f := range result.Rows {
		lines = append(lines, strings.TrimSpace(fmt.Sprintf("%s %s %s:%d %s", f.Severity, f.Code, f.Name, f.Line, map[bool]string{true: "existing"}[f.Existing])))
	}
	for _, warning := range result.Warnings {
		lines = append(lines, string(warning.Code))
	}
	return strings.Join(lines, "; ")
}

// lines puts each object on a line of its own, so that a finding's line is its object's place among them.
func lines(objects ...string) string { return "--- " + strings.Join(objects, "\n--- ") }

func cpu(amount string) string { return st.Requests("cpu: " + amount) }

func workload(kind, name, spec, podSpec string) string {
	return fmt.Sprintf("{apiVersion: apps/v1, kind: %s, metadata: {name: %s}, spec: {selector: {matchLabels: {app: %[2]s}}, template: {metadata: {labels: {app: %[2]s}}, spec: {%s}}, %s}}",
		kind, name, podSpec, spec)
}

func deployment(name string, replicas int, podSpec string) string {
	return workload("Deployment", name, fmt.Sprint("replicas: ", replicas), podSpec)
}

func object(apiVersion, kind, name, rest string) string {
	return st.Object(apiVersion, kind, name, rest)[0]
}

func autoscaler(target string, fewest, most int) string {
	return object("autoscaling/v2", "HorizontalPodAutoscaler", target,
		fmt.Sprintf("spec: {scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: %s}, minReplicas: %d, maxReplicas: %d}", target, fewest, most))
}

func quota(hard string) string {
	return object("v1", "ResourceQuota", "team", "spec: {hard: {"+hard+"}}")
}

func budget(app, limit string) string {
	return object("policy/v1", "PodDisruptionBudget", app, "spec: {selector: {matchLabels: {app: "+app+"}}, "+limit+"}")
}

func nodePool(cpus int) string {
	return object("karpenter.sh/v1", "NodePool", "burst", fmt.Sprintf("spec: {limits: {cpu: %d}, template: {metadata: {labels: {pool: burst}}, spec: {}}}", cpus))
}

// running is a Deployment whose rollout is done.
func running(name, podSpec string, nodes ...string) world {
	return st.Workload("Deployment", name, "", podSpec, nodes...).
		Replacing("status: {replicas", fmt.Sprintf("status: {observedGeneration: 1, readyReplicas: %d, availableReplicas: %[1]d, replicas", len(nodes)))
}

// base has 12 CPUs in three zones, of which web uses 2. Each collection has an object elsewhere, so that the dump knows it.
var base = st.Node("a", "pool: general, topology.kubernetes.io/zone: a", "").With(
	st.Node("b", "pool: general, topology.kubernetes.io/zone: b", ""), st.Node("c", "pool: general, topology.kubernetes.io/zone: c", ""),
	running("web", cpu("1"), "a", "b"), st.PriorityClass("low", -1),
	st.Object("storage.k8s.io/v1", "StorageClass", "fast", "provisioner: disk.example.com"),
	world{
		strings.Replace(autoscaler("other", 1, 2), "{name: other}", "{name: other, namespace: other}", 1),
		strings.Replace(budget("other", "minAvailable: 1"), "{name: other}", "{name: other, namespace: other}", 1),
	},
)
