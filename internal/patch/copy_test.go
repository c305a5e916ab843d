package patch

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/yaml"

	"berth/internal/kinds"
	"berth/internal/problem"
)

func TestCopiedRulesMeanTheSameOnTheTarget(t *testing.T) {
	catalogue, err := kinds.Load()
	if err != nil {
		t.Fatal(err)
	}
	named := func(name, podSpec string) *kinds.Object {
		text := "{apiVersion: apps/v1, kind: Deployment, metadata: {namespace: shop}, spec: {selector: {matchLabels: {app: OWN, part: main}}, " +
			"template: {spec: {containers: [], schedulerName: default-scheduler, " + podSpec + "}}}}"
		var object unstructured.Unstructured
		if err := yaml.Unmarshal([]byte(strings.ReplaceAll(text, "OWN", name)), &object); err != nil {
			t.Fatal(err)
		}
		return catalogue.Inspect(object.GroupVersionKind(), object.Object)
	}
	terms := func(keys ...string) string {
		text := strings.ReplaceAll("{matchExpressions: [{key: "+strings.Join(keys, ", operator: Exists}]}, {matchExpressions: [{key: ")+", operator: Exists}]}",
			"&", ", operator: Exists}, {key: ")
		return "affinity: {nodeAffinity: {" + requiredKey + ": {nodeSelectorTerms: [" + text + "]}}}"
	}
	apart := func(selector string) string {
		return "affinity: {podAntiAffinity: {" + requiredKey + ": [{topologyKey: rack, labelSelector: " + selector + "}]}}"
	}
	for _, c := range []struct {
		name                 string
		copy                 Copy
		source, target, want string
	}{
		{"added to the target's own", Copy{}, "tolerations: [{key: a}]", "tolerations: [{key: b}]", "tolerations: [{key: b}, {key: a}]"},
		{"in place of them", Copy{Replace: true}, "tolerations: [{key: a}]", "tolerations: [{key: b}], nodeSelector: {c: d}", "tolerations: [{key: a}], nodeSelector: {c: d}"},
		{"a named section that is empty", Copy{Replace: true, Sections: []string{"node_selector"}}, "tolerations: [{key: a}]", "nodeSelector: {c: d}", ""},
		{"one term is required everywhere", Copy{}, terms("a&b"), terms("c", "d"), terms("c&a&b", "d&a&b")},
		{"ORed terms stay ORed", Copy{Replace: true}, terms("a&b", "c"), terms("d", "e", "f"), terms("a&b", "c")},
		{"ORed terms on a target with none", Copy{Replace: true}, terms("a", "b", "c"), "", terms("a", "b", "c")},
		{"its own pods", Copy{}, apart("{matchExpressions: [{key: app, operator: In, values: [OWN]}]}"), "", apart("{matchLabels: {app: OWN, part: main}}")},
		{"other pods", Copy{}, apart("{matchLabels: {app: db}}"), "", apart("{matchLabels: {app: db}}")},
	} {
		edits, err := c.copy.Edits(named("web", c.source), "")
		if err != nil {
			t.Fatalf("%s: %v", c.name, err)
		}
		plan, err := Apply(named("cart", c.target), edits)
		if err != nil {
			t.Fatalf("%s: %v", c.name, err)
		}
		if diff := cmp.Diff(named("cart", c.want).Content, plan.After.Content); diff != "" {
			t.Errorf("%s: %s", c.name, diff)
		}
	}
	if _, err := (Copy{}).Edits(named("web", terms("a", "b")), ""); !problem.Is(err, problem.Invalid) {
		t.Errorf("ORed terms would be ANDed: %v", err)
	}
}
