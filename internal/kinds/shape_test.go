package kinds

import (
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"
)

func TestAShapeIsTrustedOnlyWhenItIsTheWholePod(t *testing.T) {
	const containers = "containers: [{name: a, image: a}]"
	for _, c := range []struct{ spec, want string }{
		{"replicas: 2, template: POD", ""},
		{"template: {spec: {" + containers + ", tolerations: [{key: a}], affinity: {podAffinity: {a: b}}, futureField: 1}}", ""},
		{"replicas: 2, tolerations: [{key: a}], " + containers, ""},
		{"dispatch: {template: POD}, tolerations: [], nodeSelector: {}", ""},
		{"stages: [{name: a, template: POD}, {name: b, jobTemplate: {spec: {template: POD}}}], ports: [{port: 80}]", ""},
		{"head: {template: POD}, service: {spec: {ports: []}}", ""},
		{"size: 3", ""},
		{"template: POD, tolerations: [{key: a}]", "outside a pod template, at spec.tolerations."},
		{"template: POD, backup: {placement: {nodeAffinity: {a: b}}, priorityClassName: low}", "at spec.backup.placement.nodeAffinity, spec.backup.priorityClassName."},
		{containers + ", thanos: {nodeSelector: {a: b}}", "at spec.thanos.nodeSelector."},
		{"pods: {tolerations: [{key: a}]}", "at spec.pods.tolerations."},
		{"sets: [{podTemplate: POD}, {podTemplate: {spec: {nodeSelector: {a: b}}}}]", "at spec.sets[1].podTemplate.spec.nodeSelector."},
		{"sets: [{podTemplate: POD}, {name: bare}]", "spec.sets[1] has no pod template"},
		{"roles: {main: {template: POD}, bare: {template: {spec: {}}}}", "spec.roles.bare has no pod template"},
		{"podTemplate: {spec: {containers: []}}", "spec.podTemplate.spec.containers looks like sidecars or an override"},
		{"podTemplate: {spec: {containers: [{name: kibana}]}}", "looks like sidecars or an override"},
		{"podOverrides: {template: POD}", "looks like sidecars or an override"},
		{"retention: 1d, " + containers, "spec.containers looks like sidecars or an override"},
	} {
		object := inspect(t, "example.com/v1 Widget", "{spec: {"+c.spec+"}, status: {tolerations: [a], last: POD}}")
		why := object.Unreadable().String()
		if (why == "") != (c.want == "") || !strings.Contains(why, c.want) {
			t.Errorf("%s: got %q", c.spec, why)
		}
		if why == "" {
			continue
		}
		var row Kind
		if err := yaml.Unmarshal([]byte(why[strings.Index(why, "{group"):]), &row); err != nil {
			t.Fatalf("%s: %v", why, err)
		}
		if known := inspect(t, "example.com/v1 Widget", "{spec: {"+c.spec+"}}", row); !known.Unreadable().IsZero() || len(known.Templates) < max(1, len(object.Templates)) {
			t.Errorf("%s: with its row, the object has the templates %v", why, known.TemplateNames())
		}
	}
}
