package k8s

import (
	"fmt"
	"net/http"
	"sync/atomic"
	"testing"

	appsv1 "k8s.io/api/apps/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"berth/internal/problem"
	"berth/test/sandbox"
)

func isStreamedList(req *http.Request) bool { return req.URL.Query().Has("sendInitialEvents") }

// isFullList tells a list, paged or streamed, from a watch and from a look at the newest version.
func isFullList(req *http.Request) bool {
	return isStreamedList(req) || req.URL.Query().Get("limit") == fmt.Sprint(pageSize)
}

func TestAResetConnectionCausesNoList(t *testing.T) {
	t.Parallel()
	relay, c := newRelay(t)
	ref, sink := newDeployment(t), &nameSink[*appsv1.Deployment]{}
	typed, cache := StartWatch[appsv1.Deployment](c, deployments.In(ref.Namespace), sink), c.Cache(t.Context(), deployments, "")
	must(t, typed.Wait(t.Context()))
	must(t, cache.Wait(t.Context()))
	var lists, watches atomic.Int32
	relay.set(func(_ http.ResponseWriter, req *http.Request) bool {
		if isFullList(req) {
			lists.Add(1)
		} else if isWatch(req) {
			watches.Add(1)
		}
		return false
	})
	want := map[string]bool{"web": true}
	for i := range int32(2) {
		relay.CloseClientConnections()
		eventually(t, "both watches resume, and no caller is turned away meanwhile", func() bool {
			must(t, typed.Wait(t.Context()))
			must(t, cache.Wait(t.Context()))
			return watches.Load() >= 2*(i+1)
		})
		name := fmt.Sprint("after", i)
		kubectl(t, "-n", ref.Namespace, "create", "deployment", name, "--image=nginx")
		want[name] = true
		awaitCached(t, c, asKubeconfig, Ref{deployments, ref.Namespace, name})
		eventually(t, "the sink has missed nothing", func() bool { return sink.holds(want) })
	}
	if lists.Load() > 0 {
		t.Errorf("two resets cost %d lists", lists.Load())
	}
}

func TestALongOutageCostsAListOnlyIfTheClusterWentBack(t *testing.T) {
	t.Parallel()
	for name, restored := range map[string]bool{"unchanged": false, "restored from a backup": true} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			relay, c := newRelay(t)
			ref := newDeployment(t)
			awaitCached(t, c, asKubeconfig, ref)
			var down, listed atomic.Bool
			down.Store(true)
			relay.set(func(w http.ResponseWriter, req *http.Request) bool {
				switch {
				case isFullList(req):
					listed.Store(true)
				case isWatch(req) && down.Load():
					w.WriteHeader(http.StatusBadGateway)
					return true
				case req.URL.Query().Has("limit") && restored:
					w.Header().Set("Content-Type", "application/json")
					_, _ = fmt.Fprint(w, `{"apiVersion": "apps/v1", "kind": "DeploymentList", "metadata": {"resourceVersion": "1"}}`)
					return true
				}
				return false
			})
			relay.CloseClientConnections()
			cache := c.Cache(t.Context(), deployments, "")
			eventually(t, "callers are told", func() bool { return problem.Is(cache.Wait(t.Context()), problem.ClusterUnavailable) })
			_, err := label(t, c, asKubeconfig, ref, "meanwhile")
			must(t, err)
			down.Store(false)
			if mark := markOf(awaitCached(t, c, asKubeconfig, ref)); mark != "meanwhile" || listed.Load() != restored {
				t.Errorf("mark %q, listed %v", mark, listed.Load())
			}
		})
	}
}

func TestAListIsStreamedWhereTheServerCan(t *testing.T) {
	t.Parallel()
	const event = `{"type": %q, "object": {"apiVersion": "apps/v1", "kind": "Deployment", "metadata": {"resourceVersion": "1", %s}}}`
	const ends = `"annotations": {"k8s.io/initial-events-end": "true"}`
	for name, test := range map[string]struct{ stream, want string }{
		"whole":           {fmt.Sprintf(event+event, "ADDED", `"name": "streamed"`, "BOOKMARK", ends), "streamed"},
		"never ends":      {fmt.Sprintf(event, "ADDED", `"name": "streamed"`), "web"},
		"with a deletion": {fmt.Sprintf(event+event+event, "ADDED", `"name": "streamed"`, "DELETED", `"name": "streamed"`, "BOOKMARK", ends), "web"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			relay, c := newRelay(t)
			relay.set(func(w http.ResponseWriter, req *http.Request) bool {
				if isStreamedList(req) {
					w.Header().Set("Content-Type", "application/json")
					_, _ = fmt.Fprint(w, test.stream)
					_ = http.NewResponseController(w).Flush()
					<-req.Context().Done()
				}
				return isStreamedList(req)
			})
			sink := &nameSink[*appsv1.Deployment]{}
			must(t, StartWatch[appsv1.Deployment](c, deployments.In(newDeployment(t).Namespace), sink).Wait(t.Context()))
			if !sink.holds(map[string]bool{test.want: true}) {
				t.Errorf("the sink holds %v", sink.names)
			}
		})
	}
}

func TestAnAbsentKindIsListedAgainOnlyOnceDiscoveryHasIt(t *testing.T) {
	t.Parallel()
	relay, c := newRelay(t)
	crd := sandbox.CRD{Group: "late.example.com", Version: "v1", Kind: "Pool"}
	source := Collection{Resource: schema.GroupVersionResource{Group: crd.Group, Version: "v1", Resource: "pools"}}
	watch := StartWatch[unstructured.Unstructured](c, source, &nameSink[*unstructured.Unstructured]{})
	eventually(t, "a caller's interest has it looked up", func() bool {
		refused(t, watch.Wait(t.Context()), problem.KindNotFound)
		return relay.count("GET /apis/late.example.com/v1") > 0
	})
	if n := relay.count("GET /apis/late.example.com/v1/pools"); n > 2 {
		t.Errorf("after one streamed and one paged list, it was asked for %d times in all", n)
	}
	must(t, box.InstallCRD(t.Context(), crd))
	eventually(t, "the watch starts", func() bool { return watch.Wait(t.Context()) == nil })
}
