package e2e

import (
	"bytes"
	"encoding/json"
	"os"
	"path/filepath"
	"testing"

	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/yaml"

	"berth/internal/kinds"
	"berth/internal/patch"
	"berth/internal/preview"
	"berth/internal/source/sourcetest"
	"berth/test/sandbox"
)

// alone is for a test whose answers count every node and pod.
var alone = sharedWorld(sandbox.Full())

func TestAPreviewFromDumpedFilesEqualsTheLiveOne(t *testing.T) {
	t.Parallel()
	w := alone(t)
	f := &fleet{w, t, w.namespace(t)}
	node := f.node("a", "labels: {fleet: "+f.ns+", disk: ssd}")
	f.nodes("b")
	f.node("gpu", "taints: [{key: gpu, effect: NoSchedule}]")
	shop, agent := f.running(2, "Deployment", "shop", "replicas: 2", requesting("6")), f.running(2, "DaemonSet", "agent", "", "")
	stalled := f.running(1, "Deployment", "cart", "replicas: 1", "")
	stalled.apply(adding("node_selector", "key: disk, value: none"))
	becomes(t, func() int { return len(stalled.preview("", "").Observed) }, 1)
	f.create(t, "{apiVersion: policy/v1, kind: PodDisruptionBudget, metadata: {name: agent, namespace: "+f.ns+"}, spec: {minAvailable: 2, selector: {}}}")

	dump, err := f.cluster.Kubectl(t.Context(), "get", "-A", "-o", "yaml", "nodes,pods,ns,deploy,rs,ds,controllerrevisions,pdb,priorityclasses,events")
	must(t, err)
	path := filepath.Join(t.TempDir(), "dump.yaml")
	must(t, os.WriteFile(path, []byte(dump), 0o600))
	catalogue, err := kinds.Load()
	must(t, err)
	files, err := sourcetest.ReadFiles(catalogue, path)
	must(t, err)

	for target, drafts := range map[*object][]string{
		shop:    {"", restart, adding("tolerations", "key: gpu, operator: Exists")},
		agent:   {adding("node_selector", "key: disk, value: ssd")},
		stalled: {"", "{verb: delete, section: node_selector, rule: {key: disk}}"},
		node:    {adding("taints", "key: drain, effect: NoExecute")},
	} {
		object, err := files.Object(schema.FromAPIVersionAndKind(target.APIVersion, target.Kind).GroupKind(), f.ns, target.Name)
		must(t, err)
		for _, draft := range drafts {
			var edits []patch.Edit
			must(t, yaml.Unmarshal([]byte("["+draft+"]"), &edits))
			plan, err := patch.Apply(object, edits)
			must(t, err)
			dumped, err := preview.Ask(t.Context(), files, preview.Question{Plan: plan, Quick: true, Limit: preview.DefaultLimit})
			must(t, err)
			becomes(t, func() any {
				live := target.preview("?quick=true", draft)
				return withoutEmptyLists(t, []any{live.Preview, live.Warnings})
			}, withoutEmptyLists(t, []any{dumped.Preview, append(plan.Warnings, dumped.Warnings...)}))
		}
	}
}

// withoutEmptyLists gives a value as JSON has it, with null for [].
func withoutEmptyLists(t *testing.T, value any) (plain any) {
	t.Helper()
	text, err := json.Marshal(value)
	must(t, err)
	must(t, json.Unmarshal(bytes.ReplaceAll(text, []byte("[]"), []byte("null")), &plain))
	return plain
}
