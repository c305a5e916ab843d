package e2e

import (
	"bufio"
	"io"
	"maps"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"testing"

	"sigs.k8s.io/yaml"

	"berth/test/harness"
)

const (
	// secret is in each name, label and taint that a developer has not typed, and in the name of another namespace.
	secret        = "hush"
	getPlacements = "{apiGroups: [scheduling.berth], resources: [placements], verbs: [get]}"
	clusterPath   = "/k8s/cluster/sandbox"
)

// ownPodsCondition is the part of the scheduler's message that names a taint, up to Kubernetes 1.34. kubectl shows it too.
var ownPodsCondition = regexp.MustCompile(`had untolerated taint \{[^}]*\}`)

// A tenancy is a namespace whose workloads meet nodes, a pool and a neighbour that are all secret.
type tenancy struct {
	*fleet
	apps             map[string]*object
	node, neighbour  *object
	plain, developer string
	priority         string
}

func newTenancy(t *testing.T) *tenancy {
	t.Helper()
	f := newFleet(t)
	f.world = &world{f.cluster, f.startBerth(t, harness.Options{
		StateHome: t.TempDir(),
		Config:    chartConfig() + "\npools: [{name: hush-pool, labels: {fleet: " + f.ns + ", tier: elastic}, taints: [{key: burst, value: hush-burst, effect: NoSchedule}], allocatable: {cpu: 1}}]",
	})}
	c := &tenancy{fleet: f, plain: unique("plain"), developer: unique("developer"), priority: unique("urgent")}
	const zone = "topology.kubernetes.io/zone"
	c.node = f.node("hush-a", "allocatable: {cpu: 4}, labels: {tier: hushgold, hush-rack: hush-1, "+zone+": hush-east}")
	f.node("hush-b", "labels: {tier: reserved, "+zone+": hush-west}, taints: [{key: hush-owner, value: hush-team, effect: NoSchedule}]")
	f.node("hush-c", "labels: {hush-lent: hush-yes, "+zone+": hush-west}, taints: [{key: shared, value: hush-lent, effect: NoSchedule}]")
	f.create(t, "{apiVersion: scheduling.k8s.io/v1, kind: PriorityClass, metadata: {name: "+c.priority+"}, value: 10}")

	other, inFleet := &fleet{f.world, t, unique("hush-namespace")}, "nodeSelector: {fleet: "+f.ns
	f.create(t, "{apiVersion: v1, kind: Namespace, metadata: {name: "+other.ns+"}}")
	c.neighbour = other.running(1, "Deployment", "hush-neighbour", "replicas: 1", inFleet+"}, "+requesting("1500m")+`, affinity: {podAntiAffinity:
		{requiredDuringSchedulingIgnoredDuringExecution: [{topologyKey: hush-rack, namespaces: [`+f.ns+`], labelSelector: {matchLabels: {app: shunned}}}]}}`)
	c.apps = map[string]*object{
		"web":      f.running(2, "Deployment", "web", "replicas: 2", requesting("1")),
		"agent":    f.running(1, "DaemonSet", "agent", "", ""),
		"reserved": f.app("Deployment", "reserved", "replicas: 1", inFleet+", tier: reserved}"),
		"mistyped": f.app("Deployment", "mistyped", "replicas: 1", inFleet+", tier: hsuhgold}"),
		"shunned":  f.app("Deployment", "shunned", "replicas: 1", ""),
		"large":    f.app("StatefulSet", "large", "replicas: 1", requesting("4")),
	}
	for _, name := range []string{"reserved", "mistyped", "shunned", "large"} {
		f.runsOn(name, "pending")
	}
	const ownNamespace = `{apiGroups: ["", apps, batch, policy, autoscaling], resources: ["*"], verbs: ["*"]}`
	f.bindRules(t, f.ns, "User", c.plain, ownNamespace)
	f.bindRules(t, f.ns, "User", c.developer, ownNamespace+", "+getPlacements)
	c.apps["web"].granted(c.plain)
	c.apps["web"].granted(c.developer)
	return c
}

// edits bring up, between them, all that a forecast can say of nodes.
func (c *tenancy) edits() []string {
	return []string{
		restart, adding("tolerations", "key: shared, operator: Exists"), adding("node_selector", "key: tier, value: reserved"),
		adding("node_selector", "key: hsuh-rack, value: first"), adding("pod_settings", "key: priorityClassName, value: "+c.priority),
		adding("node_selector", "key: tier, value: elastic") + ", " + adding("tolerations", "key: burst, operator: Exists"),
	}
}

// A transcript is all that one caller was told.
type transcript struct {
	t        *testing.T
	client   *harness.Client
	language string
	replies  map[string]string
}

func (s *transcript) open(method, path, body, accept string) *http.Response {
	s.t.Helper()
	encoded, err := yaml.YAMLToJSON([]byte(body))
	must(s.t, err)
	request, err := s.client.Request(s.t.Context(), method, path, strings.TrimPrefix(string(encoded), "null"))
	must(s.t, err)
	request.Header.Set("Accept-Language", s.language)
	request.Header.Set("Accept", accept)
	reply, err := http.DefaultTransport.RoundTrip(request)
	must(s.t, err)
	return reply
}

// ask keeps the reply with its headers. It leaves a stream that does not end to listen.
func (s *transcript) ask(method, path, body string, accept ...string) {
	s.t.Helper()
	reply := s.open(method, path, body, strings.Join(accept, ""))
	defer func() { _ = reply.Body.Close() }()
	var told strings.Builder
	must(s.t, reply.Header.Write(&told))
	if len(accept) > 0 || reply.Header.Get("Content-Type") != "text/event-stream" {
		_, err := io.Copy(&told, reply.Body)
		must(s.t, err)
	}
	if reply.StatusCode == http.StatusInternalServerError {
		s.t.Errorf("%s %s: %s", method, path, &told)
	}
	s.replies[method+" "+path+" "+body+" in "+s.language] += told.String()
}

// askEveryRoute takes them from the table of rights, which a test holds against the Swagger file.
func (c *tenancy) askEveryRoute(s *transcript, user string) {
	web := c.apps["web"]
	fill := strings.NewReplacer("$NS", c.ns, "$TARGET", web.target(), "next-$BATCH", unique("batch"), "$BATCH", c.ns, "{batch}", c.ns,
		"{cluster}", "sandbox", "{file}", "doc.json", "{name}", "one-per-node").Replace
	signedOut := *s
	signedOut.client = c.berth.As(user)
	table := routeTable()
	for _, route := range slices.Sorted(maps.Keys(table)) {
		rights, asker := table[route], s
		method, path, _ := strings.Cut(route, " ")
		switch {
		case strings.HasPrefix(route, "POST /auth/"):
			asker = &signedOut
		case rights.kind == "Node":
			path = harness.Object{Cluster: "sandbox", APIVersion: "v1", Kind: "Node", Name: "guessed"}.Path(path)
		case !strings.HasPrefix(path, "/"):
			if path = web.Path(path); rights.changes {
				rights.query = "dryRun=true"
			}
		}
		asker.ask(method, fill(path+"?"+rights.query), fill(rights.body))
	}
}

// askAboutTrouble changes nothing.
func (c *tenancy) askAboutTrouble(s *transcript) {
	var targets []string
	for _, app := range c.apps {
		targets = append(targets, app.target())
		s.ask("POST", app.Path("preview_scheduling"), "{}")
		for _, edits := range c.edits() {
			s.ask("POST", app.Path("preview_scheduling"), "{edits: ["+edits+"]}")
		}
	}
	for _, edits := range c.edits() {
		s.ask("POST", "/k8s/bulk/plan", "{clusters: [sandbox], ns: "+c.ns+", edits: ["+edits+"]}")
		s.ask("POST", "/k8s/bulk/export", "{targets: ["+strings.Join(targets, ", ")+"], edits: ["+edits+"]}")
	}
	pod := harness.Object{Cluster: "sandbox", APIVersion: "v1", Kind: "Pod", Namespace: c.ns, Name: "large-0"}
	s.ask("POST", pod.Path("preview_scheduling"), "{}")
	for _, path := range []string{"/findings?", "/findings?format=csv&", "/workloads?pending=true&", "/workloads?runningOn=tier&", "/edits?batches=true&"} {
		s.ask("GET", clusterPath+path+"ns="+c.ns, "")
	}
	for _, format := range []string{"json", "sarif"} {
		for _, tier := range []string{"reserved", "hsuhgold", "elastic"} {
			s.ask("POST", clusterPath+"/check?all=true&ns="+c.ns+"&format="+format, "{apiVersion: apps/v1, kind: Deployment, metadata: {name: new}, spec: {replicas: 2, "+
				"selector: {matchLabels: {app: new}}, template: "+podTemplate("new", "nodeSelector: {fleet: "+c.ns+", tier: "+tier+"}")+"}}")
		}
	}
	for _, selector := range []string{"tier=reserved", "tier=hsuhgold"} {
		s.ask("POST", clusterPath+"/whatif", "{action: lose, selector: '"+selector+"'}")
	}
}

// askUnfiltered asks about all that the caller can reach, and sends writes that need a confirmation which they lack.
func (c *tenancy) askUnfiltered(s *transcript) {
	for _, path := range []string{clusterPath + "/findings", clusterPath + "/workloads", clusterPath + "/edits?batches=true", "/k8s/findings?format=csv", "/metrics"} {
		s.ask("GET", path, "")
	}
	for _, batch := range []string{c.ns, "idle-" + c.ns} {
		s.ask("GET", "/k8s/bulk/batches/"+batch, "")
		s.ask("GET", "/k8s/bulk/batches/"+batch, "", "text/event-stream")
	}
	s.ask("POST", "/k8s/bulk/plan", "{clusters: [sandbox], edits: ["+restart+"]}")
	s.ask("POST", c.apps["agent"].Path("add_node_selector"), "{key: tier, value: reserved}")
	s.ask("POST", "/k8s/bulk/apply", "{batch: "+unique("batch")+", targets: ["+c.apps["agent"].target()+"], edits: ["+adding("node_selector", "key: tier, value: reserved")+"]}")
}

// listen reads the stream of changes while a node, the neighbour and then a workload of the caller's change.
func (c *tenancy) listen(s *transcript) {
	reply := s.open("GET", clusterPath+"/events", "", "text/event-stream")
	defer func() { _ = reply.Body.Close() }()
	for _, changed := range []*object{c.node, c.neighbour, c.apps["mistyped"]} {
		changed.patch("metadata: {labels: {" + unique("touched") + ": x}}")
	}
	for lines := bufio.NewScanner(reply.Body); !strings.Contains(s.replies["events"], "mistyped"); s.replies["events"] += lines.Text() {
		if !lines.Scan() {
			s.t.Fatalf("the stream ended: %s", s.replies["events"])
		}
	}
}

func TestDevelopersWithOneNamespace(t *testing.T) {
	c := newTenancy(t)
	t.Run("see what kubectl shows them", c.seeWhatKubectlShows)
	t.Run("get verdicts, counts and fixes with placements", c.getVerdicts)
	t.Run("learn no name or label by any route", c.learnNoSecret)
}

func (c *tenancy) appAs(t *testing.T, name string, client *harness.Client) *object {
	app := c.apps[name].as(client)
	app.t = t
	return app
}

func (c *tenancy) seeWhatKubectlShows(t *testing.T) {
	client := c.berth.As(c.plain)
	becomes(t, func() bool {
		pod, outlook := c.pods("reserved")[0], c.appAs(t, "reserved", client).preview("", "")
		return outlook.After == nil && outlook.Summary.String() == "Pod "+pod.Name+" is pending, and the scheduler says: "+pod.Status.Conditions[0].Message
	}, true)
	harness.Same(t, c.appAs(t, "web", client).preview("", "").Observed, "[]")
	client.Post(clusterPath+"/check?ns="+c.ns, mistypedManifest).Refused(t, http.StatusForbidden, "Forbidden", "placements.scheduling.berth")
}

func (c *tenancy) getVerdicts(t *testing.T) {
	client := c.berth.As(c.developer)
	reply := c.appAs(t, "mistyped", client).post("preview_scheduling", "{}").OK(t)
	harness.Same(t, []any{reply.At("nodesHidden"), reply.At("rollout.outcome"), reply.At("after.placeable"), reply.At("fixes.0.summary"), reply.At("observed.0.reason")},
		"[true, stalls, 0, Drop the requirement tier=hsuhgold., FailedScheduling]")

	reply = c.appAs(t, "large", client).post("add_pod_settings?deleteStuckPods=true", "{key: priorityClassName, value: "+c.priority+"}").Refused(t, http.StatusConflict, "NeedsConfirmation")
	harness.Same(t, []any{reply.At("preemptedCount"), reply.At("preempted.1.ns"), reply.At("preempted.1.node"), reply.At("preempted.2")}, "[3, "+c.ns+`, "", null]`)
	holdsNone(t, reply, secret)
	agent := c.appAs(t, "agent", client)
	reply = agent.post("add_node_selector", "{key: tier, value: reserved}").Refused(t, http.StatusConflict, "NeedsConfirmation")
	harness.Same(t, reply.At("evictedCount"), "1")
	agent.post("add_node_selector", "{key: kubernetes.io/os, value: linux}").OK(t)
	c.awaitRollout(c.apps["agent"], 1)

	reply = client.Post("/k8s/bulk/plan", "{clusters: [sandbox], q: web, edits: ["+adding("node_selector", "key: tier, value: reserved")+"]}").OK(t)
	harness.Same(t, []any{reply.At("rows.0.warnings.0.code"), reply.At("pools.0.placeable")}, "[NoNodeFits, 0]")
	reply = client.Get(clusterPath + "/findings?code=SingleNode").OK(t)
	harness.Same(t, []any{reply.At("rows.0.name"), reply.At("warnings")}, "[web, []]")
	reply = client.Post(clusterPath+"/check?ns="+c.ns, mistypedManifest).OK(t)
	harness.Same(t, reply.At("rows.0.code"), "NoNodeFits")
	client.Post(clusterPath+"/check?ns=default", mistypedManifest).Refused(t, http.StatusForbidden, "Forbidden", "in the namespace default")
	client.Post(clusterPath+"/whatif", "{action: lose, selector: tier}").Refused(t, http.StatusForbidden, "Forbidden")
}

func (c *tenancy) learnNoSecret(t *testing.T) {
	admin := &transcript{t, c.berth.Client, "en", map[string]string{}}
	c.askAboutTrouble(admin)
	all := strings.Join(slices.Collect(maps.Values(admin.replies)), "")
	for _, planted := range []string{"hush-a", "hushgold", "hush-rack", "hush-owner=hush-team", "shared=hush-lent", "hush-pool", "hush-namespace"} {
		if !strings.Contains(ownPodsCondition.ReplaceAllString(all, ""), planted) {
			t.Errorf("the questions do not bring up %q even for an administrator", planted)
		}
	}
	// An administrator's batches, of which one has nothing to do in the namespace.
	both := "wave: 0, targets: [" + c.apps["reserved"].target() + ", " + c.neighbour.target() + "], edits: ["
	c.berth.Post("/k8s/bulk/apply", "{batch: "+c.ns+", "+both+setting("maxSurge", "2")+", "+adding("tolerations", "key: shared, operator: Exists")+"]}").OK(t)
	c.berth.Post("/k8s/bulk/apply", "{batch: idle-"+c.ns+", "+both+"{verb: delete, section: tolerations, rule: {key: hush-owner}, ifPresent: true}]}").OK(t)

	for _, user := range []string{c.plain, c.developer} {
		s := &transcript{t: t, client: c.berth.As(user), replies: map[string]string{}}
		c.listen(s)
		for _, s.language = range []string{"en", "zh-CN"} {
			c.askAboutTrouble(s)
			c.askUnfiltered(s)
			c.askEveryRoute(s, user)
		}
		for request, reply := range s.replies {
			reply = ownPodsCondition.ReplaceAllString(reply, "")
			if at := strings.Index(reply, secret); at >= 0 {
				t.Errorf("%s tells %s: %s", request, user, reply[max(0, at-200):min(len(reply), at+100)])
			}
		}
	}
}
