package patch

import (
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/google/go-cmp/cmp"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/yaml"

	"berth/internal/kinds"
	"berth/internal/problem"
)

// failer is what testing.T and rapid.T share.
type failer interface {
	Helper()
	Fatalf(string, ...any)
}

var testCatalogue = sync.OnceValues(func() (*kinds.Catalogue, error) { return kinds.Load() })

// Long names are spelt short in these tests.
var shorthand = strings.NewReplacer("REQ", requiredKey, "PREF", preferredKey, "TERMS", "nodeSelectorTerms", "EXPR", "matchExpressions",
	"POD", "{metadata: {labels: {app: shop}}, spec: {containers: []}}")

func parse(t failer, text string) map[string]any {
	t.Helper()
	var fields map[string]any
	if err := yaml.Unmarshal([]byte(shorthand.Replace(text)), &fields); err != nil {
		t.Fatalf("read %s: %v", text, err)
	}
	return fields
}

func objectOf(t failer, kind string, content map[string]any) *kinds.Object {
	t.Helper()
	catalogue, err := testCatalogue()
	if err != nil {
		t.Fatalf("%v", err)
	}
	content["metadata"] = map[string]any{"name": "shop", "uid": "u1", "resourceVersion": "7"}
	apiVersion, name, _ := strings.Cut(kind, " ")
	return catalogue.Inspect(schema.FromAPIVersionAndKind(apiVersion, name), content)
}

const widget = "example.com/v1 Widget"

// withPodSpec makes a workload whose pod spec holds these fields.
func withPodSpec(t failer, kind string, spec map[string]any) *kinds.Object {
	t.Helper()
	spec["containers"] = []any{Row{"image": "shop"}}
	content := parse(t, "{spec: {template: POD}}")
	kinds.Slot{Path: kinds.ParsePath("spec.template.spec")}.Set(content, spec)
	return objectOf(t, kind, content)
}

func podSpecOf(object *kinds.Object) Row {
	spec, _ := object.Templates[0].Path.Get(object.Content).(map[string]any)
	return without(spec, "containers")
}

// edits reads lines of "verb section {rule}". An id that is a number stands for that row's id.
func edits(t failer, object *kinds.Object, script string) []Edit {
	t.Helper()
	var all []Edit
	for line := range strings.Lines(strings.TrimSpace(script)) {
		words := strings.SplitN(strings.TrimSpace(line), " ", 3)
		section, template, _ := strings.Cut(words[1], "@")
		edit := Edit{Verb: strings.TrimSuffix(words[0], "?"), Section: section, Template: template, Rule: parse(t, words[2]), IfPresent: strings.HasSuffix(words[0], "?")}
		if index, ok := edit.Rule["id"].(int64); ok {
			edit.Rule["id"] = listed(t, object, section)[index]["id"]
		}
		all = append(all, edit)
	}
	return all
}

func listed(t failer, object *kinds.Object, section string) []Row {
	t.Helper()
	rows, err := FindSection(section).List(object, AllTemplates)
	if err != nil {
		t.Fatalf("list %s: %v", section, err)
	}
	return rows
}

func planned(t failer, object *kinds.Object, all ...Edit) *Plan {
	t.Helper()
	plan, err := Apply(object, all)
	if err != nil {
		t.Fatalf("apply %v: %v", all, err)
	}
	return plan
}

func same(t failer, want, got any) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Fatalf("(-want +got):\n%s", diff)
	}
}

// refused checks an error against "Reason" or "Reason field".
func refused(t failer, err error, want string) {
	t.Helper()
	reason, field, _ := strings.Cut(want, " ")
	if !problem.Is(err, problem.Reason(reason)) {
		t.Fatalf("want %s, got %v", want, err)
	}
	if field != "" && !slices.ContainsFunc(problem.From(err).Fields, func(f problem.Field) bool { return f.Field == field }) {
		t.Fatalf("want the field %s named, got %v", field, err)
	}
}

// A ruleCase runs a script on fields in flow YAML. It wants the fields after, "same", or a refusal.
type ruleCase struct{ name, have, do, want string }

func (c ruleCase) check(t *testing.T, object *kinds.Object, fieldsOf func(*kinds.Object) Row) {
	t.Helper()
	untouched := object.Clone()
	plan, err := Apply(object, edits(t, object, c.do))
	same(t, untouched.Content, object.Content)
	switch {
	case c.want != "same" && !strings.HasPrefix(c.want, "{"):
		refused(t, err, c.want)
	case err != nil:
		t.Fatal(err)
	case c.want == "same":
		same(t, "0 changes", strconv.Itoa(len(plan.Changes))+" changes")
	default:
		same(t, parse(t, c.want), fieldsOf(plan.After))
	}
}

// onPodSpec runs cases on a custom kind, where no server would catch a mistake.
func onPodSpec(t *testing.T, cases []ruleCase) {
	t.Helper()
	for _, c := range cases {
		t.Run(c.name, func(t *testing.T) { c.check(t, withPodSpec(t, widget, parse(t, c.have)), podSpecOf) })
	}
}

// onSpec runs cases on the whole spec of a kind.
func onSpec(t *testing.T, kind string, cases []ruleCase) {
	t.Helper()
	for _, c := range cases {
		t.Run(kind+": "+c.name, func(t *testing.T) {
			c.check(t, objectOf(t, kind, Row{"spec": parse(t, c.have)}), func(o *kinds.Object) Row {
				spec, _ := o.Content["spec"].(map[string]any)
				return spec
			})
		})
	}
}
