package findings_test

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/duke-git/lancet/v2/slice"

	"berth/internal/findings"
	"berth/internal/kinds"
	"berth/internal/problem"
	"berth/internal/source/sourcetest"
	"berth/test/harness"
)

// checkRedacted examines a world again with the right to get placements alone. But for typos, which only the nodes'
// labels show, it must have the same findings, in whole sentences.
func checkRedacted(t *testing.T, files *sourcetest.Files, full *findings.List) {
	developer := sourcetest.Developer{Files: files, Granted: []string{"default"}}
	l := list(t, developer, files.Workloads())
	developer.NamesNoNode(t, l.Rows, slice.Map(files.Workloads(), func(_ int, object *kinds.Object) any { return object.Content }))
	if encoded, _ := json.Marshal(l); strings.Contains(string(encoded), "(hidden)") {
		t.Errorf("a sentence needs another wording, or an i18n.Public: %s", encoded)
	}
	butTypos := func(l *findings.List) string {
		return brief(&findings.List{Rows: slice.Filter(l.Rows, func(_ int, f findings.Finding) bool {
			return f.Code != problem.UnknownLabel && f.Code != problem.UnusedToleration
		})})
	}
	if butTypos(l) != butTypos(full) {
		t.Errorf("with placements alone it finds %q, and with nodes %q", brief(l), brief(full))
	}
}

func TestAFixThatWouldNameATaintIsToldOfAndNotGiven(t *testing.T) {
	files := zones.With(gpu, agent(small, "a1", "a2", "b1", "b2")).Files(t)
	found := list(t, sourcetest.Developer{Files: files, Granted: []string{"default"}}, files.Workloads()).Rows[0]
	harness.Same(t, []any{len(found.Fixes), found.Msg}, `[0, "It has no pod on 1 of the nodes that it selects, because it does not tolerate their taints. `+
		`An edit fixes it, but names a label or taint of nodes, so ask someone who may list those."]`)
}

func TestOnlyNamespacesWithTheRightToGetPlacementsArePlaced(t *testing.T) {
	together := web(small, "a1", "a1")
	files := zones.With(together, together.Replacing("metadata: {name: web", "metadata: {namespace: other, name: web")).Files(t)
	l := list(t, sourcetest.Developer{Files: files, Granted: []string{"other"}}, files.Workloads())
	harness.Same(t, []any{brief(l), l.Rows[0].Namespace, l.Warnings[0]},
		`["SingleNode:warning", other, {code: PlacementUnknown, msg: "Placement is unknown in default, where you may not get placements.scheduling.berth."}]`)
}
