package patch

import (
	"testing"

	"berth/internal/problem"
	"berth/test/mutate"
)

// A draft's base comes back from the client, and may hold anything.
func FuzzBase(f *testing.F) {
	object := objectOf(f, "apps/v1 Deployment", parse(f, "{spec: {strategy: {type: RollingUpdate, rollingUpdate: {maxSurge: 1, maxUnavailable: 1}}, template: POD}}"))
	script := `add tolerations {key: a}
		add node_selector {key: a, value: x}
		add node_affinity {key: a, operator: In, values: [x]}
		add node_affinity {key: a, operator: Exists, weight: 5}
		add pod_anti_affinity {topologyKey: zone, labelSelector: {matchLabels: {a: b}}}
		add pod_settings {key: priorityClassName, value: high}
		add rollout {key: maxSurge, value: 2}`
	all := edits(f, object, script)
	for text := range mutate.Values(encodeBase(planned(f, object, all...).After)) {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, base string) {
		draft := Draft{Base: base}
		for _, edit := range all {
			draft.Edits = append(draft.Edits, Edit{Verb: Delete, Section: edit.Section, All: true})
		}
		draft.Edits = append(draft.Edits, all[:4]...)
		result, err := Rebase(object, draft)
		if problem.Is(err, problem.Internal) {
			t.Fatal(err)
		}
		if err == nil {
			planned(t, object, settled(t, object, result, Mine).Edits...)
		}
	})
}
