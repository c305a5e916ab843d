package k8s

import (
	"encoding/json"
	"fmt"
	"testing"

	"github.com/google/go-cmp/cmp"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	utiljson "k8s.io/apimachinery/pkg/util/json"
	"pgregory.net/rapid"
	"sigs.k8s.io/yaml"
)

func trimmed(t rapid.TB, data []byte) map[string]any {
	t.Helper()
	content := &unstructured.Unstructured{}
	if err := utiljson.Unmarshal(data, &content.Object); err != nil {
		t.Fatal(err)
	}
	obj, err := newTrimmedObject(content)
	if err != nil {
		t.Fatal(err)
	}
	return obj.Content()
}

func sameContent(t rapid.TB, wantJSON []byte, got map[string]any) {
	t.Helper()
	var want map[string]any
	if err := utiljson.Unmarshal(wantJSON, &want); err != nil {
		t.Fatal(err)
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("content (-want +got):\n%s", diff)
	}
}

func TestTrim(t *testing.T) {
	have, err := yaml.YAMLToJSON([]byte(`
metadata:
  name: web
  annotations: {kubectl.kubernetes.io/last-applied-configuration: "{}", team: shop}
  managedFields:
  - {manager: scaler, operation: Update, fieldsV1: {"f:spec": {"f:replicas": {}}}}
  - {manager: helm, operation: Apply, time: now, fieldsV1: {"f:spec": {"f:replicas": {}, "f:template": {"f:spec": {"f:tolerations": {}}}}}}
spec:
  groups:
  - {}
  - template:
      nodeSelector: {containers: many, volumes: few}
      containers: [{name: a, image: x, env: [{name: K}], resources: {limits: {cpu: 1}}}, {image: y}]
      initContainers: null
      volumes: [{name: a, configMap: {}}, {name: b, persistentVolumeClaim: {claimName: c}}, {name: d, ephemeral: {}}, {name: e, dataVolume: {name: disk}}]
status: {containers: [{image: x}]}
`))
	must(t, err)
	want, err := yaml.YAMLToJSON([]byte(`
metadata:
  name: web
  annotations: {team: shop}
  managedFields:
  - {manager: scaler, operation: Update}
  - {manager: helm, operation: Apply, fieldsV1: {"f:spec": {"f:template": {"f:spec": {"f:tolerations": {}}}}}}
spec:
  groups:
  - {}
  - template:
      nodeSelector: {containers: many, volumes: few}
      containers: [{name: a, resources: {limits: {cpu: 1}}}, {}]
      initContainers: null
      volumes: [{name: b, persistentVolumeClaim: {claimName: c}}, {name: d, ephemeral: {}}, {name: e, dataVolume: {name: disk}}]
status: {containers: [{image: x}]}
`))
	must(t, err)
	sameContent(t, want, trimmed(t, have))
}

func anyJSON(depth int) *rapid.Generator[any] {
	choices := []*rapid.Generator[any]{
		rapid.Just[any](nil), rapid.Bool().AsAny(), rapid.Int64().AsAny(), rapid.Float64Range(-1e6, 1e6).AsAny(), rapid.String().AsAny(),
	}
	if depth > 0 {
		inner := anyJSON(depth - 1)
		choices = append(choices, rapid.SliceOfN(inner, 0, 4).AsAny(), rapid.MapOfN(rapid.StringN(0, 6, -1), inner, 0, 4).AsAny())
	}
	return rapid.OneOf(choices...)
}

func TestTrimKeepsWhatItDoesNotKnow(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		data, err := json.MarshalIndent(map[string]any{"metadata": map[string]any{"name": "web"}, "spec": anyJSON(4).Draw(t, "spec")}, "", " ")
		if err != nil {
			t.Fatal(err)
		}
		sameContent(t, data, trimmed(t, data))
	})
}

func TestMemosStayWithinTheirBudget(t *testing.T) {
	const budget = 100 << 10
	memos, built := newMemos(budget), 0
	build := func() ([]byte, error) { built++; return make([]byte, 1<<10), nil }
	for serial := range uint64(1000) {
		for range 2 {
			_, err := (&Object{serial: serial, memos: memos}).Memo(fmt.Sprint(serial%3), build)
			must(t, err)
		}
	}
	if held := memos.entries.Len() << 10; built != 1000 || held > budget || held < budget/2 {
		t.Errorf("built %d times, holding %d bytes", built, held)
	}
}
