package whatif

import (
	"slices"

	"berth/internal/export"
	"berth/internal/scheduling/simulate"
	"berth/internal/scheduling/state"
)

// command gives the kubectl line that drains the nodes in the order in which that was simulated.
func (q *inquiry) command(set nodeSet, c contents, outcome *simulate.Disruptions) string {
	words := []string{"kubectl"}
	flag := func(needed bool, word string) {
		if needed {
			words = append(words, word)
		}
	}
	// The current context may be another cluster.
	flag(q.Context != "", "--context="+q.Context)
	words = append(words, "drain")
	// A selector would take in the added nodes too.
	if set.whole && len(set.nodes) > 1 && len(q.Add) == 0 {
		words = append(words, "--selector="+set.selector.String())
	} else {
		words = append(words, state.Names(set.nodes, len(set.nodes))...)
	}
	flag(c.daemonSets, "--ignore-daemonsets")
	flag(c.emptyDirs > 0, "--delete-emptydir-data")
	flag(c.bare > 0 || c.otherDaemonSets, "--force")
	flag(c.down > 0, "--skip-wait-for-delete-timeout=60")
	flag(q.budgetsUnknown || mayBlock(outcome), "--timeout=10m")
	return export.ShellLine(words)
}

func mayBlock(outcome *simulate.Disruptions) bool {
	return slices.ContainsFunc(outcome.Disrupted, func(d *simulate.Disruption) bool { return d.Block != nil })
}
