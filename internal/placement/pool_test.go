package placement

import (
	"slices"
	"testing"

	"berth/internal/problem"
)

func requiring(terms string) string {
	return "affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: [" + terms + "]}}}"
}

func TestWhichPodsAPoolCouldServe(t *testing.T) {
	const (
		zone     = "topology.kubernetes.io/zone"
		twoZones = "requirements: [{key: " + zone + ", operator: In, values: [a, b]}]"
	)
	for _, c := range []struct {
		name, pool, pod string
		serves          bool
	}{
		{"its own label", "labels: {pool: gpu}", "nodeSelector: {pool: gpu}", true},
		{"another value", "labels: {pool: gpu}", "nodeSelector: {pool: cpu}", false},
		{"a label that it does not set", "", "nodeSelector: {team: web}", false},
		{"the absence of such a label", "", requiring("{matchExpressions: [{key: team, operator: DoesNotExist}]}"), true},
		{"a machine label that it leaves open", "", "nodeSelector: {kubernetes.io/arch: arm64}", true},
		{"a provider's label", "", "nodeSelector: {karpenter.k8s.aws/instance-family: m7g}", true},
		{"a declared pool, in a zone that no node has", "declared: true", "nodeSelector: {" + zone + ": z}", false},
		{"a declared pool, in a zone that some node has", "declared: true", "nodeSelector: {" + zone + ": a}", true},
		{"a zone outside its own", twoZones, "nodeSelector: {" + zone + ": c}", false},
		{"the second of two terms", twoZones, requiring("{matchExpressions: [{key: " + zone + ", operator: In, values: [c]}]}, {matchExpressions: [{key: " + zone + ", operator: NotIn, values: [a]}]}"), true},
		{"a selector and a term that clash", twoZones, "nodeSelector: {" + zone + ": a}, " + requiring("{matchExpressions: [{key: "+zone+", operator: In, values: [b]}]}"), false},
		{"ranges that overlap", `requirements: [{key: cores, operator: Gte, values: ["8"]}]`, requiring(`{matchExpressions: [{key: cores, operator: Lt, values: ["9"]}]}`), true},
		{"ranges that do not", `requirements: [{key: cores, operator: Gt, values: ["8"]}]`, requiring(`{matchExpressions: [{key: cores, operator: Lt, values: ["9"]}]}`), false},
		{"one node by its host name", "", "nodeSelector: {kubernetes.io/hostname: one}", false},
		{"one node by its name", "", requiring("{matchFields: [{key: metadata.name, operator: In, values: [one]}]}"), false},
		{"an untolerated taint", "taints: [{key: gpu, effect: NoSchedule}]", "", false},
		{"a taint that only discourages", "taints: [{key: gpu, effect: PreferNoSchedule}]", "", true},
		{"a machine too small", "allocatable: {cpu: 2}", cpu("3"), false},
		{"a device that it lacks", "allocatable: {cpu: 2}", "containers: [{name: main, resources: {requests: {example.com/gpu: 1}}}]", false},
		{"at its limit", "exhausted: true", "", false},
		{"anti-affinity by node", twoZones, apart("kubernetes.io/hostname", "other"), true},
		{"anti-affinity that leaves one of its zones", twoZones, apart(zone, "other"), true},
		{"anti-affinity that leaves none", "labels: {" + zone + ": a}", apart(zone, "other"), false},
		{"a spread over a label that it lacks", "", spreadOver("rack", "shop"), false},
	} {
		t.Run(c.name, func(t *testing.T) {
			m := NewModel()
			m.SetNode(NewNode(testNode(t, "one", zone+": a", "")))
			runOn(m, testPod(t, "other", ""), "other", "one")
			pod := testPod(t, "shop", c.pod)
			preview, _ := m.Preview(testChange(pod, pod, 1), Facts{Limit: 1, Pools: []Pool{*parse[Pool](t, "name: pool, "+c.pool)}})
			if got := slices.Contains(preview.After.Pools, "pool"); got != c.serves {
				t.Errorf("serves is %v", got)
			}
		})
	}
}

func TestAPoolThatRunsOutOfZonesCuresNothing(t *testing.T) {
	m := NewModel()
	m.SetNode(NewNode(testNode(t, "one", "zone: a", "")))
	pod := testPod(t, "shop", apart("zone", "shop"))
	for zone, want := range map[string][]problem.Code{"a": {problem.NotAllReplicasFit, problem.RolloutStalls}, "b": {problem.NeedsScaleUp}} {
		preview, warnings := m.Preview(testChange(pod, pod, 2), Facts{Pools: []Pool{{Name: "secret", Hidden: true, Labels: map[string]string{"zone": zone}}}, Limit: 9})
		if got := codes(warnings); !slices.Equal(got, want) || preview.After.PoolCount != 1 || len(preview.After.Pools) > 0 {
			t.Errorf("with a hidden pool in zone %s: %v, and pools %v", zone, got, preview.After.Pools)
		}
	}
}
