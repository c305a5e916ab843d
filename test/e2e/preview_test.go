package e2e

import (
	"fmt"
	"net/http"
	"testing"

	"berth/internal/problem"
	"berth/test/harness"
	"berth/test/sandbox"
)

func TestPreviewExplainsAPendingWorkloadAndItsFixPlacesIt(t *testing.T) {
	f := newFleet(t)
	f.node("gpu", `taints: [{key: gpu, value: "true", effect: NoSchedule}]`)
	f.node("master", "taints: [{key: node-role.kubernetes.io/control-plane, effect: NoSchedule}]")
	f.node("cordoned", "").patch("{spec: {unschedulable: true}}")
	app := f.app("Deployment", "trainer", "replicas: 1", "")
	f.runsOn("trainer", "pending")

	app.warns("", problem.NoNodeFits, problem.RolloutStalls)
	becomes(t, func() (reasons []string) {
		for _, said := range app.preview("", "").Observed {
			reasons = append(reasons[:0], said.Reason)
		}
		return reasons
	}, []string{"FailedScheduling"})
	harness.Same(t, f.rejection(app, "", "master", "TaintToleration", "control-plane").Fix, "[]")
	harness.Same(t, f.rejection(app, "", "cordoned", "NodeUnschedulable", "cordoned").Fix, "[]")
	tainted := f.rejection(app, "", "gpu", "TaintToleration", "taint gpu=true:NoSchedule is not tolerated")

	pod := *app
	pod.APIVersion, pod.Kind, pod.Name = "v1", "Pod", f.pods("trainer")[0].Name
	harness.Same(t, f.rejection(&pod, "", "gpu", "TaintToleration", "gpu").Fix, asJSON(t, tainted.Fix))

	fixed := f.fits(app, asJSON(t, tainted.Fix[0]), "gpu")
	harness.Same(t, []any{f.short(fixed.Gained), fixed.Lost, fixed.Before.Placeable, fixed.After.Placeable, fixed.Changed, fixed.Warnings}, "[[gpu], [], 0, 1, true, []]")
	app.holds("metadata.generation", "1")
	app.applyFix(tainted.Fix)
	f.runsOn("trainer", "gpu")
}

func TestPreviewSuggestsTheLabelThatWasMeant(t *testing.T) {
	f := newFleet(t)
	f.node("fast", "labels: {drive: nvme}")
	f.node("slow", "labels: {drive: hdd}")
	app := f.app("Deployment", "shop", "replicas: 1", "nodeSelector: {dirve: nvme}")
	f.rejection(app, "", "slow", "NodeAffinity", "no node has label dirve; 2 have drive")
	app.applyFix(f.rejection(app, "", "fast", "NodeAffinity", "dirve").Fix)
	f.runsOn("shop", "fast")

	slip := adding("node_affinity", "key: drive, operator: In, values: [nvem]")
	fix := f.rejection(app, slip, "fast", "NodeAffinity", "no node has label drive=nvem; 1 has drive=nvme").Fix
	f.fits(app, slip+", "+asJSON(t, fix[0]), "fast")
}

func TestEveryFixLiftsItsRejection(t *testing.T) {
	f := newFleet(t)
	f.node("a", "labels: {row: one}")
	app := f.running(1, "Deployment", "shop", "replicas: 1", "")
	for edit, rule := range map[string]string{
		adding("pod_settings", "key: nodeName, value: elsewhere"):                                                              "NodeName",
		adding("node_affinity", "key: row, operator: DoesNotExist"):                                                            "NodeAffinity",
		adding("pod_anti_affinity", "topologyKey: row, self: true"):                                                            "InterPodAffinity",
		adding("pod_affinity", "topologyKey: row, labelSelector: {matchLabels: {app: absent}}"):                                "InterPodAffinity",
		adding("topology_spread", "topologyKey: row, maxSkew: 1, minDomains: 2, whenUnsatisfiable: DoNotSchedule, self: true"): "PodTopologySpread",
	} {
		fix := asJSON(t, f.rejection(app, edit, "a", rule, "").Fix)
		f.fits(app, edit+", "+fix[1:len(fix)-1], "a")
	}
}

func TestPreviewSaysWhenATolerationOnlyAllowsAPool(t *testing.T) {
	f := newFleet(t)
	f.node("plain", "")
	f.node("spot", "labels: {capacity: spot}, taints: [{key: spot, effect: NoSchedule}]")
	app := f.running(2, "Deployment", "shop", "replicas: 2", "")
	tolerate := adding("tolerations", "key: spot, operator: Exists")

	loose := app.warns(tolerate, problem.AllowedNotRequired)
	harness.Same(t, loose.Current, fmt.Sprintf("[{node: %s.plain, pods: 2}]", f.ns))
	sent := app.warns(tolerate + ", " + asJSON(t, loose.Remedies[0].Fix[0]))
	harness.Same(t, [][]string{f.short(sent.Gained), f.short(sent.Lost)}, "[[spot], [plain]]")
	drawn := app.warns(tolerate + ", " + adding("node_affinity", "key: capacity, operator: In, values: [spot], weight: 10"))
	harness.Same(t, [][]string{f.short(drawn.Preferred), f.short(drawn.Kept)}, "[[spot], [plain]]")
	app.warns(adding("tolerations", "operator: Exists"), problem.ToleratesEverything)

	capped := app.preview("?limit=1", tolerate).After
	harness.Same(t, []int{capped.Fit, len(capped.Nodes)}, "[2, 1]")
	app.post("preview_scheduling?limit=10001", "{}").Refused(t, http.StatusBadRequest, "BadRequest", "limit")
	app.post("preview_scheduling", "{edits: ["+adding("tolerations", "operator: Equal")+"]}").Refused(t, http.StatusUnprocessableEntity, "Invalid")
}

func TestPreviewKnowsWhenPodsWouldBeRefused(t *testing.T) {
	f := newFleet(t)
	f.nodes("a")
	f.create(t, "{apiVersion: scheduling.k8s.io/v1, kind: PriorityClass, metadata: {name: "+f.ns+"}, value: 5000}")
	app := f.running(1, "Deployment", "shop", "replicas: 1", "priority: 0")

	urgent := app.warns(adding("pod_settings", "key: priorityClassName, value: "+f.ns))
	mentions(t, urgent.Changes, "spec.template.spec.priority ")
	harness.Same(t, []any{urgent.Rollout.Outcome, urgent.PreemptedCount}, "[finishes, 0]")

	missing := adding("pod_settings", "key: priorityClassName, value: no-such-class")
	harness.Same(t, app.warns(missing, problem.PodRejected).Rollout.Stalls, "true")
	mentions(t, app.preview("?quick=true", missing).Warnings, "no PriorityClass named no-such-class")
	app.apply(missing)
	becomes(t, func() any { return app.post("preview_scheduling", "{}").At("observed.0.reason") }, "FailedCreate")
	mentions(t, app.preview("", adding("pod_settings", "key: schedulerName, value: volcano")).After.Unchecked, "another scheduler, volcano")
}

func TestPreviewPlacesEachTemplateOfACustomKind(t *testing.T) {
	f := newFleet(t)
	f.node("a", "labels: {side: left}")
	f.node("b", "labels: {side: right}")
	must(t, f.cluster.InstallCRD(t.Context(), sandbox.CRD{Group: "apps.tkestack.io", Version: "v1", Kind: "TApp"}))
	template := podTemplate("arena", "nodeSelector: {fleet: "+f.ns+"}")
	app := f.create(t, fmt.Sprintf(`{apiVersion: apps.tkestack.io/v1, kind: TApp, metadata: {namespace: %s},
  spec: {replicas: 5, template: %s, templatePool: {big: %[2]s}, templates: {"0": big, "1": big}}}`, f.ns, template))

	app.post("preview_scheduling", "{}").Refused(t, http.StatusConflict, "Ambiguous", "big")
	app.post("preview_scheduling?template=small", "{}").Refused(t, http.StatusNotFound, "NotFound", "small")
	left := f.fits(app, "{verb: add, section: node_selector, template: big, rule: {key: side, value: left}}", "a")
	harness.Same(t, []any{left.Template, left.After.Replicas, f.short(left.Lost)}, "[big, 2, [b]]")
	mentions(t, left.Warnings, string(problem.FullOutage)) // a pool's templates restart all at once by default
}

func TestNodesAndSuggestionsShowWhatTheClusterHas(t *testing.T) {
	f := newFleet(t)
	f.node("a", fmt.Sprintf("labels: {%s: x}, allocatable: {cpu: 4}", f.ns))
	f.node("b", fmt.Sprintf("labels: {%s: z}, taints: [{key: %[1]s, effect: NoSchedule}]", f.ns))
	f.running(2, "Deployment", "shop", "replicas: 2", requesting("500m"))

	const cluster = "/k8s/cluster/sandbox"
	page := f.berth.Get(cluster + "/nodes?sort=-name&perPage=1&page=2&selector=fleet%3D" + f.ns).OK(t)
	harness.Same(t, []any{page.At("count"), page.At("rows.0.name"), page.At("rows.0.free.cpu"), page.At("rows.0.pods")}, fmt.Sprintf(`[2, %s.a, "3", 2]`, f.ns))
	harness.Same(t, f.berth.Get(cluster+"/nodes/groups?label="+f.ns).OK(t).At("rows.1"), fmt.Sprintf("{value: z, nodes: [%s.b]}", f.ns))
	f.berth.Get(cluster+"/nodes?selector=!").Refused(t, http.StatusBadRequest, "BadRequest", "selector")

	suggestions := string(f.berth.Get(cluster + "/suggestions").OK(t).Body)
	mentions(t, suggestions, fmt.Sprintf(`{"key":%q,"nodes":2,"pools":[],"values":[{"value":"x","nodes":1`, f.ns))
	mentions(t, suggestions, fmt.Sprintf(`{"key":%q,"effect":"NoSchedule","nodes":1`, f.ns))
	mentions(t, suggestions, fmt.Sprintf(`{"key":%q,"nodes":2,"domains":2}`, f.ns))
	mentions(t, suggestions, `"name":"system-node-critical"`)
}
