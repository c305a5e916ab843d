package simulate

import (
	"fmt"
	"math/rand/v2"
	"testing"

	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	"k8s.io/apimachinery/pkg/api/resource"

	"berth/internal/kinds"
	st "berth/internal/scheduling/schedulingtest"
	"berth/internal/scheduling/state"
)

// An estate is a made-up cluster of three zones, whose Deployments have three priorities. A tenth each have a selector,
// anti-affinity and a volume, and a hard spread.
type estate struct {
	nodes, pods, workloads int
	// cpu is what each pod requests, of a node's 16.
	cpu string
	// crowded has one namespace, a label that all pods share, and hundreds of distinct selectors and tolerations.
	crowded bool
}

var estates = map[string]estate{
	"medium":  {nodes: 1000, pods: 10_000, workloads: 1000, cpu: "100m"},
	"large":   {nodes: 5000, pods: 150_000, workloads: 10_000, cpu: "100m"},
	"crowded": {nodes: 5000, pods: 150_000, workloads: 10_000, cpu: "100m", crowded: true},
	// Two zones have too little room for the pods of the third.
	"full": {nodes: 5000, pods: 150_000, workloads: 10_000, cpu: "400m"},
}

// build also gives a pod of each workload.
func (e estate) build(t testing.TB) (*state.Snapshot, []*corev1.Pod) {
	snapshot, node := state.NewSnapshot(), st.Node(t, "any", "", "")
	node.Status.Allocatable[corev1.ResourceCPU], node.Status.Allocatable[corev1.ResourceMemory] = resource.MustParse("16"), resource.MustParse("64Gi")
	for i := range e.nodes {
		node.Name, node.Spec.Taints = st.NodeName(i), nil
		node.Labels = map[string]string{
			corev1.LabelHostname: node.Name, corev1.LabelTopologyZone: fmt.Sprint("z", i/3%3), corev1.LabelTopologyRegion: "north",
			"pool": fmt.Sprint("pool", i%3), "rack": fmt.Sprint("rack", i/40),
		}
		if i%20 == 19 {
			node.Spec.Taints = []corev1.Taint{{Key: "gpu", Effect: corev1.TaintEffectNoSchedule}}
		}
		snapshot.SetNode(state.NewNode(node))
	}
	inRegion := new(state.AllOf(state.In(corev1.LabelTopologyRegion, "north")))
	snapshot.Objects.Storage = state.Storage{StorageObjects: limitedStorage{}, Claim: func(_, name string) (state.Claim, bool) {
		return state.Claim{NodeAffinity: inRegion, Volume: state.CSIVolume{Driver: "files", Handle: name}}, true
	}}
	templates, random := make([]*corev1.Pod, e.workloads), rand.New(rand.NewPCG(1, 0))
	for i := range templates {
		templates[i] = e.template(t, i, random)
		for at := i * e.pods / e.workloads; at < (i+1)*e.pods/e.workloads; at++ {
			snapshot.SetPod(st.Running(templates[i], fmt.Sprint(templates[i].Labels["app"], "-", at), st.NodeName(at%e.nodes)))
		}
	}
	return snapshot, templates
}

func (e estate) template(t testing.TB, i int, random *rand.Rand) *corev1.Pod {
	app := fmt.Sprint("app", i)
	spec := fmt.Sprintf("priority: %d, containers: [{name: main, resources: {requests: {cpu: %s, memory: 128Mi}}}]", []int{1000, 0, -10}[i%3], e.cpu)
	switch i % 10 {
	case 0:
		spec += fmt.Sprintf(", nodeSelector: {pool: pool%d}", random.IntN(3))
	case 1:
		spec += ", " + st.AntiAffinity(corev1.LabelHostname, app) + ", " + st.Mounting(app)
	case 2:
		spec += ", " + st.Spread(corev1.LabelTopologyZone, app)
	default:
		if e.crowded {
			spec += fmt.Sprintf(", tolerations: [{key: team%d, operator: Exists}], ", random.IntN(300)) +
				st.NodeAffinity(fmt.Sprintf("{matchExpressions: [{key: rack, operator: NotIn, values: [rack%d]}]}", random.IntN(300)))
		}
	}
	pod := st.Pod(t, app, spec)
	if pod.Namespace = fmt.Sprint("team", i%(e.workloads/100)); e.crowded {
		pod.Namespace, pod.Labels["all"] = "ns", "alike"
	}
	return pod
}

// limitedStorage lets each node attach 39 volumes.
type limitedStorage struct{ state.StorageObjects }

func (limitedStorage) CSIDriver(string) *storagev1.CSIDriver { return nil }
func (limitedStorage) Attached(string) []state.CSIVolume     { return nil }
func (limitedStorage) CountAttached(string) int              { return 0 }
func (limitedStorage) LowestLimit() int                      { return 39 }

var limitedNode = &storagev1.CSINode{Spec: storagev1.CSINodeSpec{Drivers: []storagev1.CSINodeDriver{
	{Name: "files", Allocatable: &storagev1.VolumeNodeResources{Count: new(int32(39))}},
}}}

func (limitedStorage) CSINode(string) *storagev1.CSINode { return limitedNode }

// onEstates times a question, which is given the number of its turn.
func onEstates(b *testing.B, ask func(b *testing.B, snapshot *state.Snapshot, templates []*corev1.Pod, turn int)) {
	for _, name := range []string{"medium", "large", "crowded", "full"} {
		b.Run(name, func(b *testing.B) {
			snapshot, templates := estates[name].build(b)
			b.ReportAllocs()
			for turn := 0; b.Loop(); turn++ {
				ask(b, snapshot, templates, turn)
			}
		})
	}
}

func loseZone(t testing.TB, snapshot *state.Snapshot) {
	result, err := NewRemovals(snapshot, nil, nil).Lose(t.Context(), snapshot.NodesWith(corev1.LabelTopologyZone, "z1"), nil)
	if err != nil || len(result.Disrupted) == 0 {
		t.Fatalf("%d workloads are disrupted (%v)", len(result.Disrupted), err)
	}
}

func BenchmarkLoseAZone(b *testing.B) {
	onEstates(b, func(b *testing.B, snapshot *state.Snapshot, _ []*corev1.Pod, _ int) { loseZone(b, snapshot) })
}

func oneNode(snapshot *state.Snapshot, turn int) []*state.NodeInfo {
	return snapshot.Nodes()[turn%len(snapshot.Nodes()):][:1]
}

func BenchmarkDrainANode(b *testing.B) {
	onEstates(b, func(b *testing.B, snapshot *state.Snapshot, _ []*corev1.Pod, turn int) {
		if result, err := NewRemovals(snapshot, nil, nil).Drain(b.Context(), oneNode(snapshot, turn)); err != nil || result.MostPending > 0 {
			b.Fatalf("%d pods are pending (%v)", result.MostPending, err)
		}
	})
}

func BenchmarkLoseANode(b *testing.B) {
	onEstates(b, func(b *testing.B, snapshot *state.Snapshot, _ []*corev1.Pod, turn int) {
		if result, err := NewRemovals(snapshot, nil, nil).Lose(b.Context(), oneNode(snapshot, turn), nil); err != nil || result.MostPending > 0 {
			b.Fatalf("%d pods are pending (%v)", result.MostPending, err)
		}
	})
}

func BenchmarkRollOutAWorkload(b *testing.B) {
	onEstates(b, func(b *testing.B, snapshot *state.Snapshot, templates []*corev1.Pod, turn int) {
		pod := templates[turn%len(templates)]
		u := update(deployment{}, pod, pod, 0)
		u.After.Replicas = len(u.Pods(snapshot))
		if placed, stalls, err := roll(b.Context(), snapshot, u, kinds.Budget{Surge: 4, Unavailable: 3}); err != nil || stalls || placed != u.After.Replicas {
			b.Fatalf("%s: %d placed, stalls is %v (%v)", u.Name, placed, stalls, err)
		}
	})
}
