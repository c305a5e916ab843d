package harness

import (
	"encoding/json"
	"testing"

	"github.com/google/go-cmp/cmp"
	"sigs.k8s.io/yaml"
)

// Same fails the test unless got, as JSON, is the value that want spells in YAML.
func Same(t testing.TB, got any, want string) {
	t.Helper()
	var wanted, have any
	if err := yaml.Unmarshal([]byte(want), &wanted); err != nil {
		t.Fatalf("read %q: %v", want, err)
	}
	encoded, err := json.Marshal(got)
	if err == nil {
		err = json.Unmarshal(encoded, &have)
	}
	if err != nil {
		t.Fatal(err)
	}
	if diff := cmp.Diff(wanted, have); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}
