package patch

import (
	"os"
	"regexp"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"berth/internal/i18n"
)

var englishPage, chinesePage = i18n.English.For(i18n.UI), i18n.Chinese.For(i18n.UI)

// Each case goes through the summary that is stored, so a label cannot change without its wording.
func TestTitles(t *testing.T) {
	untranslated := regexp.MustCompile(`\b(the|of|add|remove|change|set|to|with|by)\b|%!`)
	for script, want := range map[string]string{
		"add tolerations {key: spot, operator: Equal, value: 'true', effect: NoSchedule}":        "Add the toleration of spot=true:NoSchedule",
		"add tolerations {key: spot, operator: exists}":                                          "Add the toleration of spot with any value",
		"update tolerations {key: a, operator: Exists, effect: NoExecute, tolerationSeconds: 0}": "Change the toleration of a:NoExecute with any value (for 0 s)",
		"add tolerations {operator: Exists}":                                                     "Add the toleration of every taint",
		"delete cluster_tolerations {operator: Exists, effect: NoExecute}":                       "Remove the toleration of every NoExecute taint",
		"add node_selector {key: disk, value: nvme}\ndelete node_selector {key: os}":             "Add the node selector disk=nvme; remove the node selector os",
		"delete node_affinity {}":                                                                        "Remove rules under Node affinity",
		"add node_affinity {key: pool, operator: In, values: [a, b]}":                                    "Add the node requirement pool In (a, b)",
		"add node_affinity {key: pool, operator: DoesNotExist, term: 1}":                                 "Add the node requirement pool DoesNotExist (term 2)",
		"add node_affinity {key: pool, operator: In, values: [a], weight: 5}":                            "Add the preference for nodes with pool=a (weight 5)",
		"delete node_affinity {term: 0}":                                                                 "Remove a node affinity term",
		"delete node_affinity {key: pool}":                                                               "Remove the node affinity for pool",
		"add pod_anti_affinity {topologyKey: rack, labelSelector: {matchLabels: {app: web}}, weight: 9}": "Add pod anti-affinity by rack to pods matching app=web (weight 9)",
		"add pod_affinity {topologyKey: rack, labelSelector: {}}":                                        "Add pod affinity by rack",
		"add topology_spread {topologyKey: zone, maxSkew: 1, whenUnsatisfiable: ScheduleAnyway}":         "Add the preferred spread over zone (at most 1 apart)",
		"delete topology_spread {topologyKey: zone, whenUnsatisfiable: DoNotSchedule}":                   "Remove the required spread over zone",
		"add pod_settings {key: priorityClassName, value: high}":                                         "Set the priority class to high",
		"delete pod_settings {key: nodeName}":                                                            "Remove the pinned node",
		"add rollout {key: maxSurge, value: 3}":                                                          "Set the extra pods of a rollout to 3",
		"update rollout {key: maxUnavailable, value: 25%}":                                               "Set the pods that may be down in a rollout to 25%",
		"delete rollout {key: type}":                                                                     "Return the rollout strategy to its default",
		"add rollout {key: setWeight, value: 20, step: 2}":                                               "Set the canary weight at step 3 to 20",
		"add taints {key: gpu, effect: NoSchedule}":                                                      "Add the taint gpu:NoSchedule",
		"update labels {key: pool, value: gpu}":                                                          "Change the label pool=gpu",
		"update node_settings {key: unschedulable, value: true}":                                         "Cordon the node",
		"update node_settings {key: unschedulable, value: false}":                                        "Uncordon the node",
		"delete node_settings {key: unschedulable, value: true}":                                         "Uncordon the node",
		"delete cluster_affinity {cluster: birch}":                                                       "Remove the member birch",
		"add cluster_affinity {cluster: birch, exclude: true, group: main}":                              "Add the exclusion of the member birch (group main)",
		"add cluster_affinity {key: env, operator: In, values: [prod]}":                                  "Add the member requirement env=prod",
		"add cluster_weights {cluster: birch, weight: 4}":                                                "Add the weight of the member birch (4)",
	} {
		title := Title(Summary(edits(t, nil, script)))
		same(t, want, title.In(englishPage))
		if chinese := title.In(chinesePage); untranslated.MatchString(chinese) {
			t.Errorf("%q reads %q in Chinese", want, chinese)
		}
	}
}

func TestTitlesOfOtherSummaries(t *testing.T) {
	for summary, want := range map[string]string{
		"": "",
		UndoSummary(UndoSummary("add labels a b")):                "Undo: undo: add the label a=b",
		OwnEditsSummary([]string{"tolerations", "node_selector"}): "Edits of each object's own, under Tolerations, Node selector",
		"add labels a b; add tolerations spot tr…":                "Add the label a=b; add rules under Tolerations…",
		"add labels a b; add tol…":                                "Add the label a=b; and more",
		"someone's 100%s own words":                               "Someone's 100%s own words",
	} {
		same(t, want, Title(summary).In(englishPage))
	}
}

func TestFormat1ReadsInChinese(t *testing.T) {
	sample, err := os.ReadFile("testdata/history-format-1.json")
	if err != nil {
		t.Fatal(err)
	}
	var titles []string
	for _, entry := range ReadHistory(annotated(withPodSpec(t, widget, Row{}), string(sample))).Entries {
		titles = append(titles, Title(entry.Summary).In(chinesePage))
	}
	same(t, []string{"撤销：添加节点选择器 disk=nvme", "添加节点选择器 disk=nvme", "添加对 gpu=true:NoSchedule 的容忍"}, titles)
}

// Anyone who can edit an object can write its history.
func TestAnySummaryHasATitle(t *testing.T) {
	word := rapid.SampledFrom([]string{"a", "In", "Exists", "Equal", "NoExecute", "exclude", "[", "[a]", "<none>", "weight=1", "term=1", "step=1", "maxSkew=1", "tolerationSeconds=1", "=", "…"})
	for _, section := range SectionNames() {
		rapid.Check(t, func(t *rapid.T) {
			summary := "delete " + section + " " + strings.Join(rapid.SliceOfN(word, 0, 4).Draw(t, "label"), " ")
			if title := Title(summary).In(chinesePage); title == "" || strings.Contains(title, "%!") {
				t.Fatalf("%q reads %q", summary, title)
			}
		})
	}
}
