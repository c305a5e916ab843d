package e2e

import (
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"k8s.io/client-go/rest"

	"berth/test/harness"
	"berth/test/sandbox"
)

// berthBehind starts a Berth whose context "sandbox" reaches the cluster through a proxy, and "direct" without one.
// The proxy passes on each request that intercept does not answer itself.
func (w *world) berthBehind(t *testing.T, intercept func(http.ResponseWriter, *http.Request) bool) (*harness.Berth, *httptest.Server) {
	t.Helper()
	address, err := url.Parse(w.cluster.Config.Host)
	must(t, err)
	relay := httputil.NewSingleHostReverseProxy(address)
	relay.Transport, err = rest.TransportFor(w.cluster.Config)
	must(t, err)
	relay.ErrorHandler = func(out http.ResponseWriter, _ *http.Request, _ error) { out.WriteHeader(http.StatusBadGateway) }
	proxy := httptest.NewServer(http.HandlerFunc(func(out http.ResponseWriter, request *http.Request) {
		if !intercept(out, request) {
			relay.ServeHTTP(out, request)
		}
	}))
	t.Cleanup(proxy.Close)
	kubeconfig := t.TempDir() + "/kubeconfig"
	must(t, sandbox.WriteKubeconfig(kubeconfig, map[string]*rest.Config{"sandbox": {Host: proxy.URL}, "direct": w.cluster.Config}))
	return w.startBerth(t, harness.Options{Kubeconfigs: []string{kubeconfig}}), proxy
}

func isStoringPatch(request *http.Request) bool {
	return request.Method == http.MethodPatch && !request.URL.Query().Has("dryRun")
}

func TestADeadClusterDoesNotStopTheOthers(t *testing.T) {
	t.Parallel()
	w := still(t)
	namespace := w.namespace(t)
	apps := w.apps(t, namespace, "paused: true", "paused: true", "paused: true")
	berth, proxy := w.berthBehind(t, func(http.ResponseWriter, *http.Request) bool { return false })
	apps[2].Cluster = "direct"
	plan := planBatch(t, berth.Client, "targets: ["+apps[0].target()+", "+apps[1].target()+", "+apps[2].target()+"]", tolerateSpot)
	must(t, proxy.Listener.Close())
	proxy.CloseClientConnections()

	report := plan.apply("wave: 1").OK(t)
	harness.Same(t, []any{column(report, "outcome"), report.At("rows.1.reason")}, "[[refused, refused, changed], ClusterUnavailable]")
	awaitListed(t, berth.Client, "direct", namespace, 3)
	again := planBatch(t, berth.Client, "clusters: [sandbox, direct], ns: "+namespace, tolerateSpot)
	harness.Same(t, []any{column(again.Response, "cluster"), again.At("gaps.0.cluster"), again.At("gaps.0.reason")}, "[[direct, direct, direct], sandbox, ClusterUnavailable]")
}

func TestABulkJobOutlastsThrottlingAndHonoursRetryAfter(t *testing.T) {
	t.Parallel()
	w := still(t)
	namespace := w.namespace(t)
	apps := w.apps(t, namespace, "", "", "")
	// This is longer than one request may take, so the job itself has to wait.
	const pause = 9 * time.Second
	var mu sync.Mutex
	refusedAt := map[string]time.Time{}
	berth, _ := w.berthBehind(t, func(out http.ResponseWriter, request *http.Request) bool {
		if !isStoringPatch(request) {
			return false
		}
		mu.Lock()
		defer mu.Unlock()
		if at, refused := refusedAt[request.URL.Path]; refused {
			if time.Since(at) < pause {
				t.Errorf("%s came again after %s", request.URL.Path, time.Since(at))
			}
			return false
		}
		if len(refusedAt) == 2 {
			return false
		}
		refusedAt[request.URL.Path] = time.Now()
		out.Header().Set("Retry-After", "9")
		http.Error(out, "Too many requests", http.StatusTooManyRequests)
		return true
	})
	harness.Same(t, column(planAll(t, berth.Client, namespace, 3, tolerateSpot).apply("wave: 0").OK(t), "outcome"), "[changed, changed, changed]")
	harness.Same(t, generations(apps), "[2, 2, 2]")
}

func TestKillingBerthAmidItsWritesChangesNothingTwice(t *testing.T) {
	t.Parallel()
	w := still(t)
	namespace := w.namespace(t)
	apps := w.apps(t, namespace, make([]string, 60)...)
	var patches atomic.Int32
	halfWay := make(chan struct{})
	berth, _ := w.berthBehind(t, func(out http.ResponseWriter, request *http.Request) bool {
		if !isStoringPatch(request) {
			return false
		}
		count := patches.Add(1)
		if count == 31 {
			close(halfWay)
		}
		if count > 30 {
			out.WriteHeader(http.StatusBadGateway)
		}
		return count > 30
	})
	plan := planAll(t, berth.Client, namespace, len(apps), tolerateSpot)
	plan.start("wave: 0")
	<-halfWay
	berth.Kill()

	plan.client = w.berth.Client
	outcomes := column(plan.apply("wave: 0").OK(t), "outcome")
	slices.SortFunc(outcomes, func(a, b any) int { return strings.Compare(a.(string), b.(string)) })
	harness.Same(t, slices.Compact(outcomes), "[changed, unchanged]")
	harness.Same(t, slices.Compact(generations(apps)), "[2]")
}
