package preview_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	st "berth/internal/scheduling/schedulingtest"
	"berth/internal/scheduling/simulate"
	"berth/test/harness"
)

const (
	hostKey  = "kubernetes.io/hostname"
	longAgo  = "'2020-01-01T00:00:00Z'"
	backup   = "CronJob.batch/backup"
	withPort = "containers: [{name: main, image: app, ports: [{containerPort: 80, hostPort: 80}]}]"
)

func cronJob(jobSpec, podSpec string) world {
	return object("batch/v1", "CronJob", "backup", "spec: {jobTemplate: {spec: {template: {metadata: {labels: {app: backup}}, spec: {"+podSpec+"}}, "+jobSpec+"}}}")
}

func job(podSpec, status string) world {
	return object("batch/v1", "Job", "once", "spec: {template: {spec: {"+podSpec+"}}}, status: {startTime: "+longAgo+", "+status+"}")
}

// barePod has not started.
func barePod(spec string) world {
	return object("v1", "Pod", "one", "spec: {"+spec+"}, status: {phase: Pending}")
}

// midRollout has pods of an older template, and then of the present one, on the nodes named.
func midRollout(kind, name, spec string, replicas int, older, present string, old []string, updated ...string) world {
	w := workload(kind, name, spec, present, make([]string, replicas)...)[:1].
		Replacing(fmt.Sprint("updatedReplicas: ", replicas), fmt.Sprint("updatedReplicas: ", len(updated))).
		With(workload(kind, name, spec, older, old...)[1:], workload(kind, name, spec, present, slices.Concat(old, updated)...)[1+len(old):].
			Replacing("hash: v1", "hash: v2", name+"-v1", name+"-v2", "metadata: {", "metadata: {creationTimestamp: "+longAgo+", "))
	for _, revision := range [][2]string{{"v1", older}, {"v2", present}} {
		owned := revision[0] + ", ownerReferences: [{apiVersion: apps/v1, kind: " + kind + ", name: " + name + ", controller: true}]"
		template := "spec: {template: {metadata: {labels: {app: " + name + "}}, spec: {" + revision[1] + "}}}"
		w = w.With(object("apps/v1", "ReplicaSet", name+"-"+owned, template), object("apps/v1", "ControllerRevision", owned, "data: {"+template+"}"))
	}
	return w
}

func diskIn(zone string) world {
	return disk("nodeAffinity: {required: {nodeSelectorTerms: [{matchExpressions: [{key: zone, operator: In, values: [" + zone + "]}]}]}}")
}

// A stuckCase has the outcome, and parts of the sentence divided by "...".
type stuckCase struct {
	name          string
	world         world
	target, edits string
	outcome       simulate.Outcome
	sentence      string
}

func checkStuck(t *testing.T, cases []stuckCase) {
	t.Helper()
	for _, c := range cases {
		t.Run(c.name, func(t *testing.T) {
			files := c.world.Files(t)
			result := ask(t, files, edit(t, files, c.target, c.edits))
			harness.Same(t, result.Rollout.Outcome, string(c.outcome))
			for part := range strings.SplitSeq(c.sentence, "...") {
				if !strings.Contains(result.Summary.String(), part) {
					t.Errorf("no %q in %q", part, result.Summary)
				}
			}
		})
	}
}

const finishes, stalls, depends = simulate.Finishes, simulate.Stalls, simulate.Depends

func TestPodsThatNoRolloutReplaces(t *testing.T) {
	held := twoPools.With(attached, workload("StatefulSet", "db", "", withDisk, "a"))
	full := twoPools.With(quota("hard: {pods: 1}"), workload("Deployment", "web", "", small, "a"))
	const onDelete = "updateStrategy: {type: OnDelete}"
	checkStuck(t, []stuckCase{
		{"a job may land away from the disk that it shares", held.With(cronJob("", withDisk)), backup, "",
			depends, "may fail to start...claim data...to fix it, require the node of the pods matching app=db."},
		{"or must", held.With(cronJob("", withDisk)), backup, selecting("pool", "new"), stalls, "cannot start...keeps it on node a"},
		{"a pod has landed there", held.With(barePod("nodeName: b, " + withDisk)), "Pod/one", "", stalls, "cannot start on node b...claim data"},
		{"a quota has no room for a job", full.With(cronJob("", small)), backup, "", stalls, "ResourceQuota team has 1 of 1 pods"},
		{"one that is complete needs none", full.With(job(small, "completionTime: "+longAgo)), "Job.batch/once", "", finishes, "No pods are wanted"},
		{"nor does one that has failed", full.With(job(small, `conditions: [{type: Failed, status: "True"}]`)), "Job.batch/once", "", finishes, "No pods are wanted"},
		{"a job's pods can take turns", plainNodes("a").With(cronJob("parallelism: 3", big)), backup, "", finishes, "no node for 2 of 3 pods"},
		{"a started job cannot be edited", node("a", "", "{key: spot, effect: NoSchedule}").With(job(small, "")), "Job.batch/once", "", stalls, "taint spot...this Job cannot be edited"},
		{"a pod on a dead node", plainNodes("a", "dead").With(barePod("nodeName: dead, " + small).Terminating("one")), "Pod/one", "", stalls, "node dead, which is down...repair or delete"},
		{"a gated pod", twoPools.With(barePod("schedulingGates: [{name: queue}], " + small)), "Pod/one", "", depends, "scheduling gates"},
		{"another scheduler's pod", twoPools.With(barePod("schedulerName: other, " + small)), "Pod/one", "", depends, "the scheduler other"},
		{"a running pod", full, "Pod/web-0", "", finishes, "The pod runs on node a."},
		{"a paused rollout is played as if resumed", twoPools.With(workload("Deployment", "web", "paused: true", apartByNode, "a", "b")), web, restart,
			finishes, "is paused...once resumed it would stall...to fix it, let one pod be down"},
		{"with its own strategy", twoPools.With(workload("Deployment", "web", "paused: true, strategy: {type: Recreate}", apartByNode, "a", "b")), web, restart,
			finishes, "stay as they are."},
		{"OnDelete keeps its running pods", twoPools.With(workload("StatefulSet", "db", onDelete, small, "a")), db, selecting("rack", "one"),
			finishes, "Running pods stay as they are, but a later one would find no node"},
		{"and its pending one", twoPools.With(midRollout("StatefulSet", "db", onDelete, 2, small, small+", nodeSelector: {rack: one}", []string{"a"}, "")), db,
			"{verb: delete, section: node_selector, rule: {key: rack}}", stalls, "to fix it, delete the pods"},
	})
}

func TestTheSentenceGivesTheRealCauseAndARemedyForIt(t *testing.T) {
	zones := node("a", "zone: a", "").With(node("b", "zone: b", ""), node("c", "zone: c", ""))
	pending := workload("Deployment", "web", "", small, "")
	tainted := func(key string) world { return node("a", "", "{key: "+key+", effect: NoSchedule}") }
	cordoned := node("a", "zone: a", "").Replacing("spec: {", "spec: {unschedulable: true, ")
	checkStuck(t, []stuckCase{
		{"the volume's zone is full", zones.With(diskIn("a"), workload("Deployment", "other", "", big, "a"), workload("StatefulSet", "db", "", big+", "+st.Mounting("data"), "")), db, "",
			stalls, "because on node a, insufficient cpu...out of reach of the other nodes"},
		{"the volume's node is cordoned", cordoned.With(zones[1:], diskIn("a"), workload("StatefulSet", "db", "", withDisk, "a")), db, "",
			finishes, "a later one would find no node, because on node a, the node is cordoned...uncordon"},
		{"the volume's zone has no node", zones.With(diskIn("d"), workload("StatefulSet", "db", "", withDisk, "")), db, "", stalls, "claim data cannot be reached...where the volumes are"},
		{"a pool can add one", zones.With(world{nodePool("", requiring("zone", "d"))}, diskIn("d"), workload("StatefulSet", "db", "", withDisk, "")), db, "",
			depends, "depends on pool general adding a node."},
		{"the node that an affinity asks for is full", zones.With(workload("StatefulSet", "db", "", big, "a"), workload("Deployment", "web", "", requests("cpu: 1")+", "+st.Affinity(hostKey, "db"), "a")), web, restart,
			stalls, "(on node a, insufficient cpu"},
		{"no node has the spread's label", plainNodes("a", "b").With(workload("Deployment", "web", "", small+", "+st.Spread("zone", "web"), "")), web, "", stalls, "because no node has label zone"},
		{"a dead node has the disk", plainNodes("a", "dead").With(attached, workload("Deployment", "web", "", withDisk, "a!").Unmounted(),
			workload("Deployment", "web", "", withDisk, "a", "dead!")[2:].Terminating("web-1")), web, "", stalls, "still attached to node dead...repair or delete that node"},
		{"the only node is down", plainNodes("dead").With(pending), web, "", stalls, "bring a node that is down back"},
		{"or never initialized", tainted("node.cloudprovider.kubernetes.io/uninitialized").With(pending), web, "", stalls, "have that taint lifted"},
		{"or the control plane", tainted("node-role.kubernetes.io/control-plane").With(pending), web, "", stalls, "tolerate it yourself"},
		{"another workload has the port", plainNodes("a").With(workload("Deployment", "other", "", withPort, "a"), workload("Deployment", "web", "", withPort, "")), web, "", stalls, "stop the pod that has the port"},
		{"an old ordinal's anti-affinity outlasts a softer rule", plainNodes("a").With(workload("StatefulSet", "db", "", small+", "+st.AntiAffinity(hostKey, "db"), "a", "")), db,
			"{verb: delete, section: pod_anti_affinity, rule: {topologyKey: " + hostKey + "}}", stalls, "db-1 is pending with an older template...even with the stuck pods deleted...delete all the old pods"},
		{"a routed canary has no room", zones.With(workload("Rollout", "web", canary(""), requests("cpu: 2"), "a", "a", "b", "b")), "Rollout.argoproj.io/web", restart, stalls, "set dynamicStableScale"},
		{"a DaemonSet's pod has outlived a taint", tainted("infra").With(zones[1:], workload("DaemonSet", "agent", "", small, "a", "b", "c")), agent, "",
			finishes, "the next restart would leave 2 of 3 pods...on node a, taint infra"},
	})
}

func TestFixesThatOperatorsEndUpWith(t *testing.T) {
	var names []string
	for i := range 150 {
		names = append(names, fmt.Sprintf("n%03d", i))
	}
	large := plainNodes(names...)
	mixed := node("a", "kubernetes.io/os: linux", "").With(node("b", "kubernetes.io/os: windows", ""))
	checkStuck(t, []stuckCase{
		{"one node of many is too full for a DaemonSet", large.With(priorityClass("system-node-critical", 2000001000),
			workload("Deployment", "other", "", requests("cpu: 4"), names[149]), workload("DaemonSet", "agent", "", small, names[:149]...)), agent, "",
			stalls, "on node n149, insufficient cpu...to fix it, let it preempt other pods"},
		{"a toleration opens the one dead node of many", large.With(plainNodes("dead"), workload("Deployment", "web", "", small, names[:2]...)), web, adding("tolerations", "operator: Exists"),
			depends, "to fix it, stop tolerating the taints of nodes that are down."},
		{"one spare node of many is enough", large.With(workload("Deployment", "web", "strategy: {rollingUpdate: {maxSurge: 1, maxUnavailable: 0}}", apartByNode, names[1:]...)), web, restart,
			finishes, "149 of 149"},
		{"a pending replica uses up maxUnavailable", plainNodes("a", "b", "c").With(workload("Deployment", "web", "", apartByNode, "a", "b", "c", "")), web, "",
			stalls, "a preference, and let 2 pods be down at a time."},
		{"two replicas share a disk", twoPools.With(attached, workload("Deployment", "web", "", withDisk, "a", "b!").Unmounted()), web, "", stalls, "to fix it, require the node of the pods matching app=web"},
		{"a pod does not start on Windows", mixed.With(workload("DaemonSet", "agent", "", small, "a", "b!")), agent, "", stalls, "to fix it, run only on linux nodes"},
		{"so Windows is no room for one", mixed.With(workload("Deployment", "web", "", big+", nodeSelector: {kubernetes.io/os: linux}", "a", "")), web, "", stalls, "no edit of its scheduling fixes that"},
	})
}

func TestWhatThePresentSaysAgainstAFinish(t *testing.T) {
	failing := twoPools.With(midRollout("Deployment", "web", "", 2, small, small+", nodeSelector: {pool: new}", []string{"a", "a"}, "b!"))
	refused := "phase: Pending, conditions: [{type: PodScheduled, status: 'False', reason: Unschedulable, lastTransitionTime: " + longAgo + "}]"
	claims := "volumeClaimTemplates: [{metadata: {name: data}, spec: {" + st.ClaimSpec("fast", "1Gi") + "}}]"
	checkStuck(t, []stuckCase{
		{"an edit keeps the containers that fail", failing, web, restart, depends, "those of the present template are not"},
		{"an undo goes back to those that work", failing, web, "{verb: delete, section: node_selector, rule: {key: pool}}", finishes, "2 of 2"},
		{"a pod that waits for its disk has not failed", twoPools.With(attached, midRollout("Deployment", "web", "strategy: {type: Recreate}", 1, withDisk, withDisk+", hostname: new", []string{"a"}, "b!").Unmounted()),
			web, restart, finishes, "finishes"},
		{"the pods may land on Windows", node("a", "kubernetes.io/os: linux", "").With(node("b", "kubernetes.io/os: windows", ""), workload("Deployment", "web", "", small, "a")), web, restart,
			depends, "run on windows nodes"},
		{"the scheduler has long refused a pod that fits", twoPools.With(workload("Deployment", "web", "", small, "").Replacing("phase: Pending", refused)), web, "", depends, "rules that Berth cannot see"},
		{"a quota limits the claims that are to be made", twoPools.With(attached, world{st.Class("fast", "")}, quota("hard: {persistentvolumeclaims: 1}"), workload("StatefulSet", "db", claims, small, "")[:1]), db, "",
			depends, "room for claim data-db-0"},
	})
}
