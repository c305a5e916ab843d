package api

import (
	"testing"

	"github.com/go-json-experiment/json"
	"github.com/google/go-cmp/cmp"
	appsv1 "k8s.io/api/apps/v1"
	"k8s.io/apimachinery/pkg/runtime"

	"berth/internal/kinds"
	"berth/internal/patch"
	"berth/internal/problem"
	"berth/test/mutate"
)

const fuzzedDeployment = `{"metadata": {"name": "a", "uid": "u"}, "spec": {"replicas": 4, "selector": {"matchLabels": {"app": "a"}},
	"template": {"spec": {"containers": [{"name": "a"}], "tolerations": [{"key": "a"}, {"key": "a", "effect": "NoExecute"}], "nodeSelector": {"a": "b"},
	"affinity": {"nodeAffinity": {"requiredDuringSchedulingIgnoredDuringExecution": {"nodeSelectorTerms": [
		{"matchExpressions": [{"key": "a", "operator": "Exists"}]}, {"matchExpressions": [{"key": "b", "operator": "In", "values": ["c"]}]}]}}}}}}}`

var fuzzedEdits = []string{
	`{"verb": "add", "section": "tolerations", "rule": {"key": "b", "operator": "exists", "effect": "NoExecute", "tolerationSeconds": "0"}}`,
	`{"verb": "update", "section": "node_affinity", "rule": {"key": "b", "operator": "Gt", "values": ["1"], "weight": 5, "term": 1}}`,
	`{"verb": "delete", "section": "node_affinity", "rule": {"term": 0}}, {"verb": "delete", "section": "node_selector", "all": true}`,
	`{"verb": "add", "section": "pod_anti_affinity", "rule": {"topologyKey": "a", "self": true, "namespaces": ["a"], "matchLabelKeys": ["b"]}}`,
	`{"verb": "add", "section": "topology_spread", "template": "*", "rule": {"topologyKey": "a", "maxSkew": 1, "minDomains": 2, "whenUnsatisfiable": "DoNotSchedule",
		"labelSelector": {"matchExpressions": [{"key": "a", "operator": "In", "values": ["b"]}]}}}`,
	`{"verb": "update", "section": "rollout", "rule": {"key": "maxSurge", "value": "25 %"}}, {"verb": "add", "section": "rollout", "rule": {"key": "type", "value": "Recreate"}}`,
	`{"verb": "add", "section": "pod_settings", "ifPresent": true, "rule": {"key": "nodeName", "value": null}}`,
}

// Any body is either refused with a reason, or makes a Deployment that Kubernetes' own types can hold.
func FuzzEditRequest(f *testing.F) {
	catalogue, err := kinds.Load()
	var content map[string]any
	if err != nil || decodeBody([]byte(fuzzedDeployment), &content) != nil {
		f.Fatal("no object to edit", err)
	}
	for _, edits := range fuzzedEdits {
		for body := range mutate.Values(`{"edits": [` + edits + `]}`) {
			f.Add([]byte(body))
		}
	}
	f.Fuzz(func(t *testing.T, body []byte) {
		var request Edits
		var plan *patch.Plan
		object := catalogue.Inspect(appsv1.SchemeGroupVersion.WithKind("Deployment"), runtime.DeepCopyJSON(content))
		err := decodeBody(body, &request)
		if err == nil {
			plan, err = patch.Apply(object, request.Edits)
		}
		if diff := cmp.Diff(content, object.Content); diff != "" || problem.Is(err, problem.Internal) {
			t.Fatalf("%v; the object as read has changed by %q", err, diff)
		}
		if err != nil {
			return
		}
		stored, err := json.Marshal(plan.After.Content)
		if err == nil {
			err = json.Unmarshal(stored, &appsv1.Deployment{}, json.RejectUnknownMembers(true))
		}
		if err != nil {
			t.Fatalf("%v in %s", err, stored)
		}
	})
}
