package export

import (
	"os/exec"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/yaml"

	"berth/internal/kinds"
	"berth/internal/patch"
	"berth/internal/problem"
)

var troupe = schema.GroupVersionKind{Group: "example.com", Version: "v1", Kind: "Troupe"}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func same(t *testing.T, want, got any) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func parse(t *testing.T, text string) (fields map[string]any) {
	t.Helper()
	must(t, yaml.Unmarshal([]byte(text), &fields))
	return fields
}

// selecting gives every pod template in a spec the node selector a=x.
func selecting(t *testing.T, options Options, object Object, spec string, warnings ...problem.Warning) *Patch {
	t.Helper()
	kind := &kinds.Kind{Templates: []kinds.TemplateSpec{{Path: "spec.*"}}}
	plan, err := patch.Apply(kind.Inspect(parse(t, "spec: "+spec)),
		[]patch.Edit{{Verb: patch.Add, Section: "node_selector", Template: patch.AllTemplates, Rule: patch.Rule{"key": "a", "value": "x"}}})
	must(t, err)
	object.Kind = troupe
	p, err := options.Patch(object, plan, warnings)
	must(t, err)
	return p
}

var awkward = []string{"plain", "ops@lab #2", "it's", `$(echo no) "x" \ !`, "two\necho lines", "a\rb: c\u2028d: e\u0085f: g", "`echo no`;*", "集群", "--server=x"}

func TestAShellPassesEveryNameToKubectlAsItIs(t *testing.T) {
	options := Options{Format: Kubectl, FieldManager: "berth"}
	for _, text := range awkward {
		object := Object{Cluster: text, Application: text, Namespace: "shop", Name: text}
		files, _, err := options.Files([]*Patch{selecting(t, options, object, "{pod: {}}", problem.Warn("Any", "%s", text))})
		must(t, err)
		out, err := exec.CommandContext(t.Context(), "sh", "-c", `kubectl() { printf '%s|' "$@"; }`+"\n"+files[0].Content).CombinedOutput()
		must(t, err)
		same(t, []string{"--context=" + text, "--namespace=shop", "patch", "troupe.v1.example.com/" + text, "--field-manager=berth",
			"--type=merge", "--patch", `{"spec":{"pod":{"nodeSelector":{"a":"x"}}}}`, ""}, strings.Split(string(out), "|"))
	}
}

func TestNamesStayInTheCommentsOfYAML(t *testing.T) {
	options := Options{Format: Helm}
	for _, text := range awkward {
		object := Object{Cluster: text, Application: text, Name: text}
		files, _, err := options.Files([]*Patch{selecting(t, options, object, "{pod: {}}", problem.Warn("Any", "%s", text))})
		must(t, err)
		same(t, parse(t, "nodeSelector: {a: x}"), parse(t, files[0].Content))
	}
}

func TestFilesAreGroupedByClusterAndApplicationUnderSafeNames(t *testing.T) {
	var patches []*Patch
	for _, object := range []Object{
		{Cluster: "eu/shop", Application: "Argo CD store"}, {Cluster: "eu-shop", Application: "Argo CD store"},
		{Cluster: "../..", Application: ""}, {Cluster: "eu/shop", Application: "Argo CD store"}, {Cluster: `C:\x`, Application: strings.Repeat("店", 300)},
	} {
		patches = append(patches, &Patch{Object: object})
	}
	files, _, err := Options{Format: Kubectl}.Files(patches)
	must(t, err)
	got := map[string]int{}
	for _, file := range files {
		got[file.Name] = file.Objects
	}
	same(t, map[string]int{"unnamed/unmanaged.sh": 1, "eu-shop/argo-cd-store.sh": 1, "eu-shop/argo-cd-store_2.sh": 2, "c-x/" + strings.Repeat("店", 56) + ".sh": 1}, got)
}

func TestKeysAreReadAsPeopleTypeThem(t *testing.T) {
	for typed, want := range map[string]string{
		"": "", ".": "", ".Values": "", " server.worker ": "server worker", ".Values.server": "server", "$.Values.a": "a", ".server": "server",
		"ValuesOf.a": "ValuesOf a", `apps.web\.v2`: "apps web.v2", "apps.{name}-{template}": "apps {name}-{template}",
	} {
		options, err := ParseOptions(" Helm", typed)
		must(t, err)
		same(t, want, strings.Join(options.key, " "))
	}
	for _, c := range [][2]string{{"helm", "a..b"}, {"helm", "a."}, {"helm", "a[0]"}, {"helm", "a\nb"}, {"helm", "{kind}"}, {"helm", strings.Repeat("a", 254)}, {"kubectl", "a"}} {
		if _, err := ParseOptions(c[0], c[1]); !problem.Is(err, problem.BadRequest) || problem.From(err).Fields[0].Field != "key" {
			t.Errorf("%q gave %v", c, err)
		}
	}
}

func TestTemplatesShareAKeyOnlyIfTheyComeToTheSameRules(t *testing.T) {
	const alike, unlike = "{head: {}, worker: {}}", "{head: {}, worker: {tolerations: [{key: b}]}}"
	for _, c := range []struct{ key, spec, want string }{
		{"ray", alike, "ray: {nodeSelector: {a: x}}"},
		{"ray", unlike, ""},
		{"{template}", unlike, "{head: {nodeSelector: {a: x}}, worker: {nodeSelector: {a: x}, tolerations: [{key: b}]}}"},
	} {
		options, err := ParseOptions("helm", c.key)
		must(t, err)
		p := selecting(t, options, Object{Name: "ray"}, c.spec)
		files, _, err := options.Files([]*Patch{p})
		must(t, err)
		if c.want == "" {
			same(t, []any{0, true}, []any{len(files), problem.Is(p.Refusal, problem.Ambiguous)})
		} else {
			same(t, parse(t, c.want), parse(t, files[0].Content))
		}
	}
}
