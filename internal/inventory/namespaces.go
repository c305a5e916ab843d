package inventory

import (
	"context"
	"maps"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"

	"berth/internal/k8s"
	"berth/internal/problem"
	"berth/internal/source"
)

// choicesSweptWithin lets a caller find a new namespace by reloading the page.
const choicesSweptWithin = time.Minute

// A Namespace is one choice for the namespace filter.
type Namespace struct {
	Name string `json:"name" validate:"required"`
} // @name Namespace

// A NamespaceList holds the namespaces that a caller may know of.
type NamespaceList struct {
	Count int         `json:"count" validate:"required"`
	Rows  []Namespace `json:"rows" validate:"required"`
	// False if the caller may not list namespaces: rows are then those where they may list workloads, as far as known.
	Complete bool `json:"complete" validate:"required"`
} // @name NamespaceList

// Namespaces lists all namespaces, or for a caller who may not, those whose workloads they may list.
func (w *Workloads) Namespaces(ctx context.Context, c *k8s.Cluster, caller k8s.Caller) (*NamespaceList, error) {
	complete, err := c.Can(ctx, caller, k8s.Collection{Resource: source.Namespaces.GroupVersionResource}.Access("list"))
	if err != nil {
		return nil, err
	}
	var names []string
	if complete {
		names, complete = w.namespaceNames(ctx, c, caller)
	}
	if !complete {
		names, err = w.workloadNamespaces(ctx, c, caller)
	}
	list := &NamespaceList{Count: len(names), Complete: complete}
	for _, name := range names {
		list.Rows = append(list.Rows, Namespace{name})
	}
	return list, err
}

func (w *Workloads) workloadNamespaces(ctx context.Context, c *k8s.Cluster, caller k8s.Caller) ([]string, error) {
	v, err := w.viewOf(ctx, c, caller, viewQuery{resources: w.named(nil), sweptWithin: choicesSweptWithin})
	if problem.Is(err, problem.Forbidden) && v != nil && len(v.refused) > 0 {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	rows, _, err := v.collect(ctx, func(row *Workload) bool { return row.store.resource.Namespaced })
	scopes := slices.DeleteFunc(v.allowed, func(s scope) bool { return s.namespace == "" })
	for _, row := range rows {
		scopes = append(scopes, scope{namespace: row.Namespace})
	}
	return namespacesOf(scopes), err
}

// namespaceCandidates are the namespaces in which a caller may have rights. They are not to be shown.
func (w *Workloads) namespaceCandidates(ctx context.Context, c *k8s.Cluster, caller k8s.Caller) []string {
	names, _ := w.namespaceNames(ctx, c, caller) // where nobody may list them, the two hints below remain
	names = append(names, c.Namespace())
	if own, _, ok := k8s.ServiceAccount(caller.User); ok {
		names = append(names, own)
	}
	return slices.DeleteFunc(names, func(name string) bool { return name == "" })
}

// namespaceNames lists every namespace, from a watch if the kubeconfig may, or else as the caller.
func (w *Workloads) namespaceNames(ctx context.Context, c *k8s.Cluster, caller k8s.Caller) (names []string, known bool) {
	all := w.clusters.Source(c, caller).List(ctx, source.Namespaces, "")
	return slices.Sorted(maps.Keys(source.ByName[corev1.Namespace](all, ""))), all != nil
}
