package plugins

import (
	"maps"
	"slices"
	"strings"
	"testing"

	st "berth/internal/scheduling/schedulingtest"
	"berth/internal/scheduling/state"
)

func TestWhatIsNotEvaluatedIsUncertain(t *testing.T) {
	byTeam := strings.Replace(st.AntiAffinity(zone, "shop"), "topologyKey", "namespaceSelector: {matchLabels: {team: web}}, topologyKey", 1)
	known := deviceWorld{slices: gpus}.setup
	for _, c := range []filterCase{
		{name: "a plain pod"},
		{name: "another scheduler", pod: "schedulerName: volcano", message: "volcano"},
		{name: "a gang", pod: "schedulingGroup: {podGroupName: train}", message: "schedulingGroup"},
		{name: "namespaces by label", pod: byTeam, message: "labels of namespaces"},
		{name: "another pod's namespaces by label", others: map[string]string{"a1": byTeam}, message: "labels of namespaces"},
		{name: "no declared features", pod: restartsAll, message: restartFeature},
		{name: "declared features", pod: restartsAll, setup: withStatus("declaredFeatures: [Other]")},
		{name: "unknown devices", pod: fromTemplate("one"), message: "cannot read"},
		{name: "known devices", pod: fromTemplate("one"), setup: known},
		{name: "unknown claims that no pod could have", pod: fromTemplate("one"), setup: deviceWorld{slices: gpus, claimsUnknown: true}.setup},
		{name: "unknown claims of a running pod", pod: fromTemplate("one"), others: map[string]string{"a1": fromTemplate("one")}, setup: deviceWorld{slices: gpus, claimsUnknown: true}.setup, message: "cannot read"},
		{name: "a selector that fails", pod: fromTemplate("broken"), setup: known, message: "cannot be evaluated"},
		{name: "binding conditions", pod: fromTemplate("one"), setup: deviceWorld{slices: []string{slice("a1", "{name: d0, bindingConditions: [Attached]}")}}.setup, message: "binding conditions"},
		{name: "a claim with nodeName", pod: fromTemplate("one") + ", nodeName: a1", setup: known, message: "names its node"},
		{name: "an extended resource before 1.36", pod: oneGPU, setup: withStatus("nodeInfo: {kubeletVersion: v1.35.0}")},
		{name: "an extended resource from 1.36", pod: oneGPU, setup: withStatus("nodeInfo: {kubeletVersion: v1.36.0}"), message: "DeviceClasses"},
		{name: "one of a device plugin", pod: oneGPU, setup: withStatus("nodeInfo: {kubeletVersion: v1.36.0}, allocatable: {example.com/gpu: 1}")},
	} {
		got := prepare(t, c.snapshot(t), c.pod).Uncertain()
		if len(got) != min(len(c.message), 1) || len(got) == 1 && !strings.Contains(got[0].String(), c.message) {
			t.Errorf("%s: depends on %v, want %q", c.name, got, c.message)
		}
	}
}

func TestASearchThatTakesTooLongRulesNothingOut(t *testing.T) {
	f := prepare(t, (&filterCase{setup: deviceWorld{slices: gpus}.setup}).snapshot(t), fromTemplate("two"))
	f.cycle.devices.search.patience = 0
	if got := f.Uncertain(); len(got) != 1 || fitting(f) != "a1 a2" {
		t.Errorf("fits %q, and depends on %v", fitting(f), got)
	}
}

func TestOnlyAPodThatClaimsDevicesReadsThem(t *testing.T) {
	for pod, want := range map[string]string{st.CPU("1"): "", requests("hugepages-2Mi: 2Mi"): "", oneGPU: "classes", fromTemplate("one"): "classes rest"} {
		snapshot, read := (&filterCase{}).snapshot(t), map[string]bool{}
		snapshot.Objects.Devices = state.DeviceObjects{
			Classes: func() state.DeviceClasses { read["classes"] = true; return state.DeviceClasses{} },
			Rest:    func() *state.Devices { read["rest"] = true; return nil },
		}
		prepare(t, snapshot, pod).Uncertain()
		if got := strings.Join(slices.Sorted(maps.Keys(read)), " "); got != want {
			t.Errorf("%s reads %q, want %q", pod, got, want)
		}
	}
}
