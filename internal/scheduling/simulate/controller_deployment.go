package simulate

import (
	"cmp"
	"context"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"berth/internal/kinds"
	"berth/internal/scheduling/state"
)

// deployment runs so many interchangeable pods. The other controllers say where they differ from it.
type deployment struct{}

func (deployment) PinsPods() bool { return false }

func (deployment) Interchangeable() bool { return true }

func (deployment) AllowOneDown(budget kinds.Budget) kinds.Budget {
	return kinds.Budget{Surge: budget.Surge, Unavailable: 1, Partition: budget.Partition}
}

func (deployment) configure(*Workload, *kinds.Object, *kinds.Template) {}

func (deployment) podSpec(template *corev1.PodSpec) *corev1.PodSpec { return template }

// replicas have an identity only where an operator gave each pod volumes of its own.
func (deployment) replicas(s *Simulation) (int, []replica) {
	var replicas []replica
	if s.Workload.Selector != nil && slices.ContainsFunc(s.Pods, func(p *state.Pod) bool { return len(s.ownClaims(p)) > 0 }) {
		for _, p := range s.Pods[:min(len(s.Pods), s.Side.Replicas)] {
			replicas = append(replicas, s.newReplica(p, s.ownClaims(p)))
		}
	}
	return s.Side.Replicas, replicas
}

func (deployment) create(ctx context.Context, s *Simulation, sched *scheduler) {
	s.unplaced = sched.scheduleReplicas(ctx, s.replicas)
	sched.use(s.Framework.Volumes().Shared)
	for range s.Wanted - len(s.replicas) {
		if !sched.scheduleOne(ctx) {
			break
		}
	}
}

// rollOut makes new pods as far as the surge allows, and deletes old ones as far as enough stay available.
func (deployment) rollOut(ctx context.Context, r *rollout) bool {
	if len(r.simulation.replicas) > 0 {
		return r.replaceInOrder(ctx)
	}
	sortForDeletion(r.old)
	for !r.scaleUp(ctx) {
		available := len(r.old) + r.scheduled
		spare := min(available-(r.simulation.Wanted-r.budget.Unavailable), len(r.old)-r.budget.Partition)
		if spare <= 0 || ctx.Err() != nil {
			return false
		}
		for _, p := range r.old[:spare] {
			r.scheduler.remove(p)
		}
		r.old = r.old[spare:]
	}
	return true
}

// scaleUp schedules as many new pods as the surge allows. It reports whether all of them then run.
func (r *rollout) scaleUp(ctx context.Context) bool {
	wanted := r.simulation.Wanted - min(r.budget.Partition, len(r.old))
	created := min(wanted, r.simulation.Wanted+r.budget.Surge-len(r.old))
	for r.scheduled < created && r.scheduler.scheduleOne(ctx) {
		r.scheduled++
	}
	return r.scheduled >= wanted
}

// sortForDeletion takes pods that are newest first, and orders them as a ReplicaSet gives them up.
func sortForDeletion(pods []*state.Pod) {
	podsOnNode := map[string]int{}
	for _, p := range pods {
		podsOnNode[p.Node]++
	}
	rank := func(p *state.Pod) int {
		switch {
		case p.Pending():
			return 0
		case !p.Ready:
			return 1
		}
		return 2
	}
	slices.SortStableFunc(pods, func(a, b *state.Pod) int {
		return cmp.Or(cmp.Compare(rank(a), rank(b)), cmp.Compare(podsOnNode[b.Node], podsOnNode[a.Node]))
	})
}
