package patch

import (
	"strings"
	"testing"

	"berth/internal/kinds"
)

func policyWith(t *testing.T, placement string) *kinds.Object {
	t.Helper()
	return objectOf(t, "policy.karmada.io/v1alpha1 PropagationPolicy", parse(t, "{spec: {priority: 1, placement: "+policyWords.Replace(placement)+"}}"))
}

var policyWords = strings.NewReplacer(
	"WEIGHTS(", "{replicaScheduling: {replicaSchedulingType: Divided, replicaDivisionPreference: Weighted, weightPreference: {staticWeightList: [", ")", "]}}}",
	"ON", "targetCluster", "NAMES", "clusterNames")

func TestPolicyEdits(t *testing.T) {
	const groups = "{clusterAffinities: [{affinityName: first, NAMES: [a], overflowAffinities: [{NAMES: [c]}]}, {affinityName: second, NAMES: [a, b]}]}"
	for _, c := range []struct{ name, have, script, want, warning string }{
		{"a toleration", "{}", "add cluster_tolerations {key: gpu, operator: exists, value: x}", "{clusterTolerations: [{key: gpu, operator: Exists}]}", ""},
		{"the first name narrows", "{}", "add cluster_affinity {cluster: ' a ', exclude: false}", "{clusterAffinity: {NAMES: [a]}}", "NarrowsPolicy"},
		{"the last name widens, and leaves no shell", "{clusterAffinity: {NAMES: [a]}, future: 1}", "delete cluster_affinity {cluster: a}", "{future: 1}", "WidensPolicy"},
		{"a name that is there", "{clusterAffinity: {NAMES: [b, a]}}", "add cluster_affinity {cluster: a}", "{clusterAffinity: {NAMES: [b, a]}}", ""},
		{"a name becomes an exclusion", "{clusterAffinity: {NAMES: [a, b], future: 1}}", "update cluster_affinity {cluster: b, exclude: true}",
			"{clusterAffinity: {NAMES: [a], exclude: [b], future: 1}}", ""},
		{"the id picks the name to change", "{clusterAffinity: {NAMES: [a, b]}}", "update cluster_affinity {id: 0, cluster: c}", "{clusterAffinity: {NAMES: [c, b]}}", ""},
		{"matchLabels stay matchLabels", "{clusterAffinity: {labelSelector: {matchLabels: {env: prod, tier: a}}}}", "update cluster_affinity {key: env, operator: In, values: [test]}",
			"{clusterAffinity: {labelSelector: {matchLabels: {env: test, tier: a}}}}", ""},
		{"a label that needs an expression", "{clusterAffinity: {labelSelector: {matchLabels: {env: prod}}}}", "update cluster_affinity {key: env, operator: exists}",
			"{clusterAffinity: {labelSelector: {EXPR: [{key: env, operator: Exists}]}}}", ""},
		{"a field", "{}", "add cluster_affinity {key: region, operator: NotIn, values: [north], field: true}",
			"{clusterAffinity: {fieldSelector: {EXPR: [{key: region, operator: NotIn, values: [north]}]}}}", ""},
		{"one group of several", groups, "delete cluster_affinity {cluster: a, group: second}", strings.Replace(groups, "[a, b]", "[b]", 1), ""},
		{"an update stays in its group", groups, "update cluster_affinity {cluster: b, exclude: true}", strings.Replace(groups, "[a, b]", "[a], exclude: [b]", 1), ""},
		{"the first weight divides", "{}", "add cluster_weights {cluster: a, weight: '2'}", "WEIGHTS({ON: {NAMES: [a]}, weight: 2})", "DividesReplicas"},
		{"adding sets a weight", "WEIGHTS({ON: {NAMES: [a]}, weight: 2, future: 1})", "add cluster_weights {cluster: a, weight: 3}", "WEIGHTS({ON: {NAMES: [a]}, weight: 3, future: 1})", ""},
		{"a member leaves a shared weight", "WEIGHTS({ON: {NAMES: [a, b, c]}, weight: 1})", "update cluster_weights {cluster: b, weight: 5}",
			"WEIGHTS({ON: {NAMES: [a, c]}, weight: 1}, {ON: {NAMES: [b]}, weight: 5})", ""},
		{"a weight by selector keeps it", "WEIGHTS({ON: {exclude: [a]}, weight: 1})", "update cluster_weights {id: 0, weight: 4}", "WEIGHTS({ON: {exclude: [a]}, weight: 4})", ""},
		{"an item never loses its last name, which would match all", "WEIGHTS({ON: {NAMES: [a]}, weight: 2}, {ON: {NAMES: [b]}, weight: 1})", "delete cluster_weights {cluster: a}",
			"WEIGHTS({ON: {NAMES: [b]}, weight: 1})", ""},
		{"the last weight", "WEIGHTS({ON: {NAMES: [a]}, weight: 2})", "delete cluster_weights {cluster: a}",
			"{replicaScheduling: {replicaSchedulingType: Divided, replicaDivisionPreference: Weighted}}", "WidensPolicy"},
	} {
		t.Run(c.name, func(t *testing.T) {
			policy := policyWith(t, c.have)
			plan := planned(t, policy, edits(t, policy, c.script)...)
			same(t, policyWith(t, c.want).Content, plan.After.Content)
			same(t, policyWith(t, c.have).Content, policy.Content)
			var codes []string
			for _, warning := range plan.Warnings {
				codes = append(codes, string(warning.Code))
			}
			same(t, c.warning, strings.Join(codes, " "))
		})
	}
}

func TestPolicyRefusals(t *testing.T) {
	const groups = "{clusterAffinities: [{affinityName: first, NAMES: [a]}, {affinityName: second, NAMES: [a]}]}"
	for _, c := range []struct{ have, script, want string }{
		{"{}", "add tolerations {key: a}", "Unsupported"},
		{"{}", "add cluster_affinity {exclude: true}", "Invalid cluster"},
		{"{}", "add cluster_affinity {cluster: a, key: env}", "Invalid key"},
		{"{}", "add cluster_affinity {key: env, operator: In}", "Invalid values"},
		{"{}", "add cluster_affinity {key: env, operator: Gt, values: ['1']}", "Invalid operator"},
		{"{}", "add cluster_affinity {key: city, operator: In, values: [x], field: true}", "Invalid key"},
		{"{}", "add cluster_affinity {cluster: a, group: first}", "Invalid group"},
		{"{clusterAffinity: {NAMES: [a]}}", "update cluster_affinity {cluster: b, exclude: true}", "RuleNotFound"},
		{"{clusterAffinity: {labelSelector: {matchLabels: {env: prod}}}}", "update cluster_affinity {key: tier, operator: Exists}", "RuleNotFound"},
		{groups, "add cluster_affinity {cluster: b}", "Ambiguous"},
		{groups, "delete cluster_affinity {cluster: a}", "Ambiguous"},
		{groups, "add cluster_affinity {cluster: b, group: third}", "Invalid group"},
		{"{}", "add cluster_weights {weight: 1}", "Invalid cluster"},
		{"{}", "add cluster_weights {cluster: a}", "Invalid weight"},
		{"{}", "add cluster_weights {cluster: a, weight: 0}", "Invalid weight"},
		{"WEIGHTS({ON: {NAMES: [a, b]}, weight: 1})", "update cluster_weights {id: 0, cluster: b, weight: 2}", "Invalid cluster"},
		{"{replicaScheduling: {replicaSchedulingType: Duplicated}}", "add cluster_weights {cluster: a, weight: 1}", "Unsupported"},
		{"{replicaScheduling: {weightPreference: {dynamicWeight: AvailableReplicas}}}", "add cluster_weights {cluster: a, weight: 1}", "Unsupported"},
	} {
		t.Run(c.script, func(t *testing.T) {
			policy := policyWith(t, c.have)
			_, err := Apply(policy, edits(t, policy, c.script))
			refused(t, err, c.want)
		})
	}
}

func TestListedPolicyRowsCanBePostedBack(t *testing.T) {
	policy := policyWith(t, `{clusterAffinity: {NAMES: [a], exclude: [b], labelSelector: {matchLabels: {env: prod}, EXPR: [{key: x, operator: Exists}]}},
  replicaScheduling: {weightPreference: {staticWeightList: [{ON: {NAMES: [a, b]}, weight: 1}, {ON: {exclude: [a]}, weight: 2}]}}}`)
	for section, count := range map[string]int{"cluster_affinity": 4, "cluster_weights": 3} {
		rows := listed(t, policy, section)
		same(t, count, len(rows))
		for _, row := range rows {
			same(t, []Change{}, planned(t, policy, Edit{Verb: Update, Section: section, Rule: row}).Changes)
		}
	}
}
