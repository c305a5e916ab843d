package placement

import (
	"cmp"
	"slices"

	"berth/internal/kinds"
)

// A course is what a controller would do to bring its pods to a trial's template.
type course struct {
	stalls bool
	// cures is the pools that could add a node for the pod at which it stalls.
	cures []Pool
	// stuck is the pending pods of an older template that the controller will not replace.
	stuck []*Pod
}

// outdated reports whether a pod was made from another template than the trial's.
func (t *trial) outdated(p *Pod, templateChanges bool) bool {
	if revision, found := p.labels.Lookup(t.RevisionLabel); found {
		return revision != t.pod.Label(t.RevisionLabel)
	}
	return templateChanges
}

// roll plays the controller, with the old pods in the way until it deletes them.
func (t *trial) roll(c *Change, budget kinds.Budget) course {
	var old, updated []*Pod
	p := t.newPlacer()
	defer p.rewind()
	for _, pod := range t.own {
		switch {
		case pod.terminating:
			p.remove(pod)
		case t.outdated(pod, c.Restarts || !t.replacesPods() && c.Before.Pod.traits != c.After.Pod.traits):
			old = append(old, pod)
		case !pod.Pending():
			updated = append(updated, pod)
		}
	}
	result := course{stuck: t.stuckPods(old, budget)}
	if !t.replacesPods() || !c.Restarts && len(old) <= budget.Partition {
		return result
	}
	t.volumes.choose(t.volumes.shared)
	switch {
	case c.Refused:
		result.stalls = t.replicas > 0
		return result
	case t.Pods == kinds.PerNode:
		result.stalls = !t.rollNodes(p, old, updated, budget)
	case len(t.seats) > 0:
		result.stalls = !t.rollSeats(p, old, budget)
	default:
		result.stalls = !t.rollReplicas(p, old, len(updated), budget)
	}
	if result.stalls {
		result.cures = t.servingPools()
	}
	return result
}

func (t *trial) replacesPods() bool {
	style := t.side.Style
	return style == kinds.Rolling || style == kinds.Recreate || style == kinds.BlueGreen
}

func (t *trial) stuckPods(old []*Pod, budget kinds.Budget) []*Pod {
	waits := t.side.Style == kinds.OnDelete || t.side.Style == kinds.Never && t.Pods == kinds.Replicated || t.replacesPods() && t.InOrder
	if !waits || t.isPod() {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(old), func(p *Pod) bool {
		// A pod below the partition would come back as it is.
		held := slices.ContainsFunc(capped(t.seats, budget.Partition), func(s seat) bool { return s.pod == p })
		return held || !p.Pending()
	})
}

// rollReplicas follows the Deployment controller: make new pods as far as the surge allows, and
// delete old ones as far as enough stay available. It reports whether that ever ends.
func (t *trial) rollReplicas(p *placer, old []*Pod, placed int, budget kinds.Budget) bool {
	keep := min(budget.Partition, len(old))
	want := t.replicas - keep
	sortForDeletion(old)
	for {
		for created := min(want, t.replicas+budget.Surge-len(old)); placed < created && p.place(); {
			placed++
		}
		spare := min(len(old)+placed-(t.replicas-budget.Unavailable), len(old)-keep)
		if placed >= want || spare <= 0 || t.side.Style == kinds.BlueGreen {
			return placed >= want
		}
		for _, pod := range old[:spare] {
			p.remove(pod)
		}
		old = old[spare:]
	}
}

// sortForDeletion takes pods that are newest first, and orders them as a ReplicaSet gives them up.
func sortForDeletion(pods []*Pod) {
	crowding := map[string]int{}
	for _, p := range pods {
		crowding[p.Node]++
	}
	worth := func(p *Pod) int {
		switch {
		case p.Pending():
			return 0
		case !p.ready:
			return 1
		}
		return 2
	}
	slices.SortStableFunc(pods, func(a, b *Pod) int {
		return cmp.Or(cmp.Compare(worth(a), worth(b)), cmp.Compare(crowding[b.Node], crowding[a.Node]))
	})
}

// rollSeats follows the StatefulSet controller: fill the empty seats, then replace from the last down.
func (t *trial) rollSeats(p *placer, old []*Pod, budget kinds.Budget) bool {
	outdated := map[*Pod]bool{}
	for _, pod := range old {
		outdated[pod] = true
	}
	seats := t.seats[min(budget.Partition, len(t.seats)):]
	waiting := slices.DeleteFunc(slices.Clone(seats), func(s seat) bool { return s.pod != nil && !s.pod.Pending() })
	if waiting = p.placeSeats(waiting); len(waiting) > 0 && t.InOrder {
		t.volumes.choose(waiting[0].mounts)
		return false
	}
	for _, s := range slices.Backward(seats) {
		if outdated[s.pod] && !s.pod.Pending() {
			if p.remove(s.pod); !p.placeSeat(s) {
				return false
			}
		}
	}
	return len(p.placeSeats(waiting)) == 0
}

// rollNodes follows the DaemonSet controller. With a surge, a ready pod stays until its successor runs beside it.
func (t *trial) rollNodes(p *placer, old, updated []*Pod, budget kinds.Budget) bool {
	done := t.noHosts()
	for _, h := range t.bound(updated) {
		done.add(h)
	}
	for pod, h := range t.bound(old) {
		if budget.Surge == 0 || !pod.ready || !t.isEligible.has(h) {
			p.remove(pod)
		}
	}
	missed := where(t.eligible, func(h *host) bool { return !done.has(h) && !p.placeOn(h) })
	return len(missed) <= budget.Partition
}
