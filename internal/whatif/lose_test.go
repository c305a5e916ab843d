package whatif_test

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"testing"

	"berth/internal/problem"
	st "berth/internal/scheduling/schedulingtest"
	"berth/internal/scheduling/simulate"
	"berth/internal/source/sourcetest"
	"berth/internal/whatif"
)

var (
	big     = requests("cpu: 3")
	urgent  = "priorityClassName: high, priority: 1000, " + big
	inZoneB = "nodeSelector: {zone: b}, " + small
)

func TestLosingNodes(t *testing.T) {
	run(t, []scenario{
		{"pods move to the zone that is left", zones.With(deployment("web", small, "a1", "b1", "b2")), lose("zone=b"),
			"web recovers 3/1/3", []string{"If these 2 nodes are lost, every workload that loses a pod recovers (1).", "at least 1 of 3"}},
		{"a workload elsewhere has no row", zones.With(deployment("web", small, "a1")), lose("zone=b"), "", []string{"no workload loses a pod"}},
		{"all pods in one zone come back after an outage", zones.With(deployment("web", small, "b1", "b2")), lose("zone=b"),
			"web recovers 2/0/2", []string{"1 workload recovers after an outage", "Fix: Prefer to spread the pods over zone. Fix: Require an even spread over zone.\n"}},
		{"a preference that leaves the place to a tie is no fix", zones.With(deployment("web", "topologySpreadConstraints: [{topologyKey: rack, maxSkew: 1, whenUnsatisfiable: ScheduleAnyway}], "+requests("cpu: 1m"), "b1", "b2")),
			lose("zone=b"), "web recovers 2/0/2", []string{"] Fix: Require an even spread over zone.\n"}},
		{"one node is met by a spread over nodes", zones.With(deployment("web", inZoneB, "b1", "b1")), lose("", "b1"),
			"web recovers 2/0/2", []string{"Fix: Prefer to spread the pods over kubernetes.io/hostname."}},
		{"no spread is offered that would move no pod", zones.With(workload("StatefulSet", "db", "updateStrategy: {type: OnDelete}", small, "b1", "b1"), node("a2", "zone: a", "{key: full, effect: NoSchedule}")), lose("zone=b"),
			"db recovers 2/0/2", []string{"[{a1 2}]\n"}},
		{"a selector and names add up", zones.With(deployment("web", small, "a1", "a2", "b1")), lose("zone=b", "a1"), "web recovers 3/1/3", []string{"these 3 nodes", "{a2 2}"}},
		{"a node selector holds it to the zone", zones.With(deployment("web", inZoneB, "b1", "b2")), lose("zone=b"),
			"web down 2/0/0", []string{"no node has label zone=b", "Fix: Drop the requirement zone=b."}},
		{"no fix drops more than another", zones.With(node("own", "zone: b, pool: db", ""), node("spare", "zone: a, pool: db", ""), deployment("web", "nodeSelector: {zone: b, pool: db}, "+small, "own")), lose("", "own"),
			"web down 1/0/0", []string{"[] Fix: Drop the requirement pool=db. Fix: Drop the requirement zone=b.\n"}},
		{"anti-affinity by zone leaves no domain", zones.With(deployment("web", st.AntiAffinity("zone", "web")+", "+small, "a1", "b1")), lose("zone=b"),
			"web degraded 2/1/1", []string{"Fix: Make the anti-affinity by zone a preference"}},
		{"a spread forgets a zone that is gone", zones.With(deployment("web",
			"topologySpreadConstraints: [{topologyKey: zone, maxSkew: 1, whenUnsatisfiable: DoNotSchedule, labelSelector: {matchLabels: {app: web}}}], "+small, "a1", "a2", "b1", "b2")),
			lose("zone=b"), "web recovers 4/2/4", nil},
		{"a bare pod is never made again", zones.With(bare(small)), lose("", "b1"), "debug down 1/0/0", []string{"no controller"}},
		{"a template that names the node", zones.With(deployment("web", small, "b1").Replacing("spec: {containers", "spec: {nodeName: b1, containers")), lose("", "b1"),
			"web down 1/0/0", []string{"its template names node b1", "Fix: Remove the setting nodeName."}},
		{"a failing workload is no worse off", zones.With(deployment("web", small, "b1!")), lose("zone=b"), "web recovers 0/0/0", []string{"no worse off"}},
		{"a failing pod's successor is not counted on", zones.With(deployment("web", small, "b1!", "b2", "a1")), lose("zone=b"), "web recovers 2/1/2", nil},
		{"a dead node's pod comes back", zones.With(node("dead", "", ""), workload("StatefulSet", "db", "", small, "a1", "dead!")), lose("", "dead"), "db recovers 1/1/2", nil},
		{"so does that of another node which has just died", zones.With(justDead, deployment("web", tolerating(300), "b1", "dead!"), deployment("other", tolerating(300), "dead!")),
			lose("zone=b"), "web recovers 1/0/2", nil},
		{"a template that has no ready pod is not counted on", zones.With(node("dead", "", ""), workload("StatefulSet", "db", "", small, "dead!")), lose("", "dead"), "db recovers 0/0/0", nil},
		{"every node", zones.With(deployment("web", small, "a1")), lose("zone"), "web down 1/0/0", []string{"the cluster has no nodes"}},
	})
}

func TestDisplacedPodsCompeteForRoom(t *testing.T) {
	oneFree := zones.With(deployment("full", big, "a1"), priorityClass("high", 1000))
	twoEqual := plainNodes("a1", "b1").With(priorityClass("high", 1000), deployment("first", requests("cpu: 1"), "a1"), deployment("second", requests("cpu: 1"), "a1"), deployment("x", urgent, "b1"))
	run(t, []scenario{
		{"no ready pod is lost if the one that was not ready goes without", oneFree.With(deployment("x", big, "b1"), deployment("z", big, "b2!")), lose("zone=b"),
			"x depends 1/0/0; z depends 0/0/0", []string{"are lost, 2 workloads may or may not recover."}},
		{"either of two may get the room", oneFree.With(deployment("x", big, "b1"), deployment("z", big, "b2")), lose("zone=b"),
			"x depends 1/0/0; z depends 1/0/0", []string{"there is not room for all pods", "which nodes the scheduler chooses"}},
		{"its own pods have room for only one", oneFree.With(deployment("x", big, "b1", "b2")), lose("zone=b"), "x degraded 2/0/1", []string{"insufficient cpu"}},
		{"the higher priority wins", zones.With(priorityClass("high", 1000), deployment("full", urgent, "a1"), deployment("x", urgent, "b1"), deployment("z", big, "b2")), lose("zone=b"),
			"z down 1/0/0; x recovers 1/0/1", nil},
		{"preemption takes down a workload on another node", oneFree.With(deployment("x", urgent, "b1", "b2")), lose("zone=b"),
			"full down 1/0/0; x recovers 2/0/2", []string{"pods of higher priority preempt 1 of its pods"}},
		{"either of two equal pods may be the victim", twoEqual, lose("", "b1"), "first depends 1/0/0; second depends 1/0/0; x recovers 1/0/1", nil},
		{"a second try may take another victim on the same node", plainNodes("a1", "b1").With(priorityClass("high", 1000), deployment("pair", requests("cpu: 1"), "a1", "a1"), deployment("x", urgent, "b1")),
			lose("", "b1"), "pair degraded 2/0/1; x recovers 1/0/1", nil},
		{"a budget that the loss has spent sends the scheduler elsewhere",
			plainNodes("a1", "a2", "b1").With(priorityClass("high", 1000), deployment("web", big, "a1", "b1"), budget("web", "maxUnavailable: 1", "web"),
				deployment("pair", requests("cpu: 2"), "a2", "a2"), deployment("x", urgent, "b1")), lose("", "b1"), "web degraded 2/0/0; pair depends 2/0/0; x recovers 1/0/1", nil},
		{"a small pod may spoil the only node for a large one", zones.With(deployment("full", big, "a1"), deployment("large", requests("cpu: 4"), "b1"), deployment("web", requests("cpu: 1"), "b2")),
			lose("zone=b"), "large depends 1/0/0; web recovers 1/0/1", nil},
		{"a quota that is overdrawn refuses the new pod", zones.With(deployment("web", small, "a1", "b1"), object("v1", "ResourceQuota", "cap", "spec: {hard: {pods: 1}}")), lose("zone=b"),
			"web degraded 2/1/1", []string{"ResourceQuota cap has 1 of 1 pods in use"}},
		{"a quota that is just full has room once the pod is gone", zones.With(deployment("web", small, "a1", "b1"), object("v1", "ResourceQuota", "cap", "spec: {hard: {pods: 2}}")), lose("zone=b"),
			"web recovers 2/1/2", nil},
	})
}

func TestWhatControllersMakeAgain(t *testing.T) {
	parallel := "podManagementPolicy: Parallel"
	run(t, []scenario{
		{"a volume stays in its zone", zones.With(database(parallel, "a1", "b1")), lose("zone=b"), "db degraded 2/1/1", []string{"volume"}},
		{"it follows to another node of the zone", zones.With(database(parallel, "a1", "b1")), lose("", "b1"), "db recovers 2/1/2", []string{"{b2 1}"}},
		{"an ordered set waits for an unready pod", zones.With(database("", "a1!*", "a2*", "b1*")), lose("zone=b"),
			"db degraded 2/1/1", []string{"waits for pod db-0 to be ready"}},
		{"a parallel one does not", zones.With(database(parallel, "a1!*", "a2*", "b1*")), lose("zone=b"), "db recovers 2/1/2", nil},
		{"an ordered set comes back one by one", zones.With(database("", "b1*", "b2*", "b1*")), lose("zone=b"), "db recovers 3/0/3", nil},
		{"it goes on to the ordinals that it lacks", zones.With(database("", "b1*", "*").Replacing("spec: {replicas: 2", "spec: {replicas: 3")), lose("", "b1"), "db recovers 1/0/3", nil},
		{"its one failing pod may be well elsewhere", zones.With(database("", "b1!*", "b2*")), lose("zone=b"), "db depends 1/0/0", []string{"whether a new pod gets ready"}},
		{"a pod comes back from the revision that is being rolled out", zones.With(rollingOut(database("", "a1*", "b1*", "a2!*"), "db-2")), lose("zone=b"),
			"db degraded 2/1/1", []string{"latest revision, of which no pod is ready"}},
		{"no fix reaches a pod below the partition", zones.With(workload("StatefulSet", "db", "updateStrategy: {rollingUpdate: {partition: 1}}", inZoneB, "b1", "b2")), lose("zone=b"),
			"db down 2/0/0", []string{"[] []\n"}},
		{"nor does any get through a failing rollout", zones.With(rollingOut(workload("StatefulSet", "db", parallel, inZoneB, "b1", "b2", "b2!"), "db-2")), lose("zone=b"),
			"db depends 2/0/0", []string{"[] []\n"}},
		{"a Job retries", zones.With(job("backoffLimit: 1", "a1", "b1")), lose("zone=b"), "report recovers 2/1/2", nil},
		{"a Job with no retries fails whole", zones.With(job("backoffLimit: 0", "a1", "b1")), lose("zone=b"), "report down 2/0/0", []string{"backoffLimit"}},
		{"unless it ignores disruptions", zones.With(job("backoffLimit: 0, podFailurePolicy: {rules: [{action: Ignore, onPodConditions: [{type: DisruptionTarget}]}]}", "a1", "b1")),
			lose("zone=b"), "report recovers 2/1/2", nil},
		{"an unknown operator", zones.With(workload("Widget", "w", "", small, "a1", "b1").Replacing("apps/v1", "example.com/v1")), lose("zone=b"),
			"w depends 2/1/2", []string{"whether its Widget makes a deleted pod again"}},
		{"another scheduler", zones.With(deployment("web", "schedulerName: other, "+small, "a1", "b1")), lose("zone=b"), "web depends 2/1/2", []string{"the scheduler other"}},
		{"a DaemonSet only wants fewer pods", zones.With(workload("DaemonSet", "agent", "", small, "a1", "b1")), lose("zone=b"), "", []string{"go with their nodes (1)"}},
		{"unless it has no node left", zones.With(workload("DaemonSet", "edge", "", inZoneB, "b1", "b2")), lose("zone=b"), "edge down 2/0/0", nil},
		{"or only a dead one", zones.With(node("dead", "", ""), workload("DaemonSet", "agent", "", small, "dead!", "b1")), lose("zone=b"), "agent down 1/0/0", nil},
	})
}

func TestAddedNodes(t *testing.T) {
	tight := zones.With(deployment("full", big, "a1", "a2"), deployment("x", big, "b1", "b2"))
	run(t, []scenario{
		{"too few", tight, adding(lose("zone=b"), "a1", 1), "x degraded 2/0/1", []string{"{a1+1 1}"}},
		{"enough", tight, adding(adding(lose("zone=b"), "a1", 1), "a1", 1), "x recovers 2/0/2", []string{"{a1+1 1} {a1+2 1}"}},
		{"their DaemonSets come first", tight.With(workload("DaemonSet", "agent", "", requests("cpu: 2"))), adding(lose("zone=b"), "a1", 2), "x down 2/0/0", nil},
		{"and so do pending pods", tight.With(deployment("waiting", big, "")), adding(lose("zone=b"), "a1", 2), "x degraded 2/0/1", nil},
		{"a set whose pending pod they take has no lead over the other displaced pods",
			plainNodes("b1", "b2", "b3").With(workload("StatefulSet", "db", "", requests("cpu: 2"), "b1", ""), deployment("x", requests("cpu: 2"), "b1"), deployment("full", requests("cpu: 4"), "b2", "b3")),
			adding(lose("", "b1"), "b1", 1), "x depends 1/0/0; db recovers 1/0/1", nil},
		{"like a lost node, they keep its labels and are not lost", zones.With(deployment("web", inZoneB, "b1")), adding(lose("zone=b"), "b1", 1), "web recovers 1/0/1", nil},
		{"like a dead node, they are healthy", plainNodes("a").With(node("dead", "", ""), deployment("web", small, "a")), adding(lose("", "a"), "dead", 1), "web recovers 1/0/1", nil},
		{"a local volume does not come with them", zones.With(deployment("web", st.Mounting("data")+", "+small, "b1"), world{st.LocalVolume("data", "b1", "1Gi", ""), st.Claim("data", "volumeName: data")}),
			adding(lose("", "b1"), "b1", 1), "web down 1/0/0", nil},
	})
}

type withoutTemplates struct{ *sourcetest.Files }

func (withoutTemplates) Templates(context.Context, bool) ([]simulate.Template, bool, error) {
	return nil, false, nil
}

func TestWorkloadsThatCannotBeReadAreAGap(t *testing.T) {
	for _, c := range []struct {
		question whatif.Question
		gaps     []string
	}{
		{lose("zone=b"), []string{"all workloads"}},
		{adding(lose("zone=b"), "a1", 1), []string{"all DaemonSets", "all workloads"}},
	} {
		result, err := whatif.Ask(t.Context(), withoutTemplates{zones.Files(t)}, c.question, whatif.Options{})
		if err != nil || !slices.EqualFunc(result.Warnings, c.gaps, func(w problem.Warning, gap string) bool {
			return w.Code == problem.PlacementUnknown && strings.Contains(w.Msg.String(), gap)
		}) {
			t.Errorf("want gaps of %q, got %+v, %v", c.gaps, result, err)
		}
		if known := ask(t, zones, c.question); len(known.Warnings) > 0 {
			t.Errorf("where they are known, it warns %v", known.Warnings)
		}
	}
}

func TestPools(t *testing.T) {
	anyZone := "{key: zone, operator: In, values: [a, b]}"
	tight := zones.With(deployment("full", big, "a1", "a2"), deployment("x", big, "b1", "b2"))
	held := zones.With(deployment("web", inZoneB, "b1"))
	autoscaler := world{"{apiVersion: v1, kind: ConfigMap, metadata: {name: cluster-autoscaler-status, namespace: kube-system}}"}
	run(t, []scenario{
		{"one could add the room", tight.With(karpenter("general", anyZone, "")), lose("zone=b"), "x depends 2/0/0", []string{"pool general adding a node"}},
		{"not past its limits", tight.With(karpenter("general", anyZone, "limits: {cpu: 2}")), lose("zone=b"), "x down 2/0/0", []string{"too little left under its limits"}},
		{"not in the zone that is lost", held.With(karpenter("general", anyZone, "")), lose("zone=b"), "web down 1/0/0", nil},
		{"but in a zone whose nodes are named", held.With(karpenter("general", anyZone, "")), lose("", "b1", "b2"), "web depends 1/0/0", nil},
		{"or drained", held.With(karpenter("general", anyZone, "")), drain("zone=b"), "web depends 1/0/0", nil},
		{"an unknown one may add room", tight.With(autoscaler), lose("zone=b"), "x depends 2/0/0", []string{"an autoscaler whose pools Berth does not know"}},
		{"and not in the lost zone either", zones.With(database("", "a1", "b1"), autoscaler), lose("zone=b"), "db degraded 2/1/1", nil},
	})
}

func TestPodsOnTheirWay(t *testing.T) {
	starting := func(w world) world {
		w[len(w)-1] = world{w[len(w)-1]}.Replacing("phase: Running", "phase: Pending")[0]
		return w
	}
	nominated := plainNodes("a", "b").With(priorityClass("high", 1000), deployment("web", big, "b"), deployment("api", urgent, "").Replacing("phase: Pending", "phase: Pending, nominatedNodeName: b"))
	run(t, []scenario{
		{"one that is starting lets a drain through its budget", zones.With(starting(deployment("web", small, "b1", "a1!")), budget("web", "minAvailable: 1", "web")), drain("zone=b"), "web recovers 1/1/2", nil},
		{"one that is starting serves after a loss", plainNodes("a", "b").With(starting(deployment("web", big, "b", "a!"))), lose("", "b"), "web recovers 1/0/1", nil},
		{"one that was nominated for a lost node competes for the others", nominated, lose("", "b"), "web down 1/0/0", nil},
		{"and so does one for a drained node", nominated, drain("", "b"), "web down 1/0/0", nil},
		{"one that is scaled away is not made again", zones.With(database("", "a1!*", "a2*", "b1*").Replacing("spec: {replicas: 3", "spec: {replicas: 2")), lose("zone=b"),
			"db degraded 2/1/1", []string{"is being scaled down"}},
		{"the scheduler may preempt on a second node for one pod", plainNodes("a1", "a2", "b").With(priorityClass("high", 1000), deployment("web", big, "a1", "a2"), deployment("api", urgent, "b")), lose("", "b"),
			"web degraded 2/0/1; api recovers 1/0/1", nil},
	})
}

// The outcome oracle showed each of these to be wrong once.
func TestPodsThatWereWaiting(t *testing.T) {
	shared := st.Mounting("data") + ", " + requests("cpu: 3")
	preempting := plainNodes("a", "b").With(plainNodes("small").Replacing("cpu: 4", "cpu: 3"), priorityClass("high", 1000), deployment("api", "priorityClassName: high, priority: 1000, "+requests("cpu: 4"), "b"))
	spread := "topologySpreadConstraints: [{topologyKey: zone, maxSkew: 1, whenUnsatisfiable: DoNotSchedule, labelSelector: {matchLabels: {app: web}}}], " + small
	run(t, []scenario{
		{"one gets the volume that a lost pod had", plainNodes("a", "b").With(world{st.Disk("data")}, deployment("web", shared, "b", "a!").Unmounted()), lose("", "b"), "web recovers 1/0/1", nil},
		{"one gets the volume that a preempted pod had", preempting.With(world{st.Disk("data")}, deployment("web", shared, "a", "small!").Unmounted()), lose("", "b"),
			"api recovers 1/0/1; web recovers 1/0/1", nil},
		{"one that is starting serves after a preemption", preempting.With(deployment("web", big, "a", "small!").Unmounted()), lose("", "b"),
			"api recovers 1/0/1; web recovers 1/0/1", nil},
		{"one that a lost pod kept away races for the added node", node("a1", "zone: a", "").With(deployment("web", big, "a1"), deployment("shy", st.AntiAffinity("zone", "web")+", "+big, "")),
			adding(lose("", "a1"), "a1", 1), "web depends 1/0/0", nil},
		{"one that a quota refused may be made first", zones.With(object("v1", "ResourceQuota", "cap", "spec: {hard: {pods: 2}}"), deployment("other", small, "b2"),
			database("podManagementPolicy: Parallel", "b1").Replacing("spec: {replicas: 1", "spec: {replicas: 2")), lose("zone=b"), "db depends 1/0/0; other depends 1/0/0", nil},
		{"a quota that is overdrawn refuses whichever lost pod goes first", zones.With(object("v1", "ResourceQuota", "cap", "spec: {hard: {pods: 2}}"), priorityClass("high", 1000),
			deployment("api", small+", priorityClassName: high, priority: 1000", "b1"), deployment("web", small, "b1"), deployment("idle", small, "a1")), lose("zone=b"), "api depends 1/0/0; web depends 1/0/0", nil},
		{"a bare pod leaves room in a quota for one that preempts", plainNodes("a", "b1").With(object("v1", "ResourceQuota", "cap", "spec: {hard: {pods: 2}}"), priorityClass("high", 1000),
			bare(small), deployment("web", big, "a"), deployment("api", urgent).Replacing("spec: {replicas: 0", "spec: {replicas: 1")), lose("", "b1"), "debug down 1/0/0; web depends 1/0/0", nil},
		{"a quota has no room for all the DaemonSet's pods on added nodes", plainNodes("a", "b").With(object("v1", "ResourceQuota", "cap", "spec: {hard: {pods: 5}}"),
			workload("DaemonSet", "agent", "", small, "a", "b"), deployment("web", small, "a", "b")), adding(drain("", "a"), "a", 2), "web depends 2/1/1", []string{"which pods a ResourceQuota admits first"}},
		{"a DaemonSet loses nothing with a pod on an added node", plainNodes("a").With(priorityClass("high", 1000), workload("DaemonSet", "agent", "", requests("cpu: 2")), deployment("web", urgent, "a")),
			adding(lose("", "a"), "a", 2), "web recovers 1/0/1", nil},
		{"pending pods hold the quota that a fix's rollout needs", zones.With(object("v1", "ResourceQuota", "cap", "spec: {hard: {pods: 3}}"), deployment("held", inZoneB, "b2"),
			workload("Deployment", "web", "strategy: {rollingUpdate: {maxSurge: 1, maxUnavailable: 0}}", spread, "a1", "b1")), drain("zone=b"),
			"held down 1/0/0; web degraded 2/1/1", []string{"(nodeTaintsPolicy: Honor), and let one pod be down at a time."}},
		{"no spread is offered over a label that all nodes share", node("a1", "zone: a, site: one", "").With(node("b1", "zone: b, site: one", ""), deployment("web", small, "b1", "b1")),
			lose("site=one,zone=b"), "web recovers 2/0/2", []string{"] Fix: Prefer to spread the pods over zone."}},
	})
}

// So many pods leave time for only a few runs, in which most workloads never lose the race.
func TestAnyWorkloadMayLoseTheRaceForAQuota(t *testing.T) {
	const apps = 100
	crowded := plainNodes("a", "b").Replacing("pods: 110", "pods: 5000").With(object("v1", "ResourceQuota", "cap", fmt.Sprintf("spec: {hard: {pods: %d}}", 20*apps-1)))
	for i := range apps {
		crowded = crowded.With(deployment(fmt.Sprint("app-", i), requests("cpu: 1m"), slices.Repeat([]string{"b"}, 20)...))
	}
	if counts := ask(t, crowded, lose("", "b")).Counts; counts.Depends != apps {
		t.Errorf("all %d should depend: %+v", apps, counts)
	}
}

func TestNoFixIsOfferedThatHoldsOnlyIfItsPodsWinTheRaceForAQuota(t *testing.T) {
	short := zones.With(deployment("held", inZoneB, "b1"), deployment("other", small, "b2"), deployment("idle", small, "a1"))
	for pods, want := range map[int]bool{3: true, 2: false} {
		result := ask(t, short.With(object("v1", "ResourceQuota", "cap", fmt.Sprintf("spec: {hard: {pods: %d}}", pods))), lose("zone=b"))
		if held := result.Rows[0]; held.Name != "held" || (len(held.Fixes) > 0) != want {
			t.Errorf("with room for %d pods: got %s with the fixes %v", pods, brief(result.Rows), held.Fixes)
		}
	}
}

// In the likely run only its anti-affinity keeps web out. In others, api and batch leave it no room.
func TestAFixHoldsWhereverTheOtherPodsLand(t *testing.T) {
	two := requests("cpu: 2")
	w := plainNodes("a", "b", "c").With(priorityClass("high", 1000), deployment("api", "priorityClassName: high, priority: 1000, "+two, "b", "b"),
		deployment("web", two+", "+st.AntiAffinity("kubernetes.io/hostname", "api"), "b"))
	for offered, world := range map[bool]world{true: w, false: w.With(deployment("batch", big, "b"))} {
		rows := ask(t, world, lose("", "b")).Rows
		at := slices.IndexFunc(rows, func(row whatif.Row) bool { return row.Name == "web" })
		if fixes := rows[at].Fixes; len(fixes) > 0 != offered {
			t.Errorf("with %d workloads, web is offered %v", len(rows), fixes)
		}
	}
}
