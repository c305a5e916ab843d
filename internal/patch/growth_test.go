package patch

import (
	"fmt"
	"runtime"
	"runtime/debug"
	"strings"
	"testing"

	"berth/internal/kinds"
)

// numbered joins count copies of some YAML, with # standing for each one's number.
func numbered(count int, text string) string {
	all := make([]string, count)
	for i := range all {
		all[i] = strings.ReplaceAll(text, "#", fmt.Sprint(i))
	}
	return strings.Join(all, ", ")
}

func manyTemplates(t *testing.T, count int) *kinds.Object {
	t.Helper()
	groups := numbered(count, "{groupName: g#, template: {spec: {containers: [], tolerations: [{key: k}]}}}")
	return objectOf(t, "ray.io/v1 RayCluster", parse(t, "{spec: {workerGroupSpecs: ["+groups+"]}}"))
}

func podSpecWith(spec, each string) func(*testing.T, int) *kinds.Object {
	return func(t *testing.T, count int) *kinds.Object {
		t.Helper()
		return withPodSpec(t, widget, parse(t, strings.ReplaceAll(spec, "MANY", numbered(count, each))))
	}
}

const (
	withTerms   = "{affinity: {nodeAffinity: {REQ: {TERMS: [MANY]}}}}"
	addRequired = "add node_affinity {key: %s, operator: Exists}"
)

// A growthCase is an object of any size, an edit of mine, and a later one of theirs.
type growthCase struct {
	name         string
	size         int
	object       func(*testing.T, int) *kinds.Object
	mine, theirs string
}

var growthCases = []growthCase{
	{"templates", 500, manyTemplates, "add tolerations@* {key: mine}", "add tolerations@* {key: theirs}"},
	{"templates in conflict", 500, manyTemplates, "update tolerations@* {key: k, value: mine}", "update tolerations@* {key: k, value: theirs}"},
	{"terms", 1000, podSpecWith(withTerms, "{EXPR: [{key: k#, operator: Exists}]}"), fmt.Sprintf(addRequired, "mine"), fmt.Sprintf(addRequired, "theirs")},
	{"terms with one key", 1000, podSpecWith(withTerms, "{EXPR: [{key: k, operator: In, values: [v#]}]}"), fmt.Sprintf(addRequired, "mine"), fmt.Sprintf(addRequired, "theirs")},
	{"terms, all removed", 1000, podSpecWith(withTerms, "{EXPR: [{key: k#, operator: Exists}]}"), "clear node_affinity {}", "add node_affinity {key: theirs, operator: Exists, weight: 1}"},
	{"rows of a term, all removed", 1000, podSpecWith(strings.ReplaceAll(withTerms, "MANY", "{EXPR: [MANY]}"), "{key: k#, operator: Exists}"), "clear node_affinity {}", fmt.Sprintf(addRequired, "theirs")},
	{"rows", 1000, podSpecWith("{tolerations: [MANY]}", "{key: k#}"), "delete tolerations {key: k1}", "add tolerations {key: theirs}"},
	{"keyed rows, all removed", 1000, podSpecWith("{nodeSelector: {MANY}}", "k#: v"), "clear node_selector {}", "add node_selector {key: theirs}"},
}

// steps are the operations to measure. They may refuse: a conflict must be found as cheaply as a result.
func (c growthCase) steps(t *testing.T, size int) map[string]func() {
	t.Helper()
	object := c.object(t, size)
	mine, theirs := edits(t, object, c.mine), edits(t, object, c.theirs)
	if mine[0].Verb == "clear" {
		mine[0].Verb, mine[0].All = Delete, true
	}
	plan, moved := planned(t, object, mine...), planned(t, object, theirs...).After
	later, draft := planned(t, plan.After, theirs...).After, Draft{Base: encodeBase(object), Edits: mine}
	return map[string]func(){
		"Apply":     func() { planned(t, object, mine...).Request(nil) },
		"Diff":      func() { Diff(object, plan.After) },
		"Basis":     func() { Basis(object) },
		"List":      func() { listed(t, object, mine[0].Section) },
		"DraftRows": func() { _, _ = DraftRows(object, mine) },
		"Rebase":    func() { _, _ = Rebase(moved, draft) },
		"Revert":    func() { _, _ = Revert(later, plan.Changes) },
	}
}

func bytesAllocatedBy(step func()) float64 {
	// The first run fills pools of buffers, which a collection would empty.
	defer debug.SetGCPercent(debug.SetGCPercent(-1))
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	step()
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	step()
	runtime.ReadMemStats(&after)
	return float64(after.TotalAlloc - before.TotalAlloc)
}

func TestWorkGrowsInStepWithTermsRowsAndTemplates(t *testing.T) {
	for _, c := range growthCases {
		small, large := c.steps(t, c.size/10), c.steps(t, c.size)
		for name := range small {
			// Maps and slices grow by doubling, which can take twice as much at one size as at another.
			tenth, whole := bytesAllocatedBy(small[name]), bytesAllocatedBy(large[name])
			limit := 20*tenth + 64<<10
			for tries := 0; whole > limit && tries < 10; tries++ { // with the race detector, a pool drops buffers at random
				whole = bytesAllocatedBy(large[name])
			}
			if whole > limit {
				t.Errorf("%s, %s: ten times the size allocates %.0f times as much", c.name, name, whole/tenth)
			}
		}
	}
}
