package preview_test

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/yaml"

	"berth/internal/kinds"
	"berth/internal/patch"
	"berth/internal/preview"
	"berth/internal/problem"
	"berth/internal/source/sourcetest"
	"berth/test/harness"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// cluster is the nodes a, b and gpu, and some more files.
func cluster(t *testing.T, paths ...string) *sourcetest.Files {
	t.Helper()
	catalogue, err := kinds.Load()
	must(t, err)
	files, err := sourcetest.ReadFiles(catalogue, append(paths, "testdata/nodes.yaml")...)
	must(t, err)
	return files
}

// edit applies edits, the inside of a flow YAML list, to an object written as Kind.group/name.
func edit(t *testing.T, files *sourcetest.Files, target, edits string) *patch.Plan {
	t.Helper()
	kind, name, _ := strings.Cut(target, "/")
	object, err := files.Object(schema.ParseGroupKind(kind), "", name)
	must(t, err)
	var parsed []patch.Edit
	must(t, yaml.UnmarshalStrict([]byte("["+edits+"]"), &parsed))
	plan, err := patch.Apply(object, parsed)
	must(t, err)
	return plan
}

func adding(section, rule string) string {
	return "{verb: add, section: " + section + ", rule: {" + rule + "}}"
}

func codes(warnings []problem.Warning) []problem.Code {
	all := []problem.Code{}
	for _, warning := range warnings {
		all = append(all, warning.Code)
	}
	return all
}

func ask(t *testing.T, files *sourcetest.Files, plan *patch.Plan) *preview.Result {
	t.Helper()
	result, err := preview.Ask(t.Context(), files, preview.Question{Plan: plan, Limit: preview.DefaultLimit})
	must(t, err)
	return result
}

func TestPreviewsFromFiles(t *testing.T) {
	for _, test := range []struct {
		name, files, target, edits string
		warnings                   string
		// want has values in YAML by their path in the answer.
		want map[string]string
	}{
		{"a pending pod is explained", "pending", "Deployment.apps/train", "",
			"[NoNodeFits, RolloutStalls]", map[string]string{"after.fit": "0", "observed.0.msg": "0/3 nodes are available"}},
		{"a rollout with no room to surge stalls", "full", "Deployment.apps/web", restart,
			"[RolloutStalls]", map[string]string{"rollout.surge": "1", "rollout.unavailable": "0", "rollout.stalls": "true", "after.fit": "0", "after.placeable": "2"}},
		{"one that may take a pod down does not", "full", "Deployment.apps/web", restart + ", {verb: update, section: rollout, rule: {key: maxUnavailable, value: 1}}",
			"[]", map[string]string{"rollout.stalls": "false"}},
		{"a spread counts a tainted node that it cannot use", "idle", "Deployment.apps/shop",
			adding("topology_spread", "topologyKey: kubernetes.io/hostname, maxSkew: 1, whenUnsatisfiable: DoNotSchedule, labelSelector: {matchLabels: {app: shop}}"),
			"[NotAllReplicasFit, RolloutStalls, UnevenSpread]", map[string]string{"before.placeable": "6", "after.placeable": "2"}},
		{"a DaemonSet loses a node", "daemonset", "DaemonSet.apps/agent", adding("node_selector", "key: disk, value: ssd"),
			"[ReadyPodsLost, FullOutage, PodsEvicted]", map[string]string{"lost": "[b]", "evicted": "[{ns: default, name: agent-b, node: b, afterSeconds: 0}]"}},
		{"a StatefulSet cannot leave its volume", "volumes", "StatefulSet.apps/db", adding("node_selector", "key: zone, value: west"),
			"[NoNodeFits, RolloutStalls, ReadyPodsLost, FullOutage]", map[string]string{"before.placeable": "1", "after.placeable": "0"}},
		{"a taint evicts", "full daemonset", "Node/a", adding("taints", "key: drain, effect: NoExecute"),
			"[PodsEvicted, WorkloadsStranded, DaemonSetsBlocked]",
			map[string]string{"evictedCount": "2", "stranded.0.name": "web", "blockedDaemonSets.0.name": "agent"}},
		{"a pool would add a node", "idle nodepool", "Deployment.apps/shop", adding("node_selector", "key: pool, value: batch"),
			"[NeedsScaleUp]", map[string]string{"after.fit": "0", "after.pools": "[batch]"}},
		{"without the pool nothing fits", "idle", "Deployment.apps/shop", adding("node_selector", "key: pool, value: batch"),
			"[NoNodeFits, RolloutStalls]", map[string]string{"after.poolCount": "0", "lost": "[a, b]"}},
	} {
		t.Run(test.name, func(t *testing.T) {
			var paths []string
			for name := range strings.FieldsSeq(test.files) {
				paths = append(paths, "testdata/"+name+".yaml")
			}
			files := cluster(t, paths...)
			result := ask(t, files, edit(t, files, test.target, test.edits))
			harness.Same(t, codes(result.Warnings), test.warnings)
			holds(t, result, test.want)
		})
	}
}

func TestTheFixOfAPendingPodPlacesIt(t *testing.T) {
	files := cluster(t, "testdata/pending.yaml")
	present := edit(t, files, "Deployment.apps/train", "")
	var fix []patch.Edit
	for _, rejection := range ask(t, files, present).After.Rejected {
		if rejection.Rule == "TaintToleration" {
			fix = rejection.Fix
		}
	}
	fixed, err := patch.Apply(present.Before, fix)
	must(t, err)
	result := ask(t, files, fixed)
	harness.Same(t, []any{result.After.Nodes, codes(result.Warnings)}, "[[gpu], []]")
}

func TestEachWorkloadOfAPlanMeetsTheRoomThatIsLeft(t *testing.T) {
	files := cluster(t, "testdata/idle.yaml")
	forecast := preview.NewForecast(t.Context(), files)
	var warnings [][]problem.Code
	for _, name := range []string{"cart", "shop"} {
		plan := edit(t, files, "Deployment.apps/"+name, adding("node_selector", "key: disk, value: ssd"))
		warnings = append(warnings, codes(forecast.Add(t.Context(), preview.Change{Before: plan.Before, After: plan.After}).Warnings))
	}
	harness.Same(t, warnings, "[[], [NoNodeFits, RolloutStalls]]")
	harness.Same(t, forecast.Demands(), `[{pool: disk=ssd, nodes: 1, workloads: 2, replicas: 8, placeable: 2, demand: {cpu: "10", pods: "8"}, room: {cpu: "4", pods: "110"}}]`)
}

// manyTemplates asks about an edit to every template of a TApp.
func manyTemplates(t *testing.T, count int) (*sourcetest.Files, preview.Question) {
	t.Helper()
	manifest := "apiVersion: apps.tkestack.io/v1\nkind: TApp\nmetadata: {name: wide}\nspec:\n  replicas: 1\n  templatePool:\n"
	for i := range count {
		manifest += fmt.Sprintf("    t%d: {spec: {containers: [{name: main}]}}\n", i)
	}
	path := filepath.Join(t.TempDir(), "tapp.yaml")
	must(t, os.WriteFile(path, []byte(manifest), 0o600))
	files := cluster(t, path)
	plan := edit(t, files, "TApp.apps.tkestack.io/wide", `{verb: add, section: node_selector, template: "*", rule: {key: disk, value: ssd}}`)
	return files, preview.Question{Plan: plan, Template: patch.AllTemplates, Limit: preview.DefaultLimit}
}

func TestAPreviewsWorkGrowsInStepWithItsTemplates(t *testing.T) {
	allocations := func(templates int) float64 {
		files, question := manyTemplates(t, templates)
		return testing.AllocsPerRun(1, func() {
			_, err := preview.Ask(t.Context(), files, question)
			must(t, err)
		})
	}
	if few, many := allocations(100), allocations(500); many > 5.5*few {
		t.Errorf("100 templates take %.0f allocations, and 500 take %.0f", few, many)
	}
}

func TestAPreviewStopsWithItsCaller(t *testing.T) {
	files, question := manyTemplates(t, 100)
	ctx, leave := context.WithCancel(t.Context())
	leave()
	if _, err := preview.Ask(ctx, files, question); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}
