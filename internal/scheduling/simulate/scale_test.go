package simulate

import (
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"testing"

	gocmp "github.com/google/go-cmp/cmp"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	storagev1 "k8s.io/api/storage/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"

	"berth/internal/kinds"
	st "berth/internal/scheduling/schedulingtest"
	"berth/internal/scheduling/state"
)

// An estate is a made-up cluster of three zones, whose Deployments have three priorities. A tenth each have a selector,
// anti-affinity and a volume, and a hard spread. A fifth have a budget, which preemption reads.
type estate struct {
	nodes, pods, workloads int
	// cpu is what each pod requests, of a node's 16.
	cpu string
	// crowded has one namespace, a label that all pods share, and hundreds of distinct selectors and tolerations.
	crowded bool
	// local ties each volume to one node, so that a pod from nearly every node finds no other.
	local bool
}

var estates = map[string]estate{
	"medium":  {nodes: 1000, pods: 10_000, workloads: 1000, cpu: "100m"},
	"large":   {nodes: 5000, pods: 150_000, workloads: 10_000, cpu: "100m"},
	"crowded": {nodes: 5000, pods: 150_000, workloads: 10_000, cpu: "100m", crowded: true},
	"local":   {nodes: 5000, pods: 150_000, workloads: 10_000, cpu: "100m", local: true},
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
		if i, _ := strconv.Atoi(strings.TrimPrefix(name, "app")); e.local {
			return state.Claim{NodeAffinity: new(state.AllOf(state.In(corev1.LabelHostname, st.NodeName(i*e.pods/e.workloads%e.nodes))))}, true
		}
		return state.Claim{NodeAffinity: inRegion, Volume: state.CSIVolume{Driver: "files", Handle: name}}, true
	}}
	budgets := map[string][]state.DisruptionBudget{}
	snapshot.Objects.Budgets = func(namespace string) []state.DisruptionBudget { return budgets[namespace] }
	templates, random := make([]*corev1.Pod, e.workloads), rand.New(rand.NewPCG(1, 0))
	for i := range templates {
		if templates[i] = e.template(t, i, random); i%5 == 0 {
			budgets[templates[i].Namespace] = append(budgets[templates[i].Namespace], state.NewDisruptionBudget(&policyv1.PodDisruptionBudget{
				ObjectMeta: metav1.ObjectMeta{Namespace: templates[i].Namespace, Name: fmt.Sprint("budget", i)},
				Spec:       policyv1.PodDisruptionBudgetSpec{Selector: &metav1.LabelSelector{MatchLabels: templates[i].Labels}, MaxUnavailable: new(intstr.FromInt(1))},
			}))
		}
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
	if pod.Namespace = fmt.Sprint("team", i/100); e.crowded {
		pod.Namespace, pod.Labels["all"] = "ns", "alike"
	}
	return pod
}

// limitedStorage lets each node attach 39 volumes.
type limitedStorage struct{ state.StorageObjects }

func (limitedStorage) CSIDriver(string) *storagev1.CSIDriver { return nil }
func (limitedStorage) Attached(string) []state.CSIVolume     { return nil }
func (limitedStorage) CountAttached(string) int              { return 0 }
func (limitedStorage) RunsOnSome(string) bool                { return false }
func (limitedStorage) LowestLimit() int                      { return 39 }

var limitedNode = &storagev1.CSINode{Spec: storagev1.CSINodeSpec{Drivers: []storagev1.CSINodeDriver{
	{Name: "files", Allocatable: &storagev1.VolumeNodeResources{Count: new(int32(39))}},
}}}

func (limitedStorage) CSINode(string) *storagev1.CSINode { return limitedNode }

// allocated gives the bytes that a function allocates.
func allocated(run func()) uint64 {
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	run()
	runtime.ReadMemStats(&after)
	return after.TotalAlloc - before.TotalAlloc
}

func TestLosingAStatefulSetsPodsGrowsInStepWithThem(t *testing.T) {
	cost := func(replicas int) uint64 {
		snapshot, _ := estate{nodes: 2 * replicas, pods: 10, workloads: 1, cpu: "100m"}.build(t)
		pod := st.Pod(t, "db", st.AntiAffinity(corev1.LabelHostname, "db"))
		pod.OwnerReferences[0].Kind, pod.OwnerReferences[0].Name = "StatefulSet", "db"
		for i := range replicas {
			pod.Labels = map[string]string{"app": "db", appsv1.StatefulSetPodNameLabel: fmt.Sprint("db-", i)}
			snapshot.SetPod(st.Running(pod, fmt.Sprint("db-", i), st.NodeName(i)))
		}
		return allocated(func() { loseZone(t.Context(), t, snapshot) })
	}
	if few, many := cost(100), cost(800); many > 14*few {
		t.Errorf("%d bytes for 100 replicas, and %d for 800", few, many)
	}
}

func TestRemovingAZoneGrowsInStepWithTheCluster(t *testing.T) {
	for name, c := range map[string]struct {
		estate
		remove func(context.Context, testing.TB, *state.Snapshot) Disruptions
	}{
		"lost, in one namespace":             {estate{cpu: "100m", crowded: true}, loseZone},
		"lost, with too little room":         {estate{cpu: "1200m"}, loseZone},
		"drained, with spreads left pending": {estate{cpu: "100m"}, drainZone},
	} {
		cost := func(nodes int) (steps int, bytes uint64) {
			c.nodes, c.pods, c.workloads = nodes, 10*nodes, nodes
			snapshot, _ := c.build(t)
			if c.crowded {
				c.remove(t.Context(), t, snapshot) // the snapshot remembers the selectors from now on
			}
			ctx := &st.Countdown{Context: t.Context(), Limit: math.MaxInt}
			runs := 0
			bytes = allocated(func() { runs = c.remove(ctx, t, snapshot).Disrupted[0].runs })
			return ctx.Asked / runs, bytes / uint64(runs)
		}
		steps, bytes := cost(100)
		if moreSteps, moreBytes := cost(800); moreSteps > 10*steps || moreBytes > 10*bytes {
			t.Errorf("%s: a run takes %d steps and %d bytes on 100 nodes, and %d and %d on 800", name, steps, bytes, moreSteps, moreBytes)
		}
	}
}

func TestAnAnswerDoesNotDependOnTheOrderInWhichNodesAndPodsCame(t *testing.T) {
	snapshot, _ := estate{nodes: 200, pods: 2000, workloads: 200, cpu: "1200m"}.build(t)
	replica := state.NewSnapshot().With(snapshot.Objects)
	for _, p := range slices.Backward(slices.Collect(snapshot.Pods())) {
		replica.SetPod(p)
	}
	for _, n := range snapshot.Nodes() {
		replica.SetNode(n.Node)
	}
	answer := func(snapshot *state.Snapshot) (lines []string) {
		for _, of := range loseZone(t.Context(), t, snapshot).Disrupted {
			lines = append(lines, fmt.Sprint(of.Name, of.Lowest, of.Final, of.Best, of.Preempted, state.Names(of.Landing, 100)))
		}
		return lines
	}
	if diff := gocmp.Diff(answer(snapshot), answer(replica)); diff != "" {
		t.Errorf("(-one +other):\n%s", diff)
	}
}

// onEstates times a question, which is given the number of its turn.
func onEstates(b *testing.B, ask func(b *testing.B, snapshot *state.Snapshot, templates []*corev1.Pod, turn int)) {
	for _, name := range []string{"medium", "large", "crowded", "local", "full"} {
		b.Run(name, func(b *testing.B) {
			snapshot, templates := estates[name].build(b)
			b.ReportAllocs()
			for turn := 0; b.Loop(); turn++ {
				ask(b, snapshot, templates, turn)
			}
		})
	}
}

func loseZone(ctx context.Context, t testing.TB, snapshot *state.Snapshot) Disruptions {
	result, err := NewRemovals(snapshot, nil, nil).Lose(ctx, snapshot.NodesWith(corev1.LabelTopologyZone, "z1"), nil)
	if err != nil || len(result.Disrupted) == 0 {
		t.Fatalf("%d workloads are disrupted (%v)", len(result.Disrupted), err)
	}
	return result
}

func BenchmarkLoseAZone(b *testing.B) {
	onEstates(b, func(b *testing.B, snapshot *state.Snapshot, _ []*corev1.Pod, _ int) {
		loseZone(b.Context(), b, snapshot)
	})
}

func BenchmarkLoseMostNodes(b *testing.B) {
	onEstates(b, func(b *testing.B, snapshot *state.Snapshot, _ []*corev1.Pod, _ int) {
		if result, err := NewRemovals(snapshot, nil, nil).Lose(b.Context(), snapshot.Nodes()[len(snapshot.Nodes())/16:], nil); err != nil || result.MostPending == 0 {
			b.Fatalf("%d pods are pending (%v)", result.MostPending, err)
		}
	})
}

func drainZone(ctx context.Context, t testing.TB, snapshot *state.Snapshot) Disruptions {
	result, err := NewRemovals(snapshot, nil, nil).Drain(ctx, snapshot.NodesWith(corev1.LabelTopologyZone, "z1"))
	if err != nil || result.MostPending == 0 {
		t.Fatalf("%d pods are pending, though a cordoned zone counts in their spread (%v)", result.MostPending, err)
	}
	return result
}

func BenchmarkDrainAZone(b *testing.B) {
	onEstates(b, func(b *testing.B, snapshot *state.Snapshot, _ []*corev1.Pod, _ int) {
		drainZone(b.Context(), b, snapshot)
	})
}

func oneNode(snapshot *state.Snapshot, turn int) []*state.NodeInfo {
	return snapshot.Nodes()[turn%len(snapshot.Nodes()):][:1]
}

func BenchmarkDrainANode(b *testing.B) {
	onEstates(b, func(b *testing.B, snapshot *state.Snapshot, _ []*corev1.Pod, turn int) {
		if result, err := NewRemovals(snapshot, nil, nil).Drain(b.Context(), oneNode(snapshot, turn)); err != nil || len(result.Disrupted) == 0 {
			b.Fatalf("%d workloads are disrupted (%v)", len(result.Disrupted), err)
		}
	})
}

func BenchmarkLoseANode(b *testing.B) {
	onEstates(b, func(b *testing.B, snapshot *state.Snapshot, _ []*corev1.Pod, turn int) {
		if result, err := NewRemovals(snapshot, nil, nil).Lose(b.Context(), oneNode(snapshot, turn), nil); err != nil || len(result.Disrupted) == 0 {
			b.Fatalf("%d workloads are disrupted (%v)", len(result.Disrupted), err)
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

func BenchmarkRollOutADaemonSet(b *testing.B) {
	snapshot, pod := st.Zones(b, 5000), st.Pod(b, "agent", st.CPU("10m"))
	for _, n := range snapshot.Nodes() {
		snapshot.SetPod(st.Running(pod, "agent-"+n.Name, n.Name))
	}
	for b.Loop() {
		if placed, stalls, err := roll(b.Context(), snapshot, update(daemonSet{}, pod, pod, 0), kinds.Budget{Unavailable: 1}); err != nil || stalls || placed != 5000 {
			b.Fatalf("%d placed, stalls is %v (%v)", placed, stalls, err)
		}
	}
}

// classStorage has one class that waits for a first consumer, and its static volumes.
type classStorage struct {
	limitedStorage
	class   *storagev1.StorageClass
	volumes []*corev1.PersistentVolume
}

func (s classStorage) AvailableVolumes(string) []*corev1.PersistentVolume { return s.volumes }

func (s classStorage) NewClaim(claim *corev1.PersistentVolumeClaim) state.Claim {
	return (&state.Storage{StorageObjects: s}).UnboundClaim(claim, s.class, state.ClaimImmediate)
}

// withNewClaims is a StatefulSet that has no pods yet. Its class has so many local volumes, or with none, makes zonal ones.
func withNewClaims(t testing.TB, nodes, replicas, localVolumes int) (*state.Snapshot, *Update) {
	storage := classStorage{class: st.Parse[storagev1.StorageClass](t, "provisioner: files, volumeBindingMode: WaitForFirstConsumer, "+st.OnlyIn("z0, z1, z2"))}
	local := st.Parse[corev1.PersistentVolume](t, "spec: {storageClassName: local, accessModes: [ReadWriteOnce], capacity: {storage: 1Gi}}, status: {phase: Available}")
	for i := range localVolumes {
		volume := local.DeepCopy()
		volume.Name, storage.class.Provisioner = fmt.Sprint("volume", i), "kubernetes.io/no-provisioner"
		volume.Spec.NodeAffinity = &corev1.VolumeNodeAffinity{Required: new(state.AllOf(state.In(corev1.LabelHostname, st.NodeName(i%nodes))))}
		storage.volumes = append(storage.volumes, volume)
	}
	snapshot, pod := st.Zones(t, nodes), st.Pod(t, "shop", st.CPU("10m"))
	snapshot.Objects.Storage = state.Storage{StorageObjects: storage, Claim: func(string, string) (state.Claim, bool) { return state.Claim{}, false }}
	u := update(statefulSet{}, pod, pod, replicas)
	u.ClaimTemplates = append(u.ClaimTemplates, st.Parse[corev1.PersistentVolumeClaimTemplate](t, "metadata: {name: data}, spec: {"+st.ClaimSpec("local", "1Gi")+"}"))
	return snapshot, u
}

func BenchmarkRollOutWithNewClaims(b *testing.B) {
	for _, c := range []struct{ nodes, replicas, localVolumes int }{{5000, 500, 0}, {5000, 500, 10_000}, {500, 1000, 1000}, {5000, 10_000, 10_000}} {
		b.Run(fmt.Sprintf("%d replicas and %d local volumes", c.replicas, c.localVolumes), func(b *testing.B) {
			snapshot, u := withNewClaims(b, c.nodes, c.replicas, c.localVolumes)
			b.ReportAllocs()
			for b.Loop() {
				if placed, stalls, err := roll(b.Context(), snapshot, u, kinds.Budget{Unavailable: 1}); err != nil || stalls || placed != c.replicas {
					b.Fatalf("%d placed, stalls is %v (%v)", placed, stalls, err)
				}
			}
		})
	}
}
