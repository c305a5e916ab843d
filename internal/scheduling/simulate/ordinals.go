package simulate

import (
	"berth/internal/scheduling/state"
)

// ordinals replaces pods that have an identity, from the last down. Each is gone before its successor is made.
type ordinals struct {
	rollout *rollout
	pods    []*pod
	// missing has no pod, and unavailable no ready one. outdated has one that is to be replaced.
	missing, unavailable, outdated state.Bitset
	down                           int
	// next is no lower than the last of outdated.
	next int
	// ordered does nothing more until each pod so far is ready.
	ordered bool
}

func newOrdinals(r *rollout) *ordinals {
	replicas := r.simulation.replicas
	u := &ordinals{
		rollout: r, pods: make([]*pod, len(replicas)), down: len(replicas), next: len(replicas) - 1, ordered: r.simulation.Workload.ordered && !r.fresh,
		missing: state.NewBitset(len(replicas)), unavailable: state.NewBitset(len(replicas)), outdated: state.NewBitset(len(replicas)),
	}
	for i, one := range replicas {
		u.missing.Set(i)
		if u.unavailable.Set(i); one.pod != nil && !r.fresh {
			p := r.cluster.follow(one.pod)
			if p.updated {
				p.mounts = one.mounts
			}
			u.adopt(i, p)
		}
	}
	for _, p := range r.pods {
		if p.observe == nil { // it is beyond the replicas wanted
			r.adopt(p, func(*pod, phase) {})
			r.cluster.delete(p)
		}
	}
	return u
}

func (u *ordinals) adopt(i int, p *pod) {
	u.pods[i] = p
	u.rollout.adopt(p, func(p *pod, was phase) {
		u.down -= tally(was == ready, p.isReady())
		u.missing.SetTo(i, p.phase == gone)
		u.unavailable.SetTo(i, !p.isReady())
		u.outdated.SetTo(i, !p.updated && p.active() && i >= u.rollout.budget.Partition)
	})
}

// create gives an ordinal below the partition the template that it had.
func (u *ordinals) create(i int) bool {
	r := u.rollout
	p := &pod{template: r.simulation.Side.Pod, mounts: r.simulation.replicas[i].mounts, updated: true}
	if was := u.pods[i]; i < r.budget.Partition && was != nil && !was.updated {
		p = &pod{template: unbound(was.Pod)}
	}
	created := r.create(p)
	if created {
		u.adopt(i, p)
	}
	return created
}

func (u *ordinals) sync() (acted bool) {
	if first := u.unavailable.Next(0); u.ordered && first >= 0 {
		return u.missing.Test(first) && u.create(first)
	}
	for i := u.missing.Next(0); i >= 0; i = u.missing.Next(i + 1) {
		if !u.create(i) {
			return acted
		}
		acted = true
	}
	if u.rollout.simulation.Workload.oneAtATime {
		last := u.lastOutdated()
		return last >= 0 && u.unavailable.Next(last+1) < 0 && u.delete(last) || acted
	}
	for i := u.unavailable.Next(0); i >= 0 && u.lastOutdated() >= i; i = u.unavailable.Next(i + 1) {
		acted = u.outdated.Test(i) && u.delete(i) || acted
	}
	for u.down < max(1, u.rollout.budget.Unavailable) && u.lastOutdated() >= 0 {
		acted = u.delete(u.next)
	}
	return acted
}

func (u *ordinals) lastOutdated() int {
	for u.next >= 0 && !u.outdated.Test(u.next) {
		u.next--
	}
	return u.next
}

func (u *ordinals) delete(i int) bool {
	u.rollout.cluster.delete(u.pods[i])
	return true
}

func (u *ordinals) done() bool { return u.down == 0 && u.lastOutdated() < 0 }
