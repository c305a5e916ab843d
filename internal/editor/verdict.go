package editor

import (
	"context"
	"fmt"
	"slices"

	"berth/internal/i18n"
	"berth/internal/impact"
	"berth/internal/karmada"
	"berth/internal/preview"
	"berth/internal/problem"
	"berth/internal/source/live"
)

// A Verdict is the forecast of one change, and what there is to confirm of it.
type Verdict struct {
	preview.Verdict
	// Confirmation is nil if the change needs none.
	Confirmation *Confirmation

	// The items of the impact. evicted has one for each pod of Loss.Evicted.
	evicted, stranded, others impact.Items
	cluster                   string
	members                   *karmada.Impact
}

// Items is the impact that a token must cover.
func (v *Verdict) Items() impact.Items { return slices.Concat(v.evicted, v.stranded, v.others) }

// A guard turns forecasts of one cluster into verdicts.
type guard struct {
	key     impact.Key
	cluster string
	source  *live.Source
	// alwaysLists has the pods that a change can evict listed from the API server even where the caches are whole.
	alwaysLists bool
}

// settle completes a forecast's evictions, and words what needs confirmation.
func (g guard) settle(ctx context.Context, change preview.Change, forecast preview.Verdict) (*Verdict, error) {
	v := &Verdict{Verdict: forecast, cluster: g.cluster}
	var listed evictions
	if g.alwaysLists || v.Loss.MayEvict {
		var err error
		if listed, err = listEvictions(ctx, g.source, change.Before, change.After); err != nil {
			return nil, err
		}
		if listed.unchecked.IsZero() {
			v.Loss.Evicted = listed.pods
		}
	}
	if v.Loss.NeedsConfirmation() || !listed.unchecked.IsZero() {
		v.itemize(change, !listed.unchecked.IsZero())
		v.Confirmation = newConfirmation(&v.Verdict, v.Loss.Disclose(ctx, g.source, preview.DefaultLimit), listed.unchecked)
		v.Confirmation.ImpactToken = g.key.Token(v.Items(), impact.MaxForObject)
	}
	return v, nil
}

// itemize names the evicted pods, and only counts what hangs on how the scheduler breaks a tie.
func (v *Verdict) itemize(change preview.Change, unchecked bool) {
	for _, e := range v.Loss.Evicted {
		v.evicted = append(v.evicted, fmt.Sprint(v.cluster, " evicted ", e.Pod.Namespace, "/", e.Pod.Name, " ", e.Pod.Created))
	}
	object := v.cluster + " " + change.Before.UID()
	v.others = v.others.Counted(object+" lost", v.Loss.Lost).Counted(object+" preempted", len(v.Loss.Preempted))
	if unchecked {
		v.others = append(v.others, object+" unchecked")
	}
	gone := 0
	for _, d := range v.Loss.Disrupted {
		gone += max(0, d.Ready-d.Final)
	}
	v.stranded = v.stranded.Counted(object+" stranded", v.Loss.Stranded).Counted(object+" gone", gone)
}

func (g guard) ofPolicy(change preview.Change, members *karmada.Impact) *Verdict {
	v := &Verdict{Verdict: preview.Verdict{Warnings: members.Warnings}, cluster: g.cluster, members: members}
	refusal := members.Refusal()
	if refusal == nil {
		return v
	}
	object := g.cluster + " " + change.Before.UID()
	v.others = impact.Items{object}.Counted(object+" deleted", members.DeletedCount)
	for _, member := range members.Lost {
		v.others = append(v.others, object+" lost "+member)
	}
	v.Confirmation = &Confirmation{Msg: problem.From(refusal).Msg, Token: Token{ImpactToken: g.key.Token(v.others, impact.MaxForObject)}}
	return v
}

// Data is the impact as a NeedsConfirmation has it.
func (v *Verdict) Data() any {
	if v.members != nil {
		return PolicyConfirmation{v.members, v.Confirmation.Token}
	}
	return v.Confirmation
}

func (v *Verdict) refusal(consent Consent) error {
	refusal := problem.New(problem.NeedsConfirmation, "%s; send it with confirm=true to go ahead", v.Confirmation.Msg)
	if v.Confirmation.Grown = consent.HasToken(); v.Confirmation.Grown {
		refusal.Msg = i18n.T("the impact has grown since it was shown: %s", v.Confirmation.Msg)
	}
	refusal.Data = v.Data()
	return refusal
}
