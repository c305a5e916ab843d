package findings

import (
	"context"

	"berth/internal/i18n"
	"berth/internal/preview"
	"berth/internal/problem"
)

var scaleOutBlocked = &rule{
	code: problem.ScaleOutBlocked, check: checkScaleOutBlocked, fixes: fixScaleOutBlocked,
	title: i18n.T("The autoscaler's maximum does not fit"),
	why:   i18n.T("When the load is highest, the pods that should take it do not start."),
}

func (hpa *podAutoscaler) mayScale(but i18n.Text) i18n.Text {
	if hpa.name == "" {
		return i18n.T("a HorizontalPodAutoscaler may scale it to %d pods, but then %s", hpa.max, but)
	}
	return i18n.T("HorizontalPodAutoscaler %s may scale it to %d pods, but then %s", i18n.Public(hpa.name), hpa.max, but)
}

func checkScaleOutBlocked(ctx context.Context, s *subject) (Severity, i18n.Text) {
	hpa := s.autoscaler(ctx)
	if hpa == nil || hpa.max <= s.Side.Replicas {
		return none()
	}
	more := hpa.max - min(len(s.active()), s.Side.Replicas)
	if s.HasRoomFor(ctx, more) || s.trouble(ctx) != "" {
		return none()
	}
	if exceeded := s.Exceeded(more); exceeded != nil {
		why := i18n.T("a ResourceQuota has no room for them")
		if !exceeded.Quota.Hidden {
			why = i18n.T("ResourceQuota %s has too little %s left", exceeded.Quota.Name, string(exceeded.Hard.Name)).Public()
		}
		return Warning, i18n.AndThen(i18n.Sentence(hpa.mayScale(why)), i18n.T("Raise the quota, or lower maxReplicas."))
	}
	if s.Snapshot.Objects.PoolsUnknown || s.Uncertain(ctx) {
		return none()
	}
	if scaled := s.ScaledTo(hpa.max).Played(ctx); scaled != nil && !scaled.Placed() {
		return Warning, i18n.Sentence(hpa.mayScale(scaled.Describe(ctx)))
	}
	return none()
}

func fixScaleOutBlocked(ctx context.Context, s *subject, msg i18n.Text) ([]preview.Fix, i18n.Text) {
	hpa := s.autoscaler(ctx)
	scaled := s.ScaledTo(hpa.max).Played(ctx)
	if scaled == nil || scaled.Placed() {
		return nil, msg
	}
	return scaled.Fixes(ctx, hpa.mayScale(scaled.Describe(ctx)))
}
