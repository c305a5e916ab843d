package e2e

import (
	"bufio"
	"fmt"
	"net/http"
	"strings"
	"syscall"
	"testing"

	"berth/test/harness"
	"berth/test/sandbox"
)

func TestWorkloadParametersAreChecked(t *testing.T) {
	t.Parallel()
	w := still(t)
	for _, query := range []string{"page=0", "page=x", "perPage=-1", "perPage=10001", "sort=age", "pending=maybe", "selector=a+in", "kind=Secret", "namespace=a", "after=x"} {
		name, _, _ := strings.Cut(query, "=")
		w.berth.Get("/k8s/cluster/sandbox/workloads?"+query).Refused(t, http.StatusBadRequest, "BadRequest", name)
	}
}

func TestWorkloadsAreFoundByWhereTheyRun(t *testing.T) {
	t.Parallel()
	w, rack := live(t), unique("rack")
	namespace := w.namespace(t)
	must(t, w.cluster.AddNode(t.Context(), sandbox.Node{Name: rack, Labels: map[string]string{"rack": rack}}))
	running := w.workload(t, "Deployment", namespace, "", "nodeSelector: {rack: "+rack+"}")
	pending := w.workload(t, "StatefulSet", namespace, "replicas: 2", "nodeSelector: {rack: nowhere}")
	for query, want := range map[string]*object{"runningOn=rack%3D" + rack: running, "pending=true": pending} {
		must(t, sandbox.Await(func() error {
			reply := w.berth.Get("/k8s/cluster/sandbox/workloads?ns=" + namespace + "&" + query).OK(t)
			if fmt.Sprint(reply.At("count"), reply.At("rows.0.name")) != "1"+want.Name {
				return fmt.Errorf("%s gives %s", query, reply)
			}
			return nil
		}))
	}
}

func TestListsAndPreviewsAreNoOlderThanAfter(t *testing.T) {
	t.Parallel()
	w, name := still(t), unique("fresh")
	app := w.deployment(t, "")
	after := fmt.Sprint("after=", app.stored("metadata.resourceVersion"))
	harness.Same(t, w.berth.Get("/k8s/cluster/sandbox/workloads?q="+app.Name+"&"+after).OK(t).At("rows.0.name"), app.Name)
	app.post("preview_scheduling?"+after, "{}").OK(t)

	must(t, w.cluster.AddNode(t.Context(), sandbox.Node{Name: name}))
	after = fmt.Sprint("after=", w.deployment(t, "").stored("metadata.resourceVersion"))
	harness.Same(t, w.berth.Get("/k8s/cluster/sandbox/nodes?q="+name+"&"+after).OK(t).At("count"), "1")
}

// follow opens the change stream, and gives a function that reads until a line holds some words.
func follow(t *testing.T, client *harness.Client, query string) func(words string) bool {
	t.Helper()
	req, err := client.Request(t.Context(), http.MethodGet, "/k8s/cluster/sandbox/events"+query, "")
	must(t, err)
	resp, err := http.DefaultClient.Do(req)
	must(t, err)
	t.Cleanup(func() { _ = resp.Body.Close() })
	lines := bufio.NewScanner(resp.Body)
	return func(words string) bool {
		for lines.Scan() {
			if strings.Contains(lines.Text(), words) {
				return true
			}
		}
		return false
	}
}

func TestTheChangeStreamEndsWithItsTokenAndWithTheServer(t *testing.T) {
	t.Parallel()
	w := still(t)
	berth, namespace := w.startBerth(t, harness.Options{}), w.namespace(t)
	lasting := follow(t, berth.Client, "?ns="+namespace)
	if !lasting("event: ready") || !lasting(w.workload(t, "Deployment", namespace, "", "").Name) {
		t.Fatal("a new Deployment is not signalled")
	}

	token, err := berth.Token("--ttl", "3s")
	must(t, err)
	if !follow(t, &harness.Client{URL: berth.URL, Bearer: token}, "")(`"reason":"Unauthorized"`) {
		t.Error("the stream does not say that its token has expired")
	}

	must(t, berth.Signal(syscall.SIGTERM))
	<-berth.Exited()
	if lasting("event: error") || strings.Contains(berth.Log(), "deadline exceeded") {
		t.Errorf("the stream held up the shutdown:\n%s", berth.Log())
	}
}

func TestTheChangeStreamSignalsAnEditOfAPodToAReaderOfEdits(t *testing.T) {
	t.Parallel()
	w := still(t)
	pod := w.create(t, "{apiVersion: v1, kind: Pod, metadata: {namespace: "+w.namespace(t)+"}, spec: {containers: [{name: main, image: app}]}}")
	w.berth.Get("/k8s/cluster/sandbox/edits?ns=" + pod.Namespace).OK(t)
	hears := follow(t, w.berth.Client, "?ns="+pod.Namespace)
	hears("event: ready")
	pod.post("add_tolerations", "{key: spot, operator: Exists}").OK(t)
	if !hears(pod.Name) {
		t.Error("the edit is not signalled")
	}
}
