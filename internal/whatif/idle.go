package whatif

import (
	"slices"
	"strings"

	"github.com/duke-git/lancet/v2/slice"

	"berth/internal/i18n"
	"berth/internal/scheduling/simulate"
	"berth/internal/scheduling/state"
)

// maxIdleNamed keeps the note short.
const maxIdleNamed = 10

// tellOfIdle adds the workloads that lose no pod, and are left with no node for their next.
func (q *inquiry) tellOfIdle(a *Answer, set nodeSet, outcome *simulate.Disruptions) {
	stranded := q.idle.Stranded(set.nodes, q.newNodes(set))
	if len(stranded) > 0 {
		stranded = slice.Difference(stranded, slice.Map(outcome.Disrupted, func(_ int, d *simulate.Disruption) state.Ref { return d.Ref }))
	}
	switch len(stranded) {
	case 0:
		return
	case 1:
		a.Summary = i18n.AndThen(a.Summary, i18n.T("1 other workload has no pod there now, but its next would find no node."))
	default:
		a.Summary = i18n.AndThen(a.Summary, i18n.T("%d other workloads have no pod there now, but their next would find no node.", len(stranded)))
	}
	names := slice.FilterMap(stranded, func(_ int, ref state.Ref) (string, bool) {
		return ref.Kind + " " + ref.Namespace + "/" + ref.Name, q.mayName(ref)
	})
	slices.Sort(names)
	if len(names) > maxIdleNamed {
		names = append(names[:maxIdleNamed], "…")
	}
	if len(names) > 0 {
		a.Notes = append(a.Notes, i18n.T("No node is left for the next pod of %s.", strings.Join(names, ", ")))
	}
}
