package patch

import (
	"regexp"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"
	"pgregory.net/rapid"

	"berth/internal/kinds"
)

var requirementText = regexp.MustCompile(`^(\w+)(?:(=|!=)([\w,]+))?$`)

// affinityOf spells out a node affinity such as "a b=x | c | 50: d": rows that are ANDed, terms, and a term's weight.
func affinityOf(short string) string {
	lists := map[bool][]string{}
	for text := range strings.SplitSeq(short, "|") {
		weight, rest, soft := strings.Cut(text, ":")
		if !soft {
			rest = text
		}
		var rows []string
		for word := range strings.FieldsSeq(rest) {
			parts := requirementText.FindStringSubmatch(word)
			operator := map[string]string{"": "Exists", "=": "In, values: [" + parts[3] + "]", "!=": "NotIn, values: [" + parts[3] + "]"}[parts[2]]
			rows = append(rows, "{key: "+parts[1]+", operator: "+operator+"}")
		}
		if term := "{EXPR: [" + strings.Join(rows, ", ") + "]}"; soft {
			lists[soft] = append(lists[soft], "{weight: "+weight+", preference: "+term+"}")
		} else if rows != nil {
			lists[soft] = append(lists[soft], term)
		}
	}
	var fields []string
	if lists[false] != nil {
		fields = append(fields, "REQ: {TERMS: ["+strings.Join(lists[false], ", ")+"]}")
	}
	if lists[true] != nil {
		fields = append(fields, "PREF: ["+strings.Join(lists[true], ", ")+"]")
	}
	if fields == nil {
		return "{}"
	}
	return "{affinity: {nodeAffinity: {" + strings.Join(fields, ", ") + "}}}"
}

// A revertCase takes back the change from before to after, in an object that is now something else.
// It wants the state after that, or "!" and words of the conflict.
type revertCase struct {
	name, before, after, now, want string
	status                         Status
}

func runReverts(t *testing.T, build func(string) *kinds.Object, cases []revertCase) {
	t.Helper()
	for _, c := range cases {
		t.Run(c.name, func(t *testing.T) {
			var changes []Change
			if err := json.Unmarshal(canonicalJSON(Diff(build(c.before), build(c.after))), &changes, ExactIntegers); err != nil {
				t.Fatal(err)
			}
			now := build(c.now)
			same(t, c.status, StatusOf(now, changes))
			plan, err := Revert(now, changes)
			same(t, build(c.now).Content, now.Content)
			if words, conflicts := strings.CutPrefix(c.want, "!"); conflicts {
				if refused(t, err, "Conflict"); !strings.Contains(err.Error(), words) {
					t.Fatalf("want %q named, got %v", words, err)
				}
				return
			}
			if err != nil {
				t.Fatal(err)
			}
			same(t, build(c.want).Content, plan.After.Content)
			same(t, Reverted, StatusOf(plan.After, changes))
		})
	}
}

func TestRevertOfLists(t *testing.T) {
	const a, b, c, x, z = "{key: a}", "{key: b}", "{key: c, future: 1}", "{key: a, value: x}", "{key: a, value: z}"
	runReverts(t, func(rows string) *kinds.Object {
		return withPodSpec(t, widget, parse(t, strings.Replace("{tolerations: ["+rows+"]}", "tolerations: []", "", 1)))
	}, []revertCase{
		{"untouched, the order comes back", b + "," + a, a + "," + c + "," + b, a + "," + c + "," + b, b + "," + a, Applied},
		{"an add, beside a later one", "", a, b + "," + a, b, Applied},
		{"a delete goes back in its place", a + "," + c + "," + b, a + "," + b, "{key: d}," + a + "," + b, "{key: d}," + a + "," + c + "," + b, Applied},
		{"an update", x, z, b + "," + z, b + "," + x, Applied},
		{"an update whose old row was added again", x, z, z + "," + x, x, Applied},
		{"one of two equal rows", a + "," + a, a, a + "," + b, a + "," + a + "," + b, Applied},
		{"another spelling is no change", "", a, "{key: a, operator: Equal}," + b, b, Applied},
		{"taken back by hand", "", a, b, b, Reverted},
		{"put back by hand", a, "", b + "," + a, b + "," + a, Reverted},
		{"half taken back", "", a + "," + b, b + "," + c, c, Diverged},
		{"the added row has changed", b, b + "," + x, b + "," + z, "!the toleration of a=x", Diverged},
		{"the updated row is gone", x, z, b, "!a=z", Diverged},
	})
}

func TestRevertOfOtherPodFields(t *testing.T) {
	spread := func(rows string) string {
		return "{topologySpreadConstraints: [" + strings.ReplaceAll(rows, "ON", "whenUnsatisfiable: DoNotSchedule, topologyKey:") + "]}"
	}
	apart := func(fields string) string { return "{affinity: {podAntiAffinity: {" + fields + "}}}" }
	runReverts(t, func(spec string) *kinds.Object { return withPodSpec(t, widget, parse(t, spec)) }, []revertCase{
		{"a map", "{nodeSelector: {a: x, b: ''}}", "{nodeSelector: {a: z, c: x}}", "{nodeSelector: {a: z, c: x, d: x}}", "{nodeSelector: {a: x, b: '', d: x}}", Applied},
		{"a deleted key is set again", "{nodeSelector: {a: x}}", "{}", "{nodeSelector: {a: z}}", "!the node selector a=x", Diverged},
		{"a setting beside another", "{}", "{nodeName: a}", "{nodeName: a, schedulerName: b}", "{schedulerName: b}", Applied},
		{"a setting has changed", "{}", "{nodeName: a}", "{nodeName: b}", "!nodeName", Diverged},
		{"a spread rule's place is taken", spread("{maxSkew: 1, ON a}"), "{}", spread("{maxSkew: 2, ON a}"), "!at most 1 apart", Diverged},
		{
			"preferred back to required", apart("REQ: [{topologyKey: a}]"), apart("PREF: [{weight: 5, podAffinityTerm: {topologyKey: a}}]"),
			apart("REQ: [{topologyKey: b}], PREF: [{weight: 5, podAffinityTerm: {topologyKey: a}}]"), apart("REQ: [{topologyKey: b}, {topologyKey: a}]"), Applied,
		},
	})
}

func TestRevertOfTerms(t *testing.T) {
	runReverts(t, func(short string) *kinds.Object { return withAffinity(t, short) }, []revertCase{
		{"a term, after others have moved", "a | b", "a | b | z", "c | z | b", "c | b", Applied},
		{"a row in every term", "a | b", "a z | b z", "c | b z | a z d", "c | b | a d", Applied},
		{"a deleted row finds its term", "a | b z", "a | b", "c | b d | a", "c | b z d | a", Applied},
		{"a deleted term", "a | z", "a", "a | b", "a | b | z", Applied},
		{"the first term, with a row added since", "", "z", "z b", "b", Applied},
		{"the last requirement is required again", "z", "", "a | b", "a z | b z", Applied},
		{"a rewritten term keeps later rows", "a", "z", "z b", "a b", Applied},
		{"a term goes with what was since required of all", "a", "a | z", "a b | z b", "a b", Applied},
		{"a term has gained a row of its own", "a", "a | z", "a | z b", "!z Exists has gained", Applied},
		{"the row has changed", "a", "a z=u", "a z=v", "!z=u", Diverged},
		{"the deleted row's term is gone", "a z | b", "a | b", "b | c", "!z Exists", Diverged},
		{"it is not known which term is which", "p=a z | p=b", "p=a | p=b", "p=c | p=d", "!z Exists", Diverged},
		{"taken back by hand", "a", "a | z", "b | a", "b | a", Reverted},
		{"a weight", "50: a b", "80: a b", "5: c | 80: a b d", "5: c | 50: a b d", Applied},
		{"the weight has changed", "50: a", "80: a", "70: a", "!weight 80", Diverged},
		{"a row, at the term's new weight", "50: a z", "50: a", "70: a", "70: a z", Applied},
		{"preferred back to required", "a z", "a | 5: z", "a b | 5: z", "a z b", Applied},
	})
}

// withCanary reads "W20;" as a step that sets the weight 20, and "P" as a pause.
func withCanary(t failer, canary string) *kinds.Object {
	canary = strings.NewReplacer("W", "{setWeight: ", ";", "}, ", "P", "{pause: {}}, ").Replace(canary)
	return objectOf(t, "argoproj.io/v1alpha1 Rollout", parse(t, "{spec: {template: POD, strategy: {canary: {"+canary+"}}}}"))
}

func TestRevertOfRolloutSettings(t *testing.T) {
	runReverts(t, func(canary string) *kinds.Object { return withCanary(t, canary) }, []revertCase{
		{"a key beside another", "maxSurge: 1", "maxSurge: 2", "maxSurge: 2, maxUnavailable: 3", "maxSurge: 1, maxUnavailable: 3", Applied},
		{"the key has changed", "maxSurge: 1", "maxSurge: 2", "maxSurge: 3", "!maxSurge", Diverged},
		{"a step that has moved", "steps: [W20; P W50;]", "steps: [W20; P W60;]", "steps: [W5; P W20; P W60;]", "steps: [W5; P W20; P W50;]", Applied},
		{"a deleted step", "steps: [W20; P W50; P]", "steps: [W20; P P]", "steps: [W5; W20; P P W90;]", "steps: [W5; W20; P W50; P W90;]", Applied},
		{"an added step", "steps: [W20; P]", "steps: [W20; P W50;]", "steps: [W5; W20; P W50; P]", "steps: [W5; W20; P P]", Applied},
		{"the step has changed", "steps: [W20; P]", "steps: [W30; P]", "steps: [W40; P]", "!canary weight", Diverged},
	})
	runReverts(t, func(strategy string) *kinds.Object {
		return objectOf(t, "apps/v1 StatefulSet", parse(t, "{spec: {template: POD, updateStrategy: {"+strategy+"}}}"))
	}, []revertCase{
		{"the old type forbids a key set since", "type: OnDelete", "type: RollingUpdate", "type: RollingUpdate, rollingUpdate: {partition: 2}", "!partition", Applied},
	})
}

func TestRevertOfPolicies(t *testing.T) {
	weights := func(items string) string {
		return "replicaScheduling: {replicaSchedulingType: Divided, replicaDivisionPreference: Weighted, weightPreference: {staticWeightList: [" +
			regexp.MustCompile(`(\w+)=(\d)`).ReplaceAllString(items, "{targetCluster: {clusterNames: [$1]}, weight: $2}") + "]}}"
	}
	names := func(list string) string { return "clusterAffinity: {clusterNames: [" + list + "]}" }
	groups := func(name, list string) string {
		return "clusterAffinities: [{affinityName: " + name + ", clusterNames: [" + list + "]}]"
	}
	runReverts(t, func(placement string) *kinds.Object {
		return objectOf(t, "policy.karmada.io/v1alpha1 PropagationPolicy", parse(t, "{spec: {placement: {spreadConstraints: [], "+placement+"}}}"))
	}, []revertCase{
		{"another member was renamed", names("old"), names("old, b"), names("fresh, b"), names("fresh"), Applied},
		{"a member in a group", groups("one", "a, b"), groups("one", "a"), groups("one", "a, c"), groups("one", "a, b, c"), Applied},
		{"the group is gone", groups("one", "a, b"), groups("one", "a"), groups("two", "a"), "!clusterAffinities", Applied},
		{"a weight beside another", weights("a=1, b=1"), weights("a=4, b=1"), weights("a=4, b=2"), weights("a=1, b=2"), Applied},
		{"the weight has changed", weights("a=1"), weights("a=4"), weights("a=2"), "!member a (4)", Diverged},
		{"the first weight, beside a later one", "", weights("a=1"), weights("a=1, b=2"), weights("b=2"), Applied},
		{"the first weight, deleted by hand", "", weights("a=1"), "replicaScheduling: {replicaSchedulingType: Divided, replicaDivisionPreference: Weighted}", "", Reverted},
	})
}

func TestRevertKeepsWhatWasAddedSince(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		object, section := drawObject(t), drawSection(t)
		_, row := drawRow(t, object, section)
		edit := planned(t, object, Edit{Verb: Delete, Section: section, Rule: Row{"id": row["id"]}})
		later := Edit{Verb: Add, Section: section, Rule: parse(t, freshRows[section])}
		if section == "node_affinity" {
			later.Rule["weight"] = int64(9)
		}
		now := planned(t, edit.After, later).After
		same(t, Applied, StatusOf(now, edit.Changes))
		undo, err := Revert(now, edit.Changes)
		if err != nil {
			t.Fatalf("%v", err)
		}
		same(t, rowSet(t, planned(t, object, later).After, section), rowSet(t, undo.After, section))
	})
}

// rowSet counts a section's rows, wherever they stand.
func rowSet(t failer, object *kinds.Object, section string) map[string]int {
	set := map[string]int{}
	for _, row := range listed(t, object, section) {
		set[string(canonicalJSON(without(row, "id", "term")))]++
	}
	return set
}
