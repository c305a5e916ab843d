package preview_test

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"berth/internal/kinds"
	"berth/internal/patch"
	"berth/internal/preview"
	"berth/internal/problem"
	"berth/internal/source/sourcetest"
	"berth/test/harness"
)

func askAsDeveloper(t *testing.T, files *sourcetest.Files, plan *patch.Plan, granted ...string) *preview.Result {
	t.Helper()
	result, err := preview.Ask(t.Context(), sourcetest.Developer{Files: files, Granted: granted}, preview.Question{Plan: plan, Limit: preview.DefaultLimit})
	must(t, err)
	return result
}

func verdictOf(r *preview.Result) []any {
	verdict := []any{codes(r.Warnings), r.KeptCount, r.GainedCount, r.LostCount, r.EvictedCount, r.PreemptedCount}
	if r.After != nil {
		verdict = append(verdict, r.After.Fit, r.After.Placeable, r.Rollout.Outcome, r.Rollout.Lowest, r.Rollout.Final)
	}
	return verdict
}

// checkRedacted asks a scenario again with the right to get placements alone. It must have the same verdict, in whole sentences.
func checkRedacted(t *testing.T, files *sourcetest.Files, plan *patch.Plan, full *preview.Result) {
	result := askAsDeveloper(t, files, plan, plan.Before.Namespace())
	sourcetest.Developer{Files: files}.NamesNoNode(t, result, []any{plan.Before.Content, plan.After.Content})
	if plan.Before.Kind.Class == kinds.Node {
		return
	}
	if diff := cmp.Diff(verdictOf(full), verdictOf(result)); diff != "" {
		t.Errorf("(-with nodes +without):\n%s", diff)
	}
	if encoded, _ := json.Marshal(result); strings.Contains(string(encoded), "(hidden)") {
		t.Errorf("a sentence needs another wording, or an i18n.Public: %s", encoded)
	}
}

var reserved = plainNodes("plain").With(node("first", "team: quants", "{key: owner, value: quants, effect: NoSchedule}"),
	node("second", "team: audit", "{key: team, value: audit, effect: NoSchedule}"))

func TestWithPlacementsAloneFixesNameOnlyWhatTheRulesDo(t *testing.T) {
	for _, test := range []struct {
		name, selector string
		want           map[string]string
	}{
		{"a taint of other words is not named", "key: team, value: quants", map[string]string{
			"summary":         `"No pod finds a node, because on one node, a taint is not tolerated; to fix it, tolerate a taint (someone who may list nodes can name it)."`,
			"fixes.0.summary": "Drop the requirement team=quants.", "fixes.1": "null", "nodesHidden": "true",
		}},
		{"a taint of the rule's own words is", "key: team, value: audit", map[string]string{"fixes.0.summary": "Tolerate the taint team=audit:NoSchedule."}},
		{"a typo is not corrected", "key: team, value: quantz", map[string]string{
			"summary":          `"No pod finds a node, because no node has label team=quantz; to fix it, drop the requirement team=quantz."`,
			"after.rejected.0": "{rule: TaintToleration, detail: a taint is not tolerated, count: 2, nodes: null, fix: null}",
		}},
	} {
		t.Run(test.name, func(t *testing.T) {
			files := reserved.With(workload("Deployment", "web", "", requests("cpu: 1"), "plain", "plain")).Files(t)
			holds(t, askAsDeveloper(t, files, edit(t, files, "Deployment.apps/web", adding("node_selector", test.selector)), "default"), test.want)
		})
	}
}

func TestPlacementsInANamespaceServeNoOtherAndNoNode(t *testing.T) {
	web := workload("Deployment", "web", "", requests("cpu: 1"), "plain")
	files := reserved.With(web, web.Replacing("metadata: {name: web", "metadata: {namespace: other, name: web")).Files(t)
	forecast := preview.NewForecast(t.Context(), sourcetest.Developer{Files: files, Granted: []string{"other"}})
	forecast.Prepare(t.Context(), []string{"default", "other", ""})

	own := edit(t, files, "Deployment.apps/web", adding("node_selector", "key: nowhere"))
	harness.Same(t, planned(t, forecast, own), "[PlacementUnknown]")
	harness.Same(t, planned(t, forecast, edit(t, files, "Node/plain", adding("taints", "key: drain, effect: NoExecute"))), "[PlacementUnknown]")
	for _, object := range files.Workloads() {
		if object.Namespace() == "other" {
			plan, err := patch.Apply(object, []patch.Edit{{Verb: patch.Add, Section: "node_selector", Rule: patch.Rule{"key": "nowhere"}}})
			must(t, err)
			harness.Same(t, planned(t, forecast, plan), "[NoNodeFits, RolloutStalls]")
		}
	}
	harness.Same(t, len(forecast.Demands()), "1")
}

func TestWithNeitherRightThePreviewQuotesTheCluster(t *testing.T) {
	pending := workload("Deployment", "web", "", requests("cpu: 64"), "")
	for _, test := range []struct {
		name          string
		world         world
		summary, said string
	}{
		{"a pending pod", pending.Replacing("phase: Pending", "phase: Pending, conditions: [{type: PodScheduled, reason: Unschedulable, message: 0/3 nodes are available}]"),
			"Pod web-0 is pending, and the scheduler says: 0/3 nodes are available", "FailedScheduling"},
		{"a rollout past its deadline", pending.Replacing("status: {replicas", `status: {observedGeneration: 1, conditions: [{type: Progressing, status: "False", reason: ProgressDeadlineExceeded, message: timed out}], replicas`),
			"The cluster says: timed out", "ProgressDeadlineExceeded"},
		{"nothing said", pending, "Placement is unknown, because you may not list nodes, nor get placements.scheduling.berth in the namespace default.", "null"},
	} {
		t.Run(test.name, func(t *testing.T) {
			files := reserved.With(test.world).Files(t)
			result := askAsDeveloper(t, files, edit(t, files, "Deployment.apps/web", ""))
			holds(t, result, map[string]string{"summary": "'" + test.summary + "'", "observed.0.reason": test.said, "after": "null", "Warnings.0.code": string(problem.PlacementUnknown)})
		})
	}
}
