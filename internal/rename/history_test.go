package rename

import (
	"testing"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"berth/internal/kinds"
	"berth/internal/patch"
)

func TestAnEditCanBeUndoneAfterARename(t *testing.T) {
	catalogue, err := kinds.Load()
	if err != nil {
		t.Fatal(err)
	}
	policy := func(name string) *unstructured.Unstructured {
		return parse(t, `{apiVersion: policy.karmada.io/v1alpha1, kind: PropagationPolicy, metadata: {uid: u1}, spec: {placement: {
  clusterAffinity: {clusterNames: [`+name+`, other], labelSelector: {matchLabels: {team: old}}},
  replicaScheduling: {weightPreference: {staticWeightList: [{targetCluster: {clusterNames: [`+name+`]}, weight: 1}]}}}}}`)
	}
	inspect := func(object *unstructured.Unstructured) *kinds.Object {
		return catalogue.Inspect(object.GroupVersionKind(), object.Object)
	}
	for name, edits := range map[string][]patch.Edit{
		"its weight was changed": {{Verb: patch.Update, Section: "cluster_weights", Rule: patch.Rule{"cluster": "old", "weight": 4}}},
		"another was added":      {{Verb: patch.Add, Section: "cluster_affinity", Rule: patch.Rule{"cluster": "third"}}},
		"it was taken out, so only the history names it": {
			{Verb: patch.Delete, Section: "cluster_affinity", Rule: patch.Rule{"cluster": "old"}},
			{Verb: patch.Delete, Section: "cluster_weights", Rule: patch.Rule{"cluster": "old"}},
		},
	} {
		t.Run(name, func(t *testing.T) {
			plan, err := patch.Apply(inspect(policy("old")), edits)
			if err != nil {
				t.Fatal(err)
			}
			edited, placement := &unstructured.Unstructured{Object: plan.After.Content}, exclusiveSites()[0]
			history, _ := patch.ReadHistory(plan.Before).With(patch.Entry{ID: "e1", Changes: plan.Changes})
			annotate(edited, patch.HistoryAnnotation, history)

			same(t, true, placement.names(edited, "old"))
			placement.edit(instead("old", "new"))(edited)
			same(t, false, placement.names(edited, "old"))

			undo, err := patch.Undo(inspect(edited), "")
			if err != nil {
				t.Fatal(err)
			}
			same(t, policy("new").Object["spec"], undo.After.Content["spec"])
		})
	}
}

func TestAHistoryThatCannotBeReadIsLeftAlone(t *testing.T) {
	const change = `{"path": "spec.placement.clusterAffinity", "before": {"clusterNames": ["old"]}}`
	for _, history := range []string{"{", `{"format": 2, "entries": [{"changes": [` + change + `]}]}`, `{"format": 1, "entries": [1, {"changes": [2, {"path": ""}]}]}`} {
		object := parse(t, "{spec: {}}")
		annotate(object, patch.HistoryAnnotation, history)
		exclusiveSites()[0].edit(instead("old", "new"))(object)
		same(t, history, object.GetAnnotations()[patch.HistoryAnnotation])
	}
}
