package whatif_test

import (
	"testing"

	st "berth/internal/scheduling/schedulingtest"
	"berth/internal/whatif"
)

func TestBudgetsInADrain(t *testing.T) {
	web := zones.With(deployment("web", small, "b1", "b1", "b2"))
	crashing := zones.With(deployment("web", small, "a1!", "b1!"))
	run(t, []scenario{
		{"with none, all can be down at once", web, drain("zone=b"), "web recovers 3/0/3", []string{"kubectl drain --selector=zone=b\n"}},
		{"one is spent and regained", web.With(budget("web", "maxUnavailable: 1", "web")), drain("zone=b"), "web recovers 3/2/3", nil},
		{"a percentage rounds up", web.With(budget("web", "maxUnavailable: 40%", "web")), drain("zone=b"), "web recovers 3/1/3", nil},
		{"a StatefulSet's pods share it too", zones.With(database("", "b1*", "b1*", "b2*"), budget("db", "maxUnavailable: 1", "db")), drain("zone=b"), "db recovers 3/2/3", nil},
		{"one that allows nothing", web.With(budget("web", "minAvailable: 3", "web")), drain("zone=b"),
			"web blocked 3/3/3", []string{"PodDisruptionBudget web (minAvailable: 3) needs 3 healthy pods and has 3. Loosen the budget, or run more ready pods.", "--timeout=10m"}},
		{"a loss does not ask it", web.With(budget("web", "minAvailable: 3", "web")), lose("", "b2"), "web recovers 3/2/3", nil},
		{"it is not regained if the new pod finds no node", zones.With(deployment("web", inZoneB, "b1", "b2"), budget("web", "maxUnavailable: 1", "web")), drain("zone=b"),
			"web blocked 2/1/1", []string{"a pod that has gone does not come back", "Fix: Drop the requirement zone=b."}},
		{"several on one pod", web.With(budget("one", "maxUnavailable: 3", "web"), budget("two", "maxUnavailable: 3", "web")), drain("", "b2"),
			"web blocked 3/3/3", []string{"several PodDisruptionBudgets cover it (one, two)"}},
		{"an empty selector covers the namespace", web.With(object("policy/v1", "PodDisruptionBudget", "all", "spec: {maxUnavailable: 0, selector: {}}")), drain("", "b2"), "web blocked 3/3/3", []string{"has 3. Change the budget."}},
		{"no selector covers nothing", web.With(object("policy/v1", "PodDisruptionBudget", "none", "spec: {maxUnavailable: 0}")), drain("", "b2"), "web recovers 3/2/3", nil},
		{"it goes by the replicas wanted, not by the pods that exist", zones.With(deployment("web", small, "a1", "b1").Replacing("spec: {replicas: 2", "spec: {replicas: 3"), budget("web", "maxUnavailable: 1", "web")),
			drain("zone=b"), "web blocked 2/2/2", nil},
		{"a Job has no replicas to go by", zones.With(job("", "a1", "b1"), budget("report", "maxUnavailable: 1", "report")), drain("zone=b"), "report blocked 2/2/2", []string{"not all of its pods have one with replicas. Change the budget."}},
		{"an integer needs none", zones.With(job("", "a1", "b1"), budget("report", "minAvailable: 1", "report")), drain("zone=b"), "report recovers 2/1/2", nil},
		{"a bare pod never gives it back", zones.With(bare(small), deployment("web", small, "a1", "b2"), budget("both", "minAvailable: 2", "debug", "web")), drain("zone=b"),
			"debug down 1/0/0; web blocked 2/2/2", []string{"another pod under it has gone"}},
		{"on one node either may go first", zones.With(bare(small), deployment("web", small, "a1", "b1"), budget("both", "minAvailable: 2", "debug", "web")), drain("zone=b"),
			"debug down 1/0/0; web depends 2/1/2", []string{"the order in which pods go"}},
		{"any of several may be the first", plainNodes("a").With(deployment("v", small, "a"), deployment("w", small, "a"), deployment("x", small, "a"), deployment("z", small, "a"),
			budget("all", "maxUnavailable: 1", "v", "w", "x", "z")), drain("", "a"), "v depends 1/0/0; w depends 1/0/0; x depends 1/0/0; z depends 1/0/0", nil},
		{"an unready pod waits for a healthy budget", crashing.With(budget("web", "minAvailable: 1", "web")), drain("zone=b"), "web blocked 0/0/0", nil},
		{"unless its policy lets it go", crashing.With(budget("web", "minAvailable: 1, unhealthyPodEvictionPolicy: AlwaysAllow", "web")), drain("zone=b"), "web recovers 0/0/0", nil},
		{"it goes free where the budget is just met", zones.With(deployment("web", small, "a1", "b1!"), budget("web", "minAvailable: 1", "web")), drain("zone=b"), "web recovers 1/1/1", nil},
		{"a pod that has not started reads no budget", crashing.Replacing("phase: Running", "phase: Pending, containerStatuses: [{state: {waiting: {reason: ImagePullBackOff}}}]").With(budget("web", "minAvailable: 1", "web")), drain("zone=b"), "web recovers 0/0/0", nil},
		{"a dead node's pod is replaced while the drain waits", zones.With(justDead, deployment("web", tolerating(300), "b1", "dead!"), budget("web", "maxUnavailable: 1", "web")), drain("zone=b"),
			"web recovers 1/1/2", nil},
		{"also where the dead node is the next to be drained", zones.With(justDead, deployment("web", tolerating(300), "b1", "dead!"), budget("web", "maxUnavailable: 1", "web")), drain("", "b1", "dead"),
			"web recovers 1/1/2", nil},
		{"unless it tolerates that for longer", zones.With(justDead, deployment("web", tolerating(3600), "b1", "dead!"), budget("web", "maxUnavailable: 1", "web")), drain("zone=b"),
			"web blocked 1/1/1", nil},
		{"either pending pod may get the added node, and give its budget back",
			plainNodes("a", "b").With(deployment("other", big, "a", ""), deployment("web", big, "b", ""), budget("web", "maxUnavailable: 1", "web")),
			adding(drain("", "b"), "a", 1), "web depends 1/1/1", nil},
		{"a blocked node does not stop the next", zones.With(deployment("held", small, "b1"), budget("held", "maxUnavailable: 0", "held"), deployment("web", small, "a1", "b2")), drain("zone=b"),
			"held blocked 1/1/1; web recovers 2/1/2", nil},
		{"a pool may let it go on", zones.With(deployment("web", inZoneB, "b1", "b2"), budget("web", "maxUnavailable: 1", "web"), karpenter("b", "{key: zone, operator: In, values: [b]}", "")), drain("zone=b"),
			"web depends 2/1/1", []string{"pool b adding a node. At worst the drain cannot evict"}},
	})
}

func TestTheCommandOfADrain(t *testing.T) {
	marked := func(w world, annotation string) world {
		return w.Replacing("kind: Pod, metadata: {", "kind: Pod, metadata: {annotations: {"+annotation+"}, ")
	}
	web := deployment("web", small, "a1", "b1")
	run(t, []scenario{
		{"DaemonSets stay", zones.With(workload("DaemonSet", "agent", "", small, "b1")), drain("", "b1"), "", []string{"kubectl drain b1 --ignore-daemonsets\n"}},
		{"a bare pod needs force", zones.With(bare(small)), drain("", "b2", " node/B1 "), "debug down 1/0/0", []string{"kubectl drain b1 b2 --force\n"}},
		{"an emptyDir loses its data", zones.With(deployment("web", "volumes: [{name: cache, emptyDir: {}}], "+small, "a1", "b1")), drain("zone in (b)"),
			"web recovers 2/1/2", []string{"kubectl drain '--selector=zone in (b)' --delete-emptydir-data\n", "emptyDir volumes is lost"}},
		{"a selector would drain added nodes too", zones, adding(drain("zone=b"), "b1", 1), "", []string{"kubectl drain b1 b2\n"}},
		{"a dead node never finishes", zones.With(node("dead", "", ""), deployment("web", small, "a1", "dead!")), drain("", "dead"), "web recovers 1/1/2", []string{"--skip-wait-for-delete-timeout"}},
		{"Karpenter's mark is a note", zones.With(marked(web, `karpenter.sh/do-not-disrupt: "true"`)), drain("zone=b"), "web recovers 2/1/2", []string{"Karpenter waits"}},
		{"and so is the Cluster Autoscaler's", zones.With(marked(web, `cluster-autoscaler.kubernetes.io/safe-to-evict: "false"`)), drain("zone=b"), "web recovers 2/1/2", []string{"The Cluster Autoscaler leaves"}},
		{"a pod that tolerates the cordon comes back to the node", zones.With(deployment("web", "tolerations: [{operator: Exists}], "+inZoneB, "b1")), drain("zone=b"),
			"web recovers 1/0/1", []string{"lands on a drained node again"}},
		{"or one that was pending takes its place", plainNodes("a", "b").With(deployment("web", "tolerations: [{operator: Exists}], "+big, "a", "b", "")), drain("", "b"),
			"web recovers 2/1/2", []string{"lands on a drained node again"}},
		{"a cordoned zone still counts in a spread", zones.With(deployment("web",
			"topologySpreadConstraints: [{topologyKey: zone, maxSkew: 1, whenUnsatisfiable: DoNotSchedule, labelSelector: {matchLabels: {app: web}}}], "+small, "a1", "b1")),
			drain("zone=b"), "web degraded 2/1/1", []string{"Fix: Leave tainted nodes out of the spread over zone"}},
		{"a volume is free once its pod is gone", zones.With(deployment("web", st.Mounting("data")+", "+small, "b1"), zonal("data", "b")), drain("", "b1"), "web recovers 1/0/1", nil},
	})
}

func TestADrainDependsOnBudgetsThatAreUnknown(t *testing.T) {
	result, err := whatif.Ask(t.Context(), zones.With(deployment("web", small, "a1", "b1")).Files(t), drain("zone=b"), whatif.Options{Rows: 1, Context: "my cluster"})
	if err != nil || brief(result.Rows) != "web depends 2/1/2" || len(result.Warnings) != 1 || result.Command != "kubectl '--context=my cluster' drain --selector=zone=b --timeout=10m" {
		t.Errorf("got %+v, %v", result, err)
	}
}
