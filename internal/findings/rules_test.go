package findings_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"berth/internal/findings"
	"berth/internal/problem"
	st "berth/internal/scheduling/schedulingtest"
	"berth/internal/source/sourcetest"
)

// A ruleCase gives all the findings of a world, as brief writes them.
type ruleCase struct {
	name  string
	world world
	want  string
	// says is part of the message of the finding that the case is about, and fix the summary of its best fix.
	says, fix string
}

func selecting(labels string) string { return small + ", nodeSelector: {" + labels + "}" }

func tolerating(tolerations string) string { return small + ", tolerations: [" + tolerations + "]" }

func preferring(requirement string) string {
	return small + ", affinity: {nodeAffinity: {preferredDuringSchedulingIgnoredDuringExecution: [{weight: 5, preference: {matchExpressions: [" + requirement + "]}}]}}"
}

func quota(pods string) world {
	return object("v1", "ResourceQuota", "team", "spec: {hard: {pods: "+pods+"}}")
}

// edited has pods of an earlier revision, which did not have the rules that the template has now.
func edited(kind, podSpec string, nodes ...string) world {
	return workload(kind, "web", "", small, nodes...).With(workload(kind, "web", "", podSpec, nodes...)[:1].Replacing("updatedReplicas", "collisionCount", "status: {", "status: {observedGeneration: 1, "))
}

// reverted has a sound template, and a pending pod of one that fits no node.
func reverted(kind string) world {
	return edited(kind, small, "").Replacing(`nodeName: "", `+small, requests("cpu: 64"))
}

var (
	apart     = small + ", " + st.AntiAffinity(host, "web")
	large     = requests("cpu: 3")
	spreadOut = web(small, "a1", "b1")
	withMain  = spreadOut.Replacing("name: web-0, labels: {", "name: web-0, labels: {role: main, ")
	evenly    = small + ", " + strings.Replace(st.Spread(zone, "web"), "maxSkew", "matchLabelKeys: [pod-template-hash], maxSkew", 1)
	important = sourcetest.PriorityClass("high", 10).With(web(large+", priorityClassName: high, priority: 10", "a1", "b1"))
	// The scheduler gives no spread score to a node that lacks the key of any preferred spread, as these do.
	onPremises  = node("p1", "site: own", "").With(node("p2", "site: own", ""))
	preferZones = strings.Replace(st.Spread(zone, "web"), "DoNotSchedule", "ScheduleAnyway", 1)
	overdue     = []string{"phase: Pending", "phase: Pending, conditions: [{type: PodScheduled, reason: Unschedulable, lastTransitionTime: 2020-01-01T00:00:00Z}]"}
)

var ruleCases = map[problem.Code][]ruleCase{
	problem.PodRejected: {
		{"its class has been deleted", zones.With(sourcetest.PriorityClass("low", 1), web(small+", priorityClassName: high", "a1", "b1")), "PodRejected:error",
			"no PriorityClass named high", "Remove the setting priorityClassName."},
		{"the quota is full", zones.With(quota("0"), unborn(1, small)), "PodRejected:error", "ResourceQuota team has 0 of 0 pods", ""},
		{name: "the class exists", world: zones.With(sourcetest.PriorityClass("high", 1), web(small+", priorityClassName: high", "a1", "b1"))},
	},
	problem.NoNodeFits: {
		{"a pending pod", zones.With(gpu, web(selecting("pool: gpu"), "")), "NoNodeFits:error", "taint dedicated=gpu:NoSchedule is not tolerated", "Tolerate the taint dedicated=gpu:NoSchedule."},
		{"a typo", zones.With(unborn(2, selecting("pool: genral"))), "NoNodeFits:error UnknownLabel:warning", "4 have pool=general", "Correct pool=genral to pool=general."},
		{"a fix that would stall the next rollout is completed", zones.With(unborn(4, apart+", nodeSelector: {pool: genral}")).Replacing("replicas: 4,", "strategy: {rollingUpdate: {maxUnavailable: 0}}, replicas: 4,"),
			"NoNodeFits:error UnknownLabel:warning", "", "Correct pool=genral to pool=general. Let one pod be down at a time."},
		{"the next run of a CronJob", zones.With(cronJob("", requests("cpu: 64"))), "NoNodeFits:error", "add a node that offers that much", ""},
		{"no replicas", zones.With(web(requests("cpu: 64"))), "NoNodeFits:info", "", ""},
		{"a suspended CronJob", zones.With(cronJob("suspend: true", requests("cpu: 64"))), "NoNodeFits:info", "", ""},
		{"an unknown pool may add the node", zones.With(unknownPools, web(selecting("disk: ssd"), "")), "NoNodeFits:warning", "", "Drop the requirement disk=ssd."},
		{"but has not for long", zones.With(unknownPools, web(selecting("disk: ssd"), "").Replacing(overdue...)), "NoNodeFits:error", "", "Drop the requirement disk=ssd."},
		{name: "a pool could add the node", world: zones.With(pool("disk: ssd", ""), unborn(2, selecting("disk: ssd")))},
		{name: "a CronJob on nodes that are busy just now", world: zones.With(filler("2", "a1", "a2", "b1", "b2"), cronJob("", large))},
		{name: "no replicas, on nodes that are busy just now", world: zones.With(filler("2", "a1", "a2", "b1", "b2"), web(large))},
		{name: "a Job that has ended", world: zones.With(object("batch/v1", "Job", "once", "spec: {template: {spec: {"+selecting("pool: gone")+"}}}, status: {completionTime: 2020-01-01T00:00:00Z}"))},
		{name: "an object that is being deleted", world: zones.With(withMetadata(web(requests("cpu: 64"), ""), "deletionTimestamp: 2020-01-01T00:00:00Z"))},
		{name: "a DaemonSet for nodes that the cluster lacks", world: zones.With(agent(selecting("accelerator: tpu")))},
	},
	problem.NotAllReplicasFit: {
		{"more replicas than nodes", zones.With(web(apart, "a1", "a2", "b1", "b2", "")), "NotAllReplicasFit:error", "no node for 1 of 5 pods", "Make the anti-affinity by kubernetes.io/hostname a preference, and let 2 pods be down at a time."},
		{name: "as many as nodes", world: zones.With(web(apart, "a1", "a2", "b1", "b2"))},
		{name: "the pods of a Job take turns", world: zones.With(filler("2", "a1", "a2"), cronJob("", large))},
	},
	problem.PodMustBeDeleted: {
		{"a StatefulSet has been put right", zones.With(reverted("StatefulSet")), "PodMustBeDeleted:error", "", "Delete the pods that are stuck on an older template."},
		{name: "a Deployment replaces such a pod", world: zones.With(reverted("Deployment"))},
	},
	problem.RolloutStalls: {
		{"there is no room to surge", zones.With(edited("Deployment", small+", "+st.AntiAffinity(zone, "web"), "a1", "b1")), "RolloutStalls:error", "no old pod may go", "Let one pod be down at a time."},
		{"the new pods find no node", zones.With(edited("Deployment", requests("cpu: 64"), "a1", "b1")), "NoNodeFits:error RolloutStalls:error", "stalled with 2 of 2 pods ready", ""},
		{"a pod is unwell", zones.With(web(small, "a1", "b1!")), "RolloutStalls:warning", "web-1 is not ready", ""},
		{name: "it is under way", world: zones.With(edited("Deployment", small, "a1", "b1"))},
	},
	problem.RolloutMayStall: {
		{"the new pod may land beside the volume", zones.With(disk, edited("Deployment", small+mounted, "a1").Replacing(`nodeName: "a1"`, `nodeName: "a1"`+mounted)), "RolloutMayStall:warning",
			"attaches to one node at a time", "Let one pod be down at a time."},
		{name: "there is one node", world: nodesIn("a", "a1").With(disk, edited("Deployment", small+mounted, "a1").Replacing(`nodeName: "a1"`, `nodeName: "a1"`+mounted))},
	},
	problem.NextRolloutStalls: {
		{"a pod on each node", nodesIn("a", "a1", "a2").With(web(apart, "a1", "a2")), "NextRolloutStalls:error", "the next restart would stall", "Let one pod be down at a time."},
		{"a quota with no room to surge", zones.With(quota("2"), spreadOut), "NextRolloutStalls:error", "ResourceQuota team", "Let one pod be down at a time."},
		{"a volume that may be elsewhere", zones.With(disk, web(small+mounted, "a1")), "NextRolloutStalls:warning", "may stall", "Let one pod be down at a time."},
		{"an unknown pool may add a node", nodesIn("a", "a1", "a2").With(unknownPools, web(apart, "a1", "a2")), "NextRolloutStalls:info", "It depends on an autoscaler", "Let one pod be down at a time."},
		{name: "one node is spare", world: nodesIn("a", "a1", "a2", "a3").With(web(apart, "a1", "a2"))},
		{name: "a pool could add one", world: nodesIn("a", "a1", "a2").With(pool("", ""), web(apart, "a1", "a2"))},
		{name: "the quota has room for one", world: zones.With(quota("3"), spreadOut)},
	},
	problem.PodsPreempted: {
		{"the surge needs another's room", zones.With(filler("2", "a2", "b2"), important), "PodsPreempted:warning", "would preempt", "Stop each old pod before its successor starts."},
		{name: "a node is free", world: zones.With(filler("2", "a2"), important)},
	},
	problem.NeedsScaleUp: {
		{"a pod waits", zones.With(pool("disk: ssd", ""), web(selecting("disk: ssd"), "")), "NeedsScaleUp:info", "Pool spare", ""},
		{"for long", zones.With(pool("disk: ssd", ""), web(selecting("disk: ssd"), "").Replacing(overdue...)), "NeedsScaleUp:warning", "15 minutes", ""},
		{name: "a CronJob's pool is at zero between runs", world: zones.With(pool("disk: ssd", ""), cronJob("", selecting("disk: ssd")))},
	},
	problem.FullOutage: {
		{"Recreate", zones.With(workload("Deployment", "web", recreate, small, "a1", "b1")), "FullOutage:warning", "every pod down", "Start each new pod before an old one stops."},
		{"with no room to surge", nodesIn("a", "a1", "a2").With(workload("Deployment", "web", recreate, apart, "a1", "a2")), "FullOutage:warning", "", "Let one pod be down at a time."},
		{"one replica", zones.With(workload("Deployment", "web", recreate, small, "a1")), "FullOutage:info", "If two of its pods may run", ""},
		{name: "one replica with a volume", world: zones.With(disk, workload("Deployment", "web", recreate, small+mounted, "a1"))},
		{name: "a StatefulSet of one", world: zones.With(workload("StatefulSet", "db", "", small, "a1"))},
		{name: "a DaemonSet on one node", world: nodesIn("a", "a1").With(agent(small, "a1"))},
		{name: "no replicas", world: zones.With(workload("Deployment", "web", recreate, small))},
	},
	problem.ExceedsDisruptionBudget: {
		{"two go at once", zones.With(budget("pdb", "maxUnavailable: 1"), web(small, slices.Repeat([]string{"a1", "b1"}, 4)...)), "ExceedsDisruptionBudget:info", "pdb allows 1", "Let one pod be down at a time."},
		{name: "two may", world: zones.With(budget("pdb", "maxUnavailable: 2"), web(small, slices.Repeat([]string{"a1", "b1"}, 4)...))},
	},
	problem.UnevenSpread: {
		{"old pods count", zones.With(web(small+", "+st.Spread(zone, "web"), "a1", "b1")), "UnevenSpread:info", "matchLabelKeys", "Count only the new pods in the spread over " + zone + "."},
		{name: "only new ones do", world: zones.With(web(evenly, "a1", "b1"))},
		{name: "one replica", world: zones.With(web(small+", "+st.Spread(zone, "web"), "a1"))},
	},
	problem.AllowedNotRequired: {
		{"a toleration alone", zones.With(gpu, web(tolerating(gpuTaint), "a1")), "AllowedNotRequired:info", "dedicated=gpu", "Run only on nodes with label pool=gpu."},
		{name: "with a selector", world: zones.With(gpu, web(tolerating(gpuTaint)+", nodeSelector: {pool: gpu}", "gpu"))},
	},
	problem.ToleratesEverything: {
		{"no key", zones.With(web(tolerating("{operator: Exists}"), "a1")), "ToleratesEverything:warning", "no key", "Remove the toleration that has no key."},
		{"its pods keep their nodes", zones.With(gpu, web(tolerating("{operator: Exists}"), "gpu")), "ToleratesEverything:warning", "", "Remove the toleration that has no key. Tolerate the taint dedicated=gpu:NoSchedule."},
		{"beside others", zones.With(web(tolerating("{operator: Exists, effect: NoSchedule}, {key: CriticalAddonsOnly, operator: Exists, effect: NoSchedule}"), "a1")), "ToleratesEverything:warning", "", "Remove the toleration that has no key."},
		{name: "for five minutes", world: zones.With(web(tolerating("{operator: Exists, effect: NoExecute, tolerationSeconds: 300}"), "a1"))},
		{name: "a node's agent", world: zones.With(agent(tolerating("{operator: Exists}"), "a1", "a2", "b1", "b2"))},
	},
	problem.UnusedToleration: {
		{"left over", zones.With(web(tolerating("{key: spot, operator: Exists}"), "a1")), "UnusedToleration:info", "tolerates spot, which no node", "Stop tolerating spot."},
		{"mistyped", zones.With(gpu, web(tolerating("{key: dedicted, value: gpu}"), "a1")), "UnusedToleration:warning", "the nodes' taint is dedicated=gpu:NoSchedule",
			"Stop tolerating dedicted=gpu."},
		{"one of a series", zones.With(node("gpu", "", "{key: team, value: t1, effect: NoSchedule}"), web(tolerating("{key: team, value: t2}"), "a1")), "UnusedToleration:info", "", "Stop tolerating team=t2."},
		{"with no value, where the pods need it", zones.With(gpu, web(tolerating("{key: dedicated}")+", nodeSelector: {pool: gpu}", "")), "NoNodeFits:error UnusedToleration:warning", "", "Stop tolerating dedicated. Tolerate the taint dedicated=gpu:NoSchedule."},
		{"its fix would start a rollout that stalls", nodesIn("a", "a1", "a2").With(web(apart+", tolerations: [{key: spot}]", "a1", "a2")), "NextRolloutStalls:error UnusedToleration:info", "which would stall", ""},
		{name: "only a pool's nodes will have the taint", world: zones.With(pool("", "{key: spot, effect: NoSchedule}"), web(tolerating("{key: spot, operator: Exists}"), "a1"))},
		{name: "an unknown pool's may", world: zones.With(unknownPools, web(tolerating("{key: spot, operator: Exists}"), "a1"))},
		{name: "system taints", world: zones.With(web(tolerating(ofControl+", {key: node.kubernetes.io/not-ready, effect: NoExecute, tolerationSeconds: 30}"), "a1"))},
		{name: "one taint under two effects", world: zones.With(gpu, web(tolerating(gpuTaint+", {key: dedicated, value: gpu, effect: NoExecute}")+", nodeSelector: {pool: gpu}", "gpu"))},
		{name: "admission added it", world: zones.With(web(small, "a1").Replacing(`nodeName: "a1"`, `nodeName: "a1", tolerations: [{key: spot}]`))},
	},
	problem.UnknownLabel: {
		{"a mistyped preference", zones.With(web(preferring("{key: pool, operator: In, values: [genral]}"), "a1")), "UnknownLabel:warning", "4 have pool=general", "Correct pool=genral to pool=general."},
		{"a preference with a mistyped key", zones.With(web(preferring("{key: pol, operator: In, values: [general]}"), "a1")), "UnknownLabel:warning", "", "Correct pol=general to pool=general."},
		{"a preference that is left over", zones.With(web(preferring("{key: disk, operator: Exists}"), "a1")), "UnknownLabel:info", "No node has label disk", "Drop the preference for disk Exists."},
		{"two of them", zones.With(web(preferring("{key: disk, operator: Exists}]}}, {weight: 7, preference: {matchExpressions: [{key: tape, operator: Exists}"), "a1")), "UnknownLabel:info", "",
			"Drop the preference for disk Exists. Drop the preference for tape Exists."},
		{"a label is told of once", zones.With(web(preferring("{key: disk, operator: Exists}, {key: tape, operator: Exists}]}}, {weight: 7, preference: {matchExpressions: [{key: disk, operator: Exists}"), "a1")),
			"UnknownLabel:info", "No node has label disk; no node has label tape.", "Drop the preference for disk Exists. Drop the preference for tape Exists. Drop the preference for disk Exists."},
		{"an anti-affinity that does nothing", zones.With(web(small+", "+st.AntiAffinity("hostname", "web"), "a1", "b1")), "UnknownLabel:warning", "4 have " + host, "Correct hostname to " + host + "."},
		{"a topology that nodes lack", zones.With(web(small+", "+st.AntiAffinity("cabinet", "web"), "a1", "b1")), "UnknownLabel:warning", "Give the nodes that label", ""},
		{"a DaemonSet's typo", zones.With(agent(selecting("pool: genral"))), "UnknownLabel:warning", "", "Correct pool=genral to pool=general."},
		{name: "only a pool's nodes will have it", world: zones.With(pool("disk: ssd", ""), web(preferring("{key: disk, operator: Exists}"), "a1"))},
		{name: "it is ruled out", world: zones.With(web(small+", "+st.NodeAffinity("{matchExpressions: [{key: type, operator: NotIn, values: [fargate]}]}"), "a1"))},
		{name: "another value is known", world: zones.With(web(small+", "+st.NodeAffinity("{matchExpressions: [{key: "+zone+", operator: In, values: [a, c]}]}"), "a1"))},
		{name: "another term is met", world: zones.With(web(small+", "+st.NodeAffinity("{matchExpressions: [{key: pool, operator: Exists}]}, {matchExpressions: [{key: agentpool, operator: Exists}]}"), "a1"))},
		{name: "another term is for another machine", world: node("a1", "node.kubernetes.io/instance-type: m6i.large", "").With(web(small+", "+st.NodeAffinity(
			"{matchExpressions: [{key: "+host+", operator: Exists}]}, {matchExpressions: [{key: node.kubernetes.io/instance-type, operator: In, values: [r6i.large]}]}"), "a1"))},
		{name: "a DaemonSet for another architecture", world: node("a1", "kubernetes.io/arch: amd64", "").With(agent(selecting("kubernetes.io/arch: arm64")))},
	},
	problem.SingleNode: {
		{"together", zones.With(web(small, "a1", "a1")), "SingleNode:warning", "Its 2 pods all run on node a1", "Prefer to spread the pods over " + host + ", " + zone + "."},
		{"its rules allow no other", zones.With(unborn(2, selecting(host+": a1"))), "SingleNode:warning", "allow only node a1", "Drop the requirement " + host + "=a1. Prefer to spread the pods over " + host + ", " + zone + "."},
		{"its nodes have no zone, and a spread over zones would void the other", zones.With(onPremises, web(selecting("site: own"), "p1", "p1")), "SingleNode:warning", "", "Prefer to spread the pods over " + host + "."},
		{"it prefers other zones already", zones.With(web(small+", "+preferZones, "a1", "a1")), "SingleNode:warning", "", "Prefer to spread the pods over " + host + "."},
		{"an operator would undo the edit", zones.With(withMetadata(web(small, "a1", "a1"), "ownerReferences: [{apiVersion: a.example/v1, kind: App, name: shop, controller: true}]")), "SingleNode:warning", "App shop owns this", ""},
		{name: "one replica", world: zones.With(web(small, "a1"))},
		{name: "one node", world: nodesIn("a", "a1").With(web(small, "a1", "a1"))},
		{name: "one worker", world: nodesIn("a", "a1").With(node("control", zone+": b", ofControl), web(small, "a1", "a1"))},
		{name: "the others are yet to land", world: zones.With(web(small, "a1", "a1", ""))},
		{name: "on purpose", world: zones.With(web(small+", "+st.Affinity(host, "web"), "a1", "a1"))},
	},
	problem.SingleZone: {
		{"old pods would push both new ones into the other zone", zones.With(web(apart, "a1", "a2")), "SingleZone:warning", "", "Require an even spread over " + zone + "."},
		{"together", zones.With(web(small, "a1", "a2")), "SingleZone:warning", "Its 2 pods all run in zone a", "Prefer to spread the pods over " + zone + "."},
		{"a preference that only a rule outweighs", zones.With(web(preferring("{key: "+zone+", operator: In, values: [a]}"), "a1", "a2"), filler("3", "b1", "b2")), "SingleZone:warning", "", "Require an even spread over " + zone + "."},
		{"a selector holds it there", zones.With(web(selecting(zone+": a"), "a1", "a2")), "SingleZone:warning", "The node selector asks for", "Drop the requirement " + zone + "=a. Prefer to spread the pods over " + zone + "."},
		{"no room elsewhere", zones.With(filler("4", "b1", "b2"), web(small, "a1", "a2")), "SingleZone:warning", "they need room elsewhere", ""},
		{"the older label", zones.With(web(small, "a1", "a2")).Replacing(zone, "failure-domain.beta.kubernetes.io/zone"), "SingleZone:warning", "", "Prefer to spread the pods over failure-domain.beta.kubernetes.io/zone."},
		{name: "two zones, with no rule", world: zones.With(spreadOut)},
		{name: "a cluster of one zone", world: nodesIn("a", "a1", "a2").With(web(small, "a1", "a2"))},
		{name: "a cluster with no zones", world: sourcetest.PlainNodes("a1", "a2").With(web(small, "a1", "a2"))},
	},
	problem.RuleViolated: {
		{"a node was relabelled", zones.With(node("b1", zone+": b", ""), web(selecting("pool: general"), "a1", "b1")), "RuleViolated:warning", "web-1 on node b1: the node selector asks for pool=general", ""},
		{"and no node is left", zones.With(web(selecting("disk: ssd"), "a1")), "NoNodeFits:error UnknownLabel:warning RuleViolated:warning", "Do not restart", ""},
		{"anti-affinity", zones.With(web(apart, "a1", "a1", "b1")), "RuleViolated:warning", "2 of 3 pods", ""},
		{"a spread", zones.With(web(evenly, "a1", "a2", "a1", "b1")), "RuleViolated:warning", "more uneven", ""},
		{"a new taint", zones.With(gpu, web(small, "gpu", "b1")), "RuleViolated:info", "dedicated=gpu", ""},
		{name: "a skew of one", world: zones.With(web(evenly, "a1", "a2", "b1"))},
		{name: "a cordon", world: zones.With(node("a1", zone+": a", "{key: node.kubernetes.io/unschedulable, effect: NoSchedule}"), spreadOut)},
		{name: "old pods, which are being replaced", world: zones.With(edited("Deployment", selecting(zone+": b"), "a1"))},
	},
	problem.BudgetBlocksDrain: {
		{"all must stay", zones.With(budget("pdb", "minAvailable: 2"), spreadOut), "BudgetBlocksDrain:warning", "pdb (minAvailable: 2) allows no eviction even with every pod ready (2); change its limit to maxUnavailable: 1, or run more pods", ""},
		{"a percentage is rounded up", zones.With(budget("pdb", "minAvailable: 51%"), spreadOut), "BudgetBlocksDrain:warning", "", ""},
		{"an empty selector covers all", zones.With(budget("pdb", "maxUnavailable: 0, selector: {}"), spreadOut), "BudgetBlocksDrain:warning", "", ""},
		{"at the autoscaler's minimum", zones.With(budget("pdb", "minAvailable: 1"), autoscaler(1, 4), spreadOut), "BudgetBlocksDrain:warning", "its minimum of 1", ""},
		{"a pod is unwell", zones.With(budget("pdb", "maxUnavailable: 1"), web(small, "a1", "b1!")), "RolloutStalls:warning BudgetBlocksDrain:warning", "only 1 of 2", ""},
		{"it covers a DaemonSet too", zones.With(budget("pdb", "maxUnavailable: 1, selector: {}"), spreadOut, agent(small, "a1", "a2", "b1", "b2")), "BudgetBlocksDrain:warning", "DaemonSet, which has no scale", ""},
		{"an operator's", zones.With(withMetadata(budget("pdb", "minAvailable: 2"), "ownerReferences: [{kind: App, name: shop, controller: true}]"), spreadOut), "BudgetBlocksDrain:info", "", ""},
		{"it covers some of the replicas, and goes by all", zones.With(budget("pdb", "maxUnavailable: 1, selector: {matchLabels: {role: main}}"), withMain), "BudgetBlocksDrain:warning",
			"goes by the 2 replicas of its pods' controllers, and covers only 1", ""},
		{"more pods help only under a number", zones.With(budget("pdb", "maxUnavailable: 0"), spreadOut), "BudgetBlocksDrain:warning", "(2); change its limit to maxUnavailable: 1.", ""},
		{name: "one of those that it does not cover may be away", world: zones.With(budget("pdb", "maxUnavailable: 2, selector: {matchLabels: {role: main}}"), withMain)},
		{name: "one may go", world: zones.With(budget("pdb", "maxUnavailable: 1%"), spreadOut)},
		{name: "no selector covers none", world: zones.With(budget("pdb", "maxUnavailable: 0, selector: null"), spreadOut)},
		{name: "the autoscaler keeps more", world: zones.With(budget("pdb", "minAvailable: 1"), autoscaler(2, 4), unborn(1, small))},
		{name: "another workload's pods count", world: zones.With(budget("pdb", "minAvailable: 2, selector: {}"), spreadOut, workload("Deployment", "api", "", small, "a2"))},
		{name: "no replicas", world: zones.With(budget("pdb", "minAvailable: 1"), web(small))},
		{name: "a drain leaves a DaemonSet", world: zones.With(budget("pdb", "maxUnavailable: 0, selector: {}"), agent(small, "a1", "a2", "b1", "b2"))},
	},
	problem.BudgetsOverlap: {
		{"two", zones.With(budget("one", "maxUnavailable: 1"), budget("two", "minAvailable: 1, selector: {}"), spreadOut), "BudgetsOverlap:warning", "one, two", ""},
		{name: "each has other pods", world: zones.With(budget("one", "minAvailable: 0, selector: {matchLabels: {role: main}}"),
			budget("two", "minAvailable: 0, selector: {matchExpressions: [{key: role, operator: DoesNotExist}]}"), withMain)},
		{name: "one is in another namespace", world: zones.With(budget("one", "maxUnavailable: 1"), budget("two, namespace: far", "maxUnavailable: 1"), spreadOut)},
	},
	problem.ScaleOutBlocked: {
		{"one on each node", zones.With(autoscaler(2, 5), web(apart, "a1", "b1")), "ScaleOutBlocked:warning", "scaler may scale it to 5 pods, but then there is no node for 1 of 5", "Make the anti-affinity by " + host + " a preference."},
		{"no limit", zones.With(autoscaler(2, 1<<31-1), spreadOut), "ScaleOutBlocked:warning", "make room", ""},
		{"a quota", zones.With(autoscaler(2, 5), quota("4"), spreadOut), "ScaleOutBlocked:warning", "ResourceQuota team has too little pods", ""},
		{name: "just enough", world: zones.With(autoscaler(2, 4), quota("4"), web(apart, "a1", "b1"))},
		{name: "a pool could add nodes", world: zones.With(autoscaler(2, 9), pool("", ""), web(apart, "a1", "b1"))},
		{name: "an unknown one may", world: zones.With(autoscaler(2, 9), unknownPools, web(apart, "a1", "b1"))},
	},
	problem.DaemonSetMissesNodes: {
		{"a taint", zones.With(gpu, agent(small, "a1", "a2", "b1", "b2")), "DaemonSetMissesNodes:warning", "no pod on 1 of the nodes that it selects (gpu)", "Tolerate the taint dedicated=gpu:NoSchedule."},
		{"a full node", zones.With(filler("4", "b2"), agent(small, "a1", "a2", "b1")), "DaemonSetMissesNodes:error", "on node b2, insufficient cpu", "Let it preempt other pods (priorityClassName: system-node-critical)."},
		{name: "it is meant for other nodes", world: zones.With(gpu, agent(selecting("pool: general"), "a1", "a2", "b1", "b2"))},
		{name: "the control plane", world: zones.With(node("control", "", ofControl), agent(small, "a1", "a2", "b1", "b2"))},
		{name: "a virtual node", world: zones.With(node("virtual", "", "{key: virtual-kubelet.io/provider, effect: NoSchedule}"), agent(small, "a1", "a2", "b1", "b2"))},
	},
}

// codesOfACluster leaves out the one that only a manifest can bring. Package check tests that.
func codesOfACluster() []string {
	return slices.DeleteFunc(findings.Codes(), func(code string) bool { return code == string(problem.PodsEvicted) })
}

func TestEachRuleRaisesItsFindingAndNoFalseAlarm(t *testing.T) {
	for _, code := range codesOfACluster() {
		cases := ruleCases[problem.Code(code)]
		if !slices.ContainsFunc(cases, func(c ruleCase) bool { return c.want == "" }) || !slices.ContainsFunc(cases, func(c ruleCase) bool { return strings.Contains(c.want, code) }) {
			t.Errorf("%s needs a case that raises it, and a near one that does not", code)
		}
		for _, c := range cases {
			t.Run(code+"/"+c.name, func(t *testing.T) { c.check(t, problem.Code(code)) })
		}
	}
}

func (c ruleCase) check(t *testing.T, code problem.Code) {
	files := c.world.With(systemClass).Files(t)
	l := list(t, files, files.Workloads())
	if got := brief(l); got != c.want {
		t.Fatalf("got %q, want %q: %v", got, c.want, l.Rows)
	}
	checkRedacted(t, files, l)
	for _, f := range l.Rows {
		for _, fix := range f.Fixes {
			if result := previewOf(t, files, f, fix); f.Severity != findings.Info && (result.Rollout.Stalls || warns(result, problem.NoNodeFits, problem.NotAllReplicasFit, problem.PodRejected)) {
				t.Errorf("of the fix %q, the preview says %q", fix.Summary, result.Summary)
			}
		}
		if f.Code != code {
			continue
		}
		best := ""
		if len(f.Fixes) > 0 {
			best = f.Fixes[0].Summary.String()
		}
		if !strings.Contains(f.Msg.String(), c.says) || best != c.fix {
			t.Errorf("it says %q and offers %q; want %q and %q", f.Msg, best, c.says, c.fix)
		}
	}
}

var systemClass = sourcetest.PriorityClass("system-node-critical", 2_000_001_000)

// Its own preference voids any other, and its pods are too small to move a score, so every node ties.
func TestAFixDoesNotRestOnATie(t *testing.T) {
	for others := 1; others <= 8; others++ { // they change how ties fall in the likely run
		t.Run(fmt.Sprint(others, " other nodes"), func(t *testing.T) {
			w := onPremises.With(web(requests("cpu: 1m")+", nodeSelector: {site: own}, "+preferZones, "p1", "p1"))
			for i := range others {
				w = w.With(nodesIn("a", fmt.Sprint("a", i)))
			}
			ruleCase{world: w, want: "SingleNode:warning", fix: "Require an even spread over " + host + "."}.check(t, problem.SingleNode)
		})
	}
}
