package whatif

import (
	"cmp"
	"slices"
	"strings"

	"berth/internal/i18n"
	"berth/internal/scheduling/simulate"
)

// judged is a workload with its verdict.
type judged struct {
	*simulate.Disruption
	verdict Verdict
}

func (q *inquiry) judge(d *simulate.Disruption) *judged {
	if q.budgetsUnknown && d.Deleted > 0 {
		d.DependsOn = append(d.DependsOn, i18n.T("PodDisruptionBudgets, which Berth cannot read"))
	}
	j, doubtful := &judged{Disruption: d, verdict: Recovers}, len(d.DependsOn)+len(d.ScaleUp) > 0
	switch {
	case d.Block != nil && !d.MayPass && (!d.Block.Spent || !doubtful):
		j.verdict = Blocked
	case d.Block != nil || doubtful || d.Short && d.MayRecover:
		j.verdict = Depends
	case d.Short && d.Best == 0:
		j.verdict = Down
	case d.Short:
		j.verdict = Degraded
	}
	return j
}

// hasOutage is false of a Job, which serves nothing.
func (j *judged) hasOutage() bool { return j.Ready > 0 && j.Lowest == 0 && j.Class.Owner.Kind != "Job" }

func (j *judged) isSafe() bool { return j.verdict == Recovers && !j.hasOutage() && !j.Returns }

// rank is lower for worse. Of two that recover, the one with an outage is worse.
func rank(verdict Verdict, outage bool) int {
	at := slices.Index([]Verdict{Down, Degraded, Blocked, Depends, Recovers}, verdict)
	if verdict == Recovers && !outage {
		at++
	}
	return at
}

func worstFirst(a, b *judged) int {
	if order := cmp.Or(rank(a.verdict, !a.isSafe())-rank(b.verdict, !b.isSafe()), min(a.Final-a.Ready, 0)-min(b.Final-b.Ready, 0), min(a.Lowest, 2)-min(b.Lowest, 2)); order != 0 {
		return order
	}
	return cmp.Or(strings.Compare(a.Namespace, b.Namespace), strings.Compare(a.Name, b.Name), strings.Compare(a.Kind, b.Kind), strings.Compare(a.Group, b.Group))
}

func (c *Counts) add(verdict Verdict, outage bool) {
	switch verdict {
	case Down:
		c.Down++
	case Degraded:
		c.Degraded++
	case Blocked:
		c.Blocked++
	case Depends:
		c.Depends++
	case Recovers:
		if c.Recovers++; outage {
			c.Outages++
		}
	}
}

func (c *Counts) worst() Verdict {
	switch {
	case c.Down > 0:
		return Down
	case c.Degraded > 0:
		return Degraded
	case c.Blocked > 0:
		return Blocked
	case c.Depends > 0:
		return Depends
	}
	return Recovers
}
