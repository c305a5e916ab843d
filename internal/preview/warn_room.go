package preview

import (
	"strings"

	"berth/internal/i18n"
	"berth/internal/problem"
	"berth/internal/scheduling/simulate"
	"berth/internal/scheduling/state"
)

// warnOfRoom says where pods find no node, unless a pool could add one.
func (r *report) warnOfRoom(s *simulate.Simulation) {
	placed := len(s.Placed)
	scaleUp := r.result.PlacesAll
	switch {
	case s.Wanted == 0 && s.Workload.Controller.PinsPods():
		r.warn(problem.NoNodeFits, i18n.T("No node qualifies for this DaemonSet, so it would run no pods."))
	case s.Wanted == 0 && len(s.Feasible) == 0:
		if scaleUp = s.Pools; len(scaleUp) == 0 {
			r.warn(problem.NoNodeFits, i18n.T("No pods are wanted now, but no node could take one."))
		}
	case placed == s.Wanted || len(scaleUp) > 0:
	case placed == 0:
		r.warn(problem.NoNodeFits, i18n.T("No node can take a pod of this template."))
	default:
		r.warn(problem.NotAllReplicasFit, i18n.T("There is a node for only %d of %d pods.", placed, s.Wanted))
	}
	r.warnOfStall(s)
	if names := poolNames(scaleUp); len(names) > 0 {
		r.warn(problem.NeedsScaleUp, i18n.T("Today's nodes are not enough. Pool %s could add what is missing, if its cloud has such machines to give.", strings.Join(names, ", ")))
	} else if len(scaleUp) > 0 {
		r.warn(problem.NeedsScaleUp, i18n.T("Today's nodes are not enough. A pool that you may not list could add what is missing, if its cloud has such machines to give."))
	}
}

// WithLimits adds to the cause of a pending pod that a pool would add its node, but for a limit.
func WithLimits(limited []state.Pool, why i18n.Text) i18n.Text {
	if names := poolNames(limited); len(names) > 0 {
		return i18n.T("%s, and pool %s has too little left under its limits", why, strings.Join(names, ", "))
	} else if len(limited) > 0 {
		return i18n.T("%s, and a pool has too little left under its limits", why)
	}
	return why
}
