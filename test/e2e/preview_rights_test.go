package e2e

import (
	"net/http"
	"strings"
	"testing"

	"k8s.io/client-go/rest"

	"berth/internal/problem"
	"berth/test/harness"
	"berth/test/sandbox"
)

const listNodes = `{apiGroups: [""], resources: [nodes], verbs: [get, list, watch]}`

func holdsNone(t *testing.T, reply *harness.Response, secrets ...string) {
	t.Helper()
	for _, secret := range secrets {
		if strings.Contains(string(reply.Body), secret) {
			t.Errorf("%q is in %s", secret, reply.Body)
		}
	}
}

// granted waits until a user who was just given rights may read the object.
func (o *object) granted(user string) *object {
	borrowed := o.as(o.berth.As(user))
	becomes(o.t, func() int { return borrowed.get("get_scheduling").Code }, http.StatusOK)
	return borrowed
}

func TestACallerWhoMayNotListNodesLearnsNothingOfThem(t *testing.T) {
	f := newFleet(t)
	f.node("secret", "taints: [{key: hush, effect: NoSchedule}]")
	user := unique("developer")
	f.bindRules(t, f.ns, "User", user, `{apiGroups: ["", apps], resources: ["*"], verbs: [get, list, patch]}`)
	app := f.app("Deployment", "shop", "replicas: 1", "").granted(user)
	f.runsOn("shop", "pending")

	for _, body := range []string{"{}", "{edits: [" + restart + "]}"} {
		reply := app.post("preview_scheduling", body).OK(t)
		harness.Same(t, []any{reply.At("before"), reply.At("after"), reply.At("warnings.0.code"), reply.At("warnings.1")}, "[null, null, PlacementUnknown, null]")
		if reply.Body = ownPodsCondition.ReplaceAll(reply.Body, nil); !strings.Contains(string(reply.Body), "nodes are available") {
			t.Errorf("the scheduler's message is not in %s", reply.Body)
		}
		holdsNone(t, reply, "secret", "hush")
	}
	app.berth.Get("/k8s/cluster/sandbox/nodes").Refused(t, http.StatusForbidden, "Forbidden")
	suggestions := app.berth.Get("/k8s/cluster/sandbox/suggestions").OK(t)
	harness.Same(t, suggestions.At("forbidden"), "[nodes, priorityclasses, runtimeclasses]")
	holdsNone(t, suggestions, "secret", "hush", "system-node-critical")

	daemons := f.running(1, "DaemonSet", "agent", "", "tolerations: [{key: hush, operator: Exists}]")
	agent := daemons.granted(user)
	agent.apply(restart)
	f.awaitRollout(daemons, 1)
	harmless := "{key: kubernetes.io/os, value: linux}"
	holdsNone(t, agent.post("add_node_selector", harmless).Refused(t, http.StatusConflict, "NeedsConfirmation", "may not list"), "secret")
}

func TestWhatTheCallerMayNotListCountsAndIsNotNamed(t *testing.T) {
	f := newFleet(t)
	node := f.node("a", "")
	f.nodes("b")
	rival := &fleet{f.world, t, f.namespace(t)}
	rival.running(1, "Deployment", "rival", "replicas: 1", "nodeSelector: {fleet: "+f.ns+", kubernetes.io/hostname: "+node.Name+"}, "+
		strings.Replace(onePerNode, "topologyKey", "namespaces: ["+f.ns+"], topologyKey", 1))
	admin := f.running(1, "Deployment", "shop", "replicas: 1", "")
	f.rejection(admin, restart, "a", "InterPodAffinity", "Pod "+rival.ns+"/rival")

	user := unique("viewer")
	f.bindRules(t, "", "User", user, listNodes+`, {apiGroups: [""], resources: [nodes], verbs: [patch]}`)
	f.bindRules(t, f.ns, "User", user, "{apiGroups: [apps], resources: [deployments], verbs: [get, list]}")
	app := admin.granted(user)
	outlook := app.warns(restart)
	harness.Same(t, []any{f.short(outlook.After.Nodes), outlook.Current, outlook.CurrentCount, outlook.Changed}, "[[b], [], 1, true]")
	mentions(t, outlook.After.Unchecked, "you may not patch")
	mentions(t, outlook.After.Unchecked, "you may not create pods")
	holdsNone(t, app.post("preview_scheduling", "{}").OK(t), "rival")

	app.berth.Get("/k8s/cluster/sandbox/workloads?runningOn=fleet&ns="+f.ns).Refused(t, http.StatusForbidden, "Forbidden", "list pods")

	node = node.granted(user)
	reply := node.post("preview_scheduling", "{edits: ["+adding("taints", drain)+"]}").OK(t)
	harness.Same(t, []any{reply.At("evictedCount"), reply.At("strandedCount"), reply.At("needsConfirmation")}, "[1, 1, true]")
	holdsNone(t, reply, "rival")
	holdsNone(t, node.post("add_taints", "{"+drain+"}").Refused(t, http.StatusConflict, "NeedsConfirmation", "may not list pods"), "rival")
	node.post("add_labels", "{key: harmless, value: label}").OK(t)

	viewer := unique("viewer")
	f.bindRules(t, "", "User", viewer, `{apiGroups: [""], resources: [nodes], verbs: [get]}`)
	node.granted(viewer).post("add_taints", "{"+drain+"}").Refused(t, http.StatusForbidden, "Forbidden", "not patch")

	reader := unique("reader")
	f.bindRules(t, "", "User", reader, listNodes)
	reply = node.granted(reader).post("preview_scheduling", "{edits: ["+adding("labels", "key: other, value: label")+"]}").OK(t)
	harness.Same(t, reply.At("warnings.0.code"), "DryRunSkipped")
}

func TestAKubeconfigThatCannotListAllPodsSaysWhatIsUnchecked(t *testing.T) {
	f := newFleet(t)
	f.nodes("a")
	app := f.running(1, "Deployment", "shop", "replicas: 1", "")
	user := unique("narrow")
	f.bindRules(t, "", "User", user, listNodes)
	f.bindRules(t, f.ns, "User", user, `{apiGroups: ["", apps], resources: ["*"], verbs: ["*"]}`)
	kubeconfig := t.TempDir() + "/kubeconfig"
	must(t, sandbox.WriteKubeconfig(kubeconfig, map[string]*rest.Config{"sandbox": f.cluster.User(user)}))
	app.granted(user)
	app.berth = f.startBerth(t, harness.Options{Kubeconfigs: []string{kubeconfig}})

	outlook := app.warns(adding("pod_affinity", "topologyKey: kubernetes.io/hostname, namespaces: [elsewhere], labelSelector: {}"))
	harness.Same(t, []any{f.short(outlook.After.Nodes), outlook.CurrentCount}, "[[a], 1]")
	mentions(t, outlook.After.Unchecked, "InterPodAffinity are not evaluated")
	app.warns(adding("node_selector", "key: nowhere, value: at-all"), problem.NoNodeFits, problem.RolloutStalls)
	harness.Same(t, app.berth.Get("/k8s/cluster/sandbox/nodes").OK(t).At("rows.0.free"), "null")
}
