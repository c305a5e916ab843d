package placement

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/component-helpers/scheduling/corev1/nodeaffinity"
)

// A preference is one kind of soft rule, with the weight that the scheduler's default profile gives it.
type preference struct {
	weight float64
	// score is nil where the pod has no such rule. Higher is better.
	score func(*host) int
}

// favourites gives the nodes that the pod's own soft rules score highest, or none if all score alike.
func (t *trial) favourites(nodes []*host) []*host {
	if len(nodes) < 2 {
		return nil
	}
	totals, scores := make([]float64, len(nodes)), make([]int, len(nodes))
	for _, p := range []preference{{3, t.softTaints}, {2, t.softNodeAffinity()}, {2, t.softSpread()}, {2, t.softPodAffinity()}} {
		if p.score == nil {
			continue
		}
		for i, h := range nodes {
			scores[i] = p.score(h)
		}
		low, high := slices.Min(scores), slices.Max(scores)
		for i, score := range scores {
			totals[i] += p.weight * float64(score-low) / float64(max(high-low, 1))
		}
	}
	top := slices.Max(totals)
	if top == slices.Min(totals) {
		return nil
	}
	var best []*host
	for i, total := range totals {
		if total == top {
			best = append(best, nodes[i])
		}
	}
	return best
}

func (t *trial) softTaints(h *host) int {
	score := 0
	for i, taint := range h.api.Spec.Taints {
		if taint.Effect == corev1.TaintEffectPreferNoSchedule && !tolerates(t.pod.spec.Tolerations, &h.api.Spec.Taints[i]) {
			score--
		}
	}
	return score
}

func (t *trial) softNodeAffinity() func(*host) int {
	written := softNodeTerms(&t.pod.spec)
	terms, err := nodeaffinity.NewPreferredSchedulingTerms(written)
	if len(written) == 0 || err != nil {
		return nil
	}
	return func(h *host) int { return int(terms.Score(h.api)) }
}

func (t *trial) softSpread() func(*host) int {
	spreads := t.spreads(corev1.ScheduleAnyway)
	if len(spreads) == 0 {
		return nil
	}
	for _, s := range spreads {
		t.discountOwn(s)
	}
	return func(h *host) int {
		score := 0
		for _, s := range spreads {
			if score -= s.around(h); !s.covers(h) {
				score -= s.total + 1
			}
		}
		return score
	}
}

// discountOwn takes the workload's own pods, which the change replaces, out of a fresh count.
func (t *trial) discountOwn(s *spread) {
	for p, h := range t.bound(t.own) {
		if s.counts(p, h) && s.selector.Matches(p.labels) {
			s.add(h, -1)
		}
	}
}

func (t *trial) softPodAffinity() func(*host) int {
	weighted := softPodTerms(&t.pod.spec)
	if len(weighted) == 0 {
		return nil
	}
	counts := make([]*census, len(weighted))
	for i := range weighted {
		term := newPodTerm(&weighted[i].PodAffinityTerm)
		counts[i] = t.census(term.TopologyKey)
		for c := range t.selected(term, t.pod.Namespace) {
			t.countCohort(counts[i], c)
		}
		for p, h := range t.bound(t.own) {
			if t.matches(term, t.pod.Namespace, p.traits) {
				counts[i].add(h, -1)
			}
		}
	}
	return func(h *host) int {
		score := 0
		for i, c := range counts {
			score += int(weighted[i].Weight) * c.around(h)
		}
		return score
	}
}
