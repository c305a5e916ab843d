package e2e

import (
	"io"
	"net/http"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/rest"

	"berth/test/harness"
	"berth/test/sandbox"
)

func TestADeadClusterDoesNotStopTheOthers(t *testing.T) {
	t.Parallel()
	w := still(t)
	namespace := w.namespace(t)
	apps := w.apps(t, namespace, "paused: true", "paused: true", "paused: true")
	berth, proxy := w.berthBehind(t, func(http.ResponseWriter, *http.Request) bool { return false })
	apps[2].Cluster = "direct"
	plan := planBatch(t, berth.Client, targetsOf(apps...), tolerateSpot)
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
	harness.Same(t, slices.Compact(column(plan.apply("wave: 0").OK(t), "outcome")), "[changed]")
	harness.Same(t, slices.Compact(generations(apps)), "[2]")
}

func TestAClusterThatDiesAmidARolloutIsNoStall(t *testing.T) {
	t.Parallel()
	w := still(t)
	apps := w.apps(t, w.namespace(t), "", "", "paused: true")
	var dead atomic.Bool
	berth, _ := w.berthBehind(t, func(out http.ResponseWriter, request *http.Request) bool {
		if dead.Load() {
			out.WriteHeader(http.StatusBadGateway)
			return true
		}
		if isStoringPatch(request) {
			dead.Store(true) // its watches stay open, as those of a cluster that hangs do
		}
		return false
	})
	apps[2].Cluster = "direct"
	report := planBatch(t, berth.Client, targetsOf(apps...), tolerateSpot).apply("wave: 1, waveTimeout: 200ms").OK(t)
	harness.Same(t, []any{column(report, "outcome"), report.At("rows.0.state"), report.At("stopped")}, "[[changed, refused, changed], notAwaited, null]")
}

func TestAWriteWhoseAnswerIsLostIsFoundAndWaitedFor(t *testing.T) {
	t.Parallel()
	w := still(t)
	apps := w.apps(t, w.namespace(t), "", "")
	var lost atomic.Bool
	berth, _ := w.berthBehind(t, func(out http.ResponseWriter, request *http.Request) bool {
		if !isStoringPatch(request) || lost.Swap(true) {
			return false
		}
		body, _ := io.ReadAll(request.Body)
		if _, err := apps[0].direct.Patch(request.Context(), apps[0].Name, types.StrategicMergePatchType, body, metav1.PatchOptions{}); err != nil {
			t.Error(err)
		}
		out.WriteHeader(http.StatusGatewayTimeout)
		return true
	})
	report := planBatch(t, berth.Client, targetsOf(apps...), tolerateSpot).apply("wave: 1, waveTimeout: 100ms").OK(t)
	harness.Same(t, []any{report.At("rows.0.outcome"), report.At("rows.0.state"), generations(apps)}, "[changed, stalled, [2, 1]]")
}

func TestWhereNobodyMayListBudgetsANamespaceGoesOneToAWave(t *testing.T) {
	t.Parallel()
	w := still(t)
	namespace, user, kubeconfig := w.namespace(t), unique("editor"), t.TempDir()+"/kubeconfig"
	apps := w.apps(t, namespace, "", "")
	w.letEdit(t, namespace, "User", user)
	must(t, sandbox.WriteKubeconfig(kubeconfig, map[string]*rest.Config{"sandbox": w.cluster.User(user)}))
	berth := w.startBerth(t, harness.Options{Kubeconfigs: []string{kubeconfig}})
	report := planAll(t, berth.Client, namespace, len(apps), tolerateSpot).apply("waveTimeout: 100ms").OK(t)
	harness.Same(t, []any{column(report, "outcome"), report.At("rows.0.warnings.0.code")}, "[[changed, notStarted], BudgetsUnknown]")
}
