package patch

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"berth/internal/kinds"
)

func annotated(object *kinds.Object, history string) *kinds.Object {
	object = object.Clone()
	kinds.Slot{Path: kinds.Path{"metadata", "annotations", HistoryAnnotation}}.Set(object.Content, history)
	return object
}

// recorded is the object as it is after the plan has been written, with its history entry.
func recorded(plan *Plan, id string) *kinds.Object {
	history, _ := ReadHistory(plan.Before).With(Entry{ID: id, Summary: plan.Summary, Changes: plan.Changes, Undoes: plan.Undoes})
	return annotated(plan.After, history)
}

func written(t *testing.T, object *kinds.Object, id, script string) *kinds.Object {
	t.Helper()
	return recorded(planned(t, object, edits(t, object, script)...), id)
}

func undone(t *testing.T, object *kinds.Object, id, as string) *kinds.Object {
	t.Helper()
	plan, err := Undo(object, id)
	if err != nil {
		t.Fatal(err)
	}
	return recorded(plan, as)
}

// The sample is what the first release stored. Every later one must open it whole; never edit it.
func TestFormat1StillOpens(t *testing.T) {
	sample, err := os.ReadFile("testdata/history-format-1.json")
	if err != nil {
		t.Fatal(err)
	}
	object := annotated(withPodSpec(t, widget, parse(t, `{tolerations: [{key: gpu, value: "true", effect: NoSchedule}]}`)), string(sample))
	var rewritten string
	for _, entry := range slices.Backward(ReadHistory(object).Entries) {
		rewritten, _ = SkimHistory(annotated(object.Clone(), rewritten)).With(entry)
	}
	same(t, strings.TrimSpace(string(sample)), rewritten)
	same(t, Row{}, podSpecOf(undone(t, object, "", "next")))
}

func TestUndoWalksBackAndCanItselfBeUndone(t *testing.T) {
	object := written(t, withPodSpec(t, widget, Row{}), "1", "add tolerations {key: a}")
	object = written(t, object, "2", "add tolerations {key: b}")
	same(t, parse(t, "{tolerations: [{key: b}]}"), podSpecOf(undone(t, object, "1", "undo 1")))

	object = undone(t, undone(t, object, "", "undo 2"), "", "undo 1")
	same(t, Row{}, podSpecOf(object))
	_, err := Undo(object, "")
	refused(t, err, "RuleNotFound")

	object = undone(t, object, "undo 1", "redo 1")
	same(t, parse(t, "{tolerations: [{key: a}]}"), podSpecOf(object))
	same(t, Row{}, podSpecOf(undone(t, object, "", "undo 1 again")))
}

func TestUndoRestoresWhatAnEditDroppedOnTheSide(t *testing.T) {
	object := objectOf(t, "apps/v1 Deployment", parse(t,
		"{spec: {strategy: {type: RollingUpdate, rollingUpdate: {maxSurge: 3, maxUnavailable: 0}}, template: {spec: {priority: 7, schedulerName: default-scheduler}}}}"))
	edited := written(t, object, "1", "add rollout {key: type, value: Recreate}\nadd pod_settings {key: priorityClassName, value: high}")
	same(t, object.Content["spec"], undone(t, edited, "", "2").Content["spec"])
}

func TestHistoryIsBounded(t *testing.T) {
	object := withPodSpec(t, widget, Row{})
	for i := range 12 {
		object = written(t, object, fmt.Sprint(i), fmt.Sprintf("add node_selector {key: a, value: v%d}", i))
	}
	history := ReadHistory(object)
	same(t, "10: 11..2", fmt.Sprintf("%d: %s..%s", len(history.Entries), history.Entries[0].ID, history.Entries[9].ID))

	text, fits := history.With(Entry{Summary: strings.Repeat("x", 15<<10)})
	same(t, true, fits && len(text) <= 16<<10 && len(ReadHistory(annotated(object, text)).Entries) < 10)
	_, fits = history.With(Entry{Summary: strings.Repeat("x", 16<<10)})
	same(t, false, fits)
}

func TestAHistoryIsInput(t *testing.T) {
	forged := func(path, field, before string) string {
		template := map[bool]string{true: "default"}[strings.HasPrefix(path, "spec.template")]
		change := fmt.Sprintf("{path: %s, template: '%s', field: %s, before: %s}", path, template, field, before)
		return string(canonicalJSON(parse(t, "{format: 1, uid: u1, entries: [{id: x, changes: ["+change+"]}]}")))
	}
	const pod = "spec.template.spec."
	for name, c := range map[string]struct{ history, want string }{
		"not JSON":                {"{", "RuleNotFound"},
		"entries of a wrong type": {`{"format": 1, "uid": "u1", "entries": [1]}`, "RuleNotFound"},
		"another object's":        {strings.Replace(forged(pod+"tolerations", "tolerations", "[{key: a}]"), "u1", "u2", 1), "RuleNotFound"},
		"a newer format":          {`{"format": 2, "entries": "anything"}`, "Unsupported"},
		"another field":           {forged(pod+"hostNetwork", "hostNetwork", "true"), "Invalid"},
		"another path":            {forged(pod+"containers", "tolerations", "[{key: a}]"), "Invalid"},
		"an invalid row":          {forged(pod+"tolerations", "tolerations", "[{key: a, effect: Never}]"), "Invalid effect"},
		"an unclean row":          {forged(pod+"tolerations", "tolerations", "[{key: a, operator: exists}]"), "Invalid operator"},
		"a wrong type":            {forged(pod+"tolerations", "tolerations", "text"), "Invalid"},
		"no terms":                {forged(pod+"affinity.nodeAffinity", "nodeAffinity", "{REQ: {TERMS: []}}"), "Invalid"},
		"an empty term":           {forged(pod+"affinity.nodeAffinity", "nodeAffinity", "{REQ: {TERMS: [{}]}}"), "Invalid"},
		"a priority in words":     {forged(pod+"priority", "priority", "high"), "Invalid"},
		"a bad percentage":        {forged("spec.strategy.canary.maxUnavailable", "maxUnavailable", "120%"), "Invalid value"},
		"another kind of step":    {forged("spec.strategy.canary.steps", "steps", "[{analysis: {}}]"), "Invalid"},
	} {
		t.Run(name, func(t *testing.T) {
			object := objectOf(t, "argoproj.io/v1alpha1 Rollout", parse(t, "{spec: {template: POD, strategy: {canary: {}}}}"))
			_, err := Undo(annotated(object, c.history), "")
			refused(t, err, c.want)
		})
	}
}
