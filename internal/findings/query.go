// Package findings says what is at risk among a cluster's workloads today, and which edits would help. Each rule
// has a file. The rules ask a Source, and know of no connection to a cluster.
package findings

import (
	"cmp"
	"strings"

	"berth/internal/inventory"
	"berth/internal/problem"
)

// A Query asks for one page of findings.
type Query struct {
	inventory.Filter
	// A code in any letter case, or several with commas.
	Code string `json:"code,omitzero"`
	// error, warning or info, or several with commas.
	Severity string `json:"severity,omitzero"`
	// Only these workloads, each as NAMESPACE/NAME.
	Workloads []string `json:"workload,omitzero" collectionFormat:"multi"`
	// Search for no fixes, which is faster.
	Quick bool `json:"quick,omitzero"`
	// csv and sarif give every row, unless a page is asked for.
	Format Format `json:"format,omitzero" swaggertype:"string" enums:"json,csv,sarif"`
	inventory.Paging
}

// A ClusterQuery asks about one cluster.
type ClusterQuery struct {
	Query
	inventory.Freshness
}

// maxNamedWorkloads is far more than a page of the workload table has.
const maxNamedWorkloads = 1000

// A Format is that of a reply, in any letter case. The empty one is JSON.
type Format string

// The formats that are not a Reply.
const (
	CSV   Format = "csv"
	SARIF Format = "sarif"
)

// Is ignores the letter case.
func (f Format) Is(other Format) bool { return strings.EqualFold(string(f), string(other)) }

// IsFile reports whether the findings are asked for as a file.
func (f Format) IsFile() bool { return f.Is(CSV) || f.Is(SARIF) }

// Check refuses an unknown format.
func (f Format) Check() error {
	if f != "" && !f.IsFile() && !f.Is("json") {
		return problem.InField(problem.BadRequest, "format", "%q is not one of %s", string(f), "json, csv, sarif")
	}
	return nil
}

func (q *Query) check() (r *request, err error) {
	r = &request{Query: *q}
	if r.selection, err = Select(q.Code, q.Severity); err != nil {
		return nil, err
	}
	if len(q.Workloads) > maxNamedWorkloads {
		return nil, problem.InField(problem.BadRequest, "workload", "may be given %d times at most", maxNamedWorkloads)
	}
	for _, typed := range q.Workloads {
		namespace, name, _ := strings.Cut(strings.TrimSpace(typed), "/")
		if namespace == "" || name == "" || strings.Contains(name, "/") {
			return nil, problem.InField(problem.BadRequest, "workload", "must be NAMESPACE/NAME, not %q", typed)
		}
		if r.named == nil {
			r.named = map[[2]string]bool{}
		}
		r.named[[2]string{strings.ToLower(namespace), name}] = true
	}
	return r, cmp.Or(q.Format.Check(), q.Filter.Check(), q.Paging.Check())
}
