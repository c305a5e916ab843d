// Package check says what applying some manifests together would do: the findings that the cluster would have, and has not now.
package check

import (
	"berth/internal/findings"
	"berth/internal/i18n"
	"berth/internal/manifest"
)

// A Query holds the parameters of a check.
type Query struct {
	// The namespace of manifests that name none. The default is the context's.
	Namespace string `json:"ns,omitzero"`
	// Also the findings that the manifests' workloads have already.
	All bool `json:"all,omitzero"`
	// A code in any letter case, or several with commas.
	Code string `json:"code,omitzero"`
	// error, warning or info, or several with commas.
	Severity string `json:"severity,omitzero"`
	// Search for no fixes, which is faster.
	Quick  bool            `json:"quick,omitzero"`
	Format findings.Format `json:"format,omitzero" swaggertype:"string" enums:"json,csv,sarif"`
}

// A Request names its files, so that findings can. A body may also be the YAML or JSON of manifests itself.
type Request struct {
	Files []manifest.File `json:"files" validate:"required"`
} // @name CheckRequest

// A Result has every finding, and fixes for the first 50. Its workloads are those of the manifests.
type Result struct {
	Summary i18n.Text `json:"summary" validate:"required"`
	findings.List
	// Objects in the manifests, of any kind.
	Objects int `json:"objects" validate:"required"`
	// Workloads that would be made, and those whose pods would be made or placed otherwise.
	Created int `json:"created" validate:"required"`
	Changed int `json:"changed" validate:"required"`
} // @name Check

func (r *Result) summarize(brought findings.Counts) {
	does := i18n.T("would create %d and change %d of their %d workloads", r.Created, r.Changed, r.Workloads)
	if r.Workloads == 1 {
		does = i18n.T("would create %d and change %d of their 1 workload", r.Created, r.Changed)
	}
	if r.Workloads == 0 {
		does = i18n.T("hold no workload")
	}
	switch {
	case brought.Error > 0:
		r.Summary = i18n.T("Some pods would not start, or a rollout would not finish. The manifests %s.", does)
	case brought.Warning > 0:
		r.Summary = i18n.T("No error, but some new risks. The manifests %s.", does)
	default:
		r.Summary = i18n.T("No new error or warning. The manifests %s.", does)
	}
}
