package simulate

import (
	"context"
	"slices"

	"berth/internal/scheduling/plugins"
	"berth/internal/scheduling/state"
)

// A replica is one pod of a workload whose pods have an identity, such as an ordinal.
type replica struct {
	// pod has the identity now, if any does.
	pod    *state.Pod
	mounts []plugins.Mount
}

// ownClaims lists the claims that a pod has beyond those of the template.
func (s *Simulation) ownClaims(p *state.Pod) []string {
	return slices.DeleteFunc(slices.Clone(p.Claims), func(name string) bool { return slices.Contains(s.Side.Pod.Claims, name) })
}

func (s *Simulation) newReplica(p *state.Pod, claims []string) replica {
	volumes := s.Framework.Volumes()
	r := replica{mounts: slices.Clone(volumes.Shared)}
	if p != nil && !p.Terminating {
		r.pod = p
	}
	for _, name := range claims {
		r.mounts = append(r.mounts, volumes.Mount(name, state.ClaimWaiting)) // the controller makes a claim that is missing
	}
	return r
}

// useAnyReplica makes the volume filters pass a node that suits any replica.
func (s *Simulation) useAnyReplica() {
	volumes := s.Framework.Volumes()
	if len(s.replicas) == 0 {
		volumes.Use(volumes.Shared)
		return
	}
	all := make([][]plugins.Mount, len(s.replicas))
	for i, r := range s.replicas {
		all[i] = r.mounts
	}
	volumes.Use(all...)
}

// Mounts lists the claims of all replicas.
func (s *Simulation) Mounts() []plugins.Mount {
	mounts := slices.Clone(s.Framework.Volumes().Shared)
	for _, r := range s.replicas {
		mounts = append(mounts, r.mounts...)
	}
	return mounts
}

func (s *scheduler) scheduleReplica(ctx context.Context, r replica) bool {
	s.use(r.mounts)
	return s.scheduleOne(ctx)
}

// scheduleReplicas returns those that found no node. One that failed is tried again after the
// others, which may have evened out a spread. Those whose volumes allow the same nodes wait in one
// queue, since they all fail if the first does.
func (s *scheduler) scheduleReplicas(ctx context.Context, replicas []replica) []replica {
	var queues [][]int
	queueOf := map[string]int{}
	for i, r := range replicas {
		if ctx.Err() != nil {
			return replicas[i:]
		}
		if s.scheduleReplica(ctx, r) {
			continue
		}
		at, found := queueOf[s.allowedKey]
		if !found {
			at, queues = len(queues), append(queues, nil)
			queueOf[s.allowedKey] = at
		}
		queues[at] = append(queues[at], i)
	}
	for progress := true; progress; {
		progress = false
		for i, queue := range queues {
			if len(queue) > 0 && s.scheduleReplica(ctx, replicas[queue[0]]) {
				queues[i], progress = queue[1:], true
			}
		}
	}
	var unplaced []replica
	for _, i := range slices.Sorted(slices.Values(slices.Concat(queues...))) {
		unplaced = append(unplaced, replicas[i])
	}
	return unplaced
}
