package preview

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	gocmp "github.com/google/go-cmp/cmp"
	corev1 "k8s.io/api/core/v1"

	"berth/internal/kinds"
	"berth/internal/problem"
	st "berth/internal/scheduling/schedulingtest"
	"berth/internal/scheduling/simulate"
	"berth/internal/scheduling/state"
)

// testChange rolls a Deployment from one pod to another, with a surge of one and none down.
func testChange(before, after *corev1.Pod, replicas int) *templateChange {
	after = after.DeepCopy()
	after.Labels["pod-template-hash"] = "new"
	side := func(pod *corev1.Pod) simulate.Side {
		return simulate.Side{Pod: state.NewPod(pod), Template: &pod.Spec, Replicas: replicas, Style: kinds.Rolling, Budget: func(int) kinds.Budget { return kinds.Budget{Surge: 1} }}
	}
	return &templateChange{edited: true, Update: simulate.Update{
		Workload: simulate.Workload{
			Owner: kinds.Owner{Group: "apps", Kind: "Deployment", Name: before.Labels["app"]}, Namespace: before.Namespace,
			Controller: simulate.ControllerFor(&kinds.Kind{}), RevisionLabel: "pod-template-hash",
		},
		Before: side(before), After: side(after), Restarts: true,
	}}
}

func testFacts(snapshot *state.Snapshot) *facts {
	return &facts{snapshot: snapshot, seesPods: func(string) bool { return true }, limit: DefaultLimit}
}

func codesOf(warnings []problem.Warning) []problem.Code {
	var all []problem.Code
	for _, warning := range warnings {
		all = append(all, warning.Code)
	}
	return all
}

func TestAPoolThatRunsOutOfZonesDoesNotHelp(t *testing.T) {
	snapshot, pod := st.Zones(t, 1), st.Pod(t, "shop", st.AntiAffinity("zone", "shop"))
	for zone, want := range map[string][]problem.Code{"z0": {problem.NotAllReplicasFit, problem.RolloutStalls}, "z1": {problem.NeedsScaleUp}} {
		snapshot.Objects.Pools = []state.Pool{{Name: "secret", Hidden: true, Labels: map[string]string{"zone": zone}}}
		p, warnings, err := compare(t.Context(), testChange(pod, pod, 2), testFacts(snapshot))
		if got := codesOf(warnings); err != nil || !slices.Equal(got, want) || p.After.PoolCount != 1 || len(p.After.Pools) > 0 {
			t.Errorf("with a hidden pool in zone %s: %v, and %+v (%v)", zone, got, p.After, err)
		}
	}
}

func TestAForecastGivesEachWorkloadTheRoomThatIsLeft(t *testing.T) {
	snapshot := st.Zones(t, 3)
	snapshot.SetPod(st.Running(st.Pod(t, "resident", st.CPU("1")), "resident", st.NodeName(1)))
	var changes []*templateChange
	for i := range 4 {
		app := fmt.Sprint("app", i)
		snapshot.SetPod(st.Running(st.Pod(t, app, st.CPU("1")), app, st.NodeName(0)))
		changes = append(changes, testChange(st.Pod(t, app, st.CPU("1")), st.Pod(t, app, st.CPU("1")+", nodeSelector: {zone: z1}"), 1))
	}
	f := &Forecast{planned: snapshot, demands: demands{byNodes: map[string]*demand{}}}
	var got [][]problem.Code
	for _, change := range changes {
		got = append(got, codesOf(f.place(t.Context(), change, testFacts(f.planned.Fork()), &Verdict{})))
	}
	if diff := gocmp.Diff([][]problem.Code{nil, nil, nil, {problem.NoNodeFits, problem.RolloutStalls}}, got); diff != "" {
		t.Errorf("warnings (-want +got):\n%s", diff)
	}
	d := f.Demands()[0]
	if got := fmt.Sprintf("%s: %d of %d pods, %s of %s CPUs", d.Pool, d.Placeable, d.Replicas, d.Room["cpu"], d.Demand["cpu"]); got != "zone=z1: 3 of 4 pods, 3 of 4 CPUs" {
		t.Error(got)
	}
	if free := snapshot.NodeInfo(st.NodeName(1)).Free(corev1.ResourceCPU); free != 3000 {
		t.Errorf("the forecast has changed the snapshot: %dm are free", free)
	}
}

func withTerms(t testing.TB, terms int) *corev1.Pod {
	var all []string
	for i := range terms {
		all = append(all, fmt.Sprintf("{matchExpressions: [{key: rack, operator: In, values: [r%d]}]}", i))
	}
	return st.Pod(t, "shop", st.NodeAffinity(strings.Join(all, ", ")))
}

func TestAllocationsGrowInStepWithTerms(t *testing.T) {
	allocations := func(terms int) float64 {
		change, known := testChange(withTerms(t, terms), withTerms(t, terms), 3), testFacts(st.Zones(t, 100))
		return testing.AllocsPerRun(1, func() {
			if p, _, err := compare(t.Context(), change, known); err != nil || p.After.Rejected[0].Count != 100 {
				t.Errorf("%+v (%v)", p.After, err)
			}
		})
	}
	if few, many := allocations(100), allocations(1000); many > 11*few {
		t.Errorf("%v allocations for 100 terms, and %v for 1,000", few, many)
	}
}

func TestAPreviewCancelledAtAnyStepGivesNoAnswer(t *testing.T) {
	for _, pod := range st.Shapes(t) {
		snapshot, change := st.Zones(t, 4), testChange(pod, pod, 3)
		snapshot.SetPod(st.Running(pod, "one", st.NodeName(0)))
		for limit, ended := 0, true; ended; limit += 1 + limit/20 {
			ctx := &st.Countdown{Context: t.Context(), Limit: limit}
			_, _, err := compare(ctx, change, testFacts(snapshot))
			if ended = ctx.Asked > limit; ended != errors.Is(err, context.Canceled) {
				t.Fatalf("cancelled at step %d of %d: %v", limit, ctx.Asked, err)
			}
		}
	}
}

func BenchmarkPreview(b *testing.B) {
	const nodes, pods, perWorkload = 5000, 150_000, 15
	snapshot := st.Zones(b, nodes)
	run := func(app string, first, replicas int) *corev1.Pod {
		pod := st.Pod(b, app, st.CPU("10m")+", "+st.AntiAffinity(corev1.LabelHostname, app)+", "+st.Spread("zone", app))
		for i := first; i < first+replicas; i++ {
			snapshot.SetPod(st.Running(pod, fmt.Sprint(app, "-", i), st.NodeName(i*7%nodes)))
		}
		return pod
	}
	for i := 0; i < pods; i += perWorkload {
		run(fmt.Sprint("app", i), i, perWorkload)
	}
	for _, replicas := range []int{15, 500, 4000} {
		pod := run(fmt.Sprint("subject", replicas), 0, replicas)
		change := testChange(pod, pod, replicas)
		b.Run(fmt.Sprint(replicas, " replicas"), func(b *testing.B) {
			for b.Loop() {
				if p, _, err := compare(b.Context(), change, testFacts(snapshot.Fork())); err != nil || p.After.Placeable != replicas {
					b.Fatalf("%+v (%v)", p.After, err)
				}
			}
		})
	}
}
