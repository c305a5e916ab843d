package whatif

import "berth/internal/i18n"

func (q *inquiry) describe(a *Answer) i18n.Text {
	c := a.Counts
	if c == (Counts{}) {
		return i18n.T("%s, no workload loses a pod.", q.premise(a))
	}
	if c == (Counts{Recovers: c.Recovers}) {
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
