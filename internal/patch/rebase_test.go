package patch

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"berth/internal/kinds"
)

func rebased(t failer, object *kinds.Object, draft Draft) *Rebased {
	t.Helper()
	result, err := Rebase(object, draft)
	if err != nil {
		t.Fatalf("rebase %v: %v", draft.Edits, err)
	}
	return result
}

// drafted makes a draft as a client does, one line of a script at a time. A number for an id or a termId stands for
// that of the section's nth row, as the last answer listed them.
func drafted(t failer, object *kinds.Object, script string) *Rebased {
	t.Helper()
	last := rebased(t, object, Draft{})
	for line := range strings.Lines(strings.TrimSpace(script)) {
		words := strings.SplitN(strings.TrimSpace(line), " ", 3)
		section, template, _ := strings.Cut(words[1], "@")
		rows := slices.DeleteFunc(slices.Clone(last.Rows), func(row DraftRow) bool { return row.Section != section })
		rule := parse(t, words[2])
		edit := Edit{Verb: words[0], Section: section, Template: template, TermID: wordIn(rule, "termId"), Rule: without(rule, "termId")}
		if n, numbered := rule["id"].(int64); numbered {
			edit.Rule["id"] = rows[n].ID
		}
		if n, numbered := rule["termId"].(int64); numbered {
			edit.TermID = rows[n].TermID
		}
		last = rebased(t, object, Draft{Base: last.Draft.Base, Edits: append(last.Draft.Edits, edit)})
	}
	return last
}

// settled answers every conflict in one way.
func settled(t failer, object *kinds.Object, result *Rebased, choice string) *Rebased {
	t.Helper()
	for round := 0; len(result.Conflicts) > 0; round++ {
		if round == 5 {
			t.Fatalf("conflicts remain: %v", result.Conflicts)
		}
		draft := result.Draft
		draft.Choices = map[string]string{}
		maps.Copy(draft.Choices, result.Draft.Choices)
		for _, c := range result.Conflicts {
			draft.Choices[c.ID] = map[bool]string{true: Theirs, false: choice}[c.OnlyTheirs]
		}
		result = rebased(t, object, draft)
	}
	return result
}

// A rebaseCase drafts a script on base, and rebases it on theirs. It wants the state after the edits. With conflicts,
// that is for the choice mine, and the choice theirs must leave the object alone.
type rebaseCase struct {
	name, base, do, theirs, want string
	conflicts                    int
}

func runRebases(t *testing.T, build func(string) *kinds.Object, cases []rebaseCase) {
	t.Helper()
	for _, c := range cases {
		t.Run(c.name, func(t *testing.T) {
			now := build(c.theirs)
			result := rebased(t, now, drafted(t, build(c.base), c.do).Draft)
			same(t, build(c.theirs).Content, now.Content)
			same(t, c.conflicts, len(result.Conflicts))
			same(t, c.conflicts == 0 && c.want == c.theirs && c.base != c.theirs, result.Applied)
			same(t, build(c.want).Content, planned(t, now, settled(t, now, result, Mine).Edits...).After.Content)
			if c.conflicts > 0 {
				given := settled(t, now, result, Theirs)
				same(t, "0 edits, applied false", fmt.Sprintf("%d edits, applied %v", len(given.Edits), given.Applied))
			}
		})
	}
}

func withAffinity(t failer, short string) *kinds.Object {
	return withPodSpec(t, widget, parse(t, affinityOf(short)))
}

func TestRebaseOfTerms(t *testing.T) {
	const (
		z       = "key: z, operator: Exists"
		require = "add node_affinity {" + z + "}"
		or      = "add node_affinity {termId: new, " + z + "}"
		and     = "add node_affinity {termId: 1, " + z + "}"
	)
	runRebases(t, func(short string) *kinds.Object { return withAffinity(t, short) }, []rebaseCase{
		{"an OR stays one when they add a term", "p=general", or, "p=general | p=storage", "p=general | p=storage | z", 0},
		{"also if it was opened by number", "a", "add node_affinity {term: 1, " + z + "}", "a | b", "a | b | z", 0},
		{"an AND stays one when they remove a term", "a | b", and, "b", "b z", 0},
		{"an AND follows its term", "a | b", and, "b c | d | a c", "b c z | d | a c", 0},
		{"an AND in a term whose value they changed", "a | p=u", and, "a | p=u,v", "a | p=u,v z", 0},
		{"an AND in a drafted term", "a", or + "\nadd node_affinity {termId: 1, key: w, operator: Exists}", "a | b", "a | b | z w", 0},
		{"a requirement holds in their term too", "a", require, "a | b", "a z | b z", 0},
		{"and in their first", "", require, "a", "a z", 0},
		{"but not in a term drafted after it", "a", require + "\nadd node_affinity {termId: new, key: w, operator: Exists}", "a | b", "a z | b z | w", 0},
		{"a preference made required", "a | 5: z", "update node_affinity {id: 1, " + z + "}", "a | b | 5: z", "a z | b z", 0},
		{"a removed term takes along what they require of all", "a | b", "delete node_affinity {termId: 1}", "a c | b c", "a c", 0},
		{"a weight, and their row", "50: a b", "update node_affinity {id: 0, key: a, operator: Exists, weight: 80}", "50: a b c", "80: a b c", 0},
		{"a row, and their weight", "50: a b", "update node_affinity {id: 0, " + z + ", weight: 50}", "70: a b", "70: z b", 0},
		{"they opened the same term", "a", or, "z | a | b", "z | a | b", 0},
		{"they removed the same term", "a | b", "delete node_affinity {termId: 1}", "c | a", "c | a", 0},
		{"a drafted row is changed", "a", or + "\nupdate node_affinity {id: 1, key: w, operator: Exists}", "a", "a | w", 0},
		{"a drafted term is removed", "a", or + "\nadd node_affinity {termId: new, key: w, operator: Exists}\ndelete node_affinity {termId: 1}", "a", "a | w", 0},

		{"they removed the term of my AND", "a | b", and, "a", "a | b z", 1},
		{"they added to the term that I remove", "a | b", "delete node_affinity {termId: 1}", "a | b c", "a", 1},
		{"we would empty a term between us", "a b | c", "delete node_affinity {id: 0}", "a | c", "c | b", 1},
		{"we would remove every term between us", "a | b", "delete node_affinity {termId: 0}", "a", "b", 1},
		{"my OR would become the only term", "a", or, "", "a | z", 1},
		{"their OR would become the only term", "a", "delete node_affinity {termId: 0}", "a | b", "", 1},
		{"it is not known which term is mine", "p=a | p=b", and, "p=c | p=d", "p=a | p=b z", 1},
		{"two weights", "50: a", "update node_affinity {termId: 0, weight: 80}", "70: a", "80: a", 1},
		{"one preference at two weights", "", "add node_affinity {" + z + ", weight: 5}", "9: z", "5: z", 1},
		{"they changed the row that I move", "a p=u", "update node_affinity {id: 1, key: p, operator: In, values: [u], weight: 5}", "a p=v", "a | 5: p=u", 1},
	})
}

func TestRebaseOfRows(t *testing.T) {
	list := func(rows string) string { return "{tolerations: [" + rows + "]}" }
	const x, change = "{key: a, value: x}", "update tolerations {id: 0, key: a, value: mine}"
	runRebases(t, func(spec string) *kinds.Object { return withPodSpec(t, widget, parse(t, spec)) }, []rebaseCase{
		{"other rows", list(x), change, list("{key: b}, " + x), list("{key: b}, {key: a, value: mine}"), 0},
		{"the same change", list(x), change, list("{key: a, value: mine}, {key: b}"), list("{key: a, value: mine}, {key: b}"), 0},
		{"the same add", "{}", "add tolerations {key: a}", list("{key: b}, {key: a, operator: Equal}"), list("{key: b}, {key: a, operator: Equal}"), 0},
		{"a row deleted and added again", list(x), "delete tolerations {id: 0}\nadd tolerations " + x + "\nadd tolerations {key: b}", list("{key: a}"), list("{key: a}, {key: b}"), 0},
		{"both changed it", list(x), change, list("{key: b}, {key: a, value: theirs, future: 1}"), list("{key: b}, {key: a, value: mine, future: 1}"), 1},
		{"they removed it", list(x), change, list("{key: b}"), list("{key: b}, {key: a, value: mine}"), 1},
		{"they changed what I remove", list(x), "delete tolerations {id: 0}", list("{key: a}"), "{}", 1},
		{"one key added twice", "{}", "add node_selector {key: a, value: mine}", "{nodeSelector: {a: theirs, b: x}}", "{nodeSelector: {a: mine, b: x}}", 1},
		{"renamed onto their key", "{nodeSelector: {a: x}}", "update node_selector {id: 0, key: b, value: x}", "{nodeSelector: {a: x, b: z}}", "{nodeSelector: {b: x}}", 1},
	})
}

func TestRebaseOfRolloutSettings(t *testing.T) {
	const set = "add rollout {key: maxUnavailable, value: 0}"
	limits := func(surge, unavailable string) string {
		return "type: RollingUpdate, rollingUpdate: {maxSurge: " + surge + ", maxUnavailable: " + unavailable + "}"
	}
	runRebases(t, func(strategy string) *kinds.Object {
		return objectOf(t, "apps/v1 Deployment", parse(t, "{spec: {template: POD, strategy: {"+strategy+"}}}"))
	}, []rebaseCase{
		{"another key", limits("1", "1"), set, limits("2", "1"), limits("2", "0"), 0},
		{"both went back to the default", limits("1", "1"), "delete rollout {key: maxSurge}", limits("25%", "2"), limits("25%", "2"), 0},
		{"the same key", limits("1", "1"), set, limits("1", "2"), limits("1", "0"), 1},
		{"both would be 0", limits("1", "1"), set, limits("0", "1"), limits("1", "0"), 1},
		{"their type has no such key", limits("25%", "25%"), set, "type: Recreate", limits("25%", "0"), 1},
	})
	runRebases(t, func(steps string) *kinds.Object { return withCanary(t, "steps: ["+steps+"]") }, []rebaseCase{
		{"a step that has moved", "W20; P W50;", "update rollout {key: setWeight, step: 2, value: 60}", "W5; P W20; P W50;", "W5; P W20; P W60;", 0},
		{"a new step goes last", "W20; P", "add rollout {key: setWeight, step: 2, value: 20}", "W20; P W50;", "W20; P W50; W20;", 0},
		{"the same step", "W20; P", "delete rollout {key: setWeight, step: 0}", "W30; P", "P", 1},
	})
}

func TestRebaseOnALostTemplate(t *testing.T) {
	build := func(spec string) *kinds.Object {
		return objectOf(t, "apps.tkestack.io/v1 TApp", Row{"spec": parse(t, spec)})
	}
	now := build("{template: POD}")
	result := rebased(t, now, drafted(t, build("{template: POD, templatePool: {big: POD}}"), "add tolerations@* {key: a}").Draft)
	same(t, "big true, 1 edit", fmt.Sprintf("%s %v, %d edit", result.Conflicts[0].Template, result.Conflicts[0].OnlyTheirs, len(result.Edits)))
	same(t, result.Edits, settled(t, now, result, Theirs).Draft.Edits)
}

func TestAChoiceLapsesWhenTheyChangeTheRowAgain(t *testing.T) {
	holding := func(value string) *kinds.Object {
		return withPodSpec(t, widget, parse(t, "{nodeSelector: {a: "+value+"}}"))
	}
	result := rebased(t, holding("theirs"), drafted(t, holding("base"), "add node_selector {key: a, value: mine}").Draft)
	c := result.Conflicts[0]
	same(t, []any{"base", "mine", "theirs"}, []any{c.Base[0].Rule["value"], c.Mine[0].Rule["value"], c.Theirs[0].Rule["value"]})
	result.Draft.Choices = map[string]string{c.ID: Mine}
	same(t, 1, len(rebased(t, holding("later"), result.Draft).Conflicts))
}

func TestDroppingADraftedTermLeavesTheOthers(t *testing.T) {
	for base, wants := range map[string][]string{"a": {"a | v w | z", "a | u | w | z", "a | u | v | z", "a | u | v w"}, "": {"v w | z", "u | w | z", "u | v | z", "u | v w"}} {
		object, second := withAffinity(t, base), len(base)+1
		draft := drafted(t, object, fmt.Sprintf(`add node_affinity {termId: new, key: u, operator: Exists}
			add node_affinity {termId: new, key: v, operator: Exists}
			add node_affinity {termId: new, key: z, operator: Exists}
			add node_affinity {termId: %d, key: w, operator: Exists}`, second)).Draft
		for i, want := range wants {
			same(t, withAffinity(t, want).Content, planned(t, object, slices.Delete(slices.Clone(draft.Edits), i, i+1)...).After.Content)
		}
	}
}

// A browser keeps its draft over an upgrade, so this sample must stay readable.
const baseFormat1 = `{"format":1,"fields":{"default":{"nodeSelector":[{"a":"x"}]}}}`

func TestBadDraftsAreRefused(t *testing.T) {
	object := withPodSpec(t, widget, parse(t, "{nodeSelector: {a: x}}"))
	same(t, false, rebased(t, object, Draft{Base: baseFormat1}).Moved)
	term := func(verb, id, rule string) Draft {
		return Draft{Edits: []Edit{{Verb: Add, Section: "node_affinity", TermID: "new-1", Rule: parse(t, "{key: a, operator: Exists}")},
			{Verb: verb, Section: "node_affinity", TermID: id, Rule: parse(t, rule)}}}
	}
	for _, c := range []struct {
		draft Draft
		want  string
	}{
		{Draft{Base: "{"}, "BadRequest base"},
		{Draft{Base: `{"format": 2}`}, "BadRequest base"},
		{Draft{Choices: map[string]string{"x": "ours"}}, "Invalid choices"},
		{Draft{Edits: []Edit{{Verb: Add, Section: "tolerations", TermID: "new"}}}, "Invalid termId"},
		{term(Add, "abc-0", "{key: b, operator: Exists}"), "RuleNotFound"},
		{term(Delete, "new-2", "{}"), "RuleNotFound"},
		{term(Add, "new-1", "{key: b, operator: Exists, weight: 5}"), "Invalid weight"},
		{term(Add, "new-2", "{key: b, operator: Exists, weight: 500}"), "Invalid weight"},
		{term(Update, "new-1", "{}"), "Invalid weight"},
	} {
		_, err := Rebase(object, c.draft)
		refused(t, err, c.want)
	}
}

// An operator may merge a field from several places. A change is recorded for one of them, and a draft sees the sum.
func TestRebaseAndRevertOfALayeredField(t *testing.T) {
	cluster := func(own, override string) *kinds.Object {
		return objectOf(t, "rabbitmq.com/v1beta1 RabbitmqCluster", parse(t,
			"{spec: {tolerations: ["+own+"], override: {statefulSet: {spec: {template: {spec: {containers: [], tolerations: ["+override+"]}}}}}}}"))
	}
	base, now := cluster("{key: hidden}", "{key: a}"), cluster("{key: hidden}", "{key: a}, {key: b}")
	result := rebased(t, now, drafted(t, base, "add tolerations {key: z}").Draft)
	same(t, cluster("{key: hidden}", "{key: a}, {key: b}, {key: z}").Content, planned(t, now, result.Edits...).After.Content)

	undo, err := Revert(cluster("{key: hidden}, {key: z}, {key: b}", "{key: a}"), Diff(base, cluster("{key: hidden}, {key: z}", "{key: a}")))
	if err != nil {
		t.Fatal(err)
	}
	same(t, cluster("{key: hidden}, {key: b}", "{key: a}").Content, undo.After.Content)
}
