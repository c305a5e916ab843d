package presets

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/yaml"

	"berth/internal/i18n"
	"berth/internal/kinds"
	"berth/internal/patch"
	"berth/internal/problem"
)

const (
	unrelated = "{key: other, operator: Exists}"
	own       = "labelSelector: {matchLabels: {app: web}}"
	required  = "requiredDuringSchedulingIgnoredDuringExecution"
)

func deployment(t *testing.T, strategy, podSpec string) *kinds.Object {
	t.Helper()
	catalogue, err := kinds.Load()
	var object unstructured.Unstructured
	if err == nil {
		err = yaml.Unmarshal([]byte("{apiVersion: apps/v1, kind: Deployment, spec: {replicas: 4, selector: {matchLabels: {app: web}}, strategy: {"+
			strategy+"}, template: {spec: {containers: [], "+podSpec+"}}}}"), &object)
	}
	if err != nil {
		t.Fatal(err)
	}
	return catalogue.Inspect(object.GroupVersionKind(), object.Object)
}

func TestEachPresetDoesWhatItSaysOnceAndNothingElse(t *testing.T) {
	type typed = map[string]string
	move := typed{"fromLabel": "pool=old", "fromTaint": "pool=old:NoSchedule", "toLabel": "pool=fresh", "toTaint": "pool=fresh:NoSchedule"}
	for _, c := range []struct {
		preset               string
		typed                typed
		have, want, strategy string
	}{
		{preset: "spread-zones-soft", want: "topologySpreadConstraints: [{topologyKey: topology.kubernetes.io/zone, maxSkew: 1, whenUnsatisfiable: ScheduleAnyway, " + own + "}]"},
		{preset: "spread-zones-hard", want: "topologySpreadConstraints: [{topologyKey: topology.kubernetes.io/zone, maxSkew: 1, whenUnsatisfiable: DoNotSchedule, " + own + "}]"},
		{preset: "one-per-node", want: "affinity: {podAntiAffinity: {" + required + ": [{topologyKey: kubernetes.io/hostname, " + own + "}]}}"},
		{preset: "run-on-pool", typed: typed{"label": " pool = gpu "}, have: "nodeSelector: {os: linux}", want: "nodeSelector: {os: linux, pool: gpu}"},
		{
			preset: "run-on-pool", typed: typed{"label": "pool=gpu", "taint": "gpu:noschedule"}, have: "tolerations: [" + unrelated + "]",
			want: "nodeSelector: {pool: gpu}, tolerations: [" + unrelated + ", {key: gpu, operator: Exists, effect: NoSchedule}]",
		},
		{
			preset: "move-pool", typed: move,
			have: "nodeSelector: {pool: old}, tolerations: [{key: pool, value: old, effect: NoSchedule}, " + unrelated + "], affinity: {nodeAffinity: {" +
				required + ": {nodeSelectorTerms: [{matchExpressions: [{key: pool, operator: In, values: [old]}, " + unrelated + "]}]}}}",
			want: "nodeSelector: {pool: fresh}, tolerations: [" + unrelated + ", {key: pool, operator: Equal, value: fresh, effect: NoSchedule}], affinity: {nodeAffinity: {" +
				required + ": {nodeSelectorTerms: [{matchExpressions: [" + unrelated + "]}]}}}",
		},
		{
			preset: "keep-off-pool", typed: typed{"label": "pool=spot"},
			want: "affinity: {nodeAffinity: {" + required + ": {nodeSelectorTerms: [{matchExpressions: [{key: pool, operator: NotIn, values: [spot]}]}]}}}",
		},
		{preset: "no-downtime-rollout", typed: typed{"surge": "2"}, strategy: "type: RollingUpdate, rollingUpdate: {maxSurge: 2, maxUnavailable: 0}"},
	} {
		edits, err := Expand(nil, c.preset, c.typed)
		if err != nil {
			t.Fatal(err)
		}
		if c.strategy == "" {
			c.strategy = "type: Recreate"
		}
		object, want := deployment(t, "type: Recreate", c.have), deployment(t, c.strategy, c.want)
		for range 2 {
			plan, err := patch.Apply(object, edits)
			if err != nil {
				t.Fatalf("%s: %v", c.preset, err)
			}
			if object = plan.After; !cmp.Equal(want.Content, object.Content) {
				t.Errorf("%s: %s", c.preset, cmp.Diff(want.Content, object.Content))
			}
		}
	}
}

func TestBuiltInPresetsAreValidAndInBothLanguages(t *testing.T) {
	for _, preset := range builtIn() {
		if key, err := preset.Validate(); err != nil {
			t.Errorf("%s: %s: %v", preset.Name, key, err)
		}
		wordings := []i18n.Text{preset.Title, preset.Description}
		for _, parameter := range preset.Parameters {
			wordings = append(wordings, parameter.Title)
		}
		for _, wording := range wordings {
			if wording.In(i18n.Chinese) == wording.In(i18n.English) {
				t.Errorf("%s: %q has no translation", preset.Name, wording.In(i18n.English))
			}
		}
	}
}

func TestBadParametersAreNamed(t *testing.T) {
	for want, typed := range map[string]map[string]string{
		"label: is needed":       nil,
		"label: must be a label": {"label": "gpu"},
		"taint: must be a taint": {"label": "a=b", "taint": ":NoSchedule"},
		"lable: is not a":        {"lable": "a=b"},
	} {
		if _, err := Expand(nil, "run-on-pool", typed); err == nil || !strings.HasPrefix(err.Error(), want) {
			t.Errorf("%v: got %v", typed, err)
		}
	}
	if _, err := Expand(nil, "absent", nil); !problem.Is(err, problem.NotFound) {
		t.Errorf("an unknown preset: %v", err)
	}
}
