package k8s

import (
	"fmt"
	"maps"
	"net/http"
	"sync"
	"sync/atomic"
	"testing"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"berth/internal/problem"
)

// muted passes a watch's headers on and swallows its events.
type muted struct{ http.ResponseWriter }

func (muted) Write(data []byte) (int, error) { return len(data), nil }
func (m muted) Unwrap() http.ResponseWriter  { return m.ResponseWriter }

func isWatch(req *http.Request) bool { return req.URL.Query().Has("watch") }

func readMark(t *testing.T, c *Cluster, ref Ref, after string) string {
	t.Helper()
	obj, _, err := c.Read(t.Context(), asKubeconfig, ref, after)
	must(t, err)
	return markOf(obj)
}

func TestReadsDoNotWaitForTheWatch(t *testing.T) {
	t.Parallel()
	relay, c := newRelay(t)
	relay.set(func(w http.ResponseWriter, req *http.Request) bool {
		if isWatch(req) {
			relay.upstream.ServeHTTP(muted{w}, req)
		}
		return isWatch(req)
	})
	ref := newDeployment(t)
	awaitCached(t, c, asKubeconfig, ref)

	_, err := label(t, c, asKubeconfig, ref, "own")
	if must(t, err); readMark(t, c, ref, "") != "own" {
		t.Error("a read misses this process's own write")
	}
	other, err := label(t, connect(t, box.Config), asKubeconfig, ref, "other")
	if must(t, err); readMark(t, c, ref, other.ResourceVersion) != "other" || readMark(t, c, ref, "") != "other" {
		t.Error("a read is older than `after`")
	}
	if readMark(t, c, newDeployment(t), "") != "" {
		t.Error("a new object is not itself")
	}

	kubectl(t, "-n", ref.Namespace, "label", "--overwrite", "deployment", "web", "mark=unseen")
	eventually(t, "the silent watch is given up", func() bool { return readMark(t, c, ref, "") == "unseen" })
}

func TestABrokenWatchFallsBackAndRecovers(t *testing.T) {
	t.Parallel()
	for name, answer := range map[string]http.HandlerFunc{
		"refused": func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusBadGateway) },
		"expired": func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Content-Type", "application/json")
			_, _ = fmt.Fprint(w, `{"type": "ERROR", "object": {"apiVersion": "v1", "kind": "Status", "status": "Failure", "code": 410}}`)
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			relay, c := newRelay(t)
			ref, doomed := newDeployment(t), newDeployment(t)
			awaitCached(t, c, asKubeconfig, doomed)
			var gone atomic.Bool
			c.Cache(t.Context(), deployments, "").Observe(func(key Key, obj *Object) {
				if key == doomed.key() {
					gone.Store(obj == nil)
				}
			})
			relay.set(func(w http.ResponseWriter, req *http.Request) bool {
				if isWatch(req) {
					answer(w, req)
				}
				return isWatch(req)
			})
			relay.CloseClientConnections()
			kubectl(t, "-n", ref.Namespace, "label", "deployment", "web", "mark=meanwhile")
			kubectl(t, "-n", doomed.Namespace, "delete", "deployment", "web")
			eventually(t, "reads go on", func() bool { return readMark(t, c, ref, "") == "meanwhile" })

			relay.set(nil)
			eventually(t, "the cache catches up", func() bool { return markOf(awaitCached(t, c, asKubeconfig, ref)) == "meanwhile" && gone.Load() })
			_, _, err := c.Read(t.Context(), asKubeconfig, doomed, "")
			refused(t, err, problem.NotFound)
		})
	}
}

func TestAWatchThatEndsOnTimeResumesWithoutListingAgain(t *testing.T) {
	t.Parallel()
	relay, c := newRelay(t)
	var watches atomic.Int32
	relay.set(func(_ http.ResponseWriter, req *http.Request) bool {
		if query := req.URL.Query(); isWatch(req) {
			watches.Add(1)
			query.Set("timeoutSeconds", "4") // long enough for the server to send a bookmark
			req.URL.RawQuery = query.Encode()
		}
		return false
	})
	ref, typed := newDeployment(t), &nameSink[*appsv1.Deployment]{}
	StartWatch[appsv1.Deployment](c, deployments.In(ref.Namespace), typed)
	awaitCached(t, c, asKubeconfig, ref)
	eventually(t, "both watches are renewed", func() bool { return watches.Load() >= 4 })
	kubectl(t, "-n", ref.Namespace, "create", "deployment", "later", "--image=nginx")
	awaitCached(t, c, asKubeconfig, Ref{deployments, ref.Namespace, "later"})
	eventually(t, "the typed watch goes on", func() bool { return typed.holds(map[string]bool{"web": true, "later": true}) })
	requests := relay.count("GET /apis/apps/v1/deployments") + relay.count("GET /apis/apps/v1/namespaces/"+ref.Namespace+"/deployments")
	if lists := requests - int(watches.Load()); lists > 2 {
		t.Errorf("two watches listed %d times", lists)
	}
}

func TestAServerThatStopsAnsweringIsNotServedFromTheCache(t *testing.T) {
	t.Parallel()
	relay, c := newRelay(t)
	ref := newDeployment(t)
	awaitCached(t, c, asKubeconfig, ref)
	relay.set(func(w http.ResponseWriter, _ *http.Request) bool { w.WriteHeader(http.StatusBadGateway); return true })
	cache := c.Cache(t.Context(), deployments, "")
	eventually(t, "the probe notices, though the watch is open", func() bool { return !cache.Healthy() })
	refused(t, cache.Wait(t.Context()), problem.ClusterUnavailable)
	relay.set(nil)
	awaitCached(t, c, asKubeconfig, ref)
}

func TestAKubeconfigWithFewRights(t *testing.T) {
	t.Parallel()
	ref := newDeployment(t)
	grant(t, "tenant", ref.Namespace, "get, list, patch")
	c := connect(t, box.User("tenant"))
	eventually(t, "it edits without the right to watch", func() bool {
		_, err := label(t, c, asKubeconfig, ref, "tenant")
		return err == nil && readMark(t, c, ref, "") == "tenant"
	})
	refused(t, c.Cache(t.Context(), deployments, ref.Namespace).Wait(t.Context()), problem.Forbidden)
	grant(t, "tenant", ref.Namespace, "get, list, patch, watch")
	awaitCached(t, c, asKubeconfig, ref)
}

// nameSink indexes objects by name, as a Sink is meant to.
type nameSink[P metav1.Object] struct {
	sync.Mutex
	names, listed map[string]bool
}

func (s *nameSink[P]) with(do func()) { s.Lock(); defer s.Unlock(); do() }
func (s *nameSink[P]) BeginRelist()   { s.with(func() { s.listed = map[string]bool{} }) }
func (s *nameSink[P]) Upsert(obj P)   { s.with(func() { s.listed[obj.GetName()] = true }) }
func (s *nameSink[P]) Delete(obj P)   { s.with(func() { delete(s.listed, obj.GetName()) }) }
func (s *nameSink[P]) Synced()        { s.with(func() { s.names = s.listed }) }
func (s *nameSink[P]) holds(want map[string]bool) (equal bool) {
	s.with(func() { equal = maps.Equal(s.names, want) })
	return equal
}

func TestWatchesFollowAPagedCollectionInBothEncodings(t *testing.T) {
	t.Parallel()
	c, namespace, want := connect(t, box.Config), newDeployment(t).Namespace, map[string]bool{}
	client := box.Client.CoreV1().ConfigMaps(namespace)
	create := func(name string) {
		_, err := client.Create(t.Context(), &corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Name: name}}, metav1.CreateOptions{})
		must(t, err)
		want[name] = true
	}
	for i := range 510 {
		create(fmt.Sprint("map", i))
	}
	source := Collection{Resource: corev1.SchemeGroupVersion.WithResource("configmaps"), Namespace: namespace}
	typed, loose := &nameSink[*corev1.ConfigMap]{}, &nameSink[*unstructured.Unstructured]{}
	must(t, StartWatch[corev1.ConfigMap](c, source, typed).Wait(t.Context()))
	must(t, StartWatch[unstructured.Unstructured](c, source, loose).Wait(t.Context()))
	if !typed.holds(want) || !loose.holds(want) {
		t.Fatal("a list is incomplete")
	}
	create("late")
	must(t, client.Delete(t.Context(), "map7", metav1.DeleteOptions{}))
	delete(want, "map7")
	eventually(t, "both sinks follow", func() bool { return typed.holds(want) && loose.holds(want) })

	refused(t, List(t.Context(), c, Caller{User: "nobody"}, source, func(*corev1.ConfigMap) {}), problem.Forbidden, "cannot list")
	source.Resource.Resource = "unicorns"
	refused(t, StartWatch[corev1.ConfigMap](c, source, typed).Wait(t.Context()), problem.KindNotFound)
}
