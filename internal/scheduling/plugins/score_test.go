package plugins

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"

	st "berth/internal/scheduling/schedulingtest"
	"berth/internal/scheduling/state"
)

func prefers(kind, app string, weight int) string {
	return fmt.Sprintf("affinity: {%s: {preferredDuringSchedulingIgnoredDuringExecution: [{weight: %d, podAffinityTerm: {topologyKey: %s, labelSelector: {matchLabels: {app: %s}}}}]}}", kind, weight, zone, app)
}

func softSpread(app string) string {
	return strings.Replace(st.Spread(zone, app), "DoNotSchedule", "ScheduleAnyway", 1)
}

func requests(list string) string {
	return "containers: [{name: main, resources: {requests: {" + list + "}}}]"
}

const (
	wholePod  = "resources: {requests: {cpu: 2, memory: 2Gi}}"
	softTaint = "taints: [{key: gpu, effect: PreferNoSchedule}]"
	prefersB  = "affinity: {nodeAffinity: {preferredDuringSchedulingIgnoredDuringExecution: [{weight: 30, preference: {matchExpressions: [{key: " + zone + ", operator: In, values: [b]}]}}, " +
		"{weight: 10, preference: {matchExpressions: [{key: " + zone + ", operator: Exists}]}}]}}"
)

// The nodes are those of a filterCase, with 4 CPUs and 4 GiB. One pod runs on a1.
func TestScorers(t *testing.T) {
	for _, c := range []struct {
		name, pod, node, kubelet string
		preScore                 func(context.Context, *cycleState) scorer
		app, other               string
		want                     []int64
	}{
		{name: "a taint", preScore: scoreTaintToleration, node: softTaint, want: []int64{0, 100, 100, 100}},
		{name: "a tolerated taint", preScore: scoreTaintToleration, node: softTaint, pod: "tolerations: [{operator: Exists}]", want: []int64{100, 100, 100, 100}},
		{name: "node affinity", preScore: scoreNodeAffinity, pod: prefersB, want: []int64{25, 25, 100, 0}},
		{name: "a spread, and a node without its key", preScore: scorePodTopologySpread, app: "other", pod: softSpread("other"), want: []int64{0, 0, 100, 0}},
		{name: "a spread of no pods", preScore: scorePodTopologySpread, app: "other", pod: softSpread("shop"), want: []int64{100, 100, 100, 0}},
		{name: "the default spread", preScore: scoreDefaultSpread, app: "shop", want: []int64{22, 33, 55, 100}},
		{name: "the default spread counts only siblings", preScore: scoreDefaultSpread, app: "other", want: []int64{33, 33, 33, 100}},
		{name: "no default beside a stated spread", preScore: scoreDefaultSpread, app: "shop", pod: st.Spread(zone, "shop")},
		{name: "pod affinity", preScore: scoreInterPodAffinity, app: "other", pod: prefers("podAffinity", "other", 5), want: []int64{100, 100, 0, 0}},
		{name: "another pod's preference", preScore: scoreInterPodAffinity, app: "other", other: prefers("podAntiAffinity", "shop", 5), want: []int64{0, 0, 100, 100}},
		{name: "another pod's required affinity", preScore: scoreInterPodAffinity, app: "other", other: st.Affinity(zone, "shop"), want: []int64{100, 100, 0, 0}},
		{name: "preferences that cancel", preScore: scoreInterPodAffinity, app: "other", pod: prefers("podAffinity", "other", 5), other: prefers("podAntiAffinity", "shop", 5), want: []int64{0, 0, 0, 0}},
		{name: "least allocated", preScore: scoreLeastAllocated, app: "other", pod: requests("cpu: 1, memory: 1Gi"), other: requests("cpu: 2, memory: 0"), want: []int64{50, 75, 75, 75}},
		{name: "each container without requests", preScore: scoreLeastAllocated, app: "other", other: "containers: [{name: a}, {name: b}, {name: c}]", want: []int64{85, 96, 96, 96}},
		{name: "the whole pod's requests count only once it runs", preScore: scoreLeastAllocated, app: "other", pod: wholePod, other: wholePod, want: []int64{46, 96, 96, 96}},
		{name: "balance up to 1.35", preScore: scoreBalancedAllocation, kubelet: "v1.35.2-eks-1", app: "other", pod: requests("cpu: 2"), other: requests("memory: 2Gi"), want: []int64{100, 75, 75, 75}},
		{name: "balance from 1.36", preScore: scoreBalancedAllocation, kubelet: "v1.36.0", app: "other", pod: requests("cpu: 2"), other: requests("memory: 2Gi"), want: []int64{87, 62, 62, 62}},
		{name: "no balance without requests", preScore: scoreBalancedAllocation},
	} {
		t.Run(c.name, func(t *testing.T) {
			snapshot := state.NewSnapshot()
			for _, row := range [][3]string{{"a1", zone + ": a", c.node}, {"a2", zone + ": a"}, {"b1", zone + ": b"}, {"bare"}} {
				node := st.Node(t, row[0], row[1], row[2])
				node.Status.Allocatable[corev1.ResourceMemory], node.Status.NodeInfo.KubeletVersion = resource.MustParse("4Gi"), c.kubelet
				snapshot.SetNode(state.NewNode(node))
			}
			snapshot.SetPod(st.Running(st.Pod(t, c.app, c.other), "running", "a1"))
			var got []int64
			if one := c.preScore(t.Context(), &prepare(t, snapshot, c.pod).cycle); one != nil {
				got = make([]int64, 4)
				one.score(snapshot.Nodes(), got)
			}
			if !slices.Equal(got, c.want) {
				t.Errorf("scores %v, want %v", got, c.want)
			}
		})
	}
}

func TestPreferredFollowsOnlyThePodsOwnRules(t *testing.T) {
	for _, c := range []struct{ name, pod, node, other, want string }{
		{name: "no soft rule"},
		{name: "another pod's rule", other: prefers("podAffinity", "shop", 1)},
		{name: "a taint", node: softTaint, want: "a2 b1 bare"},
		{name: "node affinity", pod: prefersB, want: "b1"},
		{name: "a spread", pod: softSpread("other"), want: "b1"},
		{name: "pod affinity", pod: prefers("podAffinity", "other", 1), want: "a1 a2"},
		{name: "pod anti-affinity", pod: prefers("podAntiAffinity", "other", 1), want: "b1 bare"},
	} {
		snapshot := (&filterCase{node: c.node, others: map[string]string{"a1": c.other}}).snapshot(t)
		best, err := prepare(t, snapshot, c.pod).Preferred(t.Context(), snapshot.Nodes(), nil)
		if got := strings.Join(state.Names(best, len(best)), " "); err != nil || got != c.want {
			t.Errorf("%s: %q (%v), want %q", c.name, got, err, c.want)
		}
	}
}

func scoredShapes(t testing.TB) []*corev1.Pod {
	shapes := st.Shapes(t)
	for _, spec := range []string{prefers("podAffinity", "a", 7), prefers("podAntiAffinity", "b", 50), softSpread("a")} {
		spec = strings.ReplaceAll(spec, zone, "zone")
		shapes = append(shapes, st.Pod(t, "a", spec), st.Pod(t, "b", spec+", "+st.CPU("300m")))
	}
	return shapes
}

// placeBest scores some nodes and puts the pod on the best.
func placeBest(t testing.TB, nodes int) func() {
	snapshot := st.Zones(t, nodes)
	pod := state.NewPod(st.Pod(t, "a", strings.ReplaceAll(prefers("podAntiAffinity", "a", 50), zone, "zone")+", "+st.CPU("1m")))
	f, _ := NewFramework(t.Context(), snapshot, pod, false)
	return func() {
		scores := f.Score(t.Context(), snapshot.Nodes())
		f.Update(pod, snapshot.Nodes()[slices.Index(scores, slices.Max(scores))], 1)
	}
}

func TestScoreAllocatesNothing(t *testing.T) {
	place := placeBest(t, 50)
	for range 200 { // the first pod on a node does allocate
		place()
	}
	if allocations := testing.AllocsPerRun(20, place); allocations > 0 {
		t.Errorf("%v allocations for each pod", allocations)
	}
}

func BenchmarkScore500Nodes(b *testing.B) {
	place := placeBest(b, 500)
	for b.Loop() {
		place()
	}
}
