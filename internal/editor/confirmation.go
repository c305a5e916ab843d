package editor

import (
	"slices"

	"berth/internal/i18n"
	"berth/internal/karmada"
	"berth/internal/preview"
	"berth/internal/problem"
)

// A Token stands for an impact that has been shown.
type Token struct {
	// Send it with the write, which then goes ahead unless its impact has grown.
	ImpactToken string `json:"impactToken" validate:"required"`
	// The request had a token, and the impact has grown beyond it.
	Grown bool `json:"grown,omitzero"`
}

// A Confirmation says why a write needs one. It is the data of a NeedsConfirmation.
// What the caller may not list is counted and not named.
type Confirmation struct {
	Token
	Msg i18n.Text `json:"msg" validate:"required"`
	// Pods deleted outside a rollout's budget. Both are absent where the caller's rights do not let Berth check.
	Evicted      []preview.Eviction `json:"evicted,omitzero"`
	EvictedCount *int               `json:"evictedCount,omitzero"`
	// Pods that the scheduler would delete to make room.
	Preempted      []preview.Victim `json:"preempted" validate:"required"`
	PreemptedCount int              `json:"preemptedCount" validate:"required"`
	preview.Disruptions
	// The workload's ready pods now, and how many fewer would be ready for good.
	Ready     int `json:"ready" validate:"required"`
	ReadyLost int `json:"readyLost" validate:"required"`
	// The forecast's.
	Warnings []problem.Warning `json:"warnings" validate:"required"`
} // @name Confirmation

// A PolicyConfirmation is the data of a Karmada policy's NeedsConfirmation.
type PolicyConfirmation struct {
	*karmada.Impact
	Token
}

func newConfirmation(forecast *preview.Verdict, shown preview.Impact, unchecked i18n.Text) *Confirmation {
	loss := &forecast.Loss
	c := &Confirmation{
		Preempted: shown.Preempted, PreemptedCount: shown.PreemptedCount, Disruptions: shown.Disruptions,
		Ready: loss.Ready, ReadyLost: loss.Lost, Warnings: forecast.Warnings,
	}
	var reasons []i18n.Text
	if !unchecked.IsZero() {
		reasons = append(reasons, unchecked)
	} else if c.Evicted, c.EvictedCount = append([]preview.Eviction{}, shown.Evicted...), &shown.EvictedCount; shown.EvictedCount > 0 {
		reasons = append(reasons, i18n.T("this deletes running pods (%d), outside any rollout's budget", shown.EvictedCount))
	}
	// The pods that a DaemonSet takes off its nodes have been told of.
	if loss.Lost > len(loss.Evicted) {
		reasons = append(reasons, withCause(i18n.T("this is forecast to take ready pods from %d to %d for good", loss.Ready, loss.Ready-loss.Lost), forecast))
	}
	if shown.PreemptedCount > 0 {
		reasons = append(reasons, i18n.T("this is forecast to preempt running pods (%d), because the new ones outrank them and find no other room", shown.PreemptedCount))
	}
	c.Msg = i18n.Join(reasons)
	return c
}

// causes are the warnings that can say why pods stay down, the most telling first.
var causes = []problem.Code{problem.PodRejected, problem.NoNodeFits, problem.NotAllReplicasFit, problem.RolloutStalls, problem.RolloutMayStall}

func withCause(loss i18n.Text, forecast *preview.Verdict) i18n.Text {
	for _, code := range causes {
		switch at := slices.IndexFunc(forecast.Warnings, func(w problem.Warning) bool { return w.Code == code }); {
		case at < 0:
		case code != problem.PodRejected && !forecast.Loss.Unplaced.IsZero():
			return i18n.T("%s, because a new pod finds no node (%s)", loss, forecast.Loss.Unplaced)
		default:
			return i18n.T("%s (%s)", loss, forecast.Warnings[at].Msg)
		}
	}
	return loss
}
