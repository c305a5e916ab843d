package operators

import (
	"encoding/json"
	"flag"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	jsonpatch "github.com/evanphx/json-patch/v5"
	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"pgregory.net/rapid"

	"berth/internal/kinds"
	"berth/internal/patch"
	"berth/internal/problem"
)

func init() {
	// Each run tries the same cases, unless -rapid.seed says otherwise.
	_ = flag.Set("rapid.seed", "1")
	_ = flag.Set("rapid.checks", "100")
}

// No generated object has any of these rows, nor their keys.
var freshRows = map[string]string{
	"tolerations":       "{key: fresh, operator: Exists}",
	"node_selector":     "{key: fresh, value: x}",
	"node_affinity":     "{key: fresh, operator: Exists}",
	"pod_affinity":      "{topologyKey: fresh, weight: 7}",
	"pod_anti_affinity": "{topologyKey: fresh}",
	"topology_spread":   "{topologyKey: fresh, maxSkew: 1, whenUnsatisfiable: ScheduleAnyway}",
}

var otherRows = map[string][]string{
	"tolerations":       {"{key: a}", "{key: b, value: x, effect: NoSchedule}"},
	"node_selector":     {"{key: pool, value: z}", "{key: disk, value: nvme}", "{key: spot, value: 'no'}"},
	"node_affinity":     {"{key: a, operator: DoesNotExist}", "{key: e, operator: Exists, weight: 3}"},
	"pod_affinity":      {"{topologyKey: c}"},
	"pod_anti_affinity": {"{topologyKey: b, weight: 50}"},
	"topology_spread":   {"{topologyKey: topology.kubernetes.io/zone, maxSkew: 1, whenUnsatisfiable: DoNotSchedule}", "{topologyKey: rack, maxSkew: 1, whenUnsatisfiable: ScheduleAnyway}"},
	"pod_settings":      {"{key: priorityClassName, value: top}", "{key: schedulerName, value: spreader}"},
}

func same(t *rapid.T, what string, want, got any) {
	t.Helper()
	if diff := cmp.Diff(want, got, cmpopts.EquateEmpty()); diff != "" {
		t.Fatalf("%s (-want +got):\n%s", what, diff)
	}
}

// A world is an object as a cluster would hold it: only patches change it.
type world struct {
	Operator
	*rapid.T
	object Object
}

func eachOperator(t *testing.T, property func(*world)) {
	t.Helper()
	for _, operator := range All {
		t.Run(operator.Kind, rapid.MakeCheck(func(t *rapid.T) {
			object := operator.Objects().Draw(t, "object")
			metadata, _ := object.Content["metadata"].(fields)
			metadata["resourceVersion"] = "1"
			property(&world{operator, t, object})
		}))
	}
}

func (w *world) read() *kinds.Object { return w.Inspect(w.object) }

func (w *world) spec() string { return string(must(json.Marshal(w.object.Content["spec"]))) }

func (w *world) send(plan *patch.Plan) {
	id := fmt.Sprint(len(patch.ReadHistory(plan.Before).Entries))
	history, _ := patch.SkimHistory(plan.Before).With(patch.Entry{ID: id, Changes: plan.Changes, Undoes: plan.Undoes})
	stored, request := must(json.Marshal(w.object.Content)), plan.Request(fields{patch.HistoryAnnotation: history})
	if plan.Format() == patch.JSONPatch {
		stored = must(must(jsonpatch.DecodePatch(request)).Apply(stored))
	} else {
		stored = must(jsonpatch.MergePatch(stored, request))
	}
	w.object.Content = Parse(string(stored))
}

// rules gives what the operator's pods get, having checked that Berth lists just that.
func (w *world) rules() map[string][]string {
	rules, object := map[string][]string{}, w.read()
	for name, pod := range w.Pods(w.object) {
		rules[name] = RulesOf(pod)
		same(w.T, "the rows of "+name, rules[name], Rules(Listed(object, name)))
		same(w.T, "the previewed pod of "+name, rules[name], RulesOf(must(object.Template(name).Pod()).Spec))
	}
	same(w.T, "templates", slices.Sorted(maps.Keys(rules)), slices.Sorted(slices.Values(object.TemplateNames())))
	return rules
}

func (w *world) drawTemplate() string {
	return rapid.SampledFrom(append(w.read().TemplateNames(), patch.AllTemplates)).Draw(w.T, "template")
}

// apply makes an edit. It reports false for a refusal that the object's layout calls for, and fails on any other.
func (w *world) apply(edit patch.Edit) (*patch.Plan, bool) {
	plan, err := patch.Apply(w.read(), []patch.Edit{edit})
	if err == nil {
		w.send(plan)
		return plan, true
	}
	spec := w.object.Content["spec"]
	says := func(words string) bool { return strings.Contains(err.Error(), words) }
	strimzi := strings.HasPrefix(w.Kind, "Kafka")
	switch {
	case strimzi && edit.Section == "node_selector" && says("has no node_selector"):
	case says("takes its template from Kafka") && at(spec, "template.pod") == nil && at(w.object.Parent, "spec.kafka.template") != nil:
	case says("JobSet") && (at(spec, "suspend") == nil || edit.Section != "tolerations" && edit.Section != "node_selector"):
	case says("template=*") && at(spec, "nodeSelector") != nil && edit.Section == "node_selector" && edit.Template != patch.AllTemplates:
	case says("sparkConf") && at(spec, "sparkConf") != nil && edit.Rule["key"] != "fresh":
	case says("batchScheduler") && at(spec, "batchScheduler") != nil && edit.Section == "pod_settings":
	case says("RabbitMQ's operator merges") && edit.Section == "topology_spread" && edit.Rule["topologyKey"] != "fresh":
	case problem.Is(err, problem.Invalid) && says("duplicate"):
	default:
		w.Fatalf("%+v: %v", edit, err)
	}
	return nil, false
}

// drawEdit draws an edit, and gives the same one for a plain workload.
func (w *world) drawEdit() (edit, plain patch.Edit) {
	edit = patch.Edit{Verb: patch.Add, Section: rapid.SampledFrom(Sections).Draw(w.T, "section"), Template: w.drawTemplate()}
	edit.Rule = Parse(rapid.SampledFrom(otherRows[edit.Section]).Draw(w.T, "row"))
	plain = edit
	plain.Template, plain.Rule = "", maps.Clone(edit.Rule)
	switch verb := rapid.SampledFrom([]string{patch.Add, patch.Update, patch.Delete, "clear"}).Draw(w.T, "verb"); {
	case verb == "clear":
		edit.Verb, edit.Rule, edit.All = patch.Delete, nil, true
		plain.Verb, plain.Rule, plain.All = patch.Delete, nil, true
	case verb != patch.Add && edit.Template != patch.AllTemplates:
		rows := Listed(w.read(), edit.Template)[edit.Section]
		if len(rows) == 0 {
			break
		}
		row := rapid.SampledFrom(rows).Draw(w.T, "target")
		twins := Listed(Plain(w.Pods(w.object)[edit.Template]), "")[edit.Section]
		twin := twins[slices.IndexFunc(twins, func(other patch.Row) bool { return cmp.Equal(withoutIDs(other), withoutIDs(row)) })]
		if verb == patch.Delete {
			edit.Rule, plain.Rule = patch.Rule{}, patch.Rule{}
		}
		edit.Verb, edit.Rule["id"] = verb, row["id"]
		plain.Verb, plain.Rule["id"] = verb, twin["id"]
	}
	return edit, plain
}

func TestAnEditDoesToThePodsWhatItDoesToAPlainWorkload(t *testing.T) {
	eachOperator(t, func(w *world) {
		for range 3 {
			before, pods := w.rules(), w.Pods(w.object)
			edit, plain := w.drawEdit()
			plan, made := w.apply(edit)
			if !made {
				continue
			}
			want, after := maps.Clone(before), w.rules()
			for name, pod := range pods {
				if edit.Template == name || edit.Template == patch.AllTemplates {
					want[name] = Rules(Listed(must(patch.Apply(Plain(pod), []patch.Edit{plain})).After, ""))
				}
			}
			if slices.ContainsFunc(plan.Warnings, func(note problem.Warning) bool { return strings.Contains(note.Msg.String(), "rule for zones") }) {
				otherThanZones := func(rules []string) []string {
					return slices.DeleteFunc(slices.Clone(rules), func(rule string) bool { return strings.Contains(rule, "topology.kubernetes.io/zone") })
				}
				same(w.T, "the pods", otherThanZones(want["statefulSet"]), otherThanZones(after["statefulSet"]))
			} else {
				same(w.T, "the pods", want, after)
			}
			if len(plan.Changes) > 0 && rapid.Bool().Draw(w.T, "undo") {
				w.send(must(patch.Undo(w.read(), "")))
				same(w.T, "the pods after an undo", before, w.rules())
			}
		}
	})
}

func TestAnUndoNeverCostsThePodsALaterRule(t *testing.T) {
	eachOperator(t, func(w *world) {
		section, template := rapid.SampledFrom([]string{"tolerations", "node_selector", "pod_anti_affinity"}).Draw(w.T, "section"), w.drawTemplate()
		if plan, made := w.apply(patch.Edit{Verb: patch.Delete, Section: section, Template: template, All: true}); !made || len(plan.Changes) == 0 {
			return
		}
		if _, made := w.apply(patch.Edit{Verb: patch.Add, Section: section, Template: template, Rule: Parse(freshRows[section])}); !made {
			return
		}
		later := w.rules()
		plan, err := patch.Undo(w.read(), "0")
		if problem.Is(err, problem.Conflict) {
			return
		}
		w.send(must(plan, err))
		for name, rules := range w.rules() {
			lost := slices.DeleteFunc(later[name], func(rule string) bool { return slices.Contains(rules, rule) })
			same(w.T, "lost by the pods of "+name, []string{}, lost)
		}
	})
}

func TestADraftRebasedOnAnotherSectionsEditKeepsBoth(t *testing.T) {
	eachOperator(t, func(w *world) {
		sections := rapid.Permutation(slices.Sorted(maps.Keys(freshRows))).Draw(w.T, "sections")
		adding := func(section string) patch.Edit {
			return patch.Edit{Verb: patch.Add, Section: section, Template: patch.AllTemplates, Rule: Parse(freshRows[section])}
		}
		inTurn := &world{w.Operator, w.T, w.object}
		if !second(inTurn.apply(adding(sections[0]))) || !second(inTurn.apply(adding(sections[1]))) {
			return
		}
		draft := must(patch.Rebase(w.read(), patch.Draft{Edits: []patch.Edit{adding(sections[1])}})).Draft
		w.apply(adding(sections[0]))
		rebased := must(patch.Rebase(w.read(), draft))
		same(w.T, "conflicts", []patch.DraftConflict{}, rebased.Conflicts)
		w.send(must(patch.Apply(w.read(), rebased.Edits)))
		same(w.T, "the pods", inTurn.rules(), w.rules())
	})
}

// tidy is a spec less the empty lists and maps, which an edit of the field beside them may clear away.
func tidy(value any) any {
	switch value := value.(type) {
	case fields:
		kept := fields{}
		for key, child := range value {
			if child = tidy(child); child != nil {
				kept[key] = child
			}
		}
		if len(kept) > 0 {
			return kept
		}
	case []any:
		var kept []any
		for _, child := range value {
			kept = append(kept, tidy(child))
		}
		if len(kept) > 0 {
			return kept
		}
	default:
		return value
	}
	return nil
}

func TestAddThenDeleteOrUndoLeavesTheSpecAsItWas(t *testing.T) {
	eachOperator(t, func(w *world) {
		section := rapid.SampledFrom(slices.Sorted(maps.Keys(freshRows))).Draw(w.T, "section")
		edit := patch.Edit{Verb: patch.Add, Section: section, Template: w.drawTemplate(), Rule: Parse(freshRows[section])}
		spec, rules := w.spec(), w.rules()
		if _, made := w.apply(edit); !made {
			return
		}
		if rapid.Bool().Draw(w.T, "undo") {
			w.send(must(patch.Undo(w.read(), "")))
		} else if edit.Verb = patch.Delete; !second(w.apply(edit)) {
			w.Fatalf("the row cannot be deleted again")
		}
		same(w.T, "the pods", rules, w.rules())
		if strings.Contains(spec, "{}") || strings.Contains(strings.ReplaceAll(spec, `"containers":[],`, ""), "[]") {
			same(w.T, "the spec", tidy(Parse(spec)), tidy(Parse(w.spec())))
		} else {
			same(w.T, "the spec", spec, w.spec())
		}
	})
}

func second[A, B any](_ A, b B) B { return b }
