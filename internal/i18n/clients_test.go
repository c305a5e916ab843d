package i18n

import (
	"encoding/json"
	"maps"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"
)

// onlyForPrograms are the sentences about requests that neither the UI nor the command line can make.
var onlyForPrograms = []string{
	"send username and password, or cluster and token, but not both",
	"there is no action %.80q; /swagger/index.html lists them",
	"there is no route %s %.200s; /swagger/index.html lists them, and a slash in a cluster's name is written %%2F",
	"is not a parameter of this route, which takes: %s",
	"the body could not be read: %s",
	"the body is not JSON: %.200s",
	"the body must be a JSON object",
	"cannot be sent together with a filter",
	"needs cluster, group, version, kind, ns and name",
	"is not a target of this job; it needs the cluster, group, kind, ns and name of one",
	"must be the impactToken of a preview, a plan or a refusal",
	"must be the resourceVersion of a result, not %q",
	"goes only with node_affinity, and not with all, admitting or override",
	"goes only with a delete in tolerations or node_affinity, and not with all",
	"goes only with an add in node_selector or node_affinity",
}

// unlabelled are the inputs that nobody types or chooses on a page.
var unlabelled = []string{"admitting", "after", "choices", "format", "id", "impactToken", "limit", "override", "perPage", "section", "termId", "verb", "workload"}

// ofKubernetes are names that the API shares with Kubernetes, and that pages show as Kubernetes spells them.
var ofKubernetes = []string{
	"apiVersion", "matchLabelKeys", "maxSurge", "maxUnavailable", "minDomains", "namespaceSelector", "nodeName", "nodeSelector", "nodeTaintsPolicy", "topologyKey",
}

var (
	// aboutARequest finds a parameter, a route, or advice on what to send.
	aboutARequest = regexp.MustCompile(`\bns\b|confirm=|template=|(set|with) template\b|(^|; |, |\. |so |or |and )[Ss]end |(is|are|be) sent\b| /[a-z]|the body|this route|list the section`)
	compoundName  = regexp.MustCompile(`\b[a-z]+([A-Z_][A-Za-z]+)+\b`)
)

type swagger struct {
	Paths map[string]map[string]struct {
		Parameters []struct{ Name string }
	}
	Definitions map[string]struct{ Properties map[string]any }
}

func readSwagger(t *testing.T) (api swagger) {
	t.Helper()
	content, err := os.ReadFile("../../docs/swagger/swagger.json")
	if err == nil {
		err = json.Unmarshal(content, &api)
	}
	if err != nil {
		t.Fatal(err)
	}
	return api
}

// names are those of every parameter, field and section.
func (api swagger) names() map[string]bool {
	names := map[string]bool{}
	for _, methods := range api.Paths {
		for _, operation := range methods {
			for _, parameter := range operation.Parameters {
				names[parameter.Name] = true
			}
		}
	}
	for _, definition := range api.Definitions {
		for name := range definition.Properties {
			names[name] = true
		}
	}
	return names
}

func TestNoClientSpeaksOfRequests(t *testing.T) {
	formats, names := sourceSentences(t).formats, readSwagger(t).names()
	for _, format := range slices.Sorted(maps.Keys(formats)) {
		if slices.Contains(onlyForPrograms, format) {
			continue
		}
		shown := reword(format, UI)
		found := aboutARequest.FindString(shown)
		for _, word := range compoundName.FindAllString(shown+" "+translate(shown, Chinese), -1) {
			if names[word] && !slices.Contains(ofKubernetes, word) {
				found = word
			}
		}
		if found != "" {
			t.Errorf("a page would show %q in %q; give it a ui wording in clients.yaml", found, shown)
		}
		// Renaming has no command. A rule's fields are known there, from --edits.
		if printed := reword(format, CLI); aboutARequest.MatchString(printed) && !strings.Contains(format, "renam") && !strings.Contains(format, "rollback") {
			t.Errorf("the command line would print %q; give it a cli wording in clients.yaml", printed)
		}
	}
	for _, format := range slices.Concat(onlyForPrograms, slices.Collect(maps.Keys(clients().Formats))) {
		if !formats[format] {
			t.Errorf("nothing uses %q", format)
		}
	}
}

func TestAClientsWordingTakesTheSameArguments(t *testing.T) {
	for format, wordings := range clients().Formats {
		all := arguments(format)
		for _, wording := range wordings {
			taken := arguments(wording)
			mayOmit := len(taken) == 0 || strings.Contains(wording, "%[")
			for i, verb := range all {
				if own, takes := taken[i]; takes && own != verb || !takes && !mayOmit || len(taken) > len(all) {
					t.Errorf("%q does not fit argument %d of %q", wording, i, format)
				}
			}
		}
	}
}

func TestEveryInputAndSectionHasALabel(t *testing.T) {
	api := readSwagger(t)
	names := slices.Concat(sourceSentences(t).fields,
		slices.Collect(maps.Keys(api.Definitions["Sections"].Properties)), slices.Collect(maps.Keys(api.Definitions["Rule"].Properties)))
	if len(names) < 100 {
		t.Fatalf("only %d names were found", len(names))
	}
	for _, name := range names {
		if derived := slices.Contains([]string{"pods", "default", "timeAdded"}, name); !derived && clients().Names[name][UI] == "" && !slices.Contains(unlabelled, name) {
			t.Errorf("clients.yaml has no label for %q", name)
		}
	}
}

func TestEachReaderGetsItsOwnWords(t *testing.T) {
	refusal := T("%s: %s", Name("ns"), T("%s may not list these workloads; if you have rights in one namespace, name it with ns", "dev"))
	const start = "dev may not list these workloads; if you have rights in one namespace, "
	for header, want := range map[string]string{
		"":                 "ns: " + start + "name it with ns",
		"en-GB,en;q=0.9":   "ns: " + start + "name it with ns",
		"en-x-other":       "ns: " + start + "name it with ns",
		"en-x-cli":         "--namespace: " + start + "name it with --namespace",
		"en-x-ui":          "Namespace: " + start + "enter its name",
		"zh-CN-x-ui;q=0.9": "命名空间：dev 无权列出这些工作负载；如果你在某个命名空间有权限，请输入它的名称",
	} {
		for _, text := range []Text{refusal, refusal.Wordings().Text()} {
			if got := text.In(Accepted(header)); got != want {
				t.Errorf("for %q it reads %q, want %q", header, got, want)
			}
		}
	}
	if got, want := T("this %s has no %s section; it has %s", "Pod", Name("rollout"), "labels").In(English.For(UI)), "Rollout does not apply to this Pod"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}
