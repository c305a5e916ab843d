package e2e

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"net/http"
	"path"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"berth/test/harness"
)

// A requestLog records what a Berth asks of the API server for its callers, and can hold requests until
// several are in flight together. That shows, with no clock, that they are not made one after another.
type requestLog struct {
	mu      sync.Mutex
	seen    []string
	holds   func(what string, body []byte) bool
	missing int
	met     chan struct{}
	inTurn  bool
}

func (l *requestLog) intercept(_ http.ResponseWriter, request *http.Request) bool {
	what := request.Method + " " + path.Base(request.URL.Path)
	discovery := strings.Count(request.URL.Path, "/") <= 3 && !strings.HasPrefix(request.URL.Path, "/api/v1/")
	if request.URL.Query().Has("watch") || discovery {
		return false
	}
	body, _ := io.ReadAll(request.Body)
	request.Body = io.NopCloser(bytes.NewReader(body))
	l.mu.Lock()
	// Who the caller is and what they may do is renewed in the background.
	if !strings.HasSuffix(what, "reviews") {
		l.seen = append(l.seen, what)
	}
	held, met := l.missing > 0 && l.holds(what, body), l.met
	if held {
		if l.missing--; l.missing == 0 {
			close(met)
		}
	}
	l.mu.Unlock()
	if held {
		l.await(request.Context(), met)
	}
	return false
}

func (l *requestLog) await(ctx context.Context, met chan struct{}) {
	ctx, cancel := context.WithTimeout(ctx, 5*time.Second)
	defer cancel()
	select {
	case <-met:
	case <-ctx.Done():
		l.mu.Lock()
		defer l.mu.Unlock()
		l.missing, l.inTurn = 0, true
	}
}

// during gives the requests that some work makes, sorted. So many of those that holds picks must be in flight together.
func (l *requestLog) during(t *testing.T, together int, holds func(what string, body []byte) bool, work func()) []string {
	t.Helper()
	l.mu.Lock()
	l.seen, l.holds, l.missing, l.met, l.inTurn = []string{}, holds, together, make(chan struct{}), false
	l.mu.Unlock()
	work()
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.inTurn || l.missing > 0 {
		t.Errorf("%d requests were not in flight together; Berth made %v", together, l.seen)
	}
	slices.Sort(l.seen)
	return slices.Clone(l.seen)
}

func TestAQuickPreviewAsksNothingAndAFullOneAsksTwiceInTurn(t *testing.T) {
	f := newFleet(t)
	f.nodes("a")
	first, app := f.running(1, "Deployment", "first", "replicas: 1", ""), f.running(1, "Deployment", "shop", "replicas: 1", "")
	var log requestLog
	app.berth, _ = f.berthBehind(t, log.intercept)
	first.berth = app.berth
	app.berth.Get("/k8s/cluster/sandbox/workloads").OK(t)
	f.fits(first, restart, "a")

	harness.Same(t, log.during(t, 0, nil, func() {
		for _, edits := range []string{"", restart} {
			harness.Same(t, f.short(app.preview("?quick=true", edits).After.Nodes), "[a]")
		}
	}), "[]")
	isDryRun := func(what string, _ []byte) bool { return what == "PATCH shop" || what == "POST pods" }
	harness.Same(t, log.during(t, 2, isDryRun, func() { app.preview("", restart) }), "[GET shop, PATCH shop, POST pods]")
}

func TestAPlanAsksOnlyForItsDryRunsAndForManyAtOnce(t *testing.T) {
	t.Parallel()
	w := still(t)
	var namespaces []string
	for range 32 {
		namespaces = append(namespaces, w.namespace(t))
		w.apps(t, namespaces[len(namespaces)-1], "replicas: 1")
	}
	var log requestLog
	berth, _ := w.berthBehind(t, log.intercept)
	plan := func(namespaces ...string) *harness.Response {
		return berth.Post("/k8s/bulk/plan", fmt.Sprintf("{clusters: [sandbox], ns: %q, edits: [%s]}", strings.Join(namespaces, ","), restart)).OK(t)
	}
	plan(namespaces[0])

	isPatch := func(what string, _ []byte) bool { return strings.HasPrefix(what, "PATCH") }
	seen := log.during(t, len(namespaces), isPatch, func() { harness.Same(t, plan(namespaces...).At("count"), "32") })
	harness.Same(t, []any{len(seen), slices.Compact(seen)}, "[32, [PATCH app-000]]")
}

func TestATaintPreviewAsksAboutAllNamespacesAtOnce(t *testing.T) {
	f := newFleet(t)
	node, user := f.node("a", ""), unique("operator")
	const teams = 3
	for range teams {
		team := &fleet{f.world, t, f.namespace(t)}
		team.running(1, "Deployment", "shop", "replicas: 1", "nodeSelector: {fleet: "+f.ns+"}")
	}
	f.bindRules(t, "", "User", user, listNodes)
	var log requestLog
	node.berth, _ = f.berthBehind(t, log.intercept)
	drain := adding("taints", "key: drain, effect: NoExecute")
	becomes(t, func() int { return node.preview("?quick=true", drain).EvictedCount }, teams)

	node = node.granted(user)
	aboutPodsOfATeam := func(what string, body []byte) bool {
		return what == "POST selfsubjectaccessreviews" && bytes.Contains(body, []byte("pods")) && bytes.Contains(body, []byte("test-"))
	}
	log.during(t, teams, aboutPodsOfATeam, func() {
		previewed := node.preview("?quick=true", drain)
		harness.Same(t, []int{previewed.EvictedCount, len(previewed.Evicted)}, "[3, 0]")
	})
}

func TestPreviewsThatMustListPodsShareOneList(t *testing.T) {
	f := newFleet(t)
	f.nodes("a")
	const previews = 4
	var apps []*object
	for i := range previews {
		apps = append(apps, f.app("Deployment", fmt.Sprint("shop", i), "replicas: 0", ""))
	}
	var log requestLog
	berth, _ := f.berthBehind(t, func(out http.ResponseWriter, request *http.Request) bool {
		if request.URL.Path == "/api/v1/pods" && request.Header.Get("Impersonate-User") == "" {
			out.WriteHeader(http.StatusForbidden)
			return true
		}
		return log.intercept(out, request)
	})
	berth.Client = berth.As(unique("admin"), "system:masters")
	for _, app := range apps {
		app.berth = berth
	}
	berth.Get("/k8s/cluster/sandbox/workloads").OK(t)
	berth.Get("/k8s/cluster/sandbox/nodes").OK(t)

	// A preview sends its dry run just before it asks for the pods, so the list is held until all have.
	held := func(what string, _ []byte) bool { return what == "GET pods" || strings.HasPrefix(what, "PATCH") }
	seen := log.during(t, previews+1, held, func() {
		var all sync.WaitGroup
		for _, app := range apps {
			all.Go(func() { harness.Same(t, app.post("preview_scheduling", "{edits: ["+restart+"]}").At("after.fit"), "1") })
		}
		all.Wait()
	})
	harness.Same(t, slices.DeleteFunc(seen, func(what string) bool { return what != "GET pods" }), "[GET pods]")
}
