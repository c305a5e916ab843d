package findings

import (
	"context"
	"slices"

	"berth/internal/i18n"
	"berth/internal/kinds"
	"berth/internal/preview"
	"berth/internal/scheduling/state"
)

// A subject is one pod template that rules are asked about.
type subject struct {
	*preview.Present
	cluster *cluster
}

// judge asks one rule.
func (s *subject) judge(ctx context.Context, r *rule) (Severity, i18n.Text) {
	idle := s.isIdle()
	if s.Snapshot == nil && !r.static || idle && !r.idle {
		return none()
	}
	severity, msg := r.check(ctx, s)
	if idle && severity != "" {
		severity = Info
	}
	return severity, msg
}

func (s *subject) isDaemonSet() bool { return s.Workload.Controller.PinsPods() }

// isBatch reports whether its pods come and go, as a Job's do. To wait for room is then the ordinary thing.
func (s *subject) isBatch() bool {
	return s.Object.Kind.Pods == kinds.OnDemand || s.Object.Kind.Class == kinds.Pod
}

// hasEnded reports whether it has run, and will not again.
func (s *subject) hasEnded() bool { return s.isBatch() && s.Side.Replicas == 0 }

var suspendPath = kinds.ParsePath("spec.suspend")

// isIdle reports whether it wants no pods now.
func (s *subject) isIdle() bool {
	return s.Side.Replicas == 0 && !s.isDaemonSet() || s.Object.Kind.Kind == "PodTemplate" || suspendPath.Get(s.Object.Content) == true
}

// isRolling reports whether some of its pods are of an earlier template.
func (s *subject) isRolling() bool {
	return slices.ContainsFunc(s.Pods, func(p *state.Pod) bool { return !p.Terminating && s.Outdated(p) })
}

// active lists its pods that have not been deleted.
func (s *subject) active() []*state.Pod {
	return slices.DeleteFunc(slices.Clone(s.Pods), func(p *state.Pod) bool { return p.Terminating })
}

// ifSeesPods says where its pods run only to a caller who may list both them and the nodes.
func (s *subject) ifSeesPods(named, unnamed i18n.Text) i18n.Text {
	if s.SeesPods && s.Vocabulary == nil {
		return named
	}
	return unnamed
}

// overdueSeconds is how long the Cluster Autoscaler waits for a new node by default.
const overdueSeconds = 15 * 60

// hasOverduePod reports whether the scheduler has refused one of its pods for longer than it takes to add a node.
func (s *subject) hasOverduePod() bool {
	return slices.ContainsFunc(s.Pods, func(p *state.Pod) bool {
		return p.Unschedulable != nil && !p.Unschedulable.Since.IsZero() && s.Snapshot.Objects.Now-p.Unschedulable.Since.Unix() > overdueSeconds
	})
}
