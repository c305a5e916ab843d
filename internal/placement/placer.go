package placement

import (
	"cmp"
	"slices"
)

// A placer puts copies of a fitter's pod on nodes, one at a time, and can take it all back.
// It deals them round the nodes, the roomiest first, as the scheduler's default scoring tends to.
type placer struct {
	*fitter
	// ring is the nodes to try, from next on. A full node leaves it until a pod leaves that node.
	// It holds indexes into eligible: shifting pointers is slow while the garbage collector runs.
	ring    []int32
	next    int
	parked  map[*host]int32
	journal []movement
}

type movement struct {
	pod   *Pod
	host  *host
	delta int
}

func (f *fitter) newPlacer() *placer {
	type ranked struct {
		index, slot int32
		copies      int64
	}
	order := make([]ranked, len(f.eligible))
	for i, h := range f.eligible {
		order[i] = ranked{int32(i), int32(h.slot), f.resources.copies(h)}
	}
	slices.SortFunc(order, func(a, b ranked) int { return cmp.Or(cmp.Compare(b.copies, a.copies), cmp.Compare(a.slot, b.slot)) })
	p := &placer{fitter: f, parked: map[*host]int32{}, ring: make([]int32, len(order))}
	for i := range order {
		p.ring[i] = order[i].index
	}
	return p
}

// place reports whether one more pod found a node.
func (p *placer) place() bool {
	for range len(p.ring) {
		p.next %= len(p.ring)
		h := p.eligible[p.ring[p.next]]
		switch {
		case p.pod.Node == "" && !p.volumes.allowed.has(h):
		case p.placeOn(h):
			p.next++
			return true
		case p.full(h):
			p.parked[h] = p.ring[p.next]
			p.ring = slices.Delete(p.ring, p.next, p.next+1)
			continue
		}
		p.next++
	}
	return false
}

func (p *placer) placeOn(h *host) bool {
	fits := p.fits(h)
	if fits {
		p.record(p.pod, h, 1)
	}
	return fits
}

// remove takes away a pod that the model has.
func (p *placer) remove(pod *Pod) {
	h := p.hostOf(pod)
	if h == nil {
		return
	}
	p.record(pod, h, -1)
	if index, parked := p.parked[h]; parked {
		delete(p.parked, h)
		p.next = min(p.next, len(p.ring))
		p.ring = slices.Insert(p.ring, p.next, index)
	}
}

func (p *placer) record(pod *Pod, h *host, delta int) {
	p.move(pod, h, delta)
	p.journal = append(p.journal, movement{pod, h, delta})
}

// rewind leaves the fitter as the placer found it. The placer is of no use afterwards.
func (p *placer) rewind() {
	for _, m := range slices.Backward(p.journal) {
		p.move(m.pod, m.host, -m.delta)
	}
}
