package findings

import (
	"context"
	"slices"

	"berth/internal/i18n"
	"berth/internal/preview"
	"berth/internal/problem"
	"berth/internal/scheduling/simulate"
	"berth/internal/scheduling/state"
)

// A preview warns of a cause and of all that follows from it. The first of these that it has is the cause.
var causes = []problem.Code{
	problem.PodRejected, problem.NoNodeFits, problem.NotAllReplicasFit, problem.PodMustBeDeleted, problem.RolloutStalls, problem.RolloutMayStall,
}

// trouble is the code of what keeps pods from starting as things stand, or empty.
func (s *subject) trouble(ctx context.Context) problem.Code {
	now := s.Now(ctx)
	if now == nil {
		return ""
	}
	if now.Refused() {
		return problem.PodRejected
	}
	if at := slices.IndexFunc(causes, func(code problem.Code) bool { return !now.Warning(code).IsZero() }); at >= 0 {
		return causes[at]
	}
	return ""
}

func lacksRoom(trouble problem.Code) bool {
	return trouble == problem.NoNodeFits || trouble == problem.NotAllReplicasFit
}

// describeTrouble says it as the preview's summary does.
func (s *subject) describeTrouble(ctx context.Context) i18n.Text {
	return i18n.Sentence(s.Now(ctx).Describe(ctx))
}

// fixTrouble gives the preview's fixes.
func fixTrouble(ctx context.Context, s *subject, _ i18n.Text) ([]preview.Fix, i18n.Text) {
	now := s.Now(ctx)
	return now.Fixes(ctx, now.Describe(ctx))
}

// wantOfRoom is the severity of pods finding no node: an error if one waits now, or the next restart surely stalls.
func (s *subject) wantOfRoom(ctx context.Context) Severity {
	switch {
	case s.hasOverduePod():
		return Error
	case s.Uncertain(ctx) || s.Snapshot.Objects.PoolsUnknown && !s.isDaemonSet():
		return Warning
	case slices.ContainsFunc(s.Pods, (*state.Pod).Pending) || len(s.active()) < s.Wanted(ctx):
		return Error
	}
	if next := s.Next(ctx); next != nil && next.Result().Outcome != simulate.Stalls {
		return Warning
	}
	return Error
}
