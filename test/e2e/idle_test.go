package e2e

import (
	"fmt"
	"maps"
	"net/http"
	"path"
	"strings"
	"sync"
	"testing"

	"berth/test/harness"
	"berth/test/sandbox"
)

const (
	tenants       = 200
	accessReviews = "POST selfsubjectaccessreviews"
	rulesReviews  = "POST selfsubjectrulesreviews"
	allWorkloads  = "/k8s/cluster/sandbox/workloads"
)

// crowded is a cluster of its own, since its many namespaces would slow the other tests.
var (
	crowded     = sharedWorld(sandbox.Options{})
	fillCrowded sync.Once
)

// tenantManifests has a Deployment and a StatefulSet in the namespace of each tenant from first to last.
func tenantManifests(first, last, replicas int) string {
	var manifests []string
	for i := first; i <= last; i++ {
		manifests = append(manifests, fmt.Sprintf("{apiVersion: v1, kind: Namespace, metadata: {name: tenant-%d}}", i))
		for _, kind := range []string{"Deployment", "StatefulSet"} {
			manifests = append(manifests, fmt.Sprintf(
				"{apiVersion: apps/v1, kind: %s, metadata: {name: theirs, namespace: tenant-%d}, spec: {replicas: %d, selector: {matchLabels: {app: a}}, template: %s}}",
				kind, i, replicas, podTemplate("a", "")))
		}
	}
	return strings.Join(manifests, "\n---\n")
}

// traffic counts what reaches the API server, by method and last segment. It leaves out watches, and counts the probes
// of /livez apart: those come whatever callers do, and so serve as the tests' clock.
type traffic struct {
	mu     sync.Mutex
	counts map[string]int
	probes int
}

func (tr *traffic) count(_ http.ResponseWriter, request *http.Request) bool {
	tr.mu.Lock()
	defer tr.mu.Unlock()
	if request.URL.Path == "/livez" {
		tr.probes++
	} else if !request.URL.Query().Has("watch") {
		tr.counts[request.Method+" "+path.Base(request.URL.Path)]++
	}
	return false
}

// during gives the requests made while work runs.
func (tr *traffic) during(work func()) map[string]int {
	tr.mu.Lock()
	clear(tr.counts)
	tr.mu.Unlock()
	work()
	tr.mu.Lock()
	defer tr.mu.Unlock()
	return maps.Clone(tr.counts)
}

// outlastReviews returns once every access review made so far has lapsed.
func (tr *traffic) outlastReviews(t *testing.T) {
	t.Helper()
	probes := func() int {
		tr.mu.Lock()
		defer tr.mu.Unlock()
		return tr.probes
	}
	enough := probes() + 4
	becomes(t, func() bool { return probes() >= enough }, true)
}

// A tenant may edit the Deployments of one namespace among many.
type tenant struct {
	*world
	*traffic
	user   string
	app    *object
	admin  *harness.Berth
	client *harness.Client
}

func newTenant(t *testing.T, intercept func(http.ResponseWriter, *http.Request) bool) *tenant {
	t.Helper()
	w := crowded(t)
	fillCrowded.Do(func() { must(t, w.cluster.Apply(t.Context(), tenantManifests(1, tenants, 1))) })
	tn := &tenant{world: w, traffic: &traffic{counts: map[string]int{}}, user: unique("tenant")}
	tn.app = w.workload(t, "Deployment", w.namespace(t), "", "")
	w.letEdit(t, tn.app.Namespace, "User", tn.user)
	tn.app.granted(tn.user)
	tn.admin, _ = w.berthBehind(t, func(out http.ResponseWriter, request *http.Request) bool {
		return tn.count(out, request) || intercept != nil && intercept(out, request)
	})
	tn.client = tn.admin.As(tn.user)
	tn.admin.Get(allWorkloads).OK(t)
	awaitWatching(t, tn.admin)
	return tn
}

func atMost(t *testing.T, what string, counts map[string]int, limits map[string]int) {
	t.Helper()
	for request, n := range counts {
		if n > limits[request] {
			t.Errorf("%s: %d of %s, want at most %d", what, n, request, limits[request])
		}
	}
}

// withDiscovery allows for the one that lists share, and that streams make on the minute.
func withDiscovery(limits map[string]int) map[string]int {
	limits["GET api"], limits["GET apis"] = 2, 2
	return limits
}

func TestAnIdleStreamAsksNothingAndOthersChangesCostItLittle(t *testing.T) {
	tn := newTenant(t, nil)
	hears, adminHears := follow(t, tn.client, ""), follow(t, tn.admin.Client, "")
	if !hears("event: ready") || !adminHears("event: ready") {
		t.Fatal("the streams do not open")
	}
	tn.outlastReviews(t)
	atMost(t, "idle", tn.during(func() { tn.outlastReviews(t) }), withDiscovery(map[string]int{}))

	atMost(t, "beside busy neighbours", tn.during(func() {
		must(t, tn.cluster.Apply(t.Context(), tenantManifests(1, tenants/2, 2)))
		if tn.app.patch("spec: {replicas: 2}"); !hears(tn.app.Name) {
			t.Error("the tenant's own change is not signalled")
		}
	}), withDiscovery(map[string]int{accessReviews: 20}))

	other := tn.workload(t, "Deployment", tn.namespace(t), "", "")
	tn.letEdit(t, other.Namespace, "User", tn.user)
	awaitListed(t, tn.client, "sandbox", other.Namespace, 1)
	if other.patch("spec: {replicas: 2}"); !hears(other.Name) {
		t.Error("a change is not signalled where a new right has been used")
	}
}

func TestALimitedCallersNamespacesAreSweptOnce(t *testing.T) {
	behindWebhook := func(out http.ResponseWriter, request *http.Request) bool {
		if path.Base(request.URL.Path) != "selfsubjectrulesreviews" {
			return false
		}
		out.Header().Set("Content-Type", "application/json")
		_, _ = out.Write([]byte(`{"apiVersion": "authorization.k8s.io/v1", "kind": "SelfSubjectRulesReview", "status": {"incomplete": true}}`))
		return true
	}
	const few = 30
	for name, test := range map[string]struct {
		intercept func(http.ResponseWriter, *http.Request) bool
		first     map[string]int
	}{
		"by rules":          {nil, map[string]int{rulesReviews: tenants + few, accessReviews: few}},
		"by access reviews": {behindWebhook, map[string]int{rulesReviews: 1, accessReviews: 2 * (tenants + few)}},
	} {
		t.Run(name, func(t *testing.T) {
			tn := newTenant(t, test.intercept)
			lists := func(count string) func() {
				return func() { harness.Same(t, tn.client.Get(allWorkloads).OK(t).At("count"), count) }
			}
			test.first["POST selfsubjectreviews"], test.first["GET namespaces"] = 1, 1
			atMost(t, "the first list", tn.during(lists("1")), withDiscovery(test.first))
			tn.outlastReviews(t)
			atMost(t, "a later list", tn.during(lists("1")), withDiscovery(map[string]int{rulesReviews: 1, accessReviews: few}))

			// A right that has been used by name is known from then on, and a revoked one ends though the sweep holds it.
			tn.letEdit(t, "tenant-7", "User", tn.user)
			awaitListed(t, tn.client, "sandbox", "tenant-7", 1)
			lists("2")()
			_, err := tn.cluster.Kubectl(t.Context(), "-n", tn.app.Namespace, "delete", "rolebindings", "--all")
			must(t, err)
			tn.outlastReviews(t)
			left := tn.client.Get(allWorkloads).OK(t)
			harness.Same(t, []any{left.At("count"), left.At("rows.0.ns")}, "[1, tenant-7]")
		})
	}
}

func TestOthersBatchesAreListedWithoutAReviewForEachNamespace(t *testing.T) {
	tn := newTenant(t, nil)
	targets := []*object{tn.app}
	for i := range tenants / 2 {
		targets = append(targets, &object{Object: harness.Object{
			Cluster: "sandbox", APIVersion: "apps/v1", Kind: "Deployment", Namespace: fmt.Sprint("tenant-", i+1), Name: "theirs",
		}})
	}
	planBatch(t, tn.admin.Client, targetsOf(targets...), tolerateSpot).apply("wave: 0").OK(t)
	lists := func() { harness.Same(t, tn.client.Get("/k8s/bulk/batches").OK(t).At("rows.0.count"), "1") }
	lists()
	tn.outlastReviews(t)
	atMost(t, "a later list", tn.during(lists), map[string]int{accessReviews: 3})
}

func TestAWriteAfterQuietReadsNothingAndTellsAFormerReaderNothing(t *testing.T) {
	tn := newTenant(t, nil)
	app := tn.app.as(tn.client)
	app.apply(restart)
	tn.outlastReviews(t)
	// The reviews are of the two rights that show placement.
	atMost(t, "a write", tn.during(func() { app.post("add_tolerations", "{key: hush, operator: Exists}").OK(t) }),
		map[string]int{"PATCH " + app.Name: 1, "POST selfsubjectaccessreviews": 2})

	_, err := tn.cluster.Kubectl(t.Context(), "-n", app.Namespace, "delete", "rolebindings", "--all")
	must(t, err)
	tn.outlastReviews(t)
	// Each of these would get another answer from the object: unchanged, a conflict, and a PATCH.
	unchanged := app.post("add_tolerations", "{key: hush, operator: Exists}").Refused(t, http.StatusForbidden, "Forbidden")
	for _, action := range []string{"add_tolerations?basis=other", "add_tolerations"} {
		app.post(action, "{key: new, operator: Exists}").Refused(t, http.StatusForbidden, "Forbidden", unchanged.Msg)
	}
}
