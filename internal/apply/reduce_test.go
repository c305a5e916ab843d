package apply

import (
	"encoding/json"
	"testing"

	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/yaml"

	"berth/internal/kinds"
)

func TestWhatOthersSetIsReducedWithItsMarks(t *testing.T) {
	catalogue, err := kinds.Load()
	if err != nil {
		t.Fatal(err)
	}
	allowed := catalogue.Inspect(schema.GroupVersionKind{Group: "apps", Version: "v1", Kind: "Deployment"}, nil).Allowlist()
	for podSpec, want := range map[string]string{
		"{serviceAccountName: hunter2}":                                "null",
		"{containers: [{name: mesh, $atomic: true, args: [hunter2]}]}": `{"spec":{"template":{"spec":{"containers":[{"$atomic":true,"name":"mesh"}]}}}}`,
	} {
		var unapplied map[string]any
		if err := yaml.Unmarshal([]byte("{spec: {template: {spec: "+podSpec+"}}}"), &unapplied); err != nil {
			t.Fatal(err)
		}
		if got, _ := json.Marshal(Reduce(unapplied, allowed)); string(got) != want {
			t.Errorf("of %s, got %s", podSpec, got)
		}
	}
}
