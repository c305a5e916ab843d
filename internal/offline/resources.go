package offline

import (
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"berth/internal/kinds"
	"berth/internal/manifest"
	"berth/internal/source"
)

// shortNames are the API server's, by resource.
var shortNames = map[string][]string{
	"nodes": {"no"}, "pods": {"po"}, "events": {"ev"}, "namespaces": {"ns"}, "limitranges": {"limits"}, "resourcequotas": {"quota"},
	"persistentvolumeclaims": {"pvc"}, "persistentvolumes": {"pv"}, "configmaps": {"cm"}, "replicationcontrollers": {"rc"},
	"deployments": {"deploy"}, "statefulsets": {"sts"}, "daemonsets": {"ds"}, "replicasets": {"rs"}, "cronjobs": {"cj"},
	"storageclasses": {"sc"}, "priorityclasses": {"pc"}, "poddisruptionbudgets": {"pdb"}, "horizontalpodautoscalers": {"hpa"},
}

var definitionKind = schema.GroupKind{Group: "apiextensions.k8s.io", Kind: "CustomResourceDefinition"}

func isBuiltIn(group string) bool {
	return !strings.Contains(group, ".") || strings.HasSuffix(group, ".k8s.io")
}

// builtInResources are those of Kubernetes itself that Berth reads. No other is served, so no Secret is held.
func builtInResources() (all []Resource) {
	add := func(name string, namespaced bool) {
		if kind := schema.ParseGroupKind(name); isBuiltIn(kind.Group) {
			plural := kinds.Plural(kind.Kind)
			all = append(all, Resource{kind.Group, "v1", kind.Kind, plural, namespaced, shortNames[plural]})
		}
	}
	for name, kind := range source.Kinds {
		add(name, !kind.ClusterScoped)
	}
	for name := range source.WorkloadTypes {
		if _, added := source.Kinds[name]; !added {
			add(name, true)
		}
	}
	return all
}

// declare makes a resource served. The first to describe a kind stands.
func (c *Cluster) declare(r Resource) *resource {
	if c.resources[r.groupKind()] == nil {
		c.resources[r.groupKind()] = &resource{Resource: r, versions: []string{r.Version}}
	}
	return c.resources[r.groupKind()]
}

// A definition is what a CRD says of its kind's names.
type definition struct {
	Spec struct {
		Group string `json:"group"`
		Scope string `json:"scope"`
		Names struct {
			Kind       string   `json:"kind"`
			Plural     string   `json:"plural"`
			ShortNames []string `json:"shortNames"`
		} `json:"names"`
	} `json:"spec"`
}

func readDefinitions(objects []*manifest.Object) (map[schema.GroupKind]Resource, error) {
	all := map[schema.GroupKind]Resource{}
	for _, object := range objects {
		if object.GroupKind() != definitionKind {
			continue
		}
		var crd definition
		if err := object.Decode(&crd); err != nil {
			return nil, err
		}
		if names := crd.Spec.Names; names.Plural != "" {
			r := Resource{Group: crd.Spec.Group, Kind: names.Kind, Name: names.Plural, Namespaced: crd.Spec.Scope != "Cluster", ShortNames: names.ShortNames}
			all[r.groupKind()] = r
		}
	}
	return all, nil
}

// resourceOf gives the resource that holds an object, or nil for one that Berth has no use for.
func (c *Cluster) resourceOf(object *manifest.Object, definitions map[schema.GroupKind]Resource) *resource {
	kind := object.GroupKind()
	switch status := source.AutoscalerStatus; {
	case kind.String() == "ConfigMap" && !status.Holds(object.Namespace, object.Name), is(object, HeaderType), is(object, EndType):
		return nil
	case isBuiltIn(kind.Group):
		return c.resources[kind]
	}
	described, defined := definitions[kind]
	bearing, bears := kindOf(object)
	if !defined {
		// Karmada's ClusterPropagationPolicy is the catalogue's one custom kind that has no namespace.
		described = Resource{Group: kind.Group, Kind: kind.Kind, Name: kinds.Plural(kind.Kind), Namespaced: !bearing.ClusterScoped && kind.Kind != "ClusterPropagationPolicy"}
	}
	if described.Version = object.Version; bears {
		described.Version = bearing.Collection.Version
	}
	r := c.declare(described)
	if !slices.Contains(r.versions, object.Version) {
		r.versions = append(r.versions, object.Version)
	}
	return r
}
