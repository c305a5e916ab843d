package simulate

import (
	"context"

	"berth/internal/kinds"
	"berth/internal/scheduling/state"
)

// leaveRunning is the result where the controller replaces no pods. It stalls if a pod that is due would not start.
func (s *Simulation) leaveRunning(ctx context.Context, u *Update, result RolloutResult, templateChanges bool) (RolloutResult, error) {
	evicted, err := u.Evictions(ctx, s.Snapshot)
	for _, p := range s.Pods {
		result.Ready += tally(false, p.Ready && !p.Terminating)
	}
	for _, eviction := range evicted {
		result.Lost += tally(false, eviction.Pod.Ready)
	}
	result.Lowest, result.Final, result.MayFinish, result.MaySpare = result.Ready-result.Lost, result.Ready-result.Lost, true, true
	// Pods that come and go are soon of the changed template.
	_, comeAndGo := s.Workload.Controller.(onDemand)
	nextRun := comeAndGo && templateChanges && !s.Workload.isPod()
	due := s.Side.Style != kinds.Unknown && (result.Ready < s.Wanted || nextRun)
	if due {
		started := s.startDuePods(ctx, u, nextRun)
		if started.MayFinish && u.Before.Pod.PodClass == u.After.Pod.PodClass {
			started.DependsOn = append(started.DependsOn, s.doubtOfScheduler(ctx)...)
		}
		result.DependsOn = append(result.DependsOn, started.DependsOn...)
		// Those that have no room yet get that of the ones that end.
		if stall := started.Stall; stall != nil && !stall.Unserved && (!comeAndGo || started.Final == 0 || stall.Attachment != nil) {
			result.Stall, result.MayFinish, result.AwaitsEviction, result.ScaleUp = stall, started.MayFinish, started.AwaitsEviction, started.ScaleUp
		}
	}
	if due && result.Stall == nil && len(result.Stuck) > 0 && !u.DeletesStuckPods {
		result.Stall, result.MayFinish = &Stall{Unready: result.Stuck[0]}, false
	}
	result.PlacesAll = s.poolsToPlaceAll(ctx)
	if result.DependsOn = append(result.DependsOn, s.Framework.Uncertain()...); !due && s.Side.Style != kinds.Unknown {
		result.DependsOn = nil
	}
	result.decide(s)
	return result, err
}

// startDuePods plays the pods that are missing or not ready, or with nextRun, those that follow the present ones.
func (s *Simulation) startDuePods(ctx context.Context, u *Update, nextRun bool) (started RolloutResult) {
	if s.Workload.isPod() {
		if len(s.Pods) == 0 { // it has ended
			return started
		}
		if n := s.Snapshot.NodeOf(s.Pods[0]); n != nil && n.Down {
			return RolloutResult{Stall: &Stall{DeadNode: n}}
		}
	}
	request := &rolloutRequest{refused: u.Refused, outdated: func(*state.Pod) bool { return false }}
	if nextRun {
		request.deleted = s.Pods
	}
	// Commit is still to write a place for every later pod.
	later := s.likely
	s.sample(ctx, request, &started)
	s.likely = later
	return started
}
