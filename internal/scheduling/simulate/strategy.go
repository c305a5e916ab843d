package simulate

import (
	"math/rand/v2"

	"berth/internal/scheduling/state"
)

// A strategy makes the choices that a real cluster makes at random, or by rules that Berth cannot see.
type strategy struct {
	random *rand.Rand
	choice choice
	// share is how many nodes a run can afford to look at for each pod.
	share int
	// prefers, if set, picks the nodes that are tried before the others.
	prefers func(*cluster, *scheduler) state.Bitset
	// racing lets the controllers, the scheduler and the kubelets act in any order. Otherwise each waits for those before it.
	racing bool
	// slowStop lets pods stop only when nothing else can happen, as those with a long grace period do. slowStart is the same for starting.
	slowStop, slowStart bool
	// retriesRefused lets other controllers take what room comes free in a quota.
	retriesRefused bool
	// heals lets the successor of a failing pod get ready, where its template may not be at fault.
	heals bool
	// provisions lets a StatefulSet's new ordinals have volumes, on any node.
	provisions bool
	// preemptsAgain lets the scheduler try a pod again before it has heard of its own nomination, and preempt other pods too.
	preemptsAgain bool
	// anyVictim puts victims of equal priority in any order: the scheduler goes by start times, which Berth does not keep.
	// budgetsSpent has them meet budgets that allow nothing, as a loss or a drain may have left them.
	anyVictim, budgetsSpent bool
}

// A choice is a way to choose among the nodes that fit.
type choice int

const (
	highestScore choice = iota
	// nextNode goes round the nodes, and sameNode fills one before it takes the next.
	nextNode
	sameNode
	anyNode
)

// The scheduler itself looks at all of up to 100 nodes, and at up to 500 of more. Many pods share what a run may spend.
const minSample, smallCluster, maxSample, samplesInRun = 16, 100, 500, 16_000

// sampleFor is how many nodes are scored for a pod. A larger sample only shows where it prefers some few.
func (s *strategy) sampleFor(p *state.Pod) int {
	if len(p.Preferred) > 0 || p.PrefersNodes() {
		return min(max(minSample, s.share), maxSample)
	}
	return min(max(minSample, s.share), smallCluster)
}

// candidates is how many nodes are compared for preemption, where each takes far longer.
func (s *strategy) candidates() int { return min(max(minSample, s.share)/4, smallCluster) }

// newStrategy is the same for the same seed, so that a question has one answer.
func newStrategy(seed int, choice choice, pods int) strategy {
	return strategy{random: rand.New(rand.NewPCG(uint64(seed), 0)), choice: choice, share: samplesInRun / max(pods, 1)}
}

// strategyFor gives the likely strategy for run 0, and adverse ones in turn for the others. occupied is the nodes of the old pods.
func strategyFor(run, pods int, occupied state.Bitset) strategy {
	adverse := []struct {
		choice  choice
		prefers func(*cluster, *scheduler) state.Bitset
	}{
		{sameNode, func(*cluster, *scheduler) state.Bitset { return occupied }},
		{anyNode, func(c *cluster, _ *scheduler) state.Bitset { return c.snapshot.DownNodes() }},
		{sameNode, func(_ *cluster, s *scheduler) state.Bitset { return s.framework.EligibleSet().Without(occupied) }},
		{highestScore, nil},
		{anyNode, (*cluster).lastPlaces},
		{nextNode, nil},
		{highestScore, nil},
	}
	if run == 0 {
		return newStrategy(run, highestScore, pods)
	}
	one := adverse[(run-1)%len(adverse)]
	s := newStrategy(run, one.choice, pods)
	s.prefers, s.racing = one.prefers, run%4 != 3
	s.slowStop, s.slowStart, s.retriesRefused = run%3 == 0, run%6 == 2, run%5 != 0
	s.heals, s.provisions, s.preemptsAgain = run%3 == 1, run%2 == 1, run%4 == 3
	return s
}

// take removes some of a list and gives them: all, unless the strategy is racing.
func take[T any](s *strategy, list *[]T) []T {
	all, count := *list, len(*list)
	if s.racing && count > 1 {
		shuffle(s, all)
		count = 1 + s.random.IntN(count)
	}
	*list = all[count:]
	return all[:count:count]
}

func shuffle[T any](s *strategy, list []T) {
	s.random.Shuffle(len(list), func(i, j int) { list[i], list[j] = list[j], list[i] })
}
