package findings_test

import (
	"flag"
	"fmt"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"berth/internal/findings"
	"berth/internal/preview"
	"berth/internal/problem"
	st "berth/internal/scheduling/schedulingtest"
	"berth/internal/source/sourcetest"
)

func init() { _ = flag.Set("rapid.seed", "1") }

// drawWorld has one workload on a few nodes that others have partly filled.
func drawWorld(t *rapid.T) (w world, kind string) {
	oneOf := func(label string, choices ...string) string { return rapid.SampledFrom(choices).Draw(t, label) }
	var names []string
	for i := range rapid.IntRange(1, 9).Draw(t, "nodes") {
		name := fmt.Sprint("n", i)
		names = append(names, name)
		w = w.With(node(name, zone+": "+oneOf("zone", "a", "b", "c")+", pool: "+oneOf("pool", "general", "general", "spot"), oneOf("taint", "", "", "", "", gpuTaint)))
		if cpu := oneOf("taken", "", "", "2", "3"); cpu != "" {
			w = w.With(filler(cpu, name))
		}
	}
	w = w.With(drawAmong(t, "others", nil, nil, nil, node("dead", zone+": a", ""), quota("12"), disk, sourcetest.PriorityClass("high", 10)))
	podSpec := strings.Join(slices.DeleteFunc([]string{
		requests("cpu: " + oneOf("cpu", "100m", "100m", "1", "2")),
		oneOf("selector", "", "", "nodeSelector: {pool: general}"),
		oneOf("tolerations", "", "", "tolerations: ["+gpuTaint+"]", "tolerations: [{operator: Exists}]"),
		oneOf("affinity", "", "", st.AntiAffinity(host, "web"), st.AntiAffinity(zone, "web"), st.Affinity(zone, "web")),
		oneOf("spread", "", "", st.Spread(zone, "web"), st.Spread(host, "web"), strings.Replace(st.Spread(zone, "web"), "maxSkew", "minDomains: 3, maxSkew", 1)),
		oneOf("more", "", "", "", "", mounted[2:], "priorityClassName: high"),
	}, func(part string) bool { return part == "" }), ", ")
	on := rapid.SliceOfN(rapid.SampledFrom(append(slices.Repeat(names, 3), "", "n0!")), 1, 4).Draw(t, "pods")
	kind, strategy := oneOf("kind", "Deployment", "Deployment", "StatefulSet"), ""
	if kind == "Deployment" {
		strategy = oneOf("strategy", "", "", recreate, "strategy: {rollingUpdate: {maxSurge: 100%, maxUnavailable: 0}}")
	}
	return w.With(workload(kind, "web", strategy, podSpec, on...)), kind
}

func drawAmong(t *rapid.T, label string, choices ...world) world {
	return rapid.SampledFrom(choices).Draw(t, label)
}

// The preview always simulates, so this also holds the bound against the simulator.
func TestFindingsAgreeWithThePreview(t *testing.T) {
	troubles := []problem.Code{problem.PodRejected, problem.NoNodeFits, problem.NotAllReplicasFit, problem.PodMustBeDeleted, problem.RolloutStalls, problem.RolloutMayStall}
	rapid.Check(t, func(r *rapid.T) {
		w, kind := drawWorld(r)
		files := w.Files(t)
		rows := list(t, files, files.Workloads()).Rows
		has := func(codes ...problem.Code) bool {
			return slices.ContainsFunc(rows, func(f findings.Finding) bool { return slices.Contains(codes, f.Code) })
		}
		present := previewOf(t, files, findings.Finding{Group: "apps", Kind: kind, Name: "web"}, preview.Fix{})
		troubled := warns(present, troubles...)
		nextStalls := !troubled && (present.NextRollout.Stalls || strings.Contains(present.Summary.String(), "restart may stall"))
		if has(troubles...) != troubled || has(problem.NextRolloutStalls) != nextStalls {
			r.Fatalf("the preview says %q, and the findings are %v", present.Summary, rows)
		}
		for _, f := range rows {
			if slices.Contains(troubles, f.Code) && !warns(present, f.Code) {
				r.Fatalf("the preview has no %s: %v", f.Code, present.Warnings)
			}
			for _, fix := range f.Fixes {
				fixed := previewOf(t, files, f, fix)
				if mends := !troubled || slices.Contains(troubles, f.Code); mends && (fixed.Rollout.Stalls || warns(fixed, troubles[:5]...)) {
					r.Fatalf("of the fix %q for %s, the preview says %q", fix.Summary, f.Code, fixed.Summary)
				}
			}
		}
	})
}
