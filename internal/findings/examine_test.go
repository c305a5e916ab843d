package findings_test

import (
	"context"
	"encoding/csv"
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"

	"berth/internal/findings"
	"berth/internal/i18n"
	"berth/internal/inventory"
	"berth/internal/preview"
	"berth/internal/problem"
	"berth/internal/scheduling/state"
	"berth/test/harness"
)

// risky has SingleNode and FullOutage.
var risky = workload("Deployment", "web", recreate, small, "a1", "a1")

func TestTheAnnotationIsReadAsPeopleTypeIt(t *testing.T) {
	const both, second = "SingleNode:warning FullOutage:warning", "FullOutage:warning"
	for typed, want := range map[string]string{
		"SingleNode": second, " singlenode, ": second, "single-node": second, "SINGLE_NODE": second, "SingleNode # not FullOutage, which is a fault": second,
		"SingleNode,FullOutage": "", "SingleNode; FullOutage": "", "SingleNode FullOutage": "", "SingleNode，FullOutage": "",
		`["SingleNode", "FullOutage"]`: "", "- SingleNode\r\n- FullOutage\r\n": "", "*": "", "all": "",
		"": both, "SingleZone": both, "Single": both, "true": both,
	} {
		annotations := "annotations: {" + findings.IgnoreAnnotation + ": " + strconv.Quote(typed) + "}"
		for _, w := range []world{withMetadata(risky, annotations), risky.Replacing("template: {metadata: {", "template: {metadata: {"+annotations+", ")} {
			l := listAll(t, zones.With(w))
			told := len(l.Warnings) > 0 && l.Warnings[len(l.Warnings)-1].Code == problem.UnknownIgnoreCode
			if brief(l) != want || l.Ignored+l.Count != 2 || told != (typed == "Single" || typed == "true") {
				t.Errorf("%q leaves %q, ignores %d, and warns %v", typed, brief(l), l.Ignored, l.Warnings)
			}
		}
	}
}

func TestCountsAreOfAllRowsAndFixesOfThePage(t *testing.T) {
	files := zones.With(risky, workload("Deployment", "api", recreate, small, "b1"), workload("Deployment", "ml", "", requests("cpu: 64"), "")).Files(t)
	report, err := findings.Examine(t.Context(), files, findings.WorkloadsOf(files.Workloads()), findings.Selection{})
	must(t, err)
	l := report.List(t.Context(), &inventory.Paging{Page: new(2), PerPage: new(1)}, math.MaxInt)
	harness.Same(t, []any{brief(l), l.Count, l.Workloads, l.Severities, len(l.Rows[0].Fixes)}, "[SingleNode:warning, 4, 3, {error: 1, warning: 2, info: 1}, 2]")
	outages := l.Codes[2]
	harness.Same(t, []any{l.Codes[0].Code, outages.Code, outages.Severity, outages.Count, outages.Counts}, "[NoNodeFits, FullOutage, warning, 2, {error: 0, warning: 1, info: 1}]")
	harness.Same(t, len(report.List(t.Context(), nil, 0).Rows[1].Fixes), "0")

	ended, end := context.WithCancel(t.Context())
	end()
	late := report.List(ended, nil, math.MaxInt)
	harness.Same(t, []any{late.Count, late.Warnings[len(late.Warnings)-1].Code}, "[4, FixesSkipped]")
	if _, err := findings.Examine(ended, files, findings.WorkloadsOf(files.Workloads()), findings.Selection{}); !errors.Is(err, context.Canceled) {
		t.Errorf("an examination that was cut short gives %v", err)
	}
}

func TestEachTemplateHasItsOwnFindings(t *testing.T) {
	template := func(podSpec string) string { return "{spec: {" + podSpec + "}}" }
	l := listAll(t, zones.With(object("apps.tkestack.io/v1", "TApp", "wide", fmt.Sprintf(`spec: {replicas: 2, template: %s, templatePool: {new: %s}, templates: {"1": new}}`,
		template(small), template(selecting("pool: genral"))))))
	harness.Same(t, []any{brief(l), l.Rows[0].Template, l.Rows[0].Fixes[0].Edits[0].Template, l.Rows[0].Group}, "[NoNodeFits:error UnknownLabel:warning, new, new, apps.tkestack.io]")
}

func TestWhatTheCallerMayNotListIsNotNamed(t *testing.T) {
	files := zones.With(
		budget("hush-1", "minAvailable: 2"), budget("hush-2", "maxUnavailable: 1"), autoscaler(2, 9).Replacing("name: scaler", "name: hush"), quota("8").Replacing("team", "hush"),
		web(apart, "a1", "a1"), workload("Deployment", "api", "", small, "b1", "b2"), workload("Deployment", "ml", "", selecting("disk: ssd"), ""), pool("disk: ssd", "").Replacing("spare", "hush"),
	).Files(t)
	hidden := list(t, limited{files, []string{"pods", "poddisruptionbudgets", "horizontalpodautoscalers", "resourcequotas", "nodepools"}}, files.Workloads())
	harness.Same(t, brief(hidden), "SingleNode:warning SingleZone:warning BudgetBlocksDrain:warning BudgetsOverlap:warning ScaleOutBlocked:warning RuleViolated:warning NeedsScaleUp:info")
	for i, shown := range list(t, files, files.Workloads()).Rows {
		names := func(f findings.Finding) bool {
			msg := f.Msg.String()
			return strings.Contains(msg, "hush") || strings.Contains(msg, "a1") || strings.Contains(msg, "zone b") || strings.Contains(msg, "web-")
		}
		if !names(shown) || names(hidden.Rows[i]) {
			t.Errorf("with the rights it says %q, and without %q", shown.Msg, hidden.Rows[i].Msg)
		}
	}
}

// withoutNodes is a Karmada control plane, or a cluster whose nodes the caller may not list.
type withoutNodes struct {
	limited
	karmada bool
}

func (withoutNodes) Snapshot(context.Context, string) (*state.Snapshot, error) {
	return nil, problem.New(problem.Forbidden, "%s may not list nodes", "alice")
}

func (w withoutNodes) IsKarmada(context.Context) bool { return w.karmada }

func TestWithoutNodesOnlyTheRulesAreJudgedAndThatIsSaid(t *testing.T) {
	files := zones.With(risky, autoscaler(2, 3), workload("Deployment", "ml", "", selecting("pool: gpu"), "")).Files(t)
	for karmada, warning := range map[bool]string{false: "PlacementUnknown", true: "PlacedByMembers"} {
		l := list(t, withoutNodes{limited{Files: files}, karmada}, files.Workloads())
		harness.Same(t, []any{brief(l), len(l.Rows[0].Fixes), len(l.Warnings), l.Warnings[0].Code}, "[FullOutage:warning, 0, 1, "+warning+"]")
	}
}

func TestWhatCouldNotBeReadIsSaid(t *testing.T) {
	var codes []problem.Code
	for _, warning := range listAll(t, zones.With(spreadOut, object("apps/v1", "Deployment", "odd", "spec: {template: {spec: {containers: []}}}"))).Warnings {
		codes = append(codes, warning.Code)
	}
	harness.Same(t, codes, "[BudgetsUnknown, AutoscalersUnknown, TemplateUnreadable]")
}

func TestCellsStayTextInASpreadsheet(t *testing.T) {
	for typed, want := range map[string]string{
		"=1+1": "'=1+1", "+1": "'+1", "-1": "'-1", "@SUM(A1)": "'@SUM(A1)", " =1": "' =1", "\t1": "'\t1", "＝1": "'＝1", "a,\"b\"\n=c": "a,\"b\"\n=c", "web": "web",
	} {
		l := &findings.List{Rows: []findings.Finding{{Template: typed, Msg: i18n.Raw(typed), Fixes: []preview.Fix{{Summary: i18n.Raw(typed)}}}}}
		lines, err := csv.NewReader(strings.NewReader(string(l.CSV(typed, i18n.English)))).ReadAll()
		must(t, err)
		for _, column := range []int{0, 6, 9, 10} {
			if got := lines[1][column]; got != want {
				t.Errorf("%q is written as %q in %s", typed, got, lines[0][column])
			}
		}
	}
}

// An ending context has ended once it has been asked so many times.
type ending struct {
	context.Context
	left atomic.Int64
}

func (e *ending) Err() error {
	if e.left.Add(-1) < 0 {
		return context.Canceled
	}
	return nil
}

func TestACallerWhoLeavesAtAnyMomentGetsNoWrongAnswer(t *testing.T) {
	for _, code := range codesOfACluster() {
		c := ruleCases[problem.Code(code)][0]
		files := c.world.With(systemClass).Files(t)
		workloads := findings.WorkloadsOf(files.Workloads())
		for asks, cut := int64(0), true; cut; asks += 1 + asks/8 {
			ctx := &ending{Context: t.Context()}
			ctx.left.Store(asks)
			if report, err := findings.Examine(ctx, files, workloads, findings.Selection{}); err == nil {
				if got := brief(report.List(ctx, nil, math.MaxInt)); got != c.want {
					t.Fatalf("%s: cut short after %d, it gives %q", code, asks, got)
				}
			}
			cut = ctx.left.Load() < 0
		}
	}
}
