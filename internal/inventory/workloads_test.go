package inventory_test

import (
	"fmt"
	"log"
	"log/slog"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/rest"

	"berth/internal/app"
	"berth/internal/config"
	"berth/internal/inventory"
	"berth/internal/k8s"
	"berth/internal/kinds"
	"berth/internal/problem"
	"berth/test/sandbox"
)

var (
	box       *sandbox.Cluster
	catalogue *kinds.Catalogue
	workloads *inventory.Workloads
	admin     = k8s.Caller{AsKubeconfig: true}
)

func TestMain(m *testing.M) {
	var err error
	if catalogue, err = kinds.Load(); err != nil {
		log.Fatal(err)
	}
	workloads = app.NewClusters(catalogue, (&config.Config{}).PoolsOf).Workloads
	if box, err = sandbox.Start(sandbox.Options{}); err != nil {
		log.Fatal(err)
	}
	defer box.Stop()
	m.Run()
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func connect(t *testing.T, config *rest.Config) *k8s.Cluster {
	t.Helper()
	path := filepath.Join(t.TempDir(), "config")
	must(t, sandbox.WriteKubeconfig(path, map[string]*rest.Config{"lab": config}))
	registry, err := k8s.Open(k8s.Options{Kubeconfigs: []string{path}, Cacheable: catalogue.IsWorkload, Logger: slog.New(slog.DiscardHandler)})
	must(t, err)
	t.Cleanup(registry.Close)
	c, err := registry.Cluster(admin, "lab")
	must(t, err)
	return c
}

// create makes a workload, written "apiVersion Kind namespace/name", with more metadata and pod spec in flow YAML.
func create(t *testing.T, what string, replicas int, metadata, podSpec string) {
	t.Helper()
	words := strings.Fields(what)
	namespace, name, _ := strings.Cut(words[2], "/")
	must(t, box.Apply(t.Context(), fmt.Sprintf(`
{apiVersion: v1, kind: Namespace, metadata: {name: %[3]s}}
---
apiVersion: %[1]s
kind: %[2]s
metadata: {namespace: %[3]s, name: %[4]s, %[6]s}
spec:
  replicas: %[5]d
  selector: {matchLabels: {app: %[4]s}}
  template:
    metadata: {labels: {app: %[4]s}}
    spec: {containers: [{name: main, image: nginx}], %[7]s}
`, words[0], words[1], namespace, name, replicas, metadata, podSpec)))
}

// allow sets what a user may do to the Deployments of a namespace.
func allow(t *testing.T, user, namespace, verbs string) {
	t.Helper()
	must(t, box.Apply(t.Context(), fmt.Sprintf(`
{apiVersion: rbac.authorization.k8s.io/v1, kind: Role, metadata: {name: %[1]s, namespace: %[2]s},
 rules: [{apiGroups: [apps], resources: [deployments], verbs: [%[3]s]}]}
---
{apiVersion: rbac.authorization.k8s.io/v1, kind: RoleBinding, metadata: {name: %[1]s, namespace: %[2]s},
 roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: %[1]s}, subjects: [{kind: User, name: %[1]s}]}
`, user, namespace, verbs)))
}

func names(list *inventory.WorkloadList) string {
	var names []string
	for _, row := range list.Rows {
		names = append(names, row.Namespace+"/"+row.Name)
	}
	return strings.Join(names, " ")
}

// awaitRows polls, because rights and watches take a moment to arrive.
func awaitRows(t *testing.T, c *k8s.Cluster, caller k8s.Caller, filter inventory.Filter, want string) (list *inventory.WorkloadList) {
	t.Helper()
	must(t, sandbox.Await(func() (err error) {
		if list, err = workloads.Select(t.Context(), c, caller, filter); err == nil && names(list) != want {
			err = fmt.Errorf("rows are %q, want %q", names(list), want)
		}
		return err
	}))
	return list
}

func TestSearchSortAndPage(t *testing.T) {
	t.Parallel()
	must(t, box.InstallCRD(t.Context(), sandbox.CRD{Group: "apps.kruise.io", Version: "v1beta1", Kind: "StatefulSet"}))
	create(t, "apps/v1 Deployment a/web", 3, "labels: {tier: front}", "tolerations: [{key: gpu, value: a100}], nodeSelector: {disk: nvme}")
	create(t, "apps/v1 Deployment b/api", 0, "", `affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution:
      {nodeSelectorTerms: [{matchExpressions: [{key: disk, operator: In, values: [ssd, hdd]}]}]}}}`)
	create(t, "apps/v1 StatefulSet a/db", 2, "", "topologySpreadConstraints: [{topologyKey: rack, maxSkew: 1, whenUnsatisfiable: DoNotSchedule, labelSelector: {matchLabels: {app: db}}}]")
	create(t, "apps.kruise.io/v1beta1 StatefulSet b/db", 1, "", "")
	create(t, "apps/v1 ReplicaSet a/web-1", 3, "ownerReferences: [{apiVersion: apps/v1, kind: Deployment, name: web, uid: x, controller: true}]", "")
	create(t, "apps/v1 ReplicaSet b/web-2", 1, "ownerReferences: [{apiVersion: example.com/v1, kind: Shop, name: s, uid: x, controller: true}]", "")
	c := connect(t, box.Config)
	type query = inventory.WorkloadQuery
	type filter = inventory.Filter
	for _, test := range []struct {
		query query
		want  string
	}{
		{query{}, "b/api a/db b/db a/web b/web-2"},
		{query{Sort: "-name"}, "b/web-2 a/web b/db a/db b/api"},
		{query{Sort: "ns"}, "a/db a/web b/api b/db b/web-2"},
		{query{Sort: "kind"}, "b/api a/web b/web-2 a/db b/db"},
		{query{Sort: "-pending", Filter: filter{Pending: true}}, "a/web a/db b/web-2"},
		{query{Paging: inventory.Paging{Page: new(2), PerPage: new(2)}}, "b/db a/web"},
		{query{Paging: inventory.Paging{Page: new(1 << 62)}}, ""},
		{query{Filter: filter{Search: " WEB "}}, "a/web b/web-2"},
		{query{Filter: filter{Kind: "statefulsets"}}, "a/db b/db"},
		{query{Filter: filter{Kind: "StatefulSet.apps.kruise.io, replicaset"}}, "b/db b/web-2"},
		{query{Filter: filter{Kind: "TApp"}}, ""},
		{query{Filter: filter{Selector: "tier in (front)"}}, "a/web"},
		{query{Filter: filter{References: "disk"}}, "b/api a/web"},
		{query{Filter: filter{References: "disk = hdd"}}, "b/api"},
		{query{Filter: filter{References: "gpu=a10"}}, ""},
		{query{Filter: filter{References: "rack"}}, "a/db"},
		{query{Filter: filter{References: "app=db"}}, "a/db"},
	} {
		test.query.Namespace = "a,b"
		list, err := workloads.List(t.Context(), c, admin, test.query)
		if must(t, err); names(list) != test.want || len(list.Gaps) > 0 {
			t.Errorf("%+v gives %q with gaps %v, want %q", test.query, names(list), list.Gaps, test.want)
		}
	}
	for field, bad := range map[string]query{
		"sort": {Sort: "age"}, "page": {Paging: inventory.Paging{Page: new(0)}}, "perPage": {Paging: inventory.Paging{PerPage: new(0)}},
		"ns": {Filter: filter{Namespace: "a/b"}}, "kind": {Filter: filter{Kind: "Secret"}}, "selector": {Filter: filter{Selector: "a in"}},
		"references": {Filter: filter{References: "=x"}}, "runningOn": {Filter: filter{RunningOn: "!"}},
	} {
		if _, err := workloads.List(t.Context(), c, admin, bad); !problem.Is(err, problem.BadRequest) || problem.From(err).Fields[0].Field != field {
			t.Errorf("a bad %s gives %v", field, err)
		}
	}
	want := []inventory.RuleSummary{{"tolerations", 1, []string{"gpu=a100"}}, {"node_selector", 1, []string{"disk=nvme"}}}
	if diff := cmp.Diff(want, awaitRows(t, c, admin, filter{Selector: "tier=front"}, "a/web").Rows[0].Rules); diff != "" {
		t.Errorf("rules (-want +got):\n%s", diff)
	}
}

func TestTheListFollowsTheCluster(t *testing.T) {
	t.Parallel()
	create(t, "apps/v1 Deployment flux/m", 1, "", "")
	c, filter := connect(t, box.Config), inventory.Filter{Namespace: "flux"}
	awaitRows(t, c, admin, filter, "flux/m")
	create(t, "apps/v1 Deployment flux/z", 1, "", "")
	must(t, box.InstallCRD(t.Context(), sandbox.CRD{Group: "argoproj.io", Version: "v1alpha1", Kind: "Rollout"}))
	create(t, "argoproj.io/v1alpha1 Rollout flux/a", 1, "", "")
	_, err := box.Kubectl(t.Context(), "-n", "flux", "delete", "deployment", "m")
	must(t, err)
	z := awaitRows(t, c, admin, filter, "flux/a flux/z").Rows[1]

	_, _, err = c.Patch(t.Context(), admin, z.Ref(), types.MergePatchType, []byte(`{"metadata": {"annotations": {"scheduling.berth/version": "v9"}}}`), false)
	must(t, err)
	list, err := workloads.Select(t.Context(), c, admin, filter)
	if must(t, err); list.Rows[1].EditedWith != "v9" {
		t.Error("a list misses this process's own write")
	}
	served, err := workloads.Kinds(t.Context(), c, admin)
	if must(t, err); !slices.ContainsFunc(served.Rows, func(k inventory.Kind) bool { return k.Kind == "Rollout" && slices.Contains(k.Sections, "rollout") }) {
		t.Errorf("kinds: %+v", served.Rows)
	}
}

func TestRightsInOneNamespace(t *testing.T) {
	t.Parallel()
	for i := range 15 {
		create(t, fmt.Sprintf("apps/v1 Deployment other%d/secret", i), 1, "", "")
	}
	create(t, "apps/v1 Deployment zeta/mine", 1, "", "")
	create(t, "apps/v1 StatefulSet zeta/secret", 1, "", "")
	allow(t, "zed", "zeta", "get, list, patch")
	c, zed := connect(t, box.Config), k8s.Caller{User: "zed"}
	list := awaitRows(t, c, zed, inventory.Filter{}, "zeta/mine")
	for kind, partial := range map[string]bool{"Deployment": true, "StatefulSet": false, "CronJob": false} {
		if !slices.ContainsFunc(list.Gaps, func(g inventory.Gap) bool { return g.Kind == kind && g.Partial == partial }) {
			t.Errorf("no gap for %s in %v", kind, list.Gaps)
		}
	}
	spaces, err := workloads.Namespaces(t.Context(), c, zed)
	if must(t, err); spaces.Complete || !slices.Equal(spaces.Rows, []inventory.Namespace{{"zeta"}}) {
		t.Errorf("namespaces: %+v", spaces)
	}
	if _, err := workloads.Select(t.Context(), c, zed, inventory.Filter{Namespace: "other1"}); !problem.Is(err, problem.Forbidden) {
		t.Errorf("another namespace gives %v", err)
	}
	if _, err := workloads.Select(t.Context(), c, k8s.Caller{User: "nobody"}, inventory.Filter{}); !problem.Is(err, problem.Forbidden) {
		t.Errorf("nobody gets %v", err)
	}

	// A kubeconfig with those rights alone, and so with no cache.
	awaitRows(t, connect(t, box.User("zed")), admin, inventory.Filter{Namespace: "zeta"}, "zeta/mine")
	account, err := box.ServiceAccount(t.Context(), "zeta", "robot")
	must(t, err)
	_, err = box.Kubectl(t.Context(), "-n", "zeta", "create", "rolebinding", "robot", "--role=zed", "--serviceaccount=zeta:robot")
	must(t, err)
	robot := k8s.Caller{User: "system:serviceaccount:zeta:robot", Token: account.BearerToken, Cluster: "lab"}
	awaitRows(t, connect(t, box.User("powerless")), robot, inventory.Filter{}, "zeta/mine")
}

func TestAStreamSignalsOnlyWhatItsCallerMaySee(t *testing.T) {
	t.Parallel()
	create(t, "apps/v1 Deployment heard/first", 1, "", "")
	allow(t, "ear", "heard", "list")
	c, ear := connect(t, box.Config), k8s.Caller{User: "ear"}
	awaitRows(t, c, ear, inventory.Filter{}, "heard/first")
	stream, err := workloads.Follow(t.Context(), c, ear, "")
	must(t, err)
	defer stream.Close()

	create(t, "apps/v1 Deployment unheard/secret", 1, "", "")
	create(t, "apps/v1 StatefulSet heard/secret", 1, "", "")
	create(t, "apps/v1 Deployment heard/second", 1, "", "")
	heard, changes := false, 0
	must(t, sandbox.Await(func() error {
		if changes++; heard {
			create(t, "apps/v1 Deployment heard/first", changes, "", "")
		}
		signal, err := stream.Next(t.Context())
		if heard && problem.Is(err, problem.Forbidden) {
			return nil
		}
		if must(t, err); signal != nil {
			for _, change := range signal.Changes {
				if change.Namespace != "heard" || change.Kind != "Deployment" {
					t.Errorf("heard of %+v", change)
				}
				if change.Name == "second" && !heard {
					heard = true
					allow(t, "ear", "heard", "get")
				}
			}
		}
		return fmt.Errorf("the stream goes on; heard of the change: %t", heard)
	}))
}

func TestAStreamSignalsANodeToThoseWhoMayListOnlyNodes(t *testing.T) {
	t.Parallel()
	must(t, box.Apply(t.Context(), `
{apiVersion: v1, kind: Node, metadata: {name: watched}}
---
{apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRole, metadata: {name: keeper}, rules: [{apiGroups: [""], resources: [nodes], verbs: [list]}]}
---
{apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRoleBinding, metadata: {name: keeper},
 roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: keeper}, subjects: [{kind: User, name: keeper}]}`))
	c := connect(t, box.Config)
	var stream *inventory.Stream
	must(t, sandbox.Await(func() (err error) {
		stream, err = workloads.Follow(t.Context(), c, k8s.Caller{User: "keeper"}, "")
		return err
	}))
	defer stream.Close()

	must(t, box.Apply(t.Context(), "{apiVersion: v1, kind: Node, metadata: {name: watched}, spec: {unschedulable: true}}"))
	must(t, sandbox.Await(func() error {
		signal, err := stream.Next(t.Context())
		if must(t, err); signal == nil || !slices.Equal(signal.Changes, []inventory.ChangedObject{{"core", "v1", "Node", "-", "watched"}}) {
			return fmt.Errorf("heard %+v", signal)
		}
		return nil
	}))
}
