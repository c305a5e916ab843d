package patch

import (
	"testing"

	"github.com/go-json-experiment/json"
	appsv1 "k8s.io/api/apps/v1"

	"berth/internal/kinds"
	"berth/internal/problem"
	"berth/test/mutate"
)

// Whoever may edit an object may write anything into its history.
func FuzzHistory(f *testing.F) {
	object := objectOf(f, "apps/v1 Deployment", parse(f, "{spec: {replicas: 4, strategy: {type: RollingUpdate, rollingUpdate: {maxSurge: 25%, maxUnavailable: 25%}}, template: POD}}"))
	for i, script := range []string{
		"add tolerations {key: a, effect: NoExecute, tolerationSeconds: 0}\nadd node_selector {key: disk, value: nvme}",
		"add node_affinity {key: zone, operator: In, values: [a]}\nadd pod_anti_affinity {topologyKey: zone, labelSelector: {matchLabels: {a: b}}}",
		"update rollout {key: maxSurge, value: 3}\nadd pod_settings {key: priorityClassName, value: high}",
		"update tolerations {key: a, value: b}\nupdate node_affinity {key: zone, operator: Exists}\nupdate rollout {key: maxSurge, value: 50%}\n" +
			"delete pod_anti_affinity {topologyKey: zone}\ndelete node_selector {key: disk}\ndelete pod_settings {key: priorityClassName}",
	} {
		object = recorded(planned(f, object, edits(f, object, script)...), string(rune('a'+i)))
	}
	for text := range mutate.Values(object.Annotation(HistoryAnnotation)) {
		f.Add(text, "")
	}
	f.Add(`{"format": 2}`, "a")
	f.Fuzz(func(t *testing.T, text, id string) {
		forged := annotated(object, text)
		history := ReadHistory(forged)
		longer, fits := SkimHistory(forged).With(Entry{ID: "new"})
		if kept := ReadHistory(annotated(object, longer)).Entries; !fits || len(longer) > maxHistorySize || len(kept) == 0 || kept[0].ID != "new" {
			t.Fatalf("a new entry is not kept in %s", longer)
		}
		plan, err := Undo(forged, id)
		if problem.Is(err, problem.Internal) || len(history.Entries) > maxEntries {
			t.Fatalf("%d entries, %v", len(history.Entries), err)
		}
		if err == nil {
			same(t, unscheduled(forged), unscheduled(plan.After))
			if err := json.Unmarshal(canonicalJSON(plan.After.Content), &appsv1.Deployment{}); err != nil {
				t.Fatalf("the undo makes what no Deployment can hold: %v", err)
			}
		}
	})
}

// unscheduled is all of a Deployment that no undo may touch.
func unscheduled(object *kinds.Object) []any {
	spec, _ := object.Content["spec"].(Row)
	template, _ := spec["template"].(Row)
	pod, _ := template["spec"].(Row)
	return []any{
		without(object.Content, "spec"), without(spec, "template", "strategy"), without(template, "spec"),
		without(pod, "tolerations", "nodeSelector", "affinity", "topologySpreadConstraints", "priority", "priorityClassName", "schedulerName", "runtimeClassName", "nodeName"),
	}
}
