package simulate

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"testing"

	gocmp "github.com/google/go-cmp/cmp"
	corev1 "k8s.io/api/core/v1"

	"berth/internal/kinds"
	"berth/internal/scheduling/plugins"
	st "berth/internal/scheduling/schedulingtest"
	"berth/internal/scheduling/state"
)

// update rolls a workload from one pod to another. Its pods are found as a Deployment's are, whatever the controller.
func update(controller Controller, before, after *corev1.Pod, replicas int) *Update {
	after = after.DeepCopy()
	after.Labels["pod-template-hash"] = "new"
	side := func(pod *corev1.Pod) Side {
		return Side{Pod: state.NewPod(pod), Template: &pod.Spec, Replicas: replicas, Style: kinds.Rolling}
	}
	return &Update{
		Workload: Workload{
			Owner:     kinds.Owner{Group: "apps", Kind: "Deployment", Name: before.Labels["app"]},
			Namespace: before.Namespace, Controller: controller, RevisionLabel: "pod-template-hash",
		},
		Before: side(before), After: side(after), Restarts: true,
	}
}

func roll(ctx context.Context, snapshot *state.Snapshot, u *Update, budget kinds.Budget) (placed int, stalls bool, err error) {
	s, err := Run(ctx, snapshot, &u.Workload, &u.After)
	if err != nil {
		return 0, false, err
	}
	result, err := s.RollOut(ctx, u, budget)
	return len(s.Placed), result.Stall != nil, err
}

func TestWhetherAControllerCanReplacePodsThatFillTheirNodes(t *testing.T) {
	surge, oneDown := kinds.Budget{Surge: 1}, kinds.Budget{Unavailable: 1}
	for _, c := range []struct {
		controller Controller
		nodes      int
		budget     kinds.Budget
		stalls     bool
	}{
		{deployment{}, 3, surge, true},
		{deployment{}, 4, surge, false},
		{deployment{}, 3, oneDown, false},
		{statefulSet{}, 3, oneDown, false},
		{tapp{}, 3, oneDown, false},
		{daemonSet{}, 3, surge, true},
		{daemonSet{}, 3, daemonSet{}.AllowOneDown(surge), false},
	} {
		snapshot, pod := st.Zones(t, c.nodes), st.Pod(t, "shop", st.CPU("3"))
		for i := range 3 {
			snapshot.SetPod(st.Running(pod, fmt.Sprint("shop-", i), st.NodeName(i)))
		}
		placed, stalls, err := roll(t.Context(), snapshot, update(c.controller, pod, pod, 3), c.budget)
		if err != nil || placed != 3 || stalls != c.stalls {
			t.Errorf("%T on %d nodes with %+v: %d placed, stalls is %v (%v)", c.controller, c.nodes, c.budget, placed, stalls, err)
		}
	}
}

// The oracle vouches for verdicts on a cluster as it is. This carries that over to the states of a simulation.
func TestPodsMovedByTheSchedulerCountAsIfMovedInTheSnapshot(t *testing.T) {
	shapes := st.Shapes(t)
	prepare := func(snapshot *state.Snapshot, pod *corev1.Pod) *plugins.Framework {
		f, _ := plugins.NewFramework(t.Context(), snapshot, state.NewPod(pod), false) // the context is alive
		return f
	}
	fitting := func(f *plugins.Framework) []string { return state.Names(state.Where(f.Eligible(), f.Fits), 9) }
	for seed := range uint64(40) {
		random, snapshot := rand.New(rand.NewPCG(seed, 0)), st.Zones(t, 7)
		snapshot.SetNode(state.NewNode(st.Node(t, "bare", "", "")))
		for i := range 10 {
			snapshot.SetPod(st.Running(shapes[random.IntN(len(shapes))], fmt.Sprint("pod", i), st.NodeName(random.IntN(8))))
		}
		for _, shape := range shapes {
			shared, moved, template := newSchedulers(snapshot, nil), snapshot.Fork(), state.NewPod(shape)
			c := newCluster(shared, strategyFor(int(seed), 1, snapshot.NodeSet()))
			judge := func() *plugins.Framework { return c.schedulerOf(t.Context(), &pod{template: template}).framework }
			untouched := fitting(judge())
			for i := range 14 {
				want := fitting(prepare(moved, shape))
				if diff := gocmp.Diff(want, fitting(judge())); diff != "" {
					t.Fatalf("seed %d, step %d (-snapshot +scheduler):\n%s", seed, i, diff)
				}
				if old := snapshot.Pod("ns", fmt.Sprint("pod", i)); old != nil && random.IntN(2) == 0 {
					c.remove(c.follow(old))
					moved.RemovePod("ns", old.Name)
					continue
				}
				p := &pod{template: template}
				if c.create(p); c.schedule(t.Context(), c.schedulerOf(t.Context(), p), p) != (len(want) > 0) {
					t.Fatalf("seed %d, step %d: the pod is on %v, and fits %v", seed, i, p.node, want)
				} else if p.node != nil {
					moved.SetPod(st.Running(shape, fmt.Sprint("new", i), p.node.Name))
				}
			}
			f := judge()
			if c.close(); !slices.Equal(untouched, fitting(f)) {
				t.Fatalf("seed %d: closing a run leaves a trace", seed)
			}
		}
	}
}

func TestWorkGrowsInStepWithReplicasAndNodes(t *testing.T) {
	for _, c := range []struct {
		name, spec string
		// volume places an ordinal's volume, and placed is how many of ten replicas for each node find one.
		volume func(ordinal, nodes int) state.Requirement
		placed func(nodes int) int
	}{
		{name: "zone anti-affinity", spec: st.AntiAffinity("zone", "shop"), placed: func(int) int { return 3 }},
		{name: "host anti-affinity", spec: st.AntiAffinity(corev1.LabelHostname, "shop"), placed: func(nodes int) int { return nodes }},
		{name: "zone affinity", spec: st.Affinity("zone", "shop"), placed: func(nodes int) int { return 10 * nodes }},
		{name: "a zone spread that fills the nodes", spec: st.Spread("zone", "shop") + ", " + st.CPU("1"), placed: func(nodes int) int { return 4 * nodes }},
		{name: "a host spread", spec: st.Spread(corev1.LabelHostname, "shop"), placed: func(nodes int) int { return 10 * nodes }},
		{
			name: "a zone spread, with the volumes of one zone after another", spec: st.Spread("zone", "shop"), placed: func(nodes int) int { return 10 * nodes },
			volume: func(ordinal, nodes int) state.Requirement {
				return state.In("zone", fmt.Sprint("z", 3*ordinal/(10*nodes)))
			},
		},
		{
			name: "local volumes", spec: st.CPU("1"), placed: func(nodes int) int { return 4 * nodes },
			volume: func(ordinal, nodes int) state.Requirement {
				return state.In(corev1.LabelHostname, st.NodeName(ordinal%nodes))
			},
		},
	} {
		work := func(nodes int) int {
			snapshot, pod := st.Zones(t, nodes), st.Pod(t, "shop", c.spec)
			u := update(statefulSet{}, pod, pod, 10*nodes)
			if c.volume != nil {
				u.ClaimTemplates = []*corev1.PersistentVolumeClaimTemplate{st.Parse[corev1.PersistentVolumeClaimTemplate](t, "metadata: {name: data}")}
				snapshot.Objects.Claim = func(_, name string) (state.Claim, bool) {
					ordinal, err := strconv.Atoi(ordinalOf(name))
					return state.Claim{NodeAffinity: new(state.AllOf(c.volume(ordinal, nodes)))}, err == nil
				}
			}
			ctx := &st.Countdown{Context: t.Context(), Limit: math.MaxInt}
			if placed, _, err := roll(ctx, snapshot, u, kinds.Budget{Unavailable: 1}); err != nil || placed != c.placed(nodes) {
				t.Errorf("%s on %d nodes: %d placed (%v)", c.name, nodes, placed, err)
			}
			return ctx.Asked
		}
		if small, large := work(90), work(900); large > 12*small {
			t.Errorf("%s: %d steps on 90 nodes, and %d on 900", c.name, small, large)
		}
	}
}

func TestAQuestionStopsWithItsContext(t *testing.T) {
	snapshot, pod := st.Zones(t, 300), st.Pod(t, "shop", st.Spread("zone", "shop")+", "+st.AntiAffinity(corev1.LabelHostname, "other"))
	for i := range 300 {
		snapshot.SetPod(st.Running(pod, fmt.Sprint("shop-", i), st.NodeName(i)))
	}
	for _, controller := range []Controller{deployment{}, statefulSet{}, daemonSet{}} {
		u, whole := update(controller, pod, pod, 3000), &st.Countdown{Context: t.Context(), Limit: math.MaxInt}
		for _, ctx := range []context.Context{t.Context(), whole} { // the first has the snapshot remember its sets of nodes
			if _, _, err := roll(ctx, snapshot, u, kinds.Budget{Surge: 1}); err != nil {
				t.Fatal(err)
			}
		}
		for limit := 0; limit < whole.Asked; limit += whole.Asked/20 + 1 {
			ctx := &st.Countdown{Context: t.Context(), Limit: limit}
			if _, _, err := roll(ctx, snapshot, u, kinds.Budget{Surge: 1}); !errors.Is(err, context.Canceled) || ctx.Asked > limit+310 {
				t.Errorf("%T, cancelled at step %d of %d, went on to %d and gave %v", controller, limit, whole.Asked, ctx.Asked, err)
			}
		}
	}
}
