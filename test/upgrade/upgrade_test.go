// Package upgrade has the real Berth 0.1.0 store things, and this one open them. test/karmada does so for a rename.
package upgrade

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/crypto/bcrypt"

	"berth/test/harness"
	"berth/test/sandbox"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// firstConfig has every key of format 1 but tls, and as its own kinds and presets all that 0.1.0 had built in.
func firstConfig(t *testing.T, source, kubeconfig string) string {
	t.Helper()
	hash, err := bcrypt.GenerateFromPassword([]byte("a long password"), bcrypt.MinCost)
	must(t, err)
	config := fmt.Sprintf(`format: 1
listen: 127.0.0.1:8080
kubeconfigs: [%q]
readOnly: false
basePath: /berth
trustedProxies: [10.0.0.0/8]
sessionTTL: 1h
requestTimeout: 1m
shutdownDelay: 0s
users: [{name: alice, passwordHash: %q, groups: ["system:masters"]}]
oidc: {name: Company, issuer: "https://id.example.com", clientID: berth, clientSecret: secret, scopes: [email, groups],
  redirectURL: "https://ops.example.com/berth/auth/oidc/callback", usernameClaim: email, groupsClaim: groups, prefix: "oidc:"}
pools: [{name: gpu, clusters: [sandbox], labels: {pool: gpu}, taints: [{key: gpu, value: "true", effect: NoSchedule}], allocatable: {cpu: 16}}]
`, kubeconfig, hash)
	for _, key := range []string{"kinds", "presets"} {
		rows, err := os.ReadFile(filepath.Join(source, "configs", key+".yaml"))
		must(t, err)
		config += key + ":\n" + string(rows)
	}
	return config
}

func TestWhatTheFirstReleaseStoredStillOpens(t *testing.T) {
	program, source := harness.FirstRelease(t)
	cluster, err := sandbox.Start(sandbox.Options{})
	must(t, err)
	t.Cleanup(cluster.Stop)
	must(t, cluster.Apply(t.Context(), `{apiVersion: apps/v1, kind: Deployment, metadata: {name: web, namespace: default}, spec: {replicas: 0,
		selector: {matchLabels: {app: web}}, template: {metadata: {labels: {app: web}}, spec: {nodeSelector: {disk: ssd}, containers: [{name: web, image: web}]}}}}`))
	web := harness.Object{Cluster: "sandbox", APIVersion: "apps/v1", Kind: "Deployment", Namespace: "default", Name: "web"}
	spec := func() string {
		stored, err := cluster.Kubectl(t.Context(), "get", "deployment/web", "-n", "default", "-o", "jsonpath={.spec}")
		must(t, err)
		return stored
	}
	config := firstConfig(t, source, cluster.Kubeconfig)
	serve := func(program string) *harness.Berth {
		berth, err := harness.Start(harness.Options{Program: program, Config: config})
		must(t, err)
		t.Cleanup(berth.Stop)
		berth.URL += "/berth"
		return berth
	}

	old, states := serve(program), []string{spec()}
	harness.Same(t, old.Get("/auth/me").OK(t).At("version"), "0.1.0")
	old.Bearer = fmt.Sprint(old.Post("/auth/login", "{username: alice, password: a long password}").OK(t).At("token"))
	for _, edit := range []string{
		"add_tolerations {key: gpu, operator: Exists, effect: NoExecute, tolerationSeconds: 0}",
		"add_node_affinity {key: pool, operator: In, values: [a, b]}",
		"add_pod_anti_affinity {topologyKey: kubernetes.io/hostname, self: true, weight: 5}",
		"add_topology_spread {topologyKey: zone, maxSkew: 1, whenUnsatisfiable: DoNotSchedule, self: true}",
		"delete_node_selector {key: disk}",
		"update_rollout {key: type, value: Recreate}",
	} {
		action, rule, _ := strings.Cut(edit, " ")
		old.Post(web.Path(action), rule).OK(t)
		states = append(states, spec())
	}
	old.Post(web.Path("add_pod_settings"), "{key: schedulerName, value: other}").OK(t)
	old.Post(web.Path("undo_scheduling"), "{}").OK(t)
	const batch = "batch: first, wave: 0, targets: [{cluster: sandbox, group: apps, version: v1, kind: Deployment, ns: default, name: web}]"
	old.Post("/k8s/bulk/apply", "{"+batch+", edits: [{verb: add, section: node_selector, rule: {key: pool, value: gpu}}]}").OK(t)
	written := old.Get(web.Path("list_history")).OK(t)
	old.Stop()

	// The session of 0.1.0 goes on.
	berth := serve("")
	berth.Bearer = old.Bearer
	history := berth.Get(web.Path("list_history")).OK(t)
	harness.Same(t, []any{history.At("count"), history.At("rows.0.title"), history.At("rows.0.user")}, "[9, Add the node selector pool=gpu, alice]")
	rows := history.At("rows").([]any)
	for _, row := range rows {
		delete(row.(map[string]any), "title")
	}
	if got, want := fmt.Sprint(rows), fmt.Sprint(written.At("rows")); got != want {
		t.Errorf("the history reads\n%s\nand 0.1.0 read\n%s", got, want)
	}
	harness.Same(t, berth.Post(web.Path("preview_scheduling?quick=true"), "{edits: [{verb: add, section: tolerations, rule: {key: gpu, operator: Exists}}, "+
		"{verb: delete, section: node_affinity, all: true, rule: {}}, {verb: delete, section: topology_spread, all: true, rule: {}}]}").OK(t).At("after.pools"), "[gpu]")

	// Each undo is an entry too, so the history holds the oldest edit only while they are taken back oldest first.
	berth.Post("/k8s/bulk/undo", "{"+batch+"}").OK(t)
	if got := spec(); got != states[len(states)-1] {
		t.Errorf("the batch's undo leaves\n%s\nwant\n%s", got, states[len(states)-1])
	}
	for age := 8; age > 2; age-- {
		berth.Post(web.Path("undo_scheduling"), fmt.Sprintf("{id: %q}", written.At(fmt.Sprintf("rows.%d.id", age)))).OK(t)
	}
	if got := spec(); got != states[0] {
		t.Errorf("undoing every edit leaves\n%s\nwant\n%s", got, states[0])
	}
}
