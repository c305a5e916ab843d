package e2e

import (
	"fmt"
	"testing"
)

// letEdit lets a User or a Group read and patch the Deployments of a namespace.
func (w *world) letEdit(t *testing.T, namespace, kind, name string) {
	t.Helper()
	w.bindRules(t, namespace, kind, name, "{apiGroups: [apps], resources: [deployments], verbs: [get, list, watch, patch]}")
}

// bindRules gives a User or a Group rules in a namespace, or with none, everywhere.
func (w *world) bindRules(t *testing.T, namespace, kind, name, rules string) {
	t.Helper()
	role := "Role"
	if namespace == "" {
		role = "ClusterRole"
	}
	must(t, w.cluster.Apply(t.Context(), fmt.Sprintf(`
{apiVersion: rbac.authorization.k8s.io/v1, kind: %[1]s, metadata: {name: %[2]s, namespace: %[3]q}, rules: [%[4]s]}
---
{apiVersion: rbac.authorization.k8s.io/v1, kind: %[1]sBinding, metadata: {name: %[2]s, namespace: %[3]q}, roleRef: {kind: %[1]s, name: %[2]s}, subjects: [{kind: %[5]s, name: %[6]q}]}`,
		role, unique("role"), namespace, rules, kind, name)))
}
