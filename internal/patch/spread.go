package patch

import (
	"math"

	"berth/internal/i18n"
	"berth/internal/kinds"
)

// A TopologySpread keeps the counts of matching pods close across the values of a node label.
type TopologySpread struct {
	Listed
	TopologyKey        string         `json:"topologyKey,omitzero" example:"topology.kubernetes.io/zone"`
	MaxSkew            *int64         `json:"maxSkew,omitzero" extensions:"x-nullable" example:"1"`
	WhenUnsatisfiable  string         `json:"whenUnsatisfiable,omitzero" enums:"DoNotSchedule,ScheduleAnyway"`
	LabelSelector      *LabelSelector `json:"labelSelector,omitzero"`
	MinDomains         *int64         `json:"minDomains,omitzero" extensions:"x-nullable"`
	NodeAffinityPolicy string         `json:"nodeAffinityPolicy,omitzero" enums:"Honor,Ignore"`
	NodeTaintsPolicy   string         `json:"nodeTaintsPolicy,omitzero" enums:"Honor,Ignore"`
	MatchLabelKeys     []string       `json:"matchLabelKeys,omitzero"`
	// Fills labelSelector from the workload's own selector.
	Self bool `json:"self,omitzero"`
} // @name TopologySpread

var topologySpread = &Section{
	Name:      "topology_spread",
	Shape:     shapeOf[TopologySpread](),
	fields:    []kinds.Field{kinds.TopologySpread},
	selectors: []string{"topologyKey", "whenUnsatisfiable"},
	unique:    []string{"topologyKey", "whenUnsatisfiable"},
	labelled:  []string{"topologyKey", "whenUnsatisfiable", "maxSkew"},
	open:      openList,
	tidy:      fillOwnSelector,
	check: func(c *checker) {
		c.labelKey("topologyKey", c.word("topologyKey"))
		c.required("maxSkew", "whenUnsatisfiable")
		c.between("maxSkew", 1, math.MaxInt32)
		c.between("minDomains", 1, math.MaxInt32)
		if c.row["minDomains"] != nil && c.word("whenUnsatisfiable") != "DoNotSchedule" {
			c.fault("minDomains", i18n.T("applies only with DoNotSchedule"))
		}
		c.podSelector()
		c.gated("matchLabelKeys", "MatchLabelKeysInPodTopologySpread")
		c.gated("nodeAffinityPolicy", "NodeInclusionPolicyInPodTopologySpread")
		c.gated("nodeTaintsPolicy", "NodeInclusionPolicyInPodTopologySpread")
	},
}
