package placement

import (
	"slices"
	"strings"

	"berth/internal/i18n"
)

// symmetryFilter keeps the pod out of the domains of pods whose own anti-affinity matches it.
type symmetryFilter struct {
	*fitter
	occupied
	// matched is the terms that keep it out, whose pods an explanation names.
	matched []repeller
}

func newSymmetryFilter(f *fitter) *symmetryFilter {
	s := &symmetryFilter{fitter: f}
	for _, r := range f.repellers.suspects(f.pod) {
		if term := r.term(); f.matches(term, r.Namespace, f.pod.traits) {
			f.countCohort(s.under(term.TopologyKey), r.cohort)
			s.matched = append(s.matched, r)
		}
	}
	slices.SortFunc(s.counts, func(a, b *census) int { return strings.Compare(a.key, b.key) })
	return s
}

func (s *symmetryFilter) under(key string) *census {
	at := slices.IndexFunc(s.counts, func(c *census) bool { return c.key == key })
	if at < 0 {
		at, s.counts = len(s.counts), append(s.counts, s.census(key))
	}
	return s.counts[at]
}

func (s *symmetryFilter) follow(p *Pod, h *host, delta int) {
	if p.isNominee() && s.skipped() {
		return
	}
	for _, term := range p.repels {
		if s.matches(term, p.Namespace, s.pod.traits) {
			s.under(term.TopologyKey).add(h, delta)
		}
	}
}

// skipped is true where the scheduler leaves InterPodAffinity out, and so never hears a nominee's
// objection: the pod has no required term, and no running pod repels it.
func (s *symmetryFilter) skipped() bool {
	return len(s.pod.repels)+len(requiredAttractions(&s.pod.spec)) == 0 && !slices.ContainsFunc(s.counts, func(c *census) bool { return c.total > 0 })
}

func (s *symmetryFilter) explain(h *host) Rejection {
	key := s.counts[slices.IndexFunc(s.counts, func(c *census) bool { return c.around(h) > 0 })].key
	detail := i18n.T("the anti-affinity of a pod in the same %s keeps this one away", key)
	if names := s.repellerNames(key); names != "" {
		detail = i18n.T("the anti-affinity of a pod in the same %s keeps this one away (%s)", key, names)
	}
	return Rejection{Rule: interPodRule, Detail: detail}
}

func (s *symmetryFilter) repellerNames(key string) string {
	const most = 3
	var names []string
	for _, r := range s.matched {
		if r.term().TopologyKey == key && s.mayName(r.Namespace) {
			// The right to list pods says nothing of their owners.
			names = append(names, "Pod "+r.Namespace+"/"+r.pods[0].Name)
		}
	}
	slices.Sort(names)
	return strings.Join(capped(slices.Compact(names), most), ", ")
}
