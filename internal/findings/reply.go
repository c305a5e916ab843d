package findings

import (
	"berth/internal/i18n"
	"berth/internal/inventory"
	"berth/internal/preview"
	"berth/internal/problem"
)

// A Severity says how urgent a finding is.
type Severity string

// The severities, the worst first. Error is for what is broken now, or certain to be at the next restart.
const (
	Error   Severity = "error"
	Warning Severity = "warning"
	Info    Severity = "info"
)

// A List is one page of findings. Its counts are of all that pass the filters.
type List struct {
	// The total before paging.
	Count int `json:"count" validate:"required"`
	// The worst first; then by code, cluster, namespace and name.
	Rows       []Finding `json:"rows" validate:"required"`
	Severities Counts    `json:"severities" validate:"required"`
	// The codes that have findings, the worst first.
	Codes []CodeCounts `json:"codes" validate:"required"`
	// Workloads that were examined.
	Workloads int `json:"workloads" validate:"required"`
	// Findings that an annotation silences.
	Ignored int `json:"ignored" validate:"required"`
	// Kinds that were not listed in full.
	Gaps []Gap `json:"gaps" validate:"required"`
	// What else could not be seen, so that findings may be missing.
	Warnings []ClusterWarning `json:"warnings" validate:"required"`
} // @name FindingList

// A Finding is one risk to one workload.
type Finding struct {
	// Only in the findings of all clusters.
	Cluster string `json:"cluster,omitzero"`
	// "core" for the core group.
	Group     string `json:"group" validate:"required"`
	Version   string `json:"version" validate:"required"`
	Kind      string `json:"kind" validate:"required"`
	Namespace string `json:"ns" validate:"required"`
	Name      string `json:"name" validate:"required"`
	// Only if the object has several pod templates.
	Template string       `json:"template,omitzero"`
	Code     problem.Code `json:"code" validate:"required" swaggertype:"string" example:"SingleZone"`
	Severity Severity     `json:"severity" validate:"required" swaggertype:"string" enums:"error,warning,info"`
	// What is wrong. Where no edit helps, it says what would.
	Msg i18n.Text `json:"msg" validate:"required"`
	// The best first. Each was simulated: it removes the finding, and brings no error.
	Fixes []preview.Fix `json:"fixes" validate:"required"`
	// Only in a check: the file and line of the manifest that brings it, and the chart's template if Helm's comment names one.
	File   string `json:"file,omitzero"`
	Line   int    `json:"line,omitzero"`
	Source string `json:"source,omitzero"`
	// Only in a check with all: the cluster has it already.
	Existing bool `json:"existing,omitzero"`
} // @name Finding

// Counts has the number of findings of each severity.
type Counts struct {
	Error   int `json:"error" validate:"required"`
	Warning int `json:"warning" validate:"required"`
	Info    int `json:"info" validate:"required"`
} // @name FindingCounts

// CodeCounts counts the findings of one code.
type CodeCounts struct {
	Code problem.Code `json:"code" validate:"required" swaggertype:"string" example:"SingleZone"`
	// What the code means, in a few words.
	Title i18n.Text `json:"title" validate:"required"`
	// Why it matters, in one sentence.
	Why i18n.Text `json:"why" validate:"required"`
	// The worst among them.
	Severity Severity `json:"severity" validate:"required" swaggertype:"string" enums:"error,warning,info"`
	Count    int      `json:"count" validate:"required"`
	Counts
	// Whether findings of this code can have fixes.
	Fixable bool `json:"fixable" validate:"required"`
} // @name FindingCodeCounts

// A Gap is a kind whose objects may have findings that are not shown.
type Gap struct {
	// Only in the findings of all clusters.
	Cluster string `json:"cluster,omitzero"`
	inventory.Gap
} // @name FindingGap

// A ClusterWarning says what could not be seen in one cluster.
type ClusterWarning struct {
	// Only in the findings of all clusters.
	Cluster string `json:"cluster,omitzero"`
	problem.Warning
} // @name FindingWarning
