package preview_test

import (
	"fmt"
	"strings"
	"testing"

	"berth/internal/preview"
	"berth/internal/problem"
	st "berth/internal/scheduling/schedulingtest"
	"berth/test/harness"
)

var (
	restart     = adding("tolerations", "key: nothing, operator: Exists")
	raise       = adding("pod_settings", "key: priorityClassName, value: high")
	small, big  = requests("cpu: 100m"), requests("cpu: 3")
	apartByNode = small + ", " + st.AntiAffinity("kubernetes.io/hostname", "web")
	withDisk    = small + ", volumes: [{name: data, persistentVolumeClaim: {claimName: data}}]"
	twoPools    = node("a", "pool: old", "").With(node("b", "pool: new", ""))
	attached    = disk("csi: {driver: disk.example.com, volumeHandle: one}")
)

const web, db, agent = "Deployment.apps/web", "StatefulSet.apps/db", "DaemonSet.apps/agent"

func selecting(key, value string) string {
	return adding("node_selector", "key: "+key+", value: "+value)
}

func quota(spec string) world { return object("v1", "ResourceQuota", "team", "spec: {"+spec+"}") }

func ends(outcome, lowest, final string, more ...string) map[string]string {
	want := map[string]string{"rollout.outcome": outcome, "rollout.lowest": lowest, "rollout.final": final}
	for i := 0; i < len(more); i += 2 {
		want[more[i]] = more[i+1]
	}
	return want
}

func canary(more string) string {
	return "strategy: {canary: {trafficRouting: {nginx: {stableIngress: web}}, steps: [{setWeight: 50}, {pause: {}}], " + more + "}}"
}

// manyPending is so many workloads, each with a pod that is too large for any node.
func manyPending(workloads int) (w world) {
	for i := range workloads {
		w = w.With(workload("Deployment", fmt.Sprint("large", i), "", requests("cpu: 9"), ""))
	}
	return w
}

var outcomes = []scenario{
	{"a rollout with room keeps every pod ready", plainNodes("a", "b").With(workload("Deployment", "web", "", small, "a", "b")), web, restart,
		"[]", ends("finishes", "2", "2", "rollout.landing", "[{node: a, pods: 1}, {node: b, pods: 1}]", "rollout.steps.0", "{old: 2, new: 0}")},

	{"a disk cannot follow its pod while the old one holds it", twoPools.With(attached, workload("Deployment", "web", "", withDisk, "a")), web, selecting("pool", "new"),
		"[RolloutStalls]", ends("stalls", "1", "1")},
	{"it depends where the old node still fits", twoPools.With(attached, workload("Deployment", "web", "", withDisk, "a")), web, restart,
		"[RolloutMayStall]", ends("depends", "1", "1", "rollout.stalls", "false")},
	{"a volume that needs no attaching can", twoPools.With(disk("nfs: {server: files, path: /}"), workload("Deployment", "web", "", withDisk, "a")), web, selecting("pool", "new"),
		"[]", ends("finishes", "1", "1")},
	{"and so can a disk under Recreate", twoPools.With(attached, workload("Deployment", "web", "strategy: {type: Recreate}", withDisk, "a")), web, selecting("pool", "new"),
		"[FullOutage]", ends("finishes", "0", "1")},
	{"unless another workload's pod waits for it", twoPools.With(attached, workload("Deployment", "web", "strategy: {type: Recreate}", withDisk, "a"), node("c", "", ""), workload("Deployment", "other", "", withDisk, "c!").Unmounted()),
		web, selecting("pool", "new"), "[RolloutMayStall, ReadyPodsLost, FullOutage]", ends("depends", "0", "0")},

	{"a StatefulSet waits for a pod that is not ready", twoPools.With(workload("StatefulSet", "db", "", small, "a", "a!")), db, selecting("pool", "new"),
		"[RolloutStalls, PodMustBeDeleted]", ends("stalls", "1", "1", "fixes.0.deleteStuckPods", "true", "fixes.0.edits", "null")},
	{"a parallel one replaces it", twoPools.With(workload("StatefulSet", "db", "podManagementPolicy: Parallel", small, "a", "a!")), db, selecting("pool", "new"),
		"[]", ends("finishes", "1", "2")},
	{"new pods may fail as all the old ones do", twoPools.With(workload("Deployment", "web", "", small, "a!")), web, restart, "[]", ends("depends", "0", "1")},
	{"a mistyped selector takes one replica down for good", twoPools.With(workload("StatefulSet", "db", "", small, "a", "a", "a")), db, selecting("pool", "nwe"),
		"[NoNodeFits, RolloutStalls, ReadyPodsLost]", ends("stalls", "2", "2")},
	{"a scheduler that has placed nothing may not exist", twoPools.With(workload("StatefulSet", "db", "", small, "a", "a")), db, adding("pod_settings", "key: schedulerName, value: other"),
		"[RolloutMayStall, ReadyPodsLost]", ends("depends", "1", "1")},
	{"a dead node uses up a DaemonSet's budget", plainNodes("a", "b", "dead").With(workload("DaemonSet", "agent", "", small+", tolerations: [{operator: Exists}]", "a", "b", "dead!")), agent, restart,
		"[RolloutStalls, ToleratesEverything]", ends("stalls", "2", "2", "fixes", "null", "rollout.steps", "[{old: 2, new: 0}]")},
	{"Recreate waits for ever for a pod on a dead node", plainNodes("a", "dead").With(workload("Deployment", "web", "strategy: {type: Recreate}", small, "a", "dead!")), web, restart,
		"[RolloutStalls, ReadyPodsLost, FullOutage]", ends("stalls", "0", "0", "fixes.0.edits.0.rule.value", "RollingUpdate")},
	{"a pod on a dead node holds a Deployment up only until it is evicted", plainNodes("a", "dead").Replacing("effect: NoSchedule", "effect: NoExecute").
		With(workload("Deployment", "web", "", small+", tolerations: [{key: node.kubernetes.io/unreachable, operator: Exists, tolerationSeconds: 300, effect: NoExecute}]", "a", "dead!")), web, "",
		"[RolloutMayStall]", ends("depends", "1", "1")},
	{"a rolling update does not wait for it", plainNodes("a", "dead").With(workload("Deployment", "web", "", small, "a", "dead!")), web, restart, "[]", ends("finishes", "1", "2")},

	{"a class's full quota takes no pod that another class frees", plainNodes("a").With(priorityClass("high", 1000), workload("StatefulSet", "db", "", small, "a", "a"),
		quota("hard: {pods: 0}, scopeSelector: {matchExpressions: [{scopeName: PriorityClass, operator: In, values: [high]}]}")), db, raise,
		"[PodRejected, RolloutStalls, ReadyPodsLost]", ends("stalls", "1", "1")},
	{"a quota may fill part way", plainNodes("a").With(priorityClass("high", 1000), workload("StatefulSet", "db", "", small, "a", "a", "a"),
		quota("hard: {requests.cpu: 200m}, scopeSelector: {matchExpressions: [{scopeName: PriorityClass, operator: Exists}]}")), db, raise,
		"[PodRejected, RolloutStalls, ReadyPodsLost]", ends("stalls", "2", "2")},
	{"a full quota leaves no room to surge", plainNodes("a").With(quota("hard: {pods: 2}"), workload("Deployment", "web", "", small, "a", "a")), web, restart,
		"[PodRejected, RolloutStalls]", ends("stalls", "2", "2", "fixes.0.summary", "Let one pod be down at a time.")},
	{"but has room for a pod that replaces one", plainNodes("a").With(quota("hard: {pods: 2}"), workload("StatefulSet", "db", "", small, "a", "a")), db, restart, "[]", ends("finishes", "1", "2")},
	{"a quota on limits refuses a pod without them", plainNodes("a").With(quota("hard: {limits.cpu: 9}"), workload("Deployment", "web", "", small, "a")), web, restart,
		"[PodRejected]", ends("stalls", "1", "1")},

	{"a routed canary keeps all its stable pods", plainNodes("a", "b", "c").With(workload("Rollout", "web", canary(""), requests("cpu: 2"), "a", "a", "b", "b")), "Rollout.argoproj.io/web", restart,
		"[RolloutStalls]", ends("stalls", "4", "6", "rollout.surge", "4")},
	{"unless they shrink with their traffic", plainNodes("a", "b", "c").With(workload("Rollout", "web", canary("dynamicStableScale: true"), requests("cpu: 2"), "a", "a", "b", "b")), "Rollout.argoproj.io/web", restart,
		"[]", ends("finishes", "4", "4", "rollout.surge", "2")},
	{"blue-green needs room for both", plainNodes("a", "b", "c").With(workload("Rollout", "web", "strategy: {blueGreen: {activeService: web}}", big, "a", "b")), "Rollout.argoproj.io/web", restart,
		"[RolloutStalls]", ends("stalls", "2", "3")},

	{"with no edits, the next restart is played too", plainNodes("a", "b").With(workload("Deployment", "web", "", apartByNode, "a", "b")), web, "",
		"[]", ends("finishes", "2", "2", "nextRollout.outcome", "stalls", "fixes.0.summary", "Let one pod be down at a time.")},

	{"a higher priority preempts another workload", plainNodes("a", "b").With(priorityClass("high", 1000), workload("Deployment", "batch", "", big, "b"),
		workload("Deployment", "web", "", big+", priority: 0", "a")), web, raise + ", " + selecting("kubernetes.io/hostname", "b"),
		"[PodsPreempted]", ends("finishes", "1", "1", "preempted", "[{ns: default, name: batch-0, node: b}]", "after.placeable", "1")},
	{"or all of its own pods at once", plainNodes("a", "b", "c").With(priorityClass("high", 1000),
		workload("Deployment", "web", "strategy: {rollingUpdate: {maxSurge: 3, maxUnavailable: 0}}", apartByNode, "a", "b", "c")), web, raise,
		"[PodsPreempted, FullOutage]", ends("finishes", "0", "3", "preemptedCount", "3")},
	{"the lowest priority goes first, unless a budget protects it", plainNodes("a", "b", "c").With(priorityClass("high", 1000),
		workload("Deployment", "low", "", big+", priority: 1", "a"), workload("Deployment", "lowest", "", big+", priority: -5", "b"),
		object("policy/v1", "PodDisruptionBudget", "lowest", "spec: {minAvailable: 1, selector: {matchLabels: {app: lowest}}}"),
		workload("Deployment", "web", "", big+", priority: 9", "c")), web, raise,
		"[PodsPreempted]", ends("finishes", "1", "1", "preempted.0.name", "low-0")},
	{"the successor of a pod preempted by anti-affinity may come back first", plainNodes("a").With(priorityClass("high", 1000), workload("Deployment", "batch", "", small, "a"),
		workload("Deployment", "web", "", small+", "+st.AntiAffinity("kubernetes.io/hostname", "batch"), "")), web, raise,
		"[PodsPreempted]", ends("depends", "0", "1")},
	{"or take another node of the zone", node("a", "zone: east", "").With(node("b", "zone: east", ""), priorityClass("high", 1000),
		workload("Deployment", "batch", "", small+", "+st.AntiAffinity("zone", "web"), "a"), workload("Deployment", "web", "", small, "")), web, raise,
		"[PodsPreempted]", ends("depends", "0", "1")},
	{"the scheduler may preempt twice for one new pod", plainNodes("a", "b").With(priorityClass("high", 1000), workload("Deployment", "web", "", big, "a", "b")), web, raise,
		"[PodsPreempted, FullOutage]", ends("finishes", "0", "2")},
	{"more pending pods than are played may take a replica's room", plainNodes("a").With(manyPending(17), workload("StatefulSet", "db", "", big, "a")), db, restart,
		"[FullOutage]", ends("depends", "0", "1")},
	{"a class that never preempts stalls", plainNodes("a").With(object("scheduling.k8s.io/v1", "PriorityClass", "high", "value: 1000, preemptionPolicy: Never"),
		workload("Deployment", "web", "", big, "a")), web, raise, "[RolloutStalls]", ends("stalls", "1", "1", "preemptedCount", "0")},
	{"a pending pod may take the room that a replica leaves", plainNodes("a").With(workload("Deployment", "other", "", big, ""), workload("StatefulSet", "db", "", big, "a")), db, restart,
		"[RolloutMayStall, ReadyPodsLost, FullOutage]", ends("depends", "0", "0")},
}

func TestWhatARolloutComesTo(t *testing.T) {
	for _, s := range outcomes {
		t.Run(s.name, func(t *testing.T) { s.check(t) })
	}
}

func TestARolloutThatStallsAnyhowIsToldThatPreemptionMayRepeat(t *testing.T) {
	_, result := scenario{
		world: plainNodes("a").With(priorityClass("high", 1000), workload("Deployment", "batch", "", small, "a"),
			workload("Deployment", "web", "", big+", "+st.AntiAffinity("kubernetes.io/hostname", "batch"), "", "")),
		target: web, edits: raise, warnings: "[NotAllReplicasFit, RolloutStalls, PodsPreempted]", want: ends("stalls", "0", "1"),
	}.check(t)
	if msg := result.Warnings[2].Msg.String(); !strings.Contains(msg, "preempted again") {
		t.Errorf("it says only %q", msg)
	}
}

func TestAPlanSaysWhatThePreviewSays(t *testing.T) {
	for _, s := range outcomes {
		if s.edits == "" {
			continue
		}
		t.Run(s.name, func(t *testing.T) {
			files := s.world.Files(t)
			plan := edit(t, files, s.target, s.edits)
			harness.Same(t, planned(t, preview.NewForecast(t.Context(), files), plan), s.warnings)
		})
	}
}

func TestAPlanCountsEarlierRowsAgainstAQuota(t *testing.T) {
	files := plainNodes("a").With(priorityClass("high", 1000), workload("Deployment", "web", "", small, "a"), workload("StatefulSet", "db", "", small, "a", "a"),
		quota("hard: {pods: 2}, scopeSelector: {matchExpressions: [{scopeName: PriorityClass, operator: Exists}]}")).Files(t)
	forecast := preview.NewForecast(t.Context(), files)
	warnings := [][]problem.Code{planned(t, forecast, edit(t, files, db, raise)), planned(t, forecast, edit(t, files, web, raise))}
	harness.Same(t, warnings, "[[], [PodRejected, RolloutStalls]]")
}

func TestWhatANodesChangeStrands(t *testing.T) {
	drain := adding("taints", "key: drain, effect: NoExecute")
	one := requests("cpu: 1")
	zonal := disk("nodeAffinity: {required: {nodeSelectorTerms: [{matchExpressions: [{key: pool, operator: In, values: [old]}]}]}}")
	for _, s := range []scenario{
		{"evicted pods compete for the one slot that is left", twoPools.With(workload("Deployment", "web", "", one, "a", "a", "a"), workload("Deployment", "other", "", big, "b")),
			"Node/a", drain, "", map[string]string{"evictedCount": "3", "stranded.0.name": "web"}},
		{"with room for all, none is stranded", twoPools.With(workload("Deployment", "web", "", one, "a", "a", "a"), workload("Deployment", "other", "", one, "b")),
			"Node/a", drain, "", map[string]string{"evictedCount": "3", "strandedCount": "0"}},
		{"one of a higher priority strands its victim", twoPools.With(workload("Deployment", "web", "", big+", priority: 9", "a"), workload("Deployment", "other", "", big, "b")),
			"Node/a", drain, "", map[string]string{"stranded": "[{group: apps, kind: Deployment, ns: default, name: other}]", "preempted.0.name": "other-0"}},
		{"a volume needs the label", twoPools.With(zonal, workload("StatefulSet", "db", "", withDisk, "a")),
			"Node/a", "{verb: delete, section: labels, rule: {key: pool}}", "[WorkloadsStranded]", map[string]string{"stranded.0.name": "db"}},
		{"and no other", twoPools.With(zonal, workload("StatefulSet", "db", "", withDisk, "a")),
			"Node/a", adding("labels", "key: rack, value: one"), "[]", nil},
	} {
		t.Run(s.name, func(t *testing.T) { s.check(t) })
	}
}
