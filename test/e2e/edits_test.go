package e2e

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/rest"

	"berth/test/harness"
	"berth/test/sandbox"
)

const editsRoute = "/k8s/cluster/sandbox/edits?"

// policyWorld gets a kind of Karmada's, which other tests do not expect.
var policyWorld = sharedWorld(sandbox.Options{})

// edited lists one field of each edit that a query finds.
func edited(t *testing.T, client *harness.Client, query, field string) []any {
	t.Helper()
	found := []any{}
	for _, row := range client.Get(editsRoute + query).OK(t).At("rows").([]any) {
		found = append(found, harness.At(row, field))
	}
	return found
}

// plantHistory gives an object entries, oldest first, each as more members of a JSON object.
func (o *object) plantHistory(entries ...string) {
	history := fmt.Sprintf(`{"format":1,"uid":%q,"entries":[{%s}]}`, o.stored("metadata.uid"), strings.Join(entries, "},{"))
	o.patch(fmt.Sprintf("{metadata: {annotations: {%s: %q}}}", historyKey, history))
}

func awaitEdits(t *testing.T, client *harness.Client, query, field, want string) {
	t.Helper()
	must(t, sandbox.Await(func() error {
		if got := fmt.Sprint(edited(t, client, query, field)); got != want {
			return fmt.Errorf("%s finds %s, want %s", query, got, want)
		}
		return nil
	}))
}

func TestEditsAreFilteredAndPagedNewestFirst(t *testing.T) {
	t.Parallel()
	w := still(t)
	namespace := w.namespace(t)
	entry := func(id string, day int, more string) string {
		return fmt.Sprintf(`"id":%q,"time":"2026-01-%02dT00:00:00Z",%s`, id, day, more)
	}
	web, db := w.workload(t, "Deployment", namespace, "", ""), w.workload(t, "StatefulSet", namespace, "", "")
	web.plantHistory(entry("a", 1, `"user":"Ann@example.com"`), entry("c", 3, `"reason":"For INC-42"`), entry("d", 3, `"undoes":"c"`))
	db.plantHistory(entry("b", 2, `"summary":"add tolerations spot"`), entry("e", 5, `"batch":"x"`))
	// A copied history and a damaged one read as empty, and hide no others.
	w.workload(t, "Deployment", namespace, "", "").patch(fmt.Sprintf("{metadata: {annotations: {%s: %q}}}", historyKey, web.annotation(historyKey)))
	w.workload(t, "Deployment", namespace, "", "").plantHistory(`"id":1`)

	in := "ns=" + namespace + "&"
	awaitEdits(t, w.berth.Client, in+"batches=true", "id", "[e d c b a]")
	for query, want := range map[string]string{
		"": "[d, c, b, a]", "perPage=3": "[d, c, b]", "perPage=3&page=2": "[a]", "perPage=1&page=2": "[c]", "page=2147483647&perPage=10000": "[]",
		"user=+ann": "[a]", "q=inc-42": "[c]", "q=Spot": "[b]", "q=" + db.Name + "&batches=true": "[e, b]",
	} {
		t.Run(query, func(t *testing.T) { harness.Same(t, edited(t, w.berth.Client, in+query, "id"), want) })
	}
	second := w.berth.Get(editsRoute + in + "perPage=1&page=2").OK(t)
	harness.Same(t, []any{second.At("count"), second.At("rows.0")}, fmt.Sprintf(`[4, {group: apps, version: v1, kind: Deployment, ns: %s, name: %s,
		id: c, time: "2026-01-03T00:00:00Z", user: "", summary: "", title: "", reason: For INC-42, undone: true, mayPatch: true}]`, namespace, web.Name))

	must(t, web.direct.Delete(t.Context(), web.Name, metav1.DeleteOptions{}))
	awaitEdits(t, w.berth.Client, in, "id", "[b]")
	for _, query := range []string{"page=0", "perPage=10001", "ns=a_b", "batches=maybe", "sort=time"} {
		name, _, _ := strings.Cut(query, "=")
		w.berth.Get(editsRoute+query).Refused(t, http.StatusBadRequest, "BadRequest", name)
	}
}

func TestEditsOfEveryClassOfKindAreListedAndUndone(t *testing.T) {
	t.Parallel()
	w, reason := policyWorld(t), unique("why")
	must(t, w.cluster.InstallCRD(t.Context(), sandbox.CRD{Group: "policy.karmada.io", Version: "v1alpha1", Kind: "PropagationPolicy"}))
	namespace := w.namespace(t)
	must(t, w.cluster.Apply(t.Context(), "{apiVersion: v1, kind: ServiceAccount, metadata: {name: default, namespace: "+namespace+"}}"))
	in := "metadata: {namespace: " + namespace + "}"
	for action, manifest := range map[string]string{
		"add_labels":              "{apiVersion: v1, kind: Node}",
		"add_tolerations":         "{apiVersion: v1, kind: PodTemplate, " + in + ", template: " + podTemplate("a", "") + "}",
		"add_cluster_tolerations": "{apiVersion: policy.karmada.io/v1alpha1, kind: PropagationPolicy, " + in + ", spec: {placement: {}}}",
	} {
		o := w.create(t, manifest)
		query := "q=" + reason + "-" + action
		o.post(action+"?confirm=true&reason="+reason+"-"+action, "{key: a, value: b}").OK(t)
		awaitEdits(t, w.berth.Client, query, "kind", "["+o.Kind+"]")
		o.post("undo_scheduling?confirm=true", fmt.Sprintf("{id: %q}", edited(t, w.berth.Client, query, "id")[0])).OK(t)
		awaitEdits(t, w.berth.Client, query, "undone", "[true]")
		must(t, o.direct.Delete(t.Context(), o.Name, metav1.DeleteOptions{}))
		awaitEdits(t, w.berth.Client, query, "kind", "[]")
	}
	w.create(t, "{apiVersion: v1, kind: Pod, "+in+", spec: {containers: [{name: main, image: app}]}}").post("add_tolerations", "{key: a}").OK(t)
	awaitEdits(t, w.berth.Client, "ns="+namespace, "kind", "[Pod]")
}

func TestEditsAreShownOnlyToThoseWhoMayListTheirObjects(t *testing.T) {
	t.Parallel()
	w, reason := still(t), unique("why")
	home, away, editor, reader := w.namespace(t), w.namespace(t), unique("editor"), unique("reader")
	w.letEdit(t, home, "User", editor)
	w.bindRules(t, "", "User", reader, "{apiGroups: ['', apps], resources: [nodes, statefulsets], verbs: [list]}")
	own, set := w.workload(t, "Deployment", home, "", ""), w.workload(t, "StatefulSet", home, "", "")
	for _, o := range []*object{own, set, w.workload(t, "Deployment", away, "", "")} {
		o.post("add_tolerations?reason="+reason+".", "{key: a}").OK(t)
	}
	node := w.create(t, "{apiVersion: v1, kind: Node}")
	node.post("add_labels?reason="+reason+".", "{key: a, value: b}").OK(t)
	query := "q=" + reason + "."

	harness.Same(t, edited(t, w.berth.As(editor), query, "name"), "["+own.Name+"]")
	harness.Same(t, edited(t, w.berth.As(editor), query, "mayPatch"), "[true]")
	gaps := w.berth.As(editor).Get(editsRoute + query).OK(t).At("gaps").([]any)
	for kind, partial := range map[string]bool{"Deployment": true, "StatefulSet": false, "Node": false} {
		if !slices.ContainsFunc(gaps, func(gap any) bool { return harness.At(gap, "kind") == kind && harness.At(gap, "partial") == partial }) {
			t.Errorf("no gap for %s with partial %t in %v", kind, partial, gaps)
		}
	}
	w.berth.As(editor).Get(editsRoute+"ns="+away).Refused(t, http.StatusForbidden, "Forbidden")
	awaitEdits(t, w.berth.As(reader), query, "mayPatch", "[false false]")
	harness.Same(t, edited(t, w.berth.As(reader), query+"&ns="+home, "name"), "["+set.Name+"]")

	// A kubeconfig that may watch nothing gets the same answers from the API server.
	path := w.cluster.Path(unique("kubeconfig"))
	must(t, sandbox.WriteKubeconfig(path, map[string]*rest.Config{"sandbox": w.cluster.User(reader)}))
	uncached := w.startBerth(t, harness.Options{Kubeconfigs: []string{path}})
	harness.Same(t, edited(t, uncached.Client, query, "mayPatch"), "[false, false]")
}
