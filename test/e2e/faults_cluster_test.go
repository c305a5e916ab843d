package e2e

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"

	"berth/test/harness"
	"berth/test/sandbox"
)

func TestAnExpiredWatchMissesNothing(t *testing.T) {
	t.Parallel()
	w := still(t)
	namespace := w.namespace(t)
	app, doomed := w.workload(t, "Deployment", namespace, "", ""), w.workload(t, "Deployment", namespace, "", "")
	var expire atomic.Bool
	held, release := make(chan struct{}), make(chan struct{})
	berth, proxy := w.berthBehind(t, func(_ http.ResponseWriter, request *http.Request) bool {
		if query := request.URL.Query(); query.Has("watch") && strings.HasSuffix(request.URL.Path, "/deployments") && expire.Swap(false) {
			close(held)
			<-release
			query.Set("resourceVersion", "1") // long gone, so the API server itself says 410
			request.URL.RawQuery = query.Encode()
		}
		return false
	})
	app.berth, doomed.berth = berth, berth
	awaitListed(t, berth.Client, "sandbox", namespace, 2)
	awaitWatching(t, berth)

	expire.Store(true)
	proxy.CloseClientConnections()
	<-held
	app.patch("{spec: {template: {spec: {nodeSelector: {missed: once}}}}}")
	doomed.remove()
	harness.Same(t, app.get("list_node_selector").OK(t).At("rows.0.value"), "once")
	close(release)

	awaitListed(t, berth.Client, "sandbox", namespace, 1)
	awaitWatching(t, berth)
	app.awaitSelecting("missed", "once")
	doomed.get("get_scheduling").Refused(t, 404, "NotFound")
}

func TestAThrottledRequestIsRetriedOrRefusedUnwritten(t *testing.T) {
	t.Parallel()
	w := still(t)
	app := w.deployment(t, "")
	var refusals atomic.Int64
	app.berth, _ = w.berthBehind(t, func(out http.ResponseWriter, request *http.Request) bool {
		throttled := request.URL.Query().Has("watch") || request.Method == http.MethodPatch && refusals.Add(-1) >= 0
		if throttled {
			http.Error(out, "Too many requests, please try again later.", http.StatusTooManyRequests)
		}
		return throttled
	})
	refusals.Store(2)
	app.post("add_tolerations", "{key: patient}").OK(t)
	refusals.Store(1000)
	app.post("add_tolerations", "{key: refused}").Refused(t, 429, "TooManyRequests")
	harness.Same(t, app.tolerated(), "[patient]")

	app.patch("{spec: {template: {spec: {nodeSelector: {watched: never}}}}}")
	harness.Same(t, app.get("list_node_selector").OK(t).At("rows.0.value"), "never")
}

func TestAWriteWhoseAnswerIsLostCannotApplyTwice(t *testing.T) {
	t.Parallel()
	w := still(t)
	app := w.deployment(t, "tolerations: [{key: twin}, {key: twin}]")
	var proxy *httptest.Server
	var lose atomic.Bool
	app.berth, proxy = w.berthBehind(t, func(_ http.ResponseWriter, request *http.Request) bool {
		if isStoringPatch(request) && lose.Swap(false) {
			proxy.Config.Handler.ServeHTTP(httptest.NewRecorder(), request)
			panic(http.ErrAbortHandler)
		}
		return false
	})
	listed := app.get("list_tolerations").OK(t)
	send := func() *harness.Response {
		return app.post(fmt.Sprint("delete_tolerations?basis=", listed.At("basis")), map[string]any{"id": listed.At("rows.0.id")})
	}
	lose.Store(true)
	send().Refused(t, 503, "ClusterUnavailable", "may have been stored")
	send().Refused(t, 409, "Conflict")
	harness.Same(t, app.tolerated(), "[twin]")
	awaitLog(t, app.berth, `"outcome":"unknown"`)
}

func TestACRDThatIsDeletedAndMadeAgain(t *testing.T) {
	t.Parallel()
	w := still(t)
	group, namespace := unique("brief")+".example.com", w.namespace(t)
	berth := w.startBerth(t, harness.Options{Config: "kinds: [{group: " + group + ", kind: Widget, templates: [{path: spec.template.spec}]}]"})
	define := func(plural, podSpec string) *object {
		must(t, w.cluster.InstallCRD(t.Context(), sandbox.CRD{Group: group, Version: "v1", Kind: "Widget", Plural: plural}))
		widget := w.create(t, fmt.Sprintf("{apiVersion: %s/v1, kind: Widget, metadata: {name: one, namespace: %s}, spec: {template: %s}}", group, namespace, podTemplate("a", podSpec)))
		widget.berth = berth
		return widget
	}
	for life, plural := range []string{"widgets", "widgets", "gadgets"} {
		widget := define(plural, fmt.Sprintf("nodeSelector: {life: l%d}", life))
		if plural != "widgets" { // the old plural may be tried once more
			widget.get("get_scheduling")
		}
		harness.Same(t, widget.get("list_node_selector").OK(t).At("rows.0.value"), fmt.Sprint("l", life))
		harness.Same(t, widget.get("list_history").OK(t).At("count"), "0")
		widget.post("add_tolerations", "{key: gpu}").OK(t)
		widget.awaitSelecting("life", fmt.Sprint("l", life))

		_, err := w.cluster.Kubectl(t.Context(), "delete", "crd", plural+"."+group)
		must(t, err)
		awaitListed(t, berth.Client, "sandbox", namespace, 0)
		if life == 0 { // in the next life, Berth hears nothing of the gap from a request
			must(t, sandbox.Await(func() error {
				if reply := widget.get("get_scheduling"); reply.Reason != "KindNotFound" {
					return fmt.Errorf("got %s", reply)
				}
				return nil
			}))
		}
	}
}
