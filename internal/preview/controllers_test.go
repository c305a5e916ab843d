package preview_test

import (
	"slices"
	"strings"
	"testing"

	st "berth/internal/scheduling/schedulingtest"
)

// These are cases in which the outcome oracle, or a controller's source, showed a forecast to be wrong.

const surging = "updateStrategy: {rollingUpdate: {maxSurge: 1, maxUnavailable: 0}}"

var (
	tolerant     = small + ", tolerations: [{key: dedicated, operator: Exists}]"
	intolerant   = "{verb: delete, section: tolerations, rule: {key: dedicated}}"
	dedicated    = node("b", "", "{key: dedicated, effect: NoSchedule}")
	lowerToLeast = adding("pod_settings", "key: priorityClassName, value: least")
)

// goingBack is a Deployment that has had a toleration added, and waits for its earlier pod on a dead node.
var goingBack = world{
	`{apiVersion: apps/v1, kind: Deployment, metadata: {name: web, uid: web}, spec: {replicas: 1, strategy: {type: Recreate}, selector: {matchLabels: {app: web}},
    template: {metadata: {labels: {app: web}}, spec: {` + tolerant + `}}}}`,
	`{apiVersion: apps/v1, kind: ReplicaSet, metadata: {name: web-v1, ownerReferences: [{apiVersion: apps/v1, kind: Deployment, name: web, uid: web, controller: true}]},
    spec: {replicas: 0, template: {metadata: {labels: {app: web, pod-template-hash: v1}}, spec: {` + small + `}}}}`,
	`{apiVersion: v1, kind: Pod, metadata: {name: web-0, deletionTimestamp: "2026-01-01T00:00:00Z", labels: {app: web, pod-template-hash: v1},
    ownerReferences: [{apiVersion: apps/v1, kind: ReplicaSet, name: web-v1, controller: true}]}, spec: {nodeName: dead, ` + small + `}}`,
}

// updating is a StatefulSet on the nodes a and b, whose newer template fits neither.
func updating(partition string) world {
	return object("apps/v1", "StatefulSet", "db", `spec: {replicas: 2, updateStrategy: {rollingUpdate: {partition: `+partition+`}}, selector: {matchLabels: {app: db}},
    template: {metadata: {labels: {app: db}}, spec: {nodeSelector: {pool: none}, `+small+`}}}, status: {replicas: 2, readyReplicas: 2, currentRevision: v1, updateRevision: v2}`,
	).With(workload("StatefulSet", "db", "", small, "a", "b")[1:])
}

// heldBack is a Deployment with a ready and a pending pod, and none yet of its present template.
func heldBack() world {
	w := workload("Deployment", "web", "", big, "a", "")
	w[0] = strings.Replace(w[0], "updatedReplicas: 2", "updatedReplicas: 0", 1)
	return w
}

// lacking is a Deployment whose one pod has not been made.
func lacking(name, podSpec string) world {
	return object("apps/v1", "Deployment", name, "spec: {replicas: 1, selector: {matchLabels: {app: "+name+"}}, template: {metadata: {labels: {app: "+name+"}}, spec: {"+podSpec+"}}}")
}

func TestWhatControllersDo(t *testing.T) {
	for _, s := range []scenario{
		{"a surging DaemonSet leaves a node that it no longer tolerates", plainNodes("a").With(dedicated, workload("DaemonSet", "agent", surging, tolerant, "a", "b")),
			agent, intolerant, "", ends("finishes", "1", "1")},
		{"but not while a wanted node lacks a ready pod", plainNodes("a").With(dedicated, workload("Deployment", "other", "", requests("cpu: 4"), "a"), workload("DaemonSet", "agent", surging, tolerant, "b")),
			agent, intolerant, "", ends("stalls", "1", "1")},
		{"it keeps an unready pod, and its quota, until it has made the next", plainNodes("a", "b").With(quota("hard: {pods: 2}"), workload("DaemonSet", "agent", surging, small, "a", "b!")),
			agent, restart, "", ends("stalls", "1", "1", "rollout.landingCount", "0")},
		{"none is replaced while a quota refuses the pod of a new node", plainNodes("a", "b").With(quota("hard: {pods: 1}"), workload("DaemonSet", "agent", "", small, "a!")),
			agent, restart, "", ends("stalls", "0", "0", "rollout.landingCount", "0")},
		{"any node without a ready pod may get the last room in a quota", plainNodes("a", "b", "c", "d").With(quota("hard: {pods: 2}"),
			workload("Deployment", "batch", "", big+", priority: -1", "d"), workload("DaemonSet", "agent", surging, requests("cpu: 2"))),
			agent, restart, "", ends("stalls", "0", "1", "preemptedCount", "1")},
		{"it may begin with any node, and one that is full does not hide another's victim", plainNodes("a", "b", "c", "d").With(workload("Deployment", "batch", "", big+", priority: -1", "d"),
			workload("Deployment", "other", "", big, "a", "b", "c"), workload("DaemonSet", "agent", surging, requests("cpu: 1"), "a", "b", "c", "d")),
			agent, restart, "", ends("stalls", "4", "4", "preempted.0.name", "batch-0")},
		{"a ReplicaSet that a quota keeps empty still counts, and lets a pending pod make way", plainNodes("a").With(priorityClass("high", 1000), quota("hard: {pods: 2}"), heldBack()),
			web, raise, "", ends("stalls", "0", "1", "preempted.0.name", "web-0")},
		{"Recreate does not wait for a terminating pod of the template that it goes back to", plainNodes("a", "dead").With(goingBack), web, intolerant, "", ends("finishes", "0", "1")},

		{"a pending pod may preempt once a higher one has left", plainNodes("a").With(priorityClass("least", -9),
			workload("Deployment", "other", "", requests("cpu: 4"), ""), workload("Deployment", "batch", "", requests("cpu: 1")+", priority: -1", "a"),
			workload("Deployment", "web", "", small+", priority: 9", "a")),
			web, lowerToLeast, "", ends("stalls", "0", "0", "preempted.0.name", "batch-0")},
		{"one that would preempt anyway owes nothing to the edit", plainNodes("a", "b").With(
			workload("Deployment", "other", "", big, ""), workload("Deployment", "batch", "", big+", priority: -1", "a", "b"), workload("Deployment", "web", "", small, "a")),
			web, restart, "", ends("finishes", "1", "1", "preemptedCount", "0")},
		{"one that takes the room between two pods is preempted", plainNodes("a").With(workload("Deployment", "other", "", big+", priority: -1", ""), workload("StatefulSet", "db", "", big, "a")),
			db, restart, "", ends("finishes", "0", "1", "preempted", "[{ns: default, name: other-0, node: a}]")},
		{"one may take free room together with that which is freed", plainNodes("a").With(workload("Deployment", "other", "", requests("cpu: 4"), ""), workload("StatefulSet", "db", "", small, "a")),
			db, restart, "", ends("depends", "0", "0")},
		{"pods that are slow to stop pile up, and the next one preempts", plainNodes("a").With(workload("Deployment", "batch", "", requests("cpu: 400m")+", priority: -1", "a"),
			workload("Deployment", "web", "strategy: {rollingUpdate: {maxSurge: 1, maxUnavailable: 0}}", requests("cpu: 200m"), slices.Repeat([]string{"a"}, 10)...)),
			web, restart, "", ends("finishes", "10", "10", "preempted.0.name", "batch-0")},
		{"a workload that a quota holds back may take the room that a replica leaves", plainNodes("a").With(quota("hard: {pods: 2}"), lacking("other", small), workload("StatefulSet", "db", "", small, "a", "a")),
			db, restart, "", ends("depends", "1", "1")},
		{"or that an eviction does, and preempt", plainNodes("a", "b").With(quota("hard: {pods: 2}"), priorityClass("high", 1000), lacking("other", big+", priorityClassName: high"),
			workload("Deployment", "batch", "", big, "b"), workload("StatefulSet", "db", "", small, "a")),
			"Node/a", adding("taints", "key: drain, effect: NoExecute"), "", map[string]string{"preempted.0.name": "batch-0"}},
		{"whichever controller is the first to try", plainNodes("a", "b").With(quota("hard: {pods: 2}"), priorityClass("high", 1000), lacking("first", small),
			lacking("other", big+", priorityClassName: high"), lacking("third", small), workload("Deployment", "batch", "", big, "b"), workload("StatefulSet", "db", "", small, "a")),
			"Node/a", adding("taints", "key: drain, effect: NoExecute"), "", map[string]string{"preempted.0.name": "batch-0"}},
		{"so may the pods of its earlier template", plainNodes("a", "b").With(quota("hard: {pods: 2}"), priorityClass("high", 1000), refusedInRollout(big+", priorityClassName: high"),
			workload("Deployment", "batch", "", big, "b"), workload("StatefulSet", "db", "", small, "a")),
			"Node/a", adding("taints", "key: drain, effect: NoExecute"), "", map[string]string{"preempted.0.name": "batch-0"}},
		{"a replica preempts while its own volume is still counted on its node", atAttachLimit("b").With(plainNodes("b")), db, restart, "", ends("finishes", "0", "1", "preempted.0.name", "batch-0")},
		{"but not if another node has room", atAttachLimit("b").With(plainNodes("b", "c")), db, restart, "", ends("finishes", "0", "1", "preemptedCount", "0")},
		{"once it is detached, the replica preempts what has taken its room", atAttachLimit(""),
			db, restart, "", ends("finishes", "0", "1", "preempted.0.name", "batch-0")},
		{"an evicted pod of a StatefulSet comes back from the newer template", plainNodes("a", "b").With(updating("0")),
			"Node/a", adding("taints", "key: drain, effect: NoExecute"), "", map[string]string{"stranded.0.name": "db"}},
		{"unless it is below the partition", plainNodes("a", "b").With(updating("1")),
			"Node/a", adding("taints", "key: drain, effect: NoExecute"), "", map[string]string{"evictedCount": "1", "strandedCount": "0"}},
		{"an eviction lets a pending pod preempt on another node of the zone", node("a", "zone: east", "").With(node("b", "zone: east", ""),
			workload("Deployment", "other", "", small, ""), workload("Deployment", "web", "", small+", priority: -1, "+st.AntiAffinity("zone", "other"), "a", "b")),
			"Node/a", adding("taints", "key: drain, effect: NoExecute"), "", map[string]string{"preempted.0.name": "web-1", "stranded.0.name": "web"}},
	} {
		t.Run(s.name, func(t *testing.T) { s.check(t) })
	}
}

// refusedInRollout is a Deployment whose earlier ReplicaSet wants a pod, and has been refused it.
func refusedInRollout(earlier string) world {
	return object("apps/v1", "Deployment", "other", `spec: {replicas: 1, selector: {matchLabels: {app: other}}, template: {metadata: {labels: {app: other}}, spec: {`+small+`}}},
    status: {conditions: [{type: ReplicaFailure, status: "True"}]}`).With(world{
		`{apiVersion: apps/v1, kind: ReplicaSet, metadata: {name: other-v1, ownerReferences: [{apiVersion: apps/v1, kind: Deployment, name: other, controller: true}]},
    spec: {replicas: 1, template: {metadata: {labels: {app: other, pod-template-hash: v1}}, spec: {` + earlier + `}}}, status: {observedGeneration: 1}}`})
}

// atAttachLimit has a replica on a node that takes one volume, and a pod of lower priority that needs a whole node.
func atAttachLimit(batchOn string) world {
	return plainNodes("a").With(world{st.CSINode("a", "allocatable: {count: 1}"), st.Disk("data"), st.Attachment("data", "a")},
		workload("Deployment", "batch", "", requests("cpu: 4")+", priority: -1", batchOn), workload("StatefulSet", "db", "", small+", "+st.Mounting("data"), "a"))
}
