package whatif

import (
	"strings"

	"berth/internal/i18n"
)

// maxValuesNamed keeps the summary of each to one line.
const maxValuesNamed = 5

func (q *inquiry) describe(a *Answer) i18n.Text {
	c := a.Counts
	if c == (Counts{}) {
		return i18n.T("%s, no workload loses a pod.", q.premise(a))
	}
	if c.Recovers == a.Count+a.Hidden && c.Outages == 0 {
		if !a.Safe {
			return i18n.T("%s, every workload that loses a pod recovers (%d), but some pods come back to the drained nodes.", q.premise(a), c.Recovers)
		}
		return i18n.T("%s, every workload that loses a pod recovers (%d).", q.premise(a), c.Recovers)
	}
	var parts []i18n.Text
	add := func(count int, one, several i18n.Text) {
		if count == 1 {
			parts = append(parts, one)
		} else if count > 1 {
			parts = append(parts, several)
		}
	}
	add(c.Down, i18n.T("1 workload goes down"), i18n.T("%d workloads go down", c.Down))
	add(c.Degraded, i18n.T("1 workload is left with fewer pods"), i18n.T("%d workloads are left with fewer pods", c.Degraded))
	add(c.Blocked, i18n.T("1 workload blocks the drain"), i18n.T("%d workloads block the drain", c.Blocked))
	add(c.Depends, i18n.T("1 workload may or may not recover"), i18n.T("%d workloads may or may not recover", c.Depends))
	add(c.Outages, i18n.T("1 workload recovers after an outage"), i18n.T("%d workloads recover after an outage", c.Outages))
	unharmed := c.Recovers - c.Outages
	add(unharmed, i18n.T("1 workload recovers"), i18n.T("%d workloads recover", unharmed))
	list := parts[0]
	for _, part := range parts[1:] {
		list = i18n.T("%s, %s", list, part)
	}
	if a.Verdict == Degraded && c.Degraded == 0 {
		return i18n.T("%s, there is not room for all pods: %s.", q.premise(a), list)
	}
	return i18n.T("%s, %s.", q.premise(a), list)
}

func (q *inquiry) premise(a *Answer) i18n.Text {
	switch {
	case a.NodeCount == 1 && q.Action == Drain:
		return i18n.T("If node %s is drained", a.Nodes[0])
	case a.NodeCount == 1:
		return i18n.T("If node %s is lost", a.Nodes[0])
	case q.Action == Drain:
		return i18n.T("If these %d nodes are drained", a.NodeCount)
	}
	return i18n.T("If these %d nodes are lost", a.NodeCount)
}

// describeEach takes groups that are in order, of which the last are safe.
func (q *inquiry) describeEach(groups []Group, safe int) i18n.Text {
	can := i18n.T("By %s, %d of %d can be lost safely", q.Each, safe, len(groups))
	if q.Action == Drain {
		can = i18n.T("By %s, %d of %d can be drained safely", q.Each, safe, len(groups))
	}
	var values []string
	for _, g := range groups[:min(len(groups)-safe, maxValuesNamed)] {
		values = append(values, g.Value)
	}
	switch more := len(groups) - safe - len(values); {
	case safe == 0 || len(values) == 0:
		return i18n.Sentence(can)
	case more > 0:
		return i18n.T("%s; not %s, and %d more.", can, strings.Join(values, ", "), more)
	}
	return i18n.T("%s; not %s.", can, strings.Join(values, ", "))
}

func (q *inquiry) assumptions(chosen nodeSet) (all []i18n.Text) {
	if q.Action == Lose {
		all = append(all, i18n.T("Lost nodes are gone for good: their Node objects are deleted, and their volumes are detached. Until that is done in a real outage, pods wait about five minutes to be replaced, a StatefulSet's are not replaced, and a spread still counts the nodes."))
		if objects := q.snapshot.Objects; chosen.selector != nil && (len(objects.Pools) > 0 || objects.PoolsUnknown) {
			all = append(all, i18n.T("No autoscaler can add a node with the labels by which the lost ones were chosen."))
		}
	}
	if len(q.Add) > 0 {
		all = append(all, i18n.T("The added nodes are ready, and run their DaemonSets, before anything else happens."))
	}
	return append(all, i18n.T("Replicas stay as they are, and a new pod gets ready unless its template has a failing pod or no ready one."))
}
