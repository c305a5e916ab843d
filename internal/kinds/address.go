package kinds

import "cmp"

// How URLs and replies spell the two names that are empty in Kubernetes.
const (
	CoreGroup = "core"
	// NoNamespace is the namespace of a cluster-scoped object.
	NoNamespace = "-"
)

// GroupName is an API group as URLs and replies spell it.
func GroupName(group string) string { return cmp.Or(group, CoreGroup) }
