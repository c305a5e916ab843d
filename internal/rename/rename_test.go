package rename

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/yaml"

	"berth/internal/i18n"
	"berth/internal/problem"
)

func parse(t *testing.T, text string) *unstructured.Unstructured {
	t.Helper()
	object := &unstructured.Unstructured{}
	if err := yaml.Unmarshal([]byte(text), &object.Object); err != nil {
		t.Fatal(err)
	}
	return object
}

func same(t *testing.T, want, got any) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func TestRenamingAList(t *testing.T) {
	for _, c := range []struct{ have, besides, instead string }{
		{"[old]", "[old, new]", "[new]"},
		{"[a, old, b]", "[a, old, new, b]", "[a, new, b]"},
		{"[old, a, old]", "[old, new, a, old]", "[new, a]"},
		{"[new, a, old]", "[new, a, old]", "[new, a]"},
		{"[older, a]", "[older, a]", "[older, a]"},
		{"[]", "[]", "[]"},
	} {
		list := func(items string) map[string]any { return parse(t, "{names: "+items+"}").Object }
		atOnce, inTwo := list(c.have), list(c.have)
		instead("old", "new").apply(atOnce, at("names"))
		same(t, list(c.instead), atOnce)
		besides("old", "new").apply(inTwo, at("names"))
		same(t, list(c.besides), inTwo)
		instead("old", "new").apply(inTwo, at("names"))
		same(t, list(c.instead), inTwo)
	}
}

func TestMovingABindingLeavesItsDependentsToKarmada(t *testing.T) {
	binding := func(name, targets string) *unstructured.Unstructured {
		return parse(t, strings.NewReplacer("NAME", name, "TARGETS", targets).Replace(`
metadata: {annotations: {policy.karmada.io/applied-placement: '{"clusterAffinities":[{"affinityName":"old","exclude":["NAME"]}],"future":9007199254740993}'}}
spec:
  clusters: TARGETS
  placement: {clusterAffinities: [{affinityName: old, overflowAffinities: [{clusterNames: [NAME]}]}]}
  suspension: {dispatchingOnClusters: {clusterNames: [NAME]}}
  requiredBy: [{clusters: [{name: old}]}]`))
	}
	for have, want := range map[string]string{
		"[{name: a, replicas: 1}, {name: old, replicas: 2}]": "[{name: a, replicas: 1}, {name: new, replicas: 2}]",
		"[{name: old}, {name: new}]":                         "[{name: new}]",
	} {
		moved := binding("old", have)
		moveBinding(moved, "old", "new")
		same(t, binding("new", want), moved)
	}
}

func TestOnlyRulesAboutMembersAreRenamed(t *testing.T) {
	role := parse(t, `rules:
- {apiGroups: [""], resources: [secrets], resourceNames: [old]}
- {apiGroups: [cluster.karmada.io], resources: [clusters/proxy], resourceNames: [old]}
- {apiGroups: [cluster.x-k8s.io], resources: [clusters], resourceNames: [old]}
- {apiGroups: ["*"], resources: ["*"], resourceNames: [old]}`)
	same(t, []string{"rules[1].resourceNames", "rules[3].resourceNames"}, finder(memberRules).naming(role.Object, "old"))
}

// The journal of an unfinished rename outlives an upgrade of Berth, so this sample must stay readable.
const formatOne = `{"format": 1, "from": "old", "to": "new", "user": "root", "started": "2026-01-02T03:04:05Z", "step": "verify", "oldUID": "u1",
"labels": {"env": "prod"}, "secrets": {"secretRef": {"namespace": "karmada-cluster", "name": "old", "copy": "new"}},
"notes": [{"code": "Leftover", "object": "Deployment shop/web"}], "reported": true}`

func TestAStoppedRenameSaysWhyInTheReadersLanguage(t *testing.T) {
	for stored, want := range map[string]string{
		`"error": "late"`: "late",
		`"error": "late", "errorIn": {"en": "late", "zh-CN": "迟到"}`: "迟到",
	} {
		j, err := parseJournal(strings.TrimSuffix(strings.TrimSpace(formatOne), "}") + "," + stored + "}")
		if err != nil {
			t.Fatal(err)
		}
		same(t, want, j.describe(Stopped).Msg.In(i18n.Chinese.For(i18n.UI)))
	}
}

func TestJournalFormat(t *testing.T) {
	j, err := parseJournal(formatOne)
	if err != nil {
		t.Fatal(err)
	}
	written, err := json.Marshal(j)
	if err != nil {
		t.Fatal(err)
	}
	same(t, parse(t, formatOne), parse(t, string(written)))

	for text, want := range map[string]problem.Reason{
		`{"format": 2, "step": {"name": "other"}}`:         problem.Unsupported,
		strings.Replace(formatOne, "verify", "unknown", 1): problem.Conflict,
		strings.Replace(formatOne, `"u1"`, `""`, 1):        problem.Conflict,
		"": problem.Conflict,
	} {
		if _, err := parseJournal(text); !problem.Is(err, want) {
			t.Errorf("%q: got %v, want %s", text, err, want)
		}
	}
}
