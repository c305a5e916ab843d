package plugins

import (
	"testing"

	st "berth/internal/scheduling/schedulingtest"
	"berth/internal/scheduling/state"
)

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
		{"the absence of such a label", "", st.NodeAffinity("{matchExpressions: [{key: team, operator: DoesNotExist}]}"), true},
		{"a machine label that it leaves open", "", "nodeSelector: {kubernetes.io/arch: arm64}", true},
		{"a provider's label", "", "nodeSelector: {karpenter.k8s.aws/instance-family: m7g}", true},
		{"a declared pool, in a zone that no node has", "declared: true", "nodeSelector: {" + zone + ": z}", false},
		{"a declared pool, in a zone that some node has", "declared: true", "nodeSelector: {" + zone + ": a}", true},
		{"a zone outside its own", twoZones, "nodeSelector: {" + zone + ": c}", false},
		{"the second of two terms", twoZones, st.NodeAffinity("{matchExpressions: [{key: " + zone + ", operator: In, values: [c]}]}, {matchExpressions: [{key: " + zone + ", operator: NotIn, values: [a]}]}"), true},
		{"a selector and a term that clash", twoZones, "nodeSelector: {" + zone + ": a}, " + st.NodeAffinity("{matchExpressions: [{key: "+zone+", operator: In, values: [b]}]}"), false},
		{"ranges that overlap", `requirements: [{key: cores, operator: Gte, values: ["8"]}]`, st.NodeAffinity(`{matchExpressions: [{key: cores, operator: Lt, values: ["9"]}]}`), true},
		{"ranges that do not", `requirements: [{key: cores, operator: Gt, values: ["8"]}]`, st.NodeAffinity(`{matchExpressions: [{key: cores, operator: Lt, values: ["9"]}]}`), false},
		{"one node by its host name", "", "nodeSelector: {kubernetes.io/hostname: one}", false},
		{"one node by its name", "", st.NodeAffinity("{matchFields: [{key: metadata.name, operator: In, values: [one]}]}"), false},
		{"an untolerated taint", "taints: [{key: gpu, effect: NoSchedule}]", "", false},
		{"a taint that only discourages", "taints: [{key: gpu, effect: PreferNoSchedule}]", "", true},
		{"a machine too small", "declared: true, allocatable: {cpu: 2}", st.CPU("3"), false},
		{"a device that it lacks", "declared: true, allocatable: {cpu: 2}", "containers: [{name: main, resources: {requests: {example.com/gpu: 1}}}]", false},
		{"not ready", "exhausted: true", "", false},
		{"anti-affinity by node", twoZones, st.AntiAffinity("kubernetes.io/hostname", "other"), true},
		{"anti-affinity that leaves one of its zones", twoZones, st.AntiAffinity(zone, "other"), true},
		{"anti-affinity that leaves none", "labels: {" + zone + ": a}", st.AntiAffinity(zone, "other"), false},
		{"a spread over a label that it lacks", "", st.Spread("rack", "shop"), false},
	} {
		t.Run(c.name, func(t *testing.T) {
			snapshot := state.NewSnapshot()
			snapshot.SetNode(state.NewNode(st.Node(t, "one", zone+": a", "")))
			snapshot.SetPod(st.Running(st.Pod(t, "other", ""), "other", "one"))
			snapshot.Objects.Pools = []state.Pool{*st.Parse[state.Pool](t, "name: pool, "+c.pool)}
			if got := len(prepare(t, snapshot, c.pod).Pools(nil)) > 0; got != c.serves {
				t.Errorf("serves is %v", got)
			}
		})
	}
}

// A lost zone asks this for each of thousands of workloads.
func TestTheFrameworksOfAHandleReadAPoolsNodesOnce(t *testing.T) {
	allocations := func(nodes int) float64 {
		snapshot := st.Zones(t, nodes)
		snapshot.Objects.Pools = []state.Pool{*st.Parse[state.Pool](t, "name: pool, declared: true, labels: {zone: z0}")}
		handle, pod := NewHandle(snapshot), state.NewPod(st.Pod(t, "shop", ""))
		return testing.AllocsPerRun(10, func() {
			if f, _ := handle.NewFramework(t.Context(), pod, false); len(f.Pools(nil)) != 1 {
				t.Error("the pool does not serve the pod")
			}
		})
	}
	if few, many := allocations(3), allocations(900); many > few {
		t.Errorf("one more framework allocates %v times on 3 nodes, and %v times on 900", few, many)
	}
}
