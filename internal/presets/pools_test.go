package presets

import (
	"regexp"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"berth/internal/patch"
)

var requirement = regexp.MustCompile(`(\w+) (In|NotIn) \(([^)]*)\)`)

// requiring spells out required terms such as "pool In (a, b), zone In (c) | pool NotIn (d)".
func requiring(terms string) string {
	terms = strings.ReplaceAll(requirement.ReplaceAllString(terms, "{key: $1, operator: $2, values: [$3]}"), "|", "]}, {matchExpressions: [")
	return "affinity: {nodeAffinity: {" + required + ": {nodeSelectorTerms: [{matchExpressions: [" + terms + "]}]}}}"
}

func preferring(rows string) string {
	return "affinity: {nodeAffinity: {preferredDuringSchedulingIgnoredDuringExecution: [{weight: 5, preference: {matchExpressions: [" +
		requirement.ReplaceAllString(rows, "{key: $1, operator: $2, values: [$3]}") + "]}}]}}"
}

func TestPoolPresetsLeaveNoRuleThatHoldsPodsBack(t *testing.T) {
	const onFresh = "nodeSelector: {pool: fresh}, "
	parameters := map[string]map[string]string{
		"move-pool":     {"fromLabel": "pool=old", "fromTaint": "spot=true:NoSchedule", "toLabel": "pool=fresh"},
		"run-on-pool":   {"label": "pool=fresh"},
		"keep-off-pool": {"label": "pool=old"},
	}
	for _, c := range []struct {
		preset, name, have, want string
		warns                    bool
	}{
		{
			"move-pool", "every toleration of the taint goes",
			"tolerations: [{key: spot, operator: Exists}, {key: spot, value: 'true'}, {key: spot, value: 'true', effect: NoSchedule}]", onFresh, false,
		},
		{
			"move-pool", "those of other taints stay", "tolerations: [{operator: Exists}, {key: spot, value: other}, {key: spot, operator: Exists, effect: NoExecute}]",
			onFresh + "tolerations: [{operator: Exists}, {key: spot, value: other}, {key: spot, operator: Exists, effect: NoExecute}]", false,
		},
		{"move-pool", "a list of pools", requiring("pool In (old, legacy), zone In (a)"), onFresh + requiring("zone In (a)"), false},
		{"move-pool", "in each term", requiring("pool In (old), zone In (a) | pool In (legacy, old), zone In (b)"), onFresh + requiring("zone In (a) | zone In (b)"), false},
		{"move-pool", "an alternative does not start to bind", requiring("pool In (old) | zone In (a)"), onFresh, true},
		{"move-pool", "another pool's term is not widened", requiring("pool In (old), zone In (a) | pool In (gpu)"), onFresh + requiring("zone In (a) | pool In (gpu)"), false},
		{"move-pool", "the new pool was ruled out", requiring("pool NotIn (fresh, gpu)"), onFresh + requiring("pool NotIn (gpu)"), true},
		{"move-pool", "the old pool was ruled out", requiring("pool NotIn (old)"), onFresh + requiring("pool NotIn (old)"), false},
		{"move-pool", "a preference for several pools", preferring("pool In (old, legacy)"), onFresh + preferring("pool In (legacy)"), false},
		{"move-pool", "a preference for the old pool", preferring("pool In (old), zone In (a)"), onFresh + preferring("zone In (a)"), false},
		{"run-on-pool", "another pool was required", requiring("pool In (general), zone In (a)"), onFresh + requiring("zone In (a)"), true},
		{"run-on-pool", "it was one of those required", requiring("pool In (general) | pool In (fresh)"), onFresh + requiring("pool In (general) | pool In (fresh)"), false},
		{"keep-off-pool", "it was selected", "nodeSelector: {pool: old, os: linux}", "nodeSelector: {os: linux}, " + requiring("pool NotIn (old)"), true},
		{"keep-off-pool", "another is selected", onFresh, onFresh + requiring("pool NotIn (old)"), false},
		{"keep-off-pool", "it was required", requiring("pool In (old), zone In (a)"), requiring("zone In (a), pool NotIn (old)"), true},
		{"keep-off-pool", "it was one of those required", requiring("pool In (old, legacy)"), requiring("pool In (old, legacy), pool NotIn (old)"), false},
	} {
		t.Run(c.preset+": "+c.name, func(t *testing.T) {
			edits, err := Expand(nil, c.preset, parameters[c.preset])
			if err != nil {
				t.Fatal(err)
			}
			plan, err := patch.Apply(deployment(t, "type: Recreate", c.have), edits)
			if err != nil {
				t.Fatal(err)
			}
			if diff := cmp.Diff(deployment(t, "type: Recreate", c.want).Content, plan.After.Content); diff != "" || (len(plan.Warnings) > 0) != c.warns {
				t.Errorf("warnings %v, (-want +got):\n%s", plan.Warnings, diff)
			}
			if again, err := patch.Apply(plan.After, edits); err != nil || len(again.Changes) > 0 {
				t.Errorf("a second time: %v, %v", again, err)
			}
		})
	}
}
