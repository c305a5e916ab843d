package e2e

import (
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"
	"sync"
	"testing"

	"golang.org/x/sys/unix"

	"berth/test/harness"
	"berth/test/sandbox"
)

// memoryCap is on the address space that Berth may write to. Past it the process dies.
const memoryCap = 512 << 20

func (w *world) cappedBerth(t *testing.T) *harness.Berth {
	t.Helper()
	berth := w.startBerth(t, harness.Options{Env: []string{"GOMAXPROCS=2"}}) // each thread's stack counts
	if !harness.Race() {                                                     // the detector maps far more than it uses
		must(t, unix.Prlimit(berth.PID(), unix.RLIMIT_DATA, &unix.Rlimit{Cur: memoryCap, Max: memoryCap}, nil))
	}
	return berth
}

func TestEachLimitHoldsUnderAMemoryCap(t *testing.T) {
	t.Parallel()
	w := still(t)
	app := w.deployment(t, "")
	app.berth = w.cappedBerth(t)
	edits := func(count int) string {
		return `"edits": [` + many(count, `{"verb": "add", "section": "tolerations", "rule": {"key": "k#"}}`) + `]`
	}
	targets := func(count int) string {
		return `"targets": [` + many(count, `{"cluster": "gone", "group": "apps", "version": "v1", "kind": "Deployment", "ns": "a", "name": "n#"}`) + `]`
	}
	add, edit := app.Path("add_tolerations"), app.Path("edit_scheduling")
	for _, c := range []struct{ name, path, within, past string }{
		{"1 MiB", add, padded(`{"key": "a"}`, 1<<20), padded(`{"key": "b"}`, 1<<20+1)},
		{"200 edits", edit, "{" + edits(200) + "}", "{" + edits(201) + "}"},
		{"200 edits in a preview", app.Path("preview_scheduling"), "{" + edits(200) + "}", "{" + edits(201) + "}"},
		{"1 MiB of empty edits", edit, "{}", `{"edits": [` + many(340_000, "{}") + `]}`},
		{"8 MiB for bulk", "/k8s/bulk/plan", padded("{"+targets(1)+","+edits(1)+"}", 8<<20), padded("{}", 8<<20+1)},
		{"200 edits in bulk", "/k8s/bulk/plan", "{" + targets(1) + "," + edits(200) + "}", "{" + targets(1) + "," + edits(201) + "}"},
		{"5,000 targets", "/k8s/bulk/apply", `{"batch": "b",` + targets(5000) + "," + edits(1) + "}", `{"batch": "b",` + targets(5001) + "," + edits(1) + "}"},
		{"8 MiB of empty targets", "/k8s/bulk/undo", `{"batch": "b", "targets": []}`, `{"batch": "b", "targets": [` + many(2_700_000, "{}") + `]}`},
		{"8 MiB of empty edits", "/k8s/bulk/export", "{" + targets(1) + "," + edits(1) + "}", `{"edits": [` + many(2_700_000, "{}") + `]}`},
	} {
		if reply := app.berth.Do(http.MethodPost, c.path, c.within); reply.Code != http.StatusOK {
			t.Fatalf("%s: got %s\n%s", c.name, reply, app.berth.LogTail())
		}
		if reply := app.berth.Do(http.MethodPost, c.path, c.past); reply.Code != http.StatusRequestEntityTooLarge || reply.Reason != "TooLarge" {
			t.Fatalf("past %s: got %s\n%s", c.name, reply, app.berth.LogTail())
		}
	}
	harness.Same(t, len(app.tolerated()), "201")
	app.post("preview_scheduling?limit=10000", "{}").OK(t)
	if reply := app.post("preview_scheduling?limit=2000000000", "{}"); reply.Code/100 != 4 {
		t.Errorf("a limit past 10,000: got %s", reply)
	}
}

func TestABodyWithoutEndIsCutOff(t *testing.T) {
	t.Parallel()
	berth := still(t).cappedBerth(t)
	for _, path := range []string{"/auth/login", "/k8s/bulk/plan"} {
		request, err := berth.Request(t.Context(), http.MethodPost, path, "")
		must(t, err)
		request.Body, request.GetBody, request.ContentLength = io.NopCloser(spaces{}), nil, -1
		// The client may see the connection close before it sees the refusal.
		if reply, err := http.DefaultClient.Do(request); err == nil {
			must(t, reply.Body.Close())
		}
		awaitMetric(t, berth.Client, `berth_request_duration_seconds_count{code="413",route="`+path+`"}`, 1)
	}
}

func TestLargeBodiesAndObjectsFitUnderAMemoryCap(t *testing.T) {
	t.Parallel()
	w := still(t)
	berth := w.cappedBerth(t)
	wide, tall := w.deployment(t, ""), w.deployment(t, "tolerations: ["+many(5000, "{key: k#}")+"]")
	wide.berth, tall.berth = berth, berth

	manyValues := `{"key": "a", "operator": "In", "values": [` + many(100_000, `"v#"`) + `]}`
	berth.Do(http.MethodPost, wide.Path("add_node_affinity"), manyValues).OK(t)
	wide.post("preview_scheduling?quick=true", "{}").OK(t)
	wide.post("delete_node_affinity", "{key: a}").OK(t)
	wide.holds("spec.template.spec.affinity", "null")

	berth.Do(http.MethodPost, tall.Path("edit_scheduling"), `{"edits": [`+many(200, `{"verb": "delete", "section": "tolerations", "rule": {"key": "k#"}}`)+`]}`).OK(t)
	harness.Same(t, tall.get("list_tolerations").OK(t).At("count"), "4800")

	forked := w.deployment(t, "affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: ["+
		many(2000, "{matchExpressions: [{key: k#, operator: Exists}]}")+"]}}}")
	berth.Do(http.MethodPost, forked.Path("add_node_affinity"), manyValues).Refused(t, 413, "TooLarge", "each term")

	picky := w.deployment(t, "nodeSelector: {"+many(5000, "k#: v")+"}")
	must(t, w.cluster.AddNode(t.Context(), sandbox.Node{Name: unique("plain")}))
	must(t, sandbox.Await(func() error {
		if reply := berth.Post(picky.Path("preview_scheduling?quick=true"), "{}"); !strings.Contains(string(reply.Body), "4,980 more") {
			return fmt.Errorf("got %s", reply)
		}
		return nil
	}))

	for _, body := range []string{`{"key": ` + strings.Repeat("[", 500_000), `{"key": "` + strings.Repeat("k", 1<<20-20) + `"}`, `{"key": "a", "tolerationSeconds": ` + strings.Repeat("9", 1e6) + `}`} {
		if reply := berth.Do(http.MethodPost, tall.Path("add_tolerations"), body); reply.Code/100 != 4 || len(reply.Body) > 4096 {
			t.Errorf("%.30s got %d bytes: %.300s", body, len(reply.Body), reply)
		}
	}
}

func TestManyCostlyBodiesAtOnceFitUnderAMemoryCap(t *testing.T) {
	t.Parallel()
	berth := still(t).cappedBerth(t)
	target := `{"cluster": "gone", "group": "apps", "version": "v1", "kind": "Deployment", "ns": "a", "name": "n#", "warnings": [` + many(100, `{"code": "a"}`) + `]}`
	plan := func(targets int, values string) string {
		return `{"targets": [` + many(targets, target) + `], "edits": [{"verb": "add", "section": "node_affinity", "rule": {"key": "a", "operator": "In", "values": [` + values + `]}}]}`
	}
	for _, c := range []struct {
		name, body string
		alone      int
	}{
		{"7 MB of values", plan(1, many(1_750_000, `"a"`)), 413},
		{"1 MB of values", plan(1, many(250_000, `"a"`)), 200},
		{"1 MB of objects", plan(1, many(125_000, `{"a":0}`)), 400},
		{"7 MB of targets", plan(5000, `"a"`), 200},
	} {
		var senders sync.WaitGroup
		for range 12 {
			senders.Go(func() {
				// A sender may see the connection close before it sees a refusal.
				if reply := berth.Do(http.MethodPost, "/k8s/bulk/plan", c.body); !slices.Contains([]int{c.alone, 429, 0}, reply.Code) {
					t.Errorf("%s: got %s", c.name, reply)
				}
			})
		}
		senders.Wait()
		awaitCode(t, c.alone, func() *harness.Response { return berth.Do(http.MethodPost, "/k8s/bulk/plan", c.body) })
	}
}
