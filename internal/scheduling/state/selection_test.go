package state_test

import (
	"context"
	"slices"
	"sync"
	"testing"

	"pgregory.net/rapid"

	st "berth/internal/scheduling/schedulingtest"
	"berth/internal/scheduling/state"
)

func schedulable(n *state.Node) bool { return !n.Object.Spec.Unschedulable }

func cordon(t *testing.T, snapshot *state.Snapshot, name string) {
	snapshot.SetNode(state.NewNode(st.Node(t, name, "", "unschedulable: true")))
}

func TestAForkJudgesOnlyTheNodesThatHaveChanged(t *testing.T) {
	snapshot, judged := st.Zones(t, 200), 0
	count := func(s *state.Snapshot) int {
		return s.SelectBy("schedulable", func(n *state.Node) bool { judged++; return schedulable(n) }).Count()
	}
	fork := snapshot.Fork()
	cordon(t, fork, st.NodeName(70))
	fork.RemoveNode(st.NodeName(199))
	fork.SetNode(new(*fork.Nodes()[0].Node))
	if got, want := []int{count(snapshot), count(fork), count(fork), count(snapshot), judged}, []int{200, 198, 198, 200, 203}; !slices.Equal(got, want) {
		t.Errorf("the counts, and the nodes judged, are %v, want %v", got, want)
	}
}

func TestACancelledSelectionIsNotRemembered(t *testing.T) {
	snapshot := st.Zones(t, 100)
	snapshot.Select(&st.Countdown{Context: context.Background(), Limit: 10}, "schedulable", func() state.NodeCondition { return schedulable })
	if got := snapshot.SelectBy("schedulable", schedulable).Count(); got != 100 {
		t.Errorf("%d nodes", got)
	}
}

func TestConcurrentForksEachSelectTheirOwnNodes(t *testing.T) {
	snapshot := st.Zones(t, 130)
	var forks sync.WaitGroup
	for i := range 64 {
		forks.Go(func() {
			fork := snapshot.Fork()
			fork.RemoveNode(st.NodeName(i + 64))
			if i%2 == 0 {
				cordon(t, fork, st.NodeName(i))
			}
			want := state.Where(fork.Nodes(), func(n *state.NodeInfo) bool { return schedulable(n.Node) })
			if got := fork.NodesIn(fork.SelectBy("schedulable", schedulable)); !slices.Equal(got, want) {
				t.Errorf("fork %d selects %d nodes, want %d", i, len(got), len(want))
			}
		})
	}
	forks.Wait()
}

func TestTheNextNodeIsTheNearestGoingRound(t *testing.T) {
	clusters := []*state.Snapshot{st.Zones(t, 1), st.Zones(t, 100), st.Zones(t, 700)}
	rapid.Check(t, func(r *rapid.T) {
		snapshot := rapid.SampledFrom(clusters).Draw(r, "cluster")
		order, nodes := snapshot.NodeOrder(), rapid.SliceOfN(rapid.SampledFrom(snapshot.Nodes()), 0, 8).Draw(r, "nodes")
		from, want := rapid.IntRange(0, order.Len()).Draw(r, "from"), -1
		if distance := func(n *state.NodeInfo) int { return (order.Position(n) - from + order.Len()) % order.Len() }; len(nodes) > 0 {
			want = slices.MinFunc(nodes, func(a, b *state.NodeInfo) int { return distance(a) - distance(b) }).Slot
		}
		if got := order.Next(snapshot.NodeSet(nodes...), from); got != want {
			r.Errorf("slot %d, want %d", got, want)
		}
	})
}
