package e2e

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"strings"
	"testing"

	"berth/test/harness"
	"berth/test/sandbox"
)

// many joins count copies of a JSON value, with # standing for each one's number.
func many(count int, value string) string {
	values := make([]string, count)
	for i := range values {
		values[i] = strings.ReplaceAll(value, "#", fmt.Sprint(i))
	}
	return strings.Join(values, ",")
}

// padded brings a JSON object to exactly that many bytes.
func padded(body string, size int) string { return body + strings.Repeat(" ", size-len(body)) }

type spaces struct{}

func (spaces) Read(into []byte) (int, error) { return copy(into, strings.Repeat(" ", len(into))), nil }

func toldToRetry(t *testing.T, reply *harness.Response, mention string) {
	t.Helper()
	if reply.Refused(t, 429, "TooManyRequests", mention); reply.Header.Get("Retry-After") == "" {
		t.Errorf("no Retry-After in %s", reply)
	}
}

func awaitCode(t *testing.T, code int, call func() *harness.Response) (reply *harness.Response) {
	t.Helper()
	must(t, sandbox.Await(func() error {
		if reply = call(); reply.Code != code {
			return fmt.Errorf("got %s", reply)
		}
		return nil
	}))
	return reply
}

// stall announces the largest body, sends a part of it, and waits until ctx ends.
func stall(ctx context.Context, t *testing.T, client *harness.Client, sent int64) {
	t.Helper()
	request, err := client.Request(ctx, http.MethodPost, "/k8s/bulk/plan", "")
	must(t, err)
	body, writer := io.Pipe()
	context.AfterFunc(ctx, func() { _ = writer.Close() })
	request.Body, request.GetBody, request.ContentLength = body, nil, 8<<20
	go func() {
		if reply, err := http.DefaultClient.Do(request); err == nil {
			_ = reply.Body.Close()
		}
	}()
	_, _ = io.CopyN(writer, spaces{}, sent) // Berth may refuse it part way
}

func TestBodiesInFlightAreCappedForOneUserAndForAll(t *testing.T) {
	t.Parallel()
	w := still(t)
	berth, app := w.startBerth(t, harness.Options{Config: "requestTimeout: 5m"}), w.deployment(t, "")
	ctx, hangUp := context.WithCancel(t.Context())
	defer hangUp()
	// The probe is refused either way: as invalid if there was room to read it.
	probe := func(client *harness.Client) func() *harness.Response {
		return func() *harness.Response { return client.Do(http.MethodPost, "/k8s/bulk/plan", padded("{}", 2<<20)) }
	}
	// A probe can take the room that a stalled body was about to get, so more are sent until there is none.
	fill := func(user *harness.Client) {
		for range 3 {
			stall(ctx, t, user, 8<<20-1)
		}
		toldToRetry(t, awaitCode(t, 429, func() *harness.Response {
			stall(ctx, t, user, 1<<20)
			return probe(user)()
		}), "large requests")
	}
	first := berth.As("first")
	for range 20 {
		stall(ctx, t, first, 100)
	}
	probe(first)().Refused(t, 422, "Invalid")
	fill(first)
	probe(berth.Client)().Refused(t, 422, "Invalid")
	for range 3 {
		fill(berth.As(unique("user")))
	}
	// What four users leave is far less than a share.
	toldToRetry(t, awaitCode(t, 429, func() *harness.Response {
		return berth.Do(http.MethodPost, "/k8s/bulk/plan", padded("{}", 8<<20))
	}), "large requests")
	berth.Post(app.Path("add_tolerations"), "{key: small}").OK(t)
	hangUp()
	awaitCode(t, 422, probe(first))
}

func TestStreamsAreCappedForEachUser(t *testing.T) {
	t.Parallel()
	w := still(t)
	berth, namespace, other := w.startBerth(t, harness.Options{}), w.namespace(t), unique("user")
	w.letEdit(t, namespace, "User", other)
	events := "/k8s/cluster/sandbox/events?ns=" + namespace
	open := func(client *harness.Client) *http.Response {
		request, err := client.Request(t.Context(), http.MethodGet, events, "")
		must(t, err)
		reply, err := http.DefaultClient.Do(request)
		must(t, err)
		t.Cleanup(func() { _ = reply.Body.Close() })
		return reply
	}
	var last io.Closer
	for range 128 {
		reply := open(berth.Client) //nolint:bodyclose // open does
		harness.Same(t, reply.StatusCode, "200")
		last = reply.Body
	}
	toldToRetry(t, berth.Get(events), "streams")
	follower := &harness.Client{URL: berth.URL, Bearer: berth.Bearer, Header: http.Header{"Accept": {"text/event-stream"}}}
	toldToRetry(t, follower.Get("/k8s/bulk/batches/any"), "streams")
	berth.Get("/k8s/bulk/batches/any").Refused(t, 404, "NotFound")
	harness.Same(t, open(berth.As(other)).StatusCode, "200") //nolint:bodyclose // open does
	must(t, last.Close())
	awaitCode(t, 404, func() *harness.Response { return follower.Get("/k8s/bulk/batches/any") })
}

func TestRunningJobsAreCappedForEachUser(t *testing.T) {
	t.Parallel()
	w := still(t)
	berth, namespace, user := w.startBerth(t, harness.Options{}), w.namespace(t), unique("user")
	w.letEdit(t, namespace, "User", user)
	plan := func(client *harness.Client) *batch {
		return planBatch(t, client, targetsOf(w.workload(t, "Deployment", namespace, "", "")), tolerateSpot)
	}
	var running *batch
	for range 16 {
		running = plan(berth.Client)
		harness.Same(t, running.detach("wave: 1").OK(t).At("state"), "running")
	}
	refused := plan(berth.Client)
	toldToRetry(t, refused.detach("wave: 1"), "jobs")
	berth.Get(refused.path()).Refused(t, 404, "NotFound")
	plan(berth.As(user)).detach("wave: 1").OK(t)
	berth.Post(running.path()+"/cancel", "{}").OK(t)
	awaitCode(t, 200, func() *harness.Response { return refused.detach("wave: 1") })
}

func TestLongTextIsTruncatedInRepliesAndInTheLog(t *testing.T) {
	t.Parallel()
	w := still(t)
	berth, app := w.startBerth(t, harness.Options{}), w.deployment(t, "")
	edit := func(fields string) string {
		return `"edits": [{"verb": "delete", "section": "tolerations", ` + fields + `}]`
	}
	target := `{"cluster": "sandbox", "group": "apps", "version": "v1", "kind": "Deployment", "ns": "default", "name": "a"}`
	some, targets := edit(`"rule": {"key": "a"}`), `"targets": [`+target+`]`
	for _, c := range [][2]string{
		{app.Path("add_tolerations"), `{"key": "a", "operator": "LONG"}`},
		{app.Path("add_tolerations"), `{"key": "a", "tolerationSeconds": "LONG"}`},
		{app.Path("add_tolerations"), `{"LONG": 1}`},
		{app.Path("add_tolerations?template=LONG"), `{"key": "a"}`},
		{app.Path("add_tolerations?LONG=1"), `{"key": "a"}`},
		{app.Path("delete_tolerations"), `{"key": "LONG"}`},
		{app.Path("update_tolerations"), `{"id": "LONG"}`},
		{app.Path("add_rollout"), `{"key": "LONG", "value": 1}`},
		{app.Path("add_rollout"), `{"key": "maxSurge", "value": "LONG"}`},
		{app.Path("add_pod_settings"), `{"key": "schedulerName", "value": "LONG"}`},
		{app.Path("add_pod_affinity"), `{"topologyKey": "a", "labelSelector": {"matchLabels": {"LONG": "a"}}}`},
		{app.Path("add_pod_affinity"), `{"topologyKey": "a", "labelSelector": {"matchExpressions": [` + many(10_000, `{"key": "k#", "operator": "no"}`) + `]}}`},
		{app.Path("edit_scheduling"), `{"edits": [{"verb": "LONG"}]}`},
		{app.Path("edit_scheduling"), `{"LONG": 1}`},
		{app.Path("preview_scheduling"), `{"edits": [{"verb": "add", "section": "LONG"}]}`},
		{app.Path("draft_scheduling"), `{"choices": {"a": "LONG"}}`},
		{app.Path("undo_scheduling"), `{"id": "LONG"}`},
		{strings.Replace(app.Path("add_tolerations"), "sandbox", "LONG", 1), `{"key": "a"}`},
		{strings.Replace(app.Path("add_tolerations"), app.Name, "LONG", 1), `{"key": "a"}`},
		{"/k8s/cluster/sandbox/karmada/members/LONG/rename", `{"to": "a"}`},
		{"/k8s/cluster/sandbox/karmada/members/a/rename", `{"to": "LONG"}`},
		{"/k8s/presets/LONG/expand", `{}`},
		{"/k8s/bulk/plan", `{"clusters": ["LONG"], ` + some + `}`},
		{"/k8s/bulk/plan", `{"clusters": ["sandbox"], "selector": "LONG", ` + some + `}`},
		{"/k8s/bulk/export", `{"format": "LONG", ` + targets + `, ` + some + `}`},
		{"/k8s/bulk/apply", `{"batch": "b", ` + strings.Replace(targets, `"a"`, `"LONG"`, 1) + `, ` + some + `}`},
		{"/k8s/bulk/apply", `{"batch": "b", ` + strings.Replace(targets, `"a"`, `"a", "basis": "LONG"`, 1) + `, ` + some + `}`},
		{"/k8s/bulk/apply", `{"batch": "b", ` + targets + `, ` + edit(`"rule": {"key": "LONG"}`) + `}`},
		{"/k8s/bulk/apply", `{"batch": "b", ` + targets + `, ` + edit(`"template": "LONG", "rule": {"key": "a"}`) + `}`},
		{"/auth/login", `{"username": "LONG", "password": "a"}`},
	} {
		logged := len(berth.Log())
		path, body := strings.ReplaceAll(c[0], "LONG", strings.Repeat("x", 100_000)), strings.ReplaceAll(c[1], "LONG", strings.Repeat("x", 900_000))
		reply := berth.Do(http.MethodPost, path, body)
		if logged = len(berth.Log()) - logged; reply.Code < 400 || reply.Code == 500 || len(reply.Body) > 8<<10 || logged > 8<<10 {
			t.Errorf("%s %.100s: %d, with %d bytes in the reply and %d in the log: %.200s", c[0], c[1], reply.Code, len(reply.Body), logged, reply.Body)
		}
	}
	harness.Same(t, berth.Get("/k8s/bulk/batches").OK(t).At("count"), "0")
}
