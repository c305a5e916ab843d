package simulate

import (
	"context"
	"slices"
	"strings"

	"berth/internal/scheduling/plugins"
	"berth/internal/scheduling/state"
)

// schedulers is what the runs on one snapshot share. No run writes to the snapshot: the plugins' handle hears of a
// run's moves when a scheduler is next needed, and takes them back at the end.
type schedulers struct {
	snapshot   *state.Snapshot
	handle     *plugins.Handle
	byTemplate map[templateKey]*scheduler
	siblings   siblings
	search     search
	// placed is the pending pods that runs place themselves, so that their nominations hold no room.
	placed     []*state.Pod
	allowances allowances
	// quotasUsed is by namespace. It is counted on first use.
	quotasUsed map[string][]quotaUse
	// These are the present run's, and each takes over the memory of the last. followed finds a pod by any state of it
	// that the plugins have heard of, and boundOn has the pods that the run has bound, by slot.
	moves    []move
	followed map[*state.Pod]*pod
	boundOn  map[int][]*pod
	// heard counts the moves that the handle has been told of, and departures has the node of each of those that left one.
	heard      int
	departures []*state.NodeInfo
	// closed counts the runs that have ended.
	closed int
	// sweptVictims is set once preemption has swept the nodes. The first sweep counts every pod, and the next take less than one failure.
	sweptVictims bool
	// victimMayReturn is set once a run has preempted a pod whose successor may have to be preempted again.
	victimMayReturn bool
	// work counts the nodes and pods that all runs have looked at.
	work int
}

type templateKey struct {
	class  *state.PodClass
	claims string
}

func keyOf(template *state.Pod) templateKey {
	return templateKey{template.PodClass, strings.Join(template.Claims, " ")}
}

// A move is a pod that came to a node (+1) or left it (-1).
type move struct {
	pod   *state.Pod
	node  *state.NodeInfo
	delta int
	// unbind, if set, takes back the volumes that were bound for it.
	unbind func()
}

func newSchedulers(snapshot *state.Snapshot, placed []*state.Pod) *schedulers {
	return &schedulers{
		snapshot: snapshot, handle: plugins.NewHandle(snapshot), search: search{order: snapshot.NodeOrder(), untried: snapshot.NodeSet(), candidates: snapshot.NodeSet()},
		byTemplate: map[templateKey]*scheduler{}, followed: map[*state.Pod]*pod{}, boundOn: map[int][]*pod{}, placed: placed,
	}
}

// Runs go on until they have done so much work between them. They stop early if no pod has ever had to wait, if room
// is ample, or if the first alone has had tens of thousands of pods.
const (
	fewestRuns, minRuns, quietRuns, maxRuns = 2, 4, 8, 256
	workOfRuns, podsOfHugeRun               = 30_000, 40_000
)

// repeat makes as many runs as could end differently, and as it can afford. It closes each. If the choice of
// nodes is known not to matter, one run in which no pod waits is enough.
func (all *schedulers) repeat(ctx context.Context, anyChoice bool, play func(run int) *cluster) {
	waited, ample, huge, limit := false, true, false, 0
	for run := 0; run < maxRuns && ctx.Err() == nil; run++ {
		c := play(run)
		if c.close(); run == 0 {
			limit, huge = all.work+workOfRuns, len(c.order) > podsOfHugeRun
		}
		waited, ample, all.work = waited || c.waited, ample && c.ample, all.work+len(c.order)
		if len(c.moves) == 0 && !c.byChance || !waited && (anyChoice || run+1 >= quietRuns) || (ample || huge) && run+1 >= fewestRuns || run+1 >= minRuns && all.work > limit {
			return
		}
	}
}

// schedulerFor gives the scheduler for pods like this one. If ctx has ended, it judges nothing rightly.
func (all *schedulers) schedulerFor(ctx context.Context, template *state.Pod, pinned bool) *scheduler {
	key := keyOf(template)
	s := all.byTemplate[key]
	if s == nil {
		framework, _ := all.handle.NewFramework(ctx, template, pinned) // the run gives the context's error
		framework.IgnoreNominations(all.placed)
		s = &scheduler{framework: framework}
		all.byTemplate[key] = s
	}
	return s
}

// hear brings the handle up to the run's last move.
func (all *schedulers) hear() {
	for _, m := range all.moves[all.heard:] {
		if all.handle.Update(m.pod, m.node, m.delta); m.delta < 0 {
			all.departures = append(all.departures, m.node)
		}
	}
	all.heard = len(all.moves)
}

// undo takes back the run's moves.
func (all *schedulers) undo() {
	for i, m := range slices.Backward(all.moves) {
		if i < all.heard {
			all.handle.Update(m.pod, m.node, -m.delta)
		}
		if m.unbind != nil {
			m.unbind()
		}
	}
	all.heard, all.departures, all.closed = 0, all.departures[:0], all.closed+1
}

// claim is a claim as the run has left it.
func (all *schedulers) claim(namespace, name string) state.Claim {
	return all.handle.Claim(namespace, name)
}
