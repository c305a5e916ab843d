package presets

import (
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/yaml"

	"berth/internal/kinds"
	"berth/internal/patch"
)

func TestOnlyPresetsThatCanApplyAreListed(t *testing.T) {
	const (
		pods  = "selector: {matchLabels: {app: web}}, template: {spec: {containers: [{name: web, image: web}]}}"
		pools = "run-on-pool move-pool keep-off-pool"
		rules = "spread-zones-soft spread-zones-hard one-per-node " + pools
	)
	catalogue, err := kinds.Load()
	if err != nil {
		t.Fatal(err)
	}
	for manifest, want := range map[string]string{
		"apiVersion: apps/v1, kind: Deployment, spec: {strategy: {}, " + pods + "}":                                       rules + " no-downtime-rollout",
		"apiVersion: apps/v1, kind: Deployment, spec: {strategy: {type: Recreate}, " + pods + "}":                         rules + " no-downtime-rollout",
		"apiVersion: apps/v1, kind: DaemonSet, spec: {" + pods + "}":                                                      rules + " no-downtime-rollout",
		"apiVersion: apps/v1, kind: StatefulSet, spec: {" + pods + "}":                                                    rules,
		"apiVersion: example.com/v1, kind: Unlabelled, spec: {template: {spec: {containers: [{name: web, image: web}]}}}": pools,
		"apiVersion: v1, kind: Pod, spec: {containers: [{name: web, image: web}]}":                                        "",
		"apiVersion: v1, kind: Node, spec: {}":                                                                            "",
	} {
		var object unstructured.Unstructured
		if err := yaml.Unmarshal([]byte("{"+manifest+"}"), &object); err != nil {
			t.Fatal(err)
		}
		var names []string
		for _, preset := range ListFor(nil, catalogue.Inspect(object.GroupVersionKind(), object.Object), patch.AllTemplates) {
			names = append(names, preset.Name)
		}
		if got := strings.Join(names, " "); got != want {
			t.Errorf("%s takes %q, want %q", manifest, got, want)
		}
	}
}
