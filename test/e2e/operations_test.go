package e2e

import (
	"fmt"
	"io"
	"net"
	"net/http"
	"strings"
	"syscall"
	"testing"

	"berth/test/harness"
)

func TestMetricsCountRequestsAndNameNothing(t *testing.T) {
	t.Parallel()
	w := still(t)
	berth, namespace, user := w.startBerth(t, harness.Options{}), w.namespace(t), unique("hidden")
	app := w.workload(t, "Deployment", namespace, "", "")
	app.berth = berth
	app.post("add_tolerations", "{key: hidden}").OK(t)
	app.get("hidden_action").Refused(t, 404, "NotFound")
	berth.As(user).Post(app.Path("add_tolerations"), "{key: more}").Refused(t, 403, "Forbidden")
	berth.Do("HIDDEN", "/k8s/hidden", "")
	berth.Get("/k8s/cluster/hidden/workloads").Refused(t, 404, "ClusterNotFound")

	stranger := &harness.Client{URL: berth.URL}
	for _, series := range []string{
		`berth_request_duration_seconds_count{code="200",route="add_tolerations"}`,
		`berth_request_duration_seconds_count{code="404",route="/k8s/cluster/:cluster/workloads"}`,
		`berth_writes_total{outcome="changed"}`, `berth_writes_total{outcome="refused"}`, `berth_requests_in_flight`,
	} {
		awaitMetric(t, stranger, series, 1)
	}
	awaitWatching(t, berth)
	page := strings.ToLower(string(stranger.Get("/metrics").Body))
	for _, name := range []string{"hidden", "sandbox", namespace, app.Name} {
		if strings.Contains(page, name) {
			t.Errorf("the metrics name %q:\n%s", name, page)
		}
	}
}

// holdingWrites starts a Berth whose writes announce themselves, then wait to be released.
func (w *world) holdingWrites(t *testing.T, config string) (berth *harness.Berth, arrived, release chan struct{}) {
	t.Helper()
	arrived, release = make(chan struct{}, 1), make(chan struct{})
	kubeconfig, _ := w.proxied(t, func(_ http.ResponseWriter, request *http.Request) bool {
		if isStoringPatch(request) {
			arrived <- struct{}{}
			select {
			case <-release:
			case <-t.Context().Done():
			}
		}
		return false
	})
	return w.startBerth(t, harness.Options{Kubeconfigs: []string{kubeconfig}, Config: config}), arrived, release
}

func TestAStopEndsStreamsAndLetsAWriteFinish(t *testing.T) {
	t.Parallel()
	w := still(t)
	app, answer := w.deployment(t, ""), make(chan *harness.Response, 1)
	berth, arrived, release := w.holdingWrites(t, "")
	stream := follow(t, berth.Client, "")
	go func() { answer <- berth.Post(app.Path("add_tolerations"), "{key: late}") }()
	<-arrived

	must(t, berth.Signal(syscall.SIGTERM))
	if stream("event: error") {
		t.Error("the stream ends with an error")
	}
	close(release)
	(<-answer).OK(t)
	<-berth.Exited()
	app.holds("spec.template.spec.tolerations", "[{key: late}]")
	logHoldsNone(t, berth, "Error:")
}

func TestDuringTheShutdownDelayBerthIsUnreadyAndServes(t *testing.T) {
	t.Parallel()
	w := still(t)
	app, berth := w.deployment(t, ""), w.startBerth(t, harness.Options{Config: "shutdownDelay: 1h"})
	berth.Get("/readyz").OK(t)
	must(t, berth.Signal(syscall.SIGTERM))
	awaitLog(t, berth, "stopping")
	harness.Same(t, []int{berth.Get("/readyz").Code, berth.Get("/healthz").Code}, "[503, 200]")
	berth.Post(app.Path("add_tolerations"), "{key: late}").OK(t)

	must(t, berth.Signal(syscall.SIGTERM))
	<-berth.Exited()
}

func TestTheTimeLimitEndsSlowRequestsAndSparesStreams(t *testing.T) {
	t.Parallel()
	w := still(t)
	namespace := w.namespace(t)
	app := w.deployment(t, "")
	kubeconfig, _ := w.proxied(t, func(_ http.ResponseWriter, request *http.Request) bool {
		if request.Method == http.MethodPatch {
			_, _ = io.Copy(io.Discard, request.Body) // only then does the server notice that its client has left
			<-request.Context().Done()
		}
		return request.Method == http.MethodPatch
	})
	berth := w.startBerth(t, harness.Options{Kubeconfigs: []string{kubeconfig}, Config: "requestTimeout: 2s"})
	stream := follow(t, berth.Client, "?ns="+namespace)

	conn, err := net.Dial("tcp", strings.TrimPrefix(berth.URL, "http://"))
	must(t, err)
	defer func() { _ = conn.Close() }()
	_, err = fmt.Fprintf(conn, "POST %s HTTP/1.1\r\nHost: berth\r\nAuthorization: Bearer %s\r\nContent-Length: 100\r\n\r\n{", app.Path("add_tolerations"), berth.Bearer)
	must(t, err)
	berth.Post(app.Path("add_tolerations?dryRun=true"), "{key: slow}").Refused(t, 503, "ClusterUnavailable", "in time")
	if reply, err := io.ReadAll(conn); err != nil || !strings.Contains(string(reply), "did not arrive in time") {
		t.Errorf("half a body got %q, %v", reply, err)
	}
	if !stream(w.workload(t, "Deployment", namespace, "", "").Name) {
		t.Error("the stream has ended")
	}
}
