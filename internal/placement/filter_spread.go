package placement

import (
	"slices"
	"strconv"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"

	"berth/internal/i18n"
	"berth/internal/patch"
)

// spreadFilter wants each DoNotSchedule constraint to hold with the pod added.
type spreadFilter struct {
	*fitter
	spreads []*spread
}

// A spread is one constraint and the pods that it counts.
type spread struct {
	*corev1.TopologySpreadConstraint
	*census
	selector labels.Selector
	// counted is the nodes whose pods count, and whose domains take part in the minimum.
	counted hostSet
	self    int
	// domainsWith counts the domains that hold so many pods, to keep lowest up to date.
	domainsWith map[int]int
	lowest      int
	// floored is true with fewer domains than minDomains: the minimum is then zero.
	floored bool
	// alone is true for a pod pinned to one node, whose domain is the only one.
	alone bool
}

func newSpreadFilter(f *fitter, pinned bool) *spreadFilter {
	spreads := f.spreads(corev1.DoNotSchedule)
	for _, s := range spreads {
		s.alone = pinned && s.honoursAffinity()
	}
	return &spreadFilter{f, spreads}
}

func (f *fitter) spreads(when corev1.UnsatisfiableConstraintAction) []*spread {
	var all []*spread
	for i := range f.pod.spec.TopologySpreadConstraints {
		if c := &f.pod.spec.TopologySpreadConstraints[i]; c.WhenUnsatisfiable == when {
			selector := parseSelector(withOwnValues(c.LabelSelector, c.MatchLabelKeys, nil, f.pod.labels))
			all = append(all, &spread{TopologySpreadConstraint: c, census: f.census(c.TopologyKey), selector: selector})
		}
	}
	for _, s := range all {
		s.counted = f.hostsWhere(func(h *host) bool {
			return !slices.ContainsFunc(all, func(other *spread) bool { return !other.covers(h) }) && f.includes(s, h)
		})
		f.countSpread(s)
	}
	return all
}

func (s *spread) honoursAffinity() bool {
	return s.NodeAffinityPolicy == nil || *s.NodeAffinityPolicy == corev1.NodeInclusionPolicyHonor
}

func (f *fitter) includes(s *spread, h *host) bool {
	honoursTaints := s.NodeTaintsPolicy != nil && *s.NodeTaintsPolicy == corev1.NodeInclusionPolicyHonor
	return (!s.honoursAffinity() || f.affinity.passes(h)) && (!honoursTaints || f.taints.passes(h))
}

func (f *fitter) countSpread(s *spread) {
	if s.selector.Matches(f.pod.labels) {
		s.self = 1
	}
	for c := range f.namespace(f.pod.Namespace).matching(s.selector) {
		for p, h := range f.bound(c.pods) {
			if s.counts(p, h) {
				s.add(h, 1)
			}
		}
	}
	s.domainsWith = map[int]int{}
	domains := 0
	for domain, members := range s.members {
		if pods := int(s.pods[domain]); slices.ContainsFunc(members, s.counted.has) {
			if domains++; domains == 1 || pods < s.lowest {
				s.lowest = pods
			}
			s.domainsWith[pods]++
		}
	}
	s.floored = s.MinDomains != nil && domains < int(*s.MinDomains)
}

// counts judges a pod that the selector matches. To the scheduler, an empty selector matches the
// incoming pod and those nominated for a node, and none that runs.
func (s *spread) counts(p *Pod, h *host) bool {
	return !p.terminating && s.counted.has(h) && (p.isNominee() || !s.selector.Empty())
}

// ceiling is the most pods that a domain may hold and still take this one.
func (s *spread) ceiling() int {
	if s.floored {
		return int(s.MaxSkew) - s.self
	}
	return int(s.MaxSkew) - s.self + s.lowest
}

func (s *spread) passes(h *host) bool { return s.covers(h) && (s.alone || s.around(h) <= s.ceiling()) }

func (f *spreadFilter) follow(p *Pod, h *host, delta int) {
	for _, s := range f.spreads {
		if p.Namespace != f.pod.Namespace || !s.counts(p, h) || !s.selector.Matches(p.labels) {
			continue
		}
		was := s.around(h)
		s.add(h, delta)
		s.domainsWith[was]--
		s.domainsWith[was+delta]++
		if was == s.lowest && (delta < 0 || s.domainsWith[was] == 0) {
			s.lowest += delta
		}
	}
}

func (f *spreadFilter) broken(h *host) int {
	return slices.IndexFunc(f.spreads, func(s *spread) bool { return !s.passes(h) })
}

func (f *spreadFilter) passes(h *host) bool { return f.broken(h) < 0 }

func (f *spreadFilter) cause(h *host) string {
	at := f.broken(h)
	return strconv.Itoa(at) + strconv.FormatBool(f.spreads[at].covers(h))
}

func (f *spreadFilter) explain(h *host) Rejection {
	s := f.spreads[f.broken(h)]
	r := Rejection{Rule: "PodTopologySpread", Detail: i18n.T("one more pod here would skew the spread over %s by more than %d", s.key, s.MaxSkew)}
	if !s.covers(h) {
		r.Detail = f.lacksKey(s.key)
	} else if s.floored {
		r.Detail = i18n.T("there are fewer than %d domains of %s, so none may hold more pods than %d", *s.MinDomains, s.key, s.MaxSkew)
	}
	for _, written := range f.template.TopologySpreadConstraints {
		if written.TopologyKey == s.key && written.WhenUnsatisfiable == corev1.DoNotSchedule {
			written.WhenUnsatisfiable, written.MinDomains = corev1.ScheduleAnyway, nil
			r.Fix = []patch.Edit{
				edit("delete", "topology_spread", row{"topologyKey": s.key, "whenUnsatisfiable": string(corev1.DoNotSchedule)}),
				edit("add", "topology_spread", rowOf(&written)),
			}
		}
	}
	return r
}

func (f *spreadFilter) demands() []corev1.NodeSelector {
	var all []corev1.NodeSelector
	for _, s := range f.spreads {
		all = append(all, allOf(hasKey(s.key), noneOf(s.key, s.above(s.ceiling())...)))
	}
	return all
}
