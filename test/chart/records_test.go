package chart

import (
	"fmt"
	"strings"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"berth/test/harness"
	"berth/test/sandbox"
)

func recordRules(t *testing.T, namespace, values string) string {
	t.Helper()
	install(t, namespace, values)
	roles, err := cluster.Client.RbacV1().Roles(namespace).List(t.Context(), metav1.ListOptions{})
	must(t, err)
	var rules []string
	for _, role := range roles.Items {
		for _, rule := range role.Rules {
			rules = append(rules, fmt.Sprint(rule.Resources, rule.Verbs))
		}
	}
	return strings.Join(rules, " ")
}

func TestTheRoleForRecordsHasOnlyWhatIsUsed(t *testing.T) {
	for i, c := range [][2]string{
		{"", "[configmaps] [get list create update delete] [leases] [get create update delete]"},
		{"readOnly: true", "[configmaps] [get list create update delete] [leases] [get]"},
		{"config: {stateDir: /state}", ""},
	} {
		if got := recordRules(t, fmt.Sprint("role-", i), c[0]); got != c[1] {
			t.Errorf("%q allows %q, want %q", c[0], got, c[1])
		}
	}
}

func awaitAt(t *testing.T, client *harness.Client, path, field string, want any) {
	t.Helper()
	must(t, sandbox.Await(func() error {
		if reply := client.Get(path); reply.At(field) != want {
			return fmt.Errorf("%s is not %v: %s", field, want, reply)
		}
		return nil
	}))
}

func TestTwoReplicasShareABatch(t *testing.T) {
	first := runPod(t, "replicas", "impersonation: {users: [alice], groups: [ops]}")
	second := first.replica(t)
	one, other := first.client(t, "--user=alice", "--group=ops"), second.client(t, "--user=alice", "--group=ops")
	const path = "/k8s/bulk/batches/shared"
	one.Post("/k8s/bulk/apply?detach=true", `{batch: shared, edits: [{verb: add, section: tolerations, rule: {key: spot}}],
		targets: [{cluster: in-cluster, group: apps, version: v1, kind: Deployment, ns: default, name: replicas}]}`).OK(t)
	awaitAt(t, other, path, "rows.0.state", "waiting")
	other.Post("/k8s/bulk/apply", "{batch: shared}").Refused(t, 409, "Conflict", "running")
	harness.Same(t, other.Post(path+"/cancel", "{}").OK(t).At("stopped"), "cancelled")

	harness.Same(t, one.Post("/k8s/bulk/apply?detach=true", "{batch: shared}").OK(t).At("state"), "running")
	first.process.Kill()
	awaitAt(t, other, "/k8s/bulk/batches", "rows.0.state", "incomplete")
	harness.Same(t, other.Post("/k8s/bulk/apply", "{batch: shared, wave: 0}").OK(t).At("state"), "done")
	harness.Same(t, other.Post("/k8s/bulk/undo", "{batch: shared}").OK(t).At("state"), "undone")
	harness.Same(t, other.Get(second.app.Path("list_tolerations")).OK(t).At("count"), "0")
	leases, err := cluster.Client.CoordinationV1().Leases("replicas").List(t.Context(), metav1.ListOptions{})
	must(t, err)
	harness.Same(t, len(leases.Items), "0")

	must(t, cluster.Client.RbacV1().RoleBindings("replicas").Delete(t.Context(), "berth-records", metav1.DeleteOptions{}))
	awaitAt(t, other, path, "state", nil)
	other.Post("/k8s/bulk/apply", "{batch: shared}").Refused(t, 503, "StoreUnavailable", "leases", "forbidden")
}
