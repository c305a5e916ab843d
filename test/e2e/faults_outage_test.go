package e2e

import (
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"berth/test/harness"
	"berth/test/sandbox"
)

// fragile is the world whose API server is stopped and hung. One test has it to itself.
var fragile = sharedWorld(sandbox.Options{})

// A call is a request that can be sent again.
type call func() *harness.Response

// everyRead covers each cache that Berth keeps.
func (o *object) everyRead() map[string]call {
	cluster := "/k8s/cluster/" + o.Cluster
	reads := map[string]call{
		"get_scheduling": func() *harness.Response { return o.get("get_scheduling") },
		"full preview":   func() *harness.Response { return o.post("preview_scheduling", "{"+tolerateSpot+"}") },
		"preview":        func() *harness.Response { return o.post("preview_scheduling?quick=true", "{}") },
	}
	for _, route := range []string{"workloads", "kinds", "namespaces", "nodes", "suggestions", "findings"} {
		reads[route] = func() *harness.Response { return o.berth.Get(cluster + "/" + route) }
	}
	return reads
}

// allAtOnce sends the calls together. The ten seconds allowed are stretched for a busy machine, though
// not so far that two waits for the cluster, one after the other, would pass.
func allAtOnce(t *testing.T, calls map[string]call) map[string]*harness.Response {
	t.Helper()
	var mu sync.Mutex
	var sending sync.WaitGroup
	replies := map[string]*harness.Response{}
	for name, send := range calls {
		sending.Go(func() {
			began, reply := time.Now(), send()
			if took := time.Since(began); took > 14*time.Second {
				t.Errorf("%s took %s to give up", name, took)
			}
			mu.Lock()
			defer mu.Unlock()
			replies[name] = reply
		})
	}
	sending.Wait()
	return replies
}

func (o *object) tolerated() (keys []string) {
	rows, _ := o.stored("spec.template.spec.tolerations").([]any)
	for _, row := range rows {
		keys = append(keys, fmt.Sprint(harness.At(row, "key")))
	}
	return keys
}

func TestAnAPIServerThatStopsOrHangs(t *testing.T) {
	t.Parallel()
	w := fragile(t)
	app := w.deployment(t, "")
	app.post("add_tolerations", "{key: first}").OK(t)
	for _, read := range app.everyRead() {
		read().OK(t)
	}
	awaitWatching(t, w.berth)
	goroutines := w.berth.Metric(t, "go_goroutines")

	cold := func() *harness.Berth { return w.startBerth(t, harness.Options{}) }
	app.outlast("hung", cold(), w.cluster.PauseAPIServer, w.cluster.ResumeAPIServer)
	app.outlast("stopped", cold(), func() error { w.cluster.StopAPIServer(); return nil }, w.cluster.StartAPIServer)

	http.DefaultClient.CloseIdleConnections()
	if err := sandbox.Await(func() error {
		if now := w.berth.Metric(t, "go_goroutines"); now > goroutines+3 {
			return fmt.Errorf("%v goroutines have become %v", goroutines, now)
		}
		return nil
	}); err != nil {
		must(t, w.berth.Signal(syscall.SIGQUIT)) // it prints their stacks
		<-w.berth.Exited()
		t.Fatalf("%v\n%s", err, w.berth.Log())
	}
}

// outlast takes Berth through one outage: once it is noticed nothing is answered from the caches, and afterwards
// nothing is lost or stale. The cold Berth first meets the cluster during it.
func (o *object) outlast(outage string, cold *harness.Berth, begin, end func() error) {
	t, before := o.t, o.tolerated()
	must(t, begin())
	writes := o.sendAtOnset(outage)
	awaitMetric(t, o.berth.Client, `berth_watches{state="current"}`, 0)
	reads, first := o.everyRead(), *o
	delete(reads, "kinds") // the last list of kinds stands in for a slow one
	first.berth = cold
	for name, read := range first.everyRead() {
		reads["the first "+name] = read
	}
	replies := allAtOnce(t, reads)
	o.berth.Get("/readyz").OK(t)
	harness.Same(t, o.berth.Get("/k8s/clusters").OK(t).At("rows.0.ready"), "false")
	must(t, end())

	after := o.tolerated()
	maps.Copy(replies, writes)
	for name, reply := range replies {
		if reply.Reason != "ClusterUnavailable" || slices.Contains(after, name) && !strings.Contains(reply.Msg, "may have been stored") {
			t.Errorf("%s, with the server %s: %s", name, outage, reply)
		}
	}
	harness.Same(t, after[:len(before)], "["+strings.Join(before, ",")+"]")
	o.patch("{spec: {template: {spec: {nodeSelector: {after: " + outage + "}}}}}")
	awaitWatching(t, o.berth)
	o.awaitSelecting("after", outage)
	awaitOK(t, func() *harness.Response { return o.post("add_tolerations", "{key: after-"+outage+"}") })
	for _, read := range o.everyRead() {
		awaitOK(t, read)
	}
}

// sendAtOnset sends reads and writes before Berth can have noticed an outage. It returns the writes' replies, by their keys.
func (o *object) sendAtOnset(outage string) map[string]*harness.Response {
	calls := o.everyRead()
	// Being writes to one object, they queue behind each other.
	for i := range 3 {
		key := fmt.Sprint(outage, i)
		calls[key] = func() *harness.Response { return o.post("add_tolerations", "{key: "+key+"}") }
	}
	replies := allAtOnce(o.t, calls)
	maps.DeleteFunc(replies, func(name string, _ *harness.Response) bool { return !strings.HasPrefix(name, outage) })
	return replies
}

// awaitSelecting waits until both the object's rows and the list of workloads show a node selector.
func (o *object) awaitSelecting(key, value string) {
	o.t.Helper()
	must(o.t, sandbox.Await(func() error {
		rows := o.get("list_node_selector")
		list := o.berth.Get(fmt.Sprintf("/k8s/cluster/%s/workloads?ns=%s&references=%s=%s", o.Cluster, o.Namespace, key, value))
		if rows.At("rows.0.value") != value || list.At("rows.0.name") != o.Name {
			return fmt.Errorf("%s=%s is not in %s and %s", key, value, rows, list)
		}
		return nil
	}))
}
