package preview_test

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"berth/internal/preview"
	"berth/internal/problem"
	st "berth/internal/scheduling/schedulingtest"
	"berth/internal/source"
	"berth/internal/source/sourcetest"
	"berth/test/harness"
)

func clusterWith(t *testing.T, objects string) *sourcetest.Files {
	t.Helper()
	path := filepath.Join(t.TempDir(), "objects.yaml")
	must(t, os.WriteFile(path, []byte(objects), 0o600))
	return cluster(t, path)
}

func podTemplate(app, spec string) string {
	return fmt.Sprintf("selector: {matchLabels: {app: %s}}, template: {metadata: {labels: {app: %[1]s}}, spec: {containers: [{name: main}], %s}}", app, spec)
}

func mountingDeployment(replicas int, spec string) string {
	return st.Document("apps/v1", "Deployment", "name: wiki", fmt.Sprintf("spec: {replicas: %d, %s}", replicas, podTemplate("wiki", spec)))
}

// wikiPod is ready on a node, or pending without one.
func wikiPod(node, spec string) string {
	return st.Document("v1", "Pod",
		"name: wiki-1, labels: {app: wiki, pod-template-hash: old}, ownerReferences: [{apiVersion: apps/v1, kind: ReplicaSet, name: wiki-old, controller: true}]",
		fmt.Sprintf("spec: {nodeName: %q, containers: [{name: main}], %s}, status: {phase: Running, conditions: [{type: Ready, status: '%s'}]}", node, spec, map[bool]string{true: "True", false: "False"}[node != ""]))
}

func claimingStatefulSet(name string, replicas int, claim string) string {
	return st.Document("apps/v1", "StatefulSet", "name: "+name,
		fmt.Sprintf("spec: {replicas: %d, volumeClaimTemplates: [{metadata: {name: data}, spec: {%s}}], %s}", replicas, claim, podTemplate(name, "")))
}

func TestPreviewsOfVolumes(t *testing.T) {
	const wiki, db = "Deployment.apps/wiki", "StatefulSet.apps/db"
	data, local := st.Mounting("data"), st.ClaimSpec("local", "1Gi")
	waiting := mountingDeployment(1, data) + st.Claim("data", st.ClaimSpec("fast", "1Gi"))
	onA := mountingDeployment(1, data) + wikiPod("a", data) + st.Disk("data")
	restart, toWest := adding("tolerations", "key: nothing, operator: Exists"), adding("node_selector", "key: zone, value: west")
	limits := st.CSINode("a", "allocatable: {count: 1}") + st.CSINode("b", "allocatable: {count: 1}")
	zonal := st.CSINode("a", "topologyKeys: [zone]") + st.CSINode("b", "topologyKeys: [zone]")
	for _, test := range []struct {
		name, objects, target, edits string
		// want has values in YAML by their path in the answer.
		want map[string]string
	}{
		{"a class allows only a zone without nodes", waiting + st.Class("fast", st.OnlyIn("north")), wiki, "",
			map[string]string{"after.fit": "0", "after.rejected.0.detail": "the storage class fast of claim data makes volumes only in zone=north"}},
		{"a class does not exist", waiting + st.Class("slow", ""), wiki, "",
			map[string]string{"after.fit": "0", "after.rejected.0.detail": "claim data asks for the storage class fast, which does not exist"}},
		{"a claim template's class does not exist", claimingStatefulSet("db", 1, local) + st.Class("slow", ""), db, restart,
			map[string]string{"rollout.outcome": "stalls", "after.rejected.0.detail": "claim data-db-0 asks for the storage class local, which does not exist"}},
		{"no local volume is left to bind", claimingStatefulSet("db", 3, local) + st.StaticClass("local") + st.LocalVolume("one", "a", "1Gi", "") + st.LocalVolume("two", "b", "1Gi", ""), db, restart,
			map[string]string{"after.placeable": "2", "rollout.outcome": "stalls"}},
		{"each replica has a local volume", claimingStatefulSet("db", 2, local) + st.StaticClass("local") + st.LocalVolume("one", "a", "1Gi", "") + st.LocalVolume("two", "a", "1Gi", ""), db, restart,
			map[string]string{"after.nodes": "[a]", "after.placeable": "2", "rollout.outcome": "finishes"}},
		{"a node is at its attach limit", onA + st.Disk("other") + limits + st.Attachment("other", "b"), wiki, toWest,
			map[string]string{"after.fit": "0", "rollout.outcome": "stalls"}},
		{"replicas use the limits up", claimingStatefulSet("db", 3, st.ClaimSpec("fast", "1Gi")) + st.Class("fast", "") + limits, db, restart,
			map[string]string{"after.placeable": "2", "rollout.outcome": "stalls"}},
		{"so do ephemeral volumes", mountingDeployment(3, st.Ephemeral(st.ClaimSpec("fast", "1Gi"))) + st.Class("fast", "") + limits, wiki, restart,
			map[string]string{"after.placeable": "2", "rollout.outcome": "stalls"}},
		{"a shared claim keeps replicas in the zone of the first", mountingDeployment(2, data+", "+st.AntiAffinity("zone", "wiki")) + st.Claim("data", st.ClaimSpec("fast", "1Gi")) + st.Class("fast", "") + zonal, wiki, restart,
			map[string]string{"after.fit": "2", "after.placeable": "1"}},
		{"a disk cannot follow a surge to another node", onA, wiki, toWest, map[string]string{"after.fit": "1", "rollout.outcome": "stalls"}},
		{"one that needs no attaching can", onA + st.CSIDriver("attachRequired: false"), wiki, toWest, map[string]string{"rollout.outcome": "finishes"}},
		{"where the old node still fits, it depends", onA, wiki, restart, map[string]string{"rollout.outcome": "depends"}},
		{"a pool's node is taken to get the driver and the capacity", mountingDeployment(1, data+", nodeSelector: {pool: batch}") + st.Claim("data", st.ClaimSpec("fast", "1Gi")) + st.Class("fast", "") +
			st.CSIDriver("storageCapacity: true, preventPodSchedulingIfMissing: true") +
			st.Document("karpenter.sh/v1", "NodePool", "name: batch", "spec: {template: {metadata: {labels: {pool: batch}}}}"), wiki, restart,
			map[string]string{"after.fit": "0", "rollout.outcome": "depends"}},
		{"claims that cannot be read", mountingDeployment(1, data), wiki, restart, map[string]string{"rollout.outcome": "depends"}},
	} {
		t.Run(test.name, func(t *testing.T) {
			files := clusterWith(t, test.objects)
			holds(t, ask(t, files, edit(t, files, test.target, test.edits)), test.want)
		})
	}
}

func TestTwoWorkloadsOfAPlanDoNotTakeOneLocalVolume(t *testing.T) {
	local := st.ClaimSpec("local", "1Gi")
	files := clusterWith(t, claimingStatefulSet("first", 1, local)+claimingStatefulSet("second", 1, local)+st.StaticClass("local")+st.LocalVolume("one", "a", "1Gi", ""))
	forecast := preview.NewForecast(t.Context(), files)
	var warnings [][]problem.Code
	for _, name := range []string{"first", "second"} {
		plan := edit(t, files, "StatefulSet.apps/"+name, adding("node_selector", "key: disk, value: ssd"))
		warnings = append(warnings, codes(forecast.Add(t.Context(), preview.Change{Before: plan.Before, After: plan.After}).Warnings))
	}
	harness.Same(t, warnings, "[[FullOutage], [NoNodeFits, RolloutStalls, FullOutage]]")
}

// withoutRight is a cluster that Berth can read whole, for a caller who may not list one resource.
// With unreadable, Berth cannot either.
type withoutRight struct {
	*sourcetest.Files
	collection source.Collection
	unreadable bool
}

func (w withoutRight) MayList(_ context.Context, resource schema.GroupResource, _ string) bool {
	return resource != w.collection.GroupResource()
}

func (withoutRight) Held(source.Collection) *source.Store { return nil }

func (w withoutRight) List(ctx context.Context, collection source.Collection, namespace string) *source.Store {
	if w.unreadable && collection == w.collection {
		return nil
	}
	return w.Files.List(ctx, collection, namespace)
}

func TestStorageThatTheCallerMayNotListCountsAndIsNotNamed(t *testing.T) {
	waiting := mountingDeployment(1, st.Mounting("data")) + st.Claim("data", st.ClaimSpec("classified", "1Gi"))
	for _, test := range []struct {
		objects string
		hidden  source.Collection
	}{
		{st.Class("other", ""), source.Claims},
		{st.Class("classified", st.OnlyIn("classified")), source.Claims},
		{st.Class("classified", st.OnlyIn("classified")), source.StorageClasses},
	} {
		files := clusterWith(t, waiting+test.objects)
		result, err := preview.Ask(t.Context(), withoutRight{files, test.hidden, false}, preview.Question{Plan: edit(t, files, "Deployment.apps/wiki", "")})
		must(t, err)
		if encoded, _ := json.Marshal(result); result.After.Fit != 0 || strings.Contains(string(encoded), "classified") {
			t.Errorf("without %s: %s", test.hidden.Resource, encoded)
		}
	}
}

func TestStorageThatCannotBeReadLeavesTheOutcomeOpen(t *testing.T) {
	files := clusterWith(t, claimingStatefulSet("db", 1, st.ClaimSpec("fast", "1Gi"))+st.Class("fast", ""))
	question := preview.Question{Plan: edit(t, files, "StatefulSet.apps/db", adding("node_selector", "key: disk, value: ssd"))}
	for collection, want := range map[source.Collection]string{
		source.Claims: "depends", source.Volumes: "depends", source.StorageClasses: "depends", source.CSIDrivers: "depends",
		source.CSINodes: "depends", source.Capacities: "depends", source.Attachments: "depends", source.NodePools: "finishes",
	} {
		result, err := preview.Ask(t.Context(), withoutRight{files, collection, true}, question)
		must(t, err)
		if got := fmt.Sprint(result.Rollout.Outcome); got != want {
			t.Errorf("without %s, the rollout %s", collection.Resource, got)
		}
	}
}

func localVolumes(t *testing.T, count int) (*sourcetest.Files, preview.Question) {
	var objects strings.Builder
	objects.WriteString(claimingStatefulSet("db", count, st.ClaimSpec("local", "1Gi")) + st.StaticClass("local"))
	for i := range count / 2 {
		node := st.NodeName(i)
		objects.WriteString(st.Document("v1", "Node", fmt.Sprintf("name: %s, labels: {kubernetes.io/hostname: %[1]s}", node), "status: {allocatable: {pods: 110}}"))
		objects.WriteString(st.LocalVolume(node+"-0", node, "1Gi", "") + st.LocalVolume(node+"-1", node, "2Gi", ""))
	}
	files := clusterWith(t, objects.String())
	return files, preview.Question{Plan: edit(t, files, "StatefulSet.apps/db", adding("tolerations", "key: nothing, operator: Exists"))}
}

func TestAPreviewsWorkGrowsInStepWithItsLocalVolumes(t *testing.T) {
	allocations := func(count int) float64 {
		files, question := localVolumes(t, count)
		return testing.AllocsPerRun(1, func() {
			result, err := preview.Ask(t.Context(), files, question)
			if must(t, err); result.After.Placeable != count {
				t.Errorf("%d of %d replicas are placed", result.After.Placeable, count)
			}
		})
	}
	if few, many := allocations(200), allocations(1000); many > 5.5*few {
		t.Errorf("200 volumes take %.0f allocations, and 1000 take %.0f", few, many)
	}
}
