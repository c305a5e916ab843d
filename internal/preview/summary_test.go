package preview_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"berth/internal/patch"
	"berth/internal/preview"
	st "berth/internal/scheduling/schedulingtest"
	"berth/internal/scheduling/simulate"
)

func says(summary string, fixes ...string) map[string]string {
	quoted, _ := json.Marshal(summary)
	want := map[string]string{"summary": string(quoted)}
	for i, fix := range fixes {
		quoted, _ = json.Marshal(fix)
		want["fixes."+string(rune('0'+i))+".summary"] = string(quoted)
	}
	if len(fixes) == 0 {
		want["fixes"] = "null"
	}
	return want
}

func taintedPools(count int) (w world) {
	for i := range count {
		w = w.With(node(fmt.Sprint("team-", i), "", fmt.Sprintf("{key: team-%d, effect: NoSchedule}", i)))
	}
	return w
}

func TestThePendingPodsSentenceAndItsFixes(t *testing.T) {
	const gpuTaint = "{key: gpu, effect: NoSchedule}"
	mixed := node("a", "zone: a, pool: general", "").With(node("b", "zone: b, pool: general", ""), node("gpu", "zone: a, pool: gpu", gpuTaint))
	zones := node("a", "zone: a", "").With(node("b", "zone: b", ""))
	pending := func(podSpec string) world { return mixed.With(workload("Deployment", "web", "", podSpec, "")) }
	inZoneB := st.NodeAffinity("{matchExpressions: [{key: zone, operator: In, values: [b]}]}")
	for _, s := range []scenario{
		{name: "the toleration ranks above dropping the selector", world: pending(small + ", nodeSelector: {pool: gpu}"),
			want: says("The pod finds no node, because on node gpu, taint gpu:NoSchedule is not tolerated; to fix it, tolerate the taint gpu:NoSchedule.",
				"Tolerate the taint gpu:NoSchedule.", "Drop the requirement pool=gpu.")},
		{name: "a taint and an affinity together", world: pending(requests("example.com/gpu: 1") + ", " + inZoneB),
			want: says("The pod finds no node, because no node with zone=b has the 1 example.com/gpu that a pod requests; to fix it, tolerate the taint gpu:NoSchedule, and drop the requirement zone=b.",
				"Tolerate the taint gpu:NoSchedule, and drop the requirement zone=b.")},
		{name: "two requirements that no node meets at once", world: pending(small + ", nodeSelector: {pool: gpu}, " + inZoneB),
			want: says("The pod finds no node, because no node has all of pool=gpu, zone=b at once; to fix it, drop the requirement pool=gpu.",
				"Drop the requirement pool=gpu.", "Tolerate the taint gpu:NoSchedule, and drop the requirement zone=b.")},
		{name: "a typo", world: pending(small + ", nodeSelector: {pool: genral}"),
			want: says("The pod finds no node, because no node has label pool=genral; 2 have pool=general; to fix it, correct pool=genral to pool=general.", "Correct pool=genral to pool=general.")},
		{name: "a typo of a label whose nodes are too few", world: pending(requests("cpu: 3")+", nodeSelector: {pool: genral}").With(workload("Deployment", "other", "", requests("cpu: 4"), "a", "b"), node("spare", "pool: other", "")),
			want: map[string]string{"fixes.0.summary": "Drop the requirement pool=genral."}},
		{name: "the taints of other pools do not use up the search", world: pending(small + ", nodeSelector: {disk: none}").With(taintedPools(70)),
			want: map[string]string{"fixes.0.summary": "Drop the requirement disk=none."}},
		{name: "a pod too large for any node", world: pending(requests("cpu: 64")),
			want: says("The pod finds no node, because no node has the 64 cpu that a pod requests; no edit of its scheduling fixes that, so add a node that offers that much, or request less.")},
		{name: "a spread that counts a tainted zone", world: zones.With(node("gpu", "zone: c", "{key: node-role.kubernetes.io/control-plane, effect: NoSchedule}"),
			workload("Deployment", "web", "", small+", "+st.Spread("zone", "web"), "a", "b", "", "")),
			want: says("There is no node for 2 of 4 pods, because on each of the 2 nodes that it could use, one more pod here would skew the spread over zone by more than 1 "+
				"(nodes whose taints it does not tolerate count as domains too); to fix it, leave tainted nodes out of the spread over zone (nodeTaintsPolicy: Honor).",
				"Leave tainted nodes out of the spread over zone (nodeTaintsPolicy: Honor).", "Make the spread over zone a preference.")},
		{name: "the old pods' anti-affinity outlasts a softer rule", world: zones.With(workload("Deployment", "web", "", small+", "+st.AntiAffinity("zone", "web"), "a", "b", "")),
			want: map[string]string{"fixes.0.placeable": "3", "fixes.0.summary": "'Make the anti-affinity by zone a preference, and let 2 pods be down at a time.'"}},
		{name: "a StatefulSet's fix deletes its stuck pod", target: db, world: mixed.With(workload("StatefulSet", "db", "", small+", nodeSelector: {pool: gpu}", "")),
			want: map[string]string{"fixes.0.deleteStuckPods": "true", "fixes.0.edits.0.section": "tolerations"}},
		{name: "all is well", world: zones.With(workload("Deployment", "web", "", small, "a", "b")), want: says("Every pod is ready, and none is replaced.")},
	} {
		t.Run(s.name, func(t *testing.T) {
			if s.target == "" {
				s.target = web
			}
			files, result := s.check(t)
			for _, rejection := range result.After.Rejected {
				if strings.Contains(s.name, "too large") && len(rejection.Fix) > 0 || strings.Contains(s.name, "together") && rejection.Rule == "TaintToleration" && len(rejection.Fix) > 0 {
					t.Errorf("%s has a fix that cannot help: %v", rejection.Rule, rejection.Fix)
				}
			}
			for _, fix := range result.Fixes {
				plan, err := patch.Apply(edit(t, files, s.target, "").Before, fix.Edits)
				must(t, err)
				fixed, err := preview.Ask(t.Context(), files, preview.Question{Plan: plan, Limit: 1})
				must(t, err)
				if fixed.After.Placeable != fix.Placeable || !fix.DeleteStuckPods && fixed.Rollout.Outcome != simulate.Finishes {
					t.Errorf("after %q: %s", fix.Summary, fixed.Summary)
				}
			}
		})
	}
}

func TestEveryStallHasAFixOrSaysThatNoneExists(t *testing.T) {
	for _, s := range outcomes {
		files := s.world.Files(t)
		result := ask(t, files, edit(t, files, s.target, s.edits))
		if result.Rollout.Stalls && (len(result.Fixes) > 0) == strings.Contains(result.Summary.String(), "no edit of its scheduling fixes that") {
			t.Errorf("%s: %d fixes, and %q", s.name, len(result.Fixes), result.Summary)
		}
	}
}
