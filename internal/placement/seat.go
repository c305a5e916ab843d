package placement

import (
	"slices"
	"strconv"

	"berth/internal/kinds"
)

// maxSeats bounds the ordinals whose claims are looked up: nothing bounds a workload's replicas.
const maxSeats = 10_000

// A seat is one replica of a workload whose replicas are not interchangeable.
type seat struct {
	// pod holds the seat now, if any does.
	pod    *Pod
	mounts []mount
}

// findSeats gives a seat to each ordinal, or to each pod that an operator gave volumes of its own.
// Other workloads have none.
func (t *trial) findSeats() []seat {
	var seats []seat
	if t.Pods != kinds.Ordinal {
		if t.Selector != nil && slices.ContainsFunc(t.own, func(p *Pod) bool { return len(t.extraClaims(p)) > 0 }) {
			for _, p := range capped(t.own, t.side.Replicas) {
				seats = append(seats, t.seat(p, t.extraClaims(p)))
			}
		}
		return seats
	}
	byOrdinal := map[string]*Pod{}
	for _, p := range t.own {
		byOrdinal[ordinalOf(p.Name)] = p
	}
	for i := range min(t.side.Replicas, maxSeats) {
		p := byOrdinal[strconv.Itoa(t.FirstOrdinal+i)]
		var claims []string
		for _, template := range t.ClaimTemplates {
			claims = append(claims, t.ordinalClaim(template, t.FirstOrdinal+i))
		}
		if p != nil && t.Kind != "StatefulSet" {
			claims = t.extraClaims(p)
		}
		seats = append(seats, t.seat(p, claims))
	}
	return seats
}

func (t *trial) extraClaims(p *Pod) []string {
	return slices.DeleteFunc(slices.Clone(p.claims), func(name string) bool { return slices.Contains(t.pod.claims, name) })
}

func (t *trial) seat(p *Pod, claims []string) seat {
	s := seat{mounts: slices.Clone(t.volumes.shared)}
	if p != nil && !p.terminating {
		s.pod = p
	}
	for _, name := range claims {
		s.mounts = append(s.mounts, t.volumes.mount(name, claimWaiting)) // the controller makes a claim that is missing
	}
	return s
}

// anySeat makes the volume filter pass a node that suits any replica.
func (t *trial) anySeat() {
	choices := [][]mount{t.volumes.shared}
	if len(t.seats) > 0 {
		choices = nil
	}
	for _, s := range t.seats {
		choices = append(choices, s.mounts)
	}
	t.volumes.choose(choices...)
}

func (p *placer) placeSeat(s seat) bool {
	p.volumes.choose(s.mounts)
	return p.place()
}

// placeSeats returns the seats that found no node. One that failed is tried again after the others,
// which may have evened out a spread.
func (p *placer) placeSeats(seats []seat) []seat {
	for waiting := slices.Clone(seats); ; {
		before := len(waiting)
		if waiting = slices.DeleteFunc(waiting, p.placeSeat); len(waiting) == before {
			return waiting
		}
	}
}
