package patch

import (
	"github.com/duke-git/lancet/v2/maputil"
	"k8s.io/apimachinery/pkg/util/validation"

	"berth/internal/i18n"
	"berth/internal/kinds"
)

// A PodAffinity draws pods to, or as anti-affinity keeps them from, the domains where matching pods run.
type PodAffinity struct {
	Listed
	TopologyKey       string         `json:"topologyKey,omitzero" example:"kubernetes.io/hostname"`
	LabelSelector     *LabelSelector `json:"labelSelector,omitzero"`
	Namespaces        []string       `json:"namespaces,omitzero"`
	NamespaceSelector *LabelSelector `json:"namespaceSelector,omitzero"`
	MatchLabelKeys    []string       `json:"matchLabelKeys,omitzero"`
	MismatchLabelKeys []string       `json:"mismatchLabelKeys,omitzero"`
	// Absent means required; 1 to 100 means preferred.
	Weight *int64 `json:"weight,omitzero" extensions:"x-nullable"`
	// Fills labelSelector from the workload's own selector.
	Self bool `json:"self,omitzero"`
} // @name PodAffinity

const (
	requiredKey  = "requiredDuringSchedulingIgnoredDuringExecution"
	preferredKey = "preferredDuringSchedulingIgnoredDuringExecution"
)

var (
	podAffinity     = podAffinitySection("pod_affinity", kinds.PodAffinity)
	podAntiAffinity = podAffinitySection("pod_anti_affinity", kinds.PodAntiAffinity)
)

func podAffinitySection(name string, field kinds.Field) *Section {
	return &Section{
		Name:      name,
		Shape:     shapeOf[PodAffinity](),
		fields:    []kinds.Field{field},
		selectors: []string{"topologyKey", "labelSelector"},
		labelled:  []string{"topologyKey", "labelSelector", "weight"},
		open:      openPodAffinity,
		tidy:      fillOwnSelector,
		check:     checkPodAffinity,
	}
}

func checkPodAffinity(c *checker) {
	c.labelKey("topologyKey", c.word("topologyKey"))
	c.between("weight", 1, 100)
	c.podSelector()
	c.selector("namespaceSelector")
	for _, namespace := range wordsOf(c.row["namespaces"]) {
		if len(validation.IsDNS1123Label(namespace)) > 0 {
			c.fault("namespaces", i18n.T("%.80q is not a valid namespace name", namespace))
		}
	}
	c.gated("matchLabelKeys", "MatchLabelKeysInPodAffinity")
	c.gated("mismatchLabelKeys", "MatchLabelKeysInPodAffinity")
}

type podAffinityTable struct {
	*rowList
	affinity map[string]any
}

func openPodAffinity(s *rowList) table {
	affinity := as[map[string]any](s, s.stored())
	for _, term := range s.objects(affinity[requiredKey]) {
		s.hold(without(term, "weight")).wrapper = term
	}
	for _, weighted := range s.objects(affinity[preferredKey]) {
		term := as[map[string]any](s, weighted["podAffinityTerm"])
		s.hold(maputil.Merge(term, Row{"weight": as[int64](s, weighted["weight"])})).wrapper = weighted
	}
	return podAffinityTable{s, affinity}
}

func (t podAffinityTable) update(targets []*entry, row Row) error {
	if e := targets[0]; preferred(e.row) != preferred(row) {
		e.wrapper = nil
		t.moveToEnd(e)
	}
	return t.rowList.update(targets, row)
}

func (t podAffinityTable) store() error {
	lists := map[bool][]any{}
	for _, e := range t.entries {
		element := e.wrapper
		if e.edited {
			element = without(e.row, "weight")
			if preferred(e.row) {
				element = maputil.Merge(e.wrapper, Row{"weight": e.row["weight"], "podAffinityTerm": element})
			}
		}
		lists[preferred(e.row)] = append(lists[preferred(e.row)], element)
	}
	affinity := maputil.Merge(t.affinity)
	putList(affinity, requiredKey, lists[false])
	putList(affinity, preferredKey, lists[true])
	t.set(orNil(affinity))
	return nil
}
