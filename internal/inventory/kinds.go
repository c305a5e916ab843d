package inventory

import (
	"context"
	"slices"
	"strings"

	"berth/internal/k8s"
	"berth/internal/kinds"
	"berth/internal/patch"
	"berth/internal/problem"
)

// A Kind is an editable kind that a cluster serves.
type Kind struct {
	// "core" for the core group.
	Group string `json:"group" validate:"required"`
	// The preferred one of versions.
	Version  string   `json:"version" validate:"required"`
	Versions []string `json:"versions" validate:"required"`
	Kind     string   `json:"kind" validate:"required"`
	// The plural name, as RBAC rules have it.
	Resource string `json:"resource" validate:"required"`
	// As kubectl takes them, such as deploy.
	ShortNames []string `json:"shortNames" validate:"required"`
	Namespaced bool     `json:"namespaced" validate:"required"`
	// Whether its objects appear in the list of workloads.
	Workload bool     `json:"workload" validate:"required"`
	Sections []string `json:"sections" validate:"required"`
} // @name Kind

// A KindList holds the editable kinds of one cluster.
type KindList struct {
	Count int    `json:"count" validate:"required"`
	Rows  []Kind `json:"rows" validate:"required"`
	// API groups that do not answer.
	Warnings []problem.Warning `json:"warnings" validate:"required"`
} // @name KindList

// Kinds lists the catalogued kinds that the cluster serves now.
func (w *Workloads) Kinds(ctx context.Context, c *k8s.Cluster, caller k8s.Caller) (*KindList, error) {
	served, err := c.Served(ctx, caller)
	if err != nil {
		return nil, err
	}
	list := &KindList{Warnings: groupsDown(served)}
	for _, versions := range w.editable(served) {
		preferred := versions[0]
		kind := Kind{
			Group: kinds.GroupName(preferred.Group), Version: preferred.Version, Kind: preferred.Kind,
			Resource: preferred.Resource, ShortNames: served.ShortNames[preferred.GroupKind()], Namespaced: preferred.Namespaced,
			Workload: w.catalogue.IsWorkload(preferred.GroupKind()), Sections: patch.SectionNamesOfKind(w.describe(preferred)),
		}
		for _, resource := range versions {
			kind.Versions = append(kind.Versions, resource.Version)
		}
		list.Rows = append(list.Rows, kind)
	}
	list.Count = len(list.Rows)
	return list, nil
}

// editable gives, for each catalogued kind, the served versions that the catalogue knows.
func (w *Workloads) editable(served *k8s.Served) [][]k8s.Resource {
	var all [][]k8s.Resource
	for _, name := range w.catalogue.GroupKinds() {
		versions := slices.DeleteFunc(slices.Clone(served.Kinds[name]), func(r k8s.Resource) bool { return w.describe(r) == nil })
		if len(versions) > 0 {
			all = append(all, versions)
		}
	}
	return all
}

// Resources gives the preferred version of each workload kind that is served.
func (w *Workloads) Resources(served *k8s.Served) []k8s.Resource {
	var resources []k8s.Resource
	for _, versions := range w.editable(served) {
		if w.catalogue.IsWorkload(versions[0].GroupKind()) {
			resources = append(resources, versions[0])
		}
	}
	return resources
}

func (w *Workloads) describe(r k8s.Resource) *kinds.Kind {
	return w.catalogue.Find(r.GroupVersionKind())
}

func groupsDown(served *k8s.Served) []problem.Warning {
	if len(served.Down) == 0 {
		return nil
	}
	return []problem.Warning{problem.Warn(problem.GroupsDown, "these API groups do not answer, so their kinds are left out: %s", strings.Join(served.Down, ", "))}
}
