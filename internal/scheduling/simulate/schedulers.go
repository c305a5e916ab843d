package simulate

import (
	"context"
	"strings"

	"berth/internal/scheduling/plugins"
	"berth/internal/scheduling/state"
)

// schedulers is what the runs on one snapshot share. No run writes to the snapshot: each scheduler hears of a
// run's moves when it is next needed, and takes them back at the end.
type schedulers struct {
	snapshot   *state.Snapshot
	byTemplate map[templateKey]*scheduler
	// first shares its volume bindings with the other frameworks.
	first *plugins.Framework
	// placed is the pending pods that runs place themselves, so that their nominations hold no room.
	placed []*state.Pod
	// allowances holds how many disruptions each budget allows, by namespace and name.
	allowances map[[2]string]int
	// quotasUsed is by namespace. It is counted on first use.
	quotasUsed map[string][]quotaUse
	// moves and followed are the present run's, and each takes over the memory of the last. followed finds a pod by
	// any state of it that the plugins have heard of.
	moves    []move
	followed map[*state.Pod]*pod
	// victimMayReturn is set once a run has preempted a pod whose successor may have to be preempted again.
	victimMayReturn bool
	// work counts the nodes and pods that all runs have looked at.
	work int
}

type templateKey struct {
	class  *state.PodClass
	claims string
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
	return &schedulers{snapshot: snapshot, byTemplate: map[templateKey]*scheduler{}, followed: map[*state.Pod]*pod{}, placed: placed, allowances: map[[2]string]int{}}
}

// Runs go on until they have done so much work between them. They stop early if no pod has ever had to wait, or room is ample.
const (
	ampleRuns, minRuns, quietRuns, maxRuns = 2, 4, 8, 256
	workOfRuns                             = 30_000
)

// repeat makes as many runs as could end differently, and as it can afford. It closes each. If the choice of
// nodes is known not to matter, one run in which no pod waits is enough.
func (all *schedulers) repeat(ctx context.Context, anyChoice bool, play func(run int) *cluster) {
	waited, ample, limit := false, true, 0
	for run := 0; run < maxRuns && ctx.Err() == nil; run++ {
		c := play(run)
		if c.close(); run == 0 {
			limit = all.work + workOfRuns
		}
		waited, ample, all.work = waited || c.waited, ample && c.ample, all.work+len(c.order)
		if len(c.moves) == 0 && !c.byChance || !waited && (anyChoice || run+1 >= quietRuns) || ample && run+1 >= ampleRuns || run+1 >= minRuns && all.work > limit {
			return
		}
	}
}

// schedulerFor gives the scheduler for pods like this one. If ctx has ended, it judges nothing rightly.
func (all *schedulers) schedulerFor(ctx context.Context, template *state.Pod, pinned bool) *scheduler {
	key := templateKey{template.PodClass, strings.Join(template.Claims, " ")}
	if all.byTemplate[key] == nil {
		framework := all.newFramework(ctx, template, pinned)
		framework.IgnoreNominations(all.placed)
		all.byTemplate[key] = newScheduler(all.snapshot, framework)
	}
	return all.byTemplate[key]
}

// newFramework leaves the context's error for the run to give.
func (all *schedulers) newFramework(ctx context.Context, template *state.Pod, pinned bool) *plugins.Framework {
	if all.first == nil {
		all.first, _ = plugins.NewFramework(ctx, all.snapshot, template, pinned)
		return all.first
	}
	framework, _ := all.first.Sibling(ctx, template, pinned)
	return framework
}

// claim is a claim as the run has left it.
func (all *schedulers) claim(namespace, name string) state.Claim {
	if all.first == nil {
		return all.snapshot.Claim(namespace, name)
	}
	return all.first.Volumes().Claim(namespace, name)
}
