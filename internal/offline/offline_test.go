package offline

import (
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"berth/internal/k8s"
	"berth/internal/kinds"
	"berth/internal/manifest"
	"berth/internal/problem"
	"berth/internal/source"
)

const (
	node     = "{apiVersion: v1, kind: Node, metadata: {name: a}}"
	ownedPod = "{apiVersion: v1, kind: Pod, metadata: {name: web-1-a, labels: {pod-template-hash: '1'}, ownerReferences: [{apiVersion: apps/v1, kind: ReplicaSet, name: web-1, controller: true}]}}"
)

var (
	self         = k8s.Caller{AsKubeconfig: true}
	catalogue, _ = kinds.Load()
)

func read(documents ...string) (*Cluster, error) {
	return Read(catalogue, manifest.File{Name: "c.yaml", Content: strings.Join(documents, "\n---\n")})
}

// connect gives the cluster as the rest of Berth has it.
func connect(t *testing.T, documents ...string) (*Cluster, *k8s.Cluster) {
	t.Helper()
	files, err := read(documents...)
	if err != nil {
		t.Fatal(err)
	}
	registry, err := k8s.Open(k8s.Options{Contexts: []k8s.Context{files.Context()}})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(registry.Close)
	cluster, err := registry.Cluster(self, files.Header.Cluster)
	if err != nil {
		t.Fatal(err)
	}
	return files, cluster
}

func sample(t *testing.T) string {
	t.Helper()
	text, err := os.ReadFile("testdata/format-1.yaml")
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

func TestASnapshotOfFormat1IsRead(t *testing.T) {
	files, c := connect(t, sample(t))
	served, err := c.Served(t.Context(), self)
	if err != nil {
		t.Fatal(err)
	}
	version, _ := c.Version(t.Context(), self)
	pool := files.Header.DeclaredPools(nil)[0]
	got := fmt.Sprintln(c.Name(), c.Namespace(), version, c.Now().Format(time.RFC3339), c.Reduced(), pool.Name, pool.Declared, pool.Allocatable.Cpu(),
		served.ShortNames[kinds.ArgoRollout.GroupKind()])
	if want := "production shop v1.37.0 2020-01-01T00:05:00Z true spot true 4 [ro]\n"; got != want {
		t.Errorf("got %swant %s", got, want)
	}
}

func TestASnapshotThatIsCutShortAnywhereIsRefused(t *testing.T) {
	whole := strings.TrimSpace(sample(t))
	for end := range len(whole) {
		_, err := read(whole[:end])
		if err == nil || strings.Contains(whole[:end], "v1.37.0") && !strings.Contains(err.Error(), "cut short") {
			t.Fatalf("cut after %q: got %v", whole[max(0, end-30):end], err)
		}
	}
}

func TestBadFilesAreRefusedWithTheirLine(t *testing.T) {
	snapshot := sample(t)
	const cloneSet = "{apiVersion: apps.kruise.io/%s, kind: CloneSet, metadata: {name: %[1]s}}"
	for want, documents := range map[string][]string{
		"c.yaml:10: SnapshotHeader: this snapshot has format 2, and this Berth reads up to 1": {strings.NewReplacer("format: 1", "format: 2", "cluster: production", "cluster: {}").Replace(snapshot)},
		"this is a second snapshot, after the one at c.yaml:2":                                {snapshot, snapshot},
		"has lost its beginning":                                     {node, "{apiVersion: scheduling.berth/v1, kind: SnapshotEnd}"},
		"c.yaml:3: Node: the object has no metadata.name":            {node, "{apiVersion: v1, kind: Node}"},
		"c.yaml:5: StatefulSet db: spec.replicas: must be a whole":   {"apiVersion: apps/v1\nkind: StatefulSet\nmetadata: {name: db}\nspec:\n  replicas: three"},
		"c.yaml:1: Rollout web: metadata.labels.canary: must be a s": {"{apiVersion: argoproj.io/v1alpha1, kind: Rollout, metadata: {name: web, labels: {canary: true}}}"},
		"c.yaml:3: CloneSet v1beta1: other objects of this kind":     {fmt.Sprintf(cloneSet, "v1alpha1"), fmt.Sprintf(cloneSet, "v1beta1")},
	} {
		if _, err := read(documents...); !problem.Is(err, problem.BadRequest) || !strings.Contains(err.Error(), want) {
			t.Errorf("want %s, got %v", want, err)
		}
	}
}

func TestWhatFilesSayNothingOfIsUnknownAndNotEmpty(t *testing.T) {
	const claim = "{apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: data}, spec: {%s}}"
	for _, c := range []struct {
		name, resource, want string
		documents            []string
	}{
		{"no node", "nodes", "the files hold no Node", []string{ownedPod}},
		{"no pod", "pods", "the files hold no Pod", []string{node}},
		{"pods without their workloads", "deployments.apps", "the files hold no Deployment", []string{node, ownedPod}},
		{"workloads that no pod has", "statefulsets.apps", "", []string{node, ownedPod}},
		{"no budget", "poddisruptionbudgets.policy", "the files hold no PodDisruptionBudget", []string{node}},
		{"storage is whole", "persistentvolumes", "", []string{fmt.Sprintf(claim, "")}},
		{"but for a volume that is named", "persistentvolumes", "the files hold no PersistentVolume", []string{fmt.Sprintf(claim, "volumeName: v")}},
		{"listed and empty", "resourcequotas", "", []string{sample(t)}},
		{"forbidden", "poddisruptionbudgets.policy", "whoever made the snapshot could not list poddisruptionbudgets.policy", []string{sample(t)}},
	} {
		t.Run(c.name, func(t *testing.T) {
			_, cluster := connect(t, c.documents...)
			all := k8s.Collection{Resource: schema.ParseGroupResource(c.resource).WithVersion("v1")}
			got := ""
			if err := cluster.ListObjects(t.Context(), self, all, func(*k8s.Object) {}); err != nil {
				got = err.Error()
			}
			if may, err := cluster.Can(t.Context(), self, all.Access("list")); got != c.want || may != (c.want == "") || err != nil {
				t.Errorf("the list says %q, and the review %v, %v; want %q", got, may, err, c.want)
			}
		})
	}
}

func TestListsAreSelectedAndPaged(t *testing.T) {
	var pods []string
	for i := range 1200 {
		pods = append(pods, fmt.Sprintf("{apiVersion: v1, kind: Pod, metadata: {name: p%d, namespace: n%d, labels: {third: '%d'}}, spec: {nodeName: '%s'}}", i, i%2, i%3, "a"[:min(i, 1)]))
	}
	_, c := connect(t, append(pods, pods[7])...)
	for request, want := range map[k8s.Collection]int{
		{}: 1200, {Namespace: "n0"}: 600, {Namespace: "n"}: 0, {Namespace: "n1", LabelSelector: "third in (0)"}: 200,
		{FieldSelector: "spec.nodeName=,status.phase!=Failed"}: 1, {FieldSelector: "metadata.name=p7"}: 1,
	} {
		request.Resource = source.Pods
		count, uids := 0, map[any]bool{}
		err := k8s.List(t.Context(), c, self, request, func(pod *corev1.Pod) { count, uids[pod.UID] = count+1, true })
		if err != nil || count != want || len(uids) != want {
			t.Errorf("%+v: got %d pods with %d UIDs and %v, want %d", request, count, len(uids), err, want)
		}
	}
}

func TestDiscoveryFollowsTheFiles(t *testing.T) {
	_, c := connect(t, "{apiVersion: example.com/v2, kind: Mouse, metadata: {name: a}}", "{apiVersion: v1, kind: Secret, metadata: {name: a}}",
		"{apiVersion: kustomize.config.k8s.io/v1beta1, kind: Kustomization}",
		"{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: a}, spec: {group: example.com, scope: Cluster, names: {kind: Mouse, plural: mice, shortNames: [ms]}}}")
	served, err := c.Served(t.Context(), self)
	if err != nil {
		t.Fatal(err)
	}
	mouse := schema.GroupKind{Group: "example.com", Kind: "Mouse"}
	got := fmt.Sprint(served.Kinds[mouse], served.ShortNames[mouse], served.ShortNames[schema.ParseGroupKind("Deployment.apps")], served.Kinds[schema.GroupKind{Kind: "Secret"}])
	if diff := cmp.Diff("[example.com/v2, Resource=mice] [ms] [deploy] []", got); diff != "" {
		t.Error(diff)
	}
	if _, err := c.Get(t.Context(), self, k8s.Ref{Resource: served.Kinds[mouse][0], Name: "a"}); err != nil {
		t.Error(err)
	}
}

func TestADumpIsOfTheLastMomentThatItShows(t *testing.T) {
	_, c := connect(t, "{apiVersion: v1, kind: Node, metadata: {name: a}, status: {conditions: [{type: Ready, lastHeartbeatTime: '2020-01-01T00:00:00Z'}]}}",
		"{apiVersion: v1, kind: Pod, metadata: {name: a, creationTimestamp: '2020-01-01T00:02:00Z'}}")
	if got := c.Now().UTC().Format(time.RFC3339); got != "2020-01-01T00:02:00Z" || c.Reduced() {
		t.Errorf("got %s, reduced: %v", got, c.Reduced())
	}
}
