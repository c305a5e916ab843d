package e2e

import (
	"fmt"
	"strings"
	"testing"

	"berth/test/harness"
	"berth/test/sandbox"
)

func TestKindsWithLayoutsOfTheirOwnArePreviewed(t *testing.T) {
	f := newFleet(t)
	f.node("a", "")
	f.node("b", "taints: [{key: db, effect: NoSchedule}]")
	selector := "nodeSelector: {fleet: " + f.ns + "}"
	for _, c := range []struct{ kind, spec, placeable string }{
		{"batch/v1 CronJob", "schedule: '@daily', suspend: true, jobTemplate: {spec: {template: " + podTemplate("a", selector+", restartPolicy: Never") + "}}", "1, 1"},
		{"argoproj.io/v1alpha1 Rollout", "replicas: 3, strategy: {canary: {}}, template: " + podTemplate("a", selector), "3, 3"},
		{"apps.kruise.io/v1beta1 CloneSet", "replicas: 3, template: " + podTemplate("a", selector), "3, 3"},
		{"monitoring.coreos.com/v1 Prometheus", "replicas: 3, resources: {requests: {cpu: 5}}, " + selector, "1, 2"},
		{"postgresql.cnpg.io/v1 Cluster", "instances: 3, affinity: {podAntiAffinityType: required, " + selector + "}", "1, 2"},
	} {
		apiVersion, kind, _ := strings.Cut(c.kind, " ")
		if group, version, _ := strings.Cut(apiVersion, "/"); group != "batch" {
			must(t, f.cluster.InstallCRD(t.Context(), sandbox.CRD{Group: group, Version: version, Kind: kind}))
		}
		app := f.create(t, fmt.Sprintf("{apiVersion: %s, kind: %s, metadata: {namespace: %s}, spec: {%s}}", apiVersion, kind, f.ns, c.spec))
		const edit = "{verb: add, section: tolerations, rule: {key: db, operator: Exists}}"
		becomes(t, func() []string { return f.short(app.preview("", edit).Gained) }, []string{"b"})
		outlook := app.preview("", edit)
		harness.Same(t, []any{kind, outlook.Before.Placeable, outlook.After.Placeable}, "["+kind+", "+c.placeable+"]")
	}
}
