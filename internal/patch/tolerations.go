package patch

import (
	"berth/internal/i18n"
	"berth/internal/kinds"
	"berth/internal/problem"
)

// A Toleration lets pods onto nodes that have a matching taint.
type Toleration struct {
	Listed
	// Absent, with Exists, to match every key.
	Key string `json:"key,omitzero" example:"gpu"`
	// Absent means Equal. Exists clears value.
	Operator string `json:"operator,omitzero" enums:"Equal,Exists"`
	Value    string `json:"value,omitzero" example:"true"`
	// Absent to match every effect.
	Effect string `json:"effect,omitzero" enums:"NoSchedule,PreferNoSchedule,NoExecute"`
	// How long pods stay once a NoExecute taint appears. Absent is for ever; 0 is not at all.
	TolerationSeconds *int64 `json:"tolerationSeconds,omitzero" extensions:"x-nullable"`
} // @name Toleration

var tolerations = tolerationSection("tolerations", kinds.Tolerations, false)

func tolerationSection(name string, field kinds.Field, wholeObject bool) *Section {
	return &Section{
		Name:        name,
		Shape:       shapeOf[Toleration](),
		fields:      []kinds.Field{field},
		wholeObject: wholeObject,
		selectors:   []string{"key", "effect", "value"},
		keyless:     true,
		implied:     Row{"operator": "Equal"},
		labelled:    []string{"key", "operator", "value", "effect", "tolerationSeconds"},
		open:        openList,
		tidy: func(_ *rowList, row Row) {
			if row["operator"] == "Exists" {
				delete(row, "value")
			}
		},
		check: checkToleration,
	}
}

func checkToleration(c *checker) {
	switch {
	case c.row["key"] != nil:
		c.labelKey("key", c.word("key"))
	case c.word("operator") != "Exists":
		c.fault("key", i18n.T("is required, unless operator is Exists"))
		c.fault("operator", i18n.T("must be Exists when there is no key"))
	case c.row["effect"] == nil:
		c.plan.warn(problem.Warn(problem.ToleratesEverything,
			"A toleration with no key and no effect tolerates every taint, also those of control-plane, cordoned and failed nodes."))
	default:
		c.plan.warn(problem.Warn(problem.ToleratesEverything, "A toleration with no key tolerates every %s taint, whatever it was set for.", c.word("effect")))
	}
	c.labelValue("value", c.word("value"))
	if c.row["tolerationSeconds"] != nil && c.word("effect") != "NoExecute" {
		c.fault("tolerationSeconds", i18n.T("applies only to the effect NoExecute"))
		c.fault("effect", i18n.T("must be NoExecute when tolerationSeconds is set"))
	}
}
