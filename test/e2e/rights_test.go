package e2e

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"log/slog"
	"maps"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/yaml"

	"berth/docs/swagger"
	"berth/internal/api"
	"berth/internal/config"
	"berth/test/harness"
	"berth/test/sandbox"
)

var (
	routerParameter = regexp.MustCompile(`[:*](\w+)`)
	actionRoute     = regexp.MustCompile(`/k8s/.*/version/\{version\}/([^/]+)/ns/.*`)
	// The walk has a cluster to itself, because it needs to know all that is there.
	walkWorld = sharedWorld(sandbox.Options{})
)

func walked(t *testing.T) *world {
	t.Helper()
	w := walkWorld(t)
	for _, crd := range []sandbox.CRD{
		{Group: "cluster.karmada.io", Version: "v1alpha1", Kind: "Cluster", ClusterScoped: true},
		{Group: "policy.karmada.io", Version: "v1alpha1", Kind: "PropagationPolicy"},
		{Group: "work.karmada.io", Version: "v1alpha2", Kind: "ResourceBinding"},
		{Group: "work.karmada.io", Version: "v1alpha2", Kind: "ClusterResourceBinding", ClusterScoped: true},
	} {
		must(t, w.cluster.InstallCRD(t.Context(), crd))
	}
	return w
}

func TestEveryRouteIsInTheRightsTable(t *testing.T) {
	t.Parallel()
	served := map[string]bool{}
	var document struct{ Paths map[string]map[string]any }
	must(t, json.Unmarshal(swagger.Document(""), &document))
	for path, operations := range document.Paths {
		for method := range operations {
			served[strings.ToUpper(method)+" "+actionRoute.ReplaceAllString(path, "$1")] = true
		}
	}
	settings, err := config.Open("", slog.Default())
	must(t, err)
	router, err := (&api.Server{Config: settings}).Handler()
	must(t, err)
	for _, route := range router.Routes() {
		if path := routerParameter.ReplaceAllString(route.Path, "{$1}"); !actionRoute.MatchString(path) {
			served[route.Method+" "+path] = true
		}
	}
	table := routeTable()
	for route := range served {
		if _, listed := table[route]; !listed {
			t.Errorf("add %q to the table in rights_table_test.go", route)
		}
	}
	for route := range table {
		if !served[route] {
			t.Errorf("%q is in the table and is not served", route)
		}
	}
}

// A walker is one caller of the walk.
type walker struct {
	name      string
	client    *harness.Client
	namespace string
	// hidden are words that no reply to this caller may hold.
	hidden []string
}

// withNewToken is the same caller in another session.
func (c walker) withNewToken(w *world) walker {
	if user, signedIn := c.client.Get("/auth/me").At("user").(string); signedIn {
		c.client = &harness.Client{URL: c.client.URL, Bearer: w.berth.As(user).Bearer}
	}
	return c
}

func walkers(t *testing.T, w *world, berth *harness.Berth) []walker {
	t.Helper()
	home, away := w.namespace(t), w.namespace(t)
	reader, editor, admin := unique("reader"), unique("editor"), unique("admin")
	w.bindRules(t, "", "User", reader, "{apiGroups: ['*'], resources: ['*'], verbs: [get, list, watch]}")
	w.bindRules(t, "", "User", admin, "{apiGroups: ['*'], resources: ['*'], verbs: ['*']}")
	w.bindRules(t, home, "User", editor, "{apiGroups: [apps, policy.karmada.io], resources: ['*'], verbs: [get, list, watch, patch]}")
	must(t, w.cluster.Apply(t.Context(), "{apiVersion: cluster.karmada.io/v1alpha1, kind: Cluster, metadata: {name: member, labels: {classified: x}}}"))
	w.create(t, "{apiVersion: v1, kind: Node, metadata: {name: "+unique("classified")+", labels: {classified: x}}}")
	w.create(t, "{apiVersion: v1, kind: Namespace, metadata: {name: "+unique("classified")+"}}")
	w.workload(t, "Deployment", away, "", "nodeSelector: {classified: x}")
	secret, anything := []string{"classified"}, []string{"classified", "maxSkew\":1,\"topologyKey\":\"held", earlierEdit + `":`}
	return []walker{
		{"a stranger", &harness.Client{URL: berth.URL}, home, anything},
		{"a user with no rights", berth.As(unique("nobody")), home, anything},
		{"a reader", berth.As(reader), home, nil},
		{"an editor at home", berth.As(editor), home, secret},
		{"an editor away", berth.As(editor), away, anything},
		{"an administrator", berth.As(admin), home, nil},
	}
}

func TestTheClustersRBACDecidesEveryRoute(t *testing.T) {
	t.Parallel()
	w := walked(t)
	callers, table := walkers(t, w, w.berth), routeTable()
	for _, route := range slices.Sorted(maps.Keys(table)) {
		rights, mayChange := table[route], forEditors
		if rights.kind == "Node" {
			mayChange = forAdmins
		}
		for i, caller := range callers {
			status, reply, changed := caller.try(t, w, route, rights)
			// The walk's own failed sign-ins are soon held back.
			if status == http.StatusTooManyRequests && strings.HasPrefix(route, "POST /auth/") {
				status = http.StatusUnauthorized
			}
			if status != rights.want[i] || changed != (rights.changes && mayChange[i] == http.StatusOK) {
				t.Errorf("%s as %s: want %d, got %d, changed: %v: %.300s", route, caller.name, rights.want[i], status, changed, reply)
			}
			if at := slices.IndexFunc(caller.hidden, func(word string) bool { return strings.Contains(reply, word) }); at >= 0 {
				t.Errorf("%s shows %q to %s: %.2000s", route, caller.hidden[at], caller.name, reply)
			}
		}
	}
}

func TestAPolicySaysWhenItsMembersAreUnknown(t *testing.T) {
	t.Parallel()
	w := walked(t)
	home, user := w.namespace(t), unique("developer")
	w.bindRules(t, home, "User", user, "{apiGroups: [policy.karmada.io], resources: ['*'], verbs: [list]}")
	walker{namespace: home}.aim(t, w, "PropagationPolicy")
	path, developer := "/k8s/cluster/sandbox/karmada/policies?ns="+home, w.berth.As(user)
	becomes(t, func() any { return developer.Get(path).At("rows.0.membersUnknown") }, any(true))
	harness.Same(t, w.berth.Get(path).OK(t).At("rows.0.membersUnknown"), "null")
}

func TestAReadOnlyServerRefusesEveryWriteAndNothingElse(t *testing.T) {
	t.Parallel()
	w := walked(t)
	berth := w.startBerth(t, harness.Options{Args: []string{"--read-only"}, StateHome: w.berth.Dir, Config: chartConfig()})
	berth.Post("/k8s/bulk/undo", "{batch: turned-away, targets: []}").Refused(t, http.StatusForbidden, "Forbidden")
	if !strings.Contains(berth.Log(), "turned-away") {
		t.Error("a refused job has no audit line")
	}
	callers := walkers(t, w, berth)
	last := len(callers) - 1
	for route, rights := range routeTable() {
		want := rights.want[last]
		if rights.changes || rights.writes {
			want = http.StatusForbidden
		}
		if status, reply, changed := callers[last].try(t, w, route, rights); status != want || changed {
			t.Errorf("%s: want %d, got %d, changed: %v: %.300s", route, want, status, changed, reply)
		}
	}
}

// try aims a route at an object of its own, and says whether that changed.
func (c walker) try(t *testing.T, w *world, route string, rights routeRights) (status int, reply string, changed bool) {
	t.Helper()
	if rights.endsToken {
		c = c.withNewToken(w)
	}
	aim := c.aim(t, w, rights.kind)
	defer aim.remove()
	fill := strings.NewReplacer("$NS", c.namespace, "$TARGET", aim.target(), "$BATCH", aim.Name, "{batch}", aim.Name,
		"{cluster}", "sandbox", "{file}", "doc.json", "{name}", "one-per-node").Replace
	method, path, _ := strings.Cut(route, " ")
	if !strings.HasPrefix(path, "/") {
		path = aim.Path(path)
	}
	before := aim.stored("metadata.resourceVersion")
	status, reply = c.send(t, method, fill(path+"?"+rights.query), fill(rights.body))
	return status, reply, aim.stored("metadata.resourceVersion") != before
}

func (c walker) aim(t *testing.T, w *world, kind string) *object {
	t.Helper()
	switch kind {
	case "Node":
		return w.create(t, "{apiVersion: v1, kind: Node, metadata: {labels: {held: x}}, "+heldNodeSpec+"}")
	case "PropagationPolicy":
		return w.create(t, "{apiVersion: policy.karmada.io/v1alpha1, kind: PropagationPolicy, metadata: {namespace: "+c.namespace+"}, "+heldPolicySpec+"}")
	}
	app := w.workload(t, "Deployment", c.namespace, heldSpec, heldPodSpec)
	w.berth.Post("/k8s/bulk/apply", "{batch: "+app.Name+", wave: 0, targets: ["+app.target()+"], edits: [{verb: add, section: node_selector, rule: {key: "+earlierEdit+"}}]}").OK(t)
	return app
}

// send follows no redirect, and does not wait for a stream to end.
func (c walker) send(t *testing.T, method, path, body string) (int, string) {
	t.Helper()
	encoded, err := yaml.YAMLToJSON([]byte(body))
	must(t, err)
	request, err := c.client.Request(context.WithoutCancel(t.Context()), method, path, strings.TrimPrefix(string(encoded), "null"))
	must(t, err)
	reply, err := http.DefaultTransport.RoundTrip(request)
	must(t, err)
	defer func() { _ = reply.Body.Close() }()
	if reply.Header.Get("Content-Type") == "text/event-stream" {
		return reply.StatusCode, ""
	}
	text, err := io.ReadAll(reply.Body)
	must(t, err)
	return reply.StatusCode, string(text)
}

func (o *object) remove() {
	must(o.t, o.direct.Delete(o.t.Context(), o.Name, metav1.DeleteOptions{}))
}

// target is the object as a bulk target, in flow YAML.
func (o *object) target() string {
	version := schema.FromAPIVersionAndKind(o.APIVersion, o.Kind)
	return fmt.Sprintf("{cluster: %q, group: %q, version: %s, kind: %s, ns: %q, name: %s}", o.Cluster, version.Group, version.Version, o.Kind, o.Namespace, o.Name)
}
