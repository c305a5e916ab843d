package kinds

import (
	"cmp"
	"strings"

	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

// How URLs and replies spell the two names that are empty in Kubernetes.
const (
	CoreGroup = "core"
	// NoNamespace is the namespace of a cluster-scoped object.
	NoNamespace = "-"
)

// GroupName is an API group as URLs and replies spell it.
func GroupName(group string) string { return cmp.Or(group, CoreGroup) }

// APIGroup is the reverse of GroupName.
func APIGroup(name string) string {
	if name == CoreGroup {
		return ""
	}
	return name
}

// Plural is the usual name of a kind's resource, for where the cluster is not asked.
func Plural(kind string) string {
	resource, _ := meta.UnsafeGuessKindToResource(schema.GroupVersionKind{Kind: kind})
	if stem, found := strings.CutSuffix(resource.Resource, "chs"); found {
		return stem + "ches" // Elasticsearch
	}
	return resource.Resource
}
