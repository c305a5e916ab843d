package placement

import (
	"iter"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
)

// A podTerm is a pod affinity term, parsed.
type podTerm struct {
	*corev1.PodAffinityTerm
	selector, namespaces labels.Selector
}

func newPodTerm(term *corev1.PodAffinityTerm) podTerm {
	return podTerm{term, parseSelector(term.LabelSelector), parseSelector(term.NamespaceSelector)}
}

func newPodTerms(terms []corev1.PodAffinityTerm) []podTerm {
	var parsed []podTerm
	for i := range terms {
		parsed = append(parsed, newPodTerm(&terms[i]))
	}
	return parsed
}

// parseSelector matches nothing for a selector that is missing, or that no Pod could carry.
func parseSelector(selector *metav1.LabelSelector) labels.Selector {
	parsed, err := metav1.LabelSelectorAsSelector(selector)
	if err != nil {
		return labels.Nothing()
	}
	return parsed
}

func (t podTerm) reachesFar() bool { return len(t.Namespaces) > 0 || t.NamespaceSelector != nil }

func (t podTerm) selects() string { return metav1.FormatLabelSelector(t.LabelSelector) }

// reaches reports whether a term that a pod in home carries applies in a namespace.
func (s *scene) reaches(t podTerm, home, namespace string) bool {
	if !t.reachesFar() {
		return namespace == home
	}
	if slices.Contains(t.Namespaces, namespace) {
		return true
	}
	return t.NamespaceSelector != nil && (t.namespaces.Empty() || t.namespaces.Matches(s.namespaceLabels(namespace)))
}

func (s *scene) matches(t podTerm, home string, other *traits) bool {
	return s.reaches(t, home, other.Namespace) && t.selector.Matches(other.labels)
}

// selected yields the cohorts that a term carried by a pod in home matches.
func (s *scene) selected(t podTerm, home string) iter.Seq[*cohort] {
	if !t.reachesFar() {
		return s.namespace(home).matching(t.selector)
	}
	return func(yield func(*cohort) bool) {
		for name, ns := range s.namespaces {
			if !s.reaches(t, home, name) {
				continue
			}
			for c := range ns.matching(t.selector) {
				if !yield(c) {
					return
				}
			}
		}
	}
}

// bound yields each of the pods that is on a node, with that node.
func (m *Model) bound(pods []*Pod) iter.Seq2[*Pod, *host] {
	return func(yield func(*Pod, *host) bool) {
		for _, p := range pods {
			if h := m.hostOf(p); h != nil && !yield(p, h) {
				return
			}
		}
	}
}

func (m *Model) countCohort(into *census, c *cohort) {
	for _, h := range m.bound(c.pods) {
		into.add(h, 1)
	}
}

func requiredAttractions(spec *corev1.PodSpec) []corev1.PodAffinityTerm {
	if spec.Affinity == nil || spec.Affinity.PodAffinity == nil {
		return nil
	}
	return spec.Affinity.PodAffinity.RequiredDuringSchedulingIgnoredDuringExecution
}

func requiredRepulsions(spec *corev1.PodSpec) []corev1.PodAffinityTerm {
	if spec.Affinity == nil || spec.Affinity.PodAntiAffinity == nil {
		return nil
	}
	return spec.Affinity.PodAntiAffinity.RequiredDuringSchedulingIgnoredDuringExecution
}

// softPodTerms lists the preferred terms, those of anti-affinity with negative weights.
func softPodTerms(spec *corev1.PodSpec) []corev1.WeightedPodAffinityTerm {
	var terms []corev1.WeightedPodAffinityTerm
	if spec.Affinity != nil && spec.Affinity.PodAffinity != nil {
		terms = slices.Clone(spec.Affinity.PodAffinity.PreferredDuringSchedulingIgnoredDuringExecution)
	}
	if spec.Affinity != nil && spec.Affinity.PodAntiAffinity != nil {
		for _, term := range spec.Affinity.PodAntiAffinity.PreferredDuringSchedulingIgnoredDuringExecution {
			term.Weight = -term.Weight
			terms = append(terms, term)
		}
	}
	return terms
}
