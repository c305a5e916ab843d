package patch

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/duke-git/lancet/v2/slice"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/component-helpers/scheduling/corev1/nodeaffinity"
	"pgregory.net/rapid"

	"berth/internal/kinds"
)

// A model is node affinity as people think of it: terms that stay themselves whatever is done to them.
// It shares no code with the merge. Its rows are written as affinityOf reads them.
type model []*modelTerm

type modelTerm struct {
	name   int
	weight int
	rows   []string
}

func (m model) clone() model {
	return slice.Map(m, func(_ int, in *modelTerm) *modelTerm { return &modelTerm{in.name, in.weight, slices.Clone(in.rows)} })
}

func (m model) inUse() model {
	return slice.Filter(m, func(_ int, in *modelTerm) bool { return len(in.rows) > 0 })
}

func (m model) String() string {
	return strings.Join(slice.Map(m.inUse(), func(_ int, in *modelTerm) string {
		return strings.TrimPrefix(fmt.Sprintf("%d: %s", in.weight, strings.Join(in.rows, " ")), "0: ")
	}), " | ")
}

// An action is one thing that a person does.
type action struct {
	verb, row, to string
	term, weight  int
}

func (m model) required() model {
	return slice.Filter(m.inUse(), func(_ int, in *modelTerm) bool { return in.weight == 0 })
}

// startsWith reports whether the first required term is that one, and was opened by one of those rows.
func (m model) startsWith(name int, rows []string) bool {
	first := m.required()
	return len(first) > 0 && first[0].name == name && slices.Contains(rows, first[0].rows[0])
}

// do reports false if what the action is about is not there.
func (m *model) do(a action) bool {
	in, found := slice.FindBy(m.inUse(), func(_ int, in *modelTerm) bool { return in.name == a.term })
	switch a.verb {
	case "open":
		*m = append(*m, &modelTerm{a.term, a.weight, []string{a.row}})
		return true
	case "require":
		required := m.required()
		for _, in := range required {
			in.rows = slice.AppendIfAbsent(in.rows, a.row)
		}
		return len(required) > 0 || m.do(action{verb: "open", term: a.term, row: a.row})
	}
	if !found || (a.verb == "remove" || a.verb == "change") && !slices.Contains(in.rows, a.row) {
		return false
	}
	switch a.verb {
	case "and":
		in.rows = append(in.rows, a.row)
	case "remove":
		in.rows = slice.Without(in.rows, a.row)
	case "change":
		in.rows = slice.ReplaceAll(in.rows, a.row, a.to)
	case "weigh":
		in.weight = a.weight
	default:
		in.rows = nil
	}
	return true
}

// names hands out keys and names of terms that nothing has yet.
type names struct{ used int }

func (n *names) next() int   { n.used++; return n.used }
func (n *names) row() string { return fmt.Sprintf("k%d=u", n.next()) }

func drawAction(t *rapid.T, m model, fresh *names) action {
	verbs := []string{"open", "require"}
	if len(m.inUse()) > 0 {
		verbs = append(verbs, "and", "remove", "change", "weigh", "drop")
	}
	a := action{verb: rapid.SampledFrom(verbs).Draw(t, "verb")}
	if a.verb == "open" || a.verb == "require" {
		a.term, a.row, a.weight = fresh.next(), fresh.row(), rapid.SampledFrom([]int{0, 0, 10}).Draw(t, "weight")
		if a.weight == 0 && len(m.required()) == 0 {
			a.verb = "require" // there is nothing for it to be an alternative to
		}
		return a
	}
	in := m.inUse()[rapid.IntRange(0, len(m.inUse())-1).Draw(t, "term")]
	a.term, a.row, a.weight = in.name, rapid.SampledFrom(in.rows).Draw(t, "row"), 20+fresh.next()
	if a.to = fmt.Sprintf("%s,v%d", a.row, fresh.next()); a.verb == "and" || (a.verb == "weigh" && in.weight == 0) {
		a.verb, a.row = "and", fresh.row()
	}
	return a
}

// asEdit is the edit that a client sends for an action, built from the rows that it was last shown.
func (a action) asEdit(t failer, m model, rows []DraftRow) Edit {
	ruleOf := func(row string, weight int) Rule {
		key, values, _ := strings.Cut(row, "=")
		rule := parse(t, "{key: "+key+", operator: In, values: ["+values+"]}")
		if weight > 0 {
			rule["weight"] = int64(weight)
		}
		return rule
	}
	edit := Edit{Verb: Add, Section: "node_affinity", Rule: ruleOf(a.row, 0)}
	if a.verb == "open" {
		edit.TermID, edit.Rule = NewTerm, ruleOf(a.row, a.weight)
	}
	in, found := slice.FindBy(m, func(_ int, in *modelTerm) bool { return in.name == a.term })
	if !found {
		return edit
	}
	text := func(_ int, row DraftRow) string {
		return wordIn(row.Rule, "key") + "=" + strings.Join(wordsOf(row.Rule["values"]), ",")
	}
	rows = slice.Filter(rows, func(_ int, row DraftRow) bool { return row.State != "removed" })
	terms := slice.GroupWith(rows, func(row DraftRow) string { return row.TermID })
	shown, found := slice.FindBy(rows, func(i int, row DraftRow) bool {
		return slice.EqualUnordered(slice.Map(terms[row.TermID], text), in.rows) && (a.verb == "and" || text(i, row) == a.row)
	})
	if !found {
		t.Fatalf("the rows %v do not show the term %v", rows, in)
	}
	switch a.verb {
	case "and":
		edit.TermID = shown.TermID
	case "drop":
		edit.Verb, edit.TermID, edit.Rule = Delete, shown.TermID, Rule{}
	case "remove":
		edit.Verb, edit.Rule = Delete, Rule{"id": shown.ID}
	case "change":
		edit.Verb, edit.Rule = Update, ruleOf(a.to, in.weight)
		edit.Rule["id"] = shown.ID
	default:
		edit.Verb, edit.Rule = Update, ruleOf(a.row, a.weight)
		edit.Rule["id"] = shown.ID
	}
	return edit
}

// verdicts is what the scheduler's own code makes of an object's node affinity on each node: fit, and score.
func verdicts(t failer, object *kinds.Object, nodes []map[string]string) (all []string) {
	var spec corev1.PodSpec
	if err := runtime.DefaultUnstructuredConverter.FromUnstructured(podSpecOf(object), &spec); err != nil {
		t.Fatalf("%v", err)
	}
	var preferences []corev1.PreferredSchedulingTerm
	if spec.Affinity != nil {
		preferences = spec.Affinity.NodeAffinity.PreferredDuringSchedulingIgnoredDuringExecution
	}
	scoring, _ := nodeaffinity.NewPreferredSchedulingTerms(preferences)
	filter := nodeaffinity.GetRequiredNodeAffinity(&corev1.Pod{Spec: spec})
	for _, labels := range nodes {
		node := &corev1.Node{ObjectMeta: metav1.ObjectMeta{Labels: labels}}
		fits, _ := filter.Match(node)
		all = append(all, fmt.Sprint(labels, fits, scoring.Score(node)))
	}
	return all
}

// telling makes nodes that just meet each term of the objects, and nodes that miss it by one row.
func telling(t failer, objects ...*kinds.Object) []map[string]string {
	nodes := []map[string]string{{}}
	for _, object := range objects {
		for _, rows := range slice.GroupWith(listed(t, object, "node_affinity"), func(row Row) string { return fmt.Sprint(row["term"], row["weight"]) }) {
			labels := map[string]string{}
			for _, row := range rows {
				values := wordsOf(row["values"])
				labels[wordIn(row, "key")] = values[len(values)-1]
			}
			nodes = append(nodes, labels)
			for key := range labels {
				nodes = append(nodes, maps.Clone(labels))
				delete(nodes[len(nodes)-1], key)
			}
		}
	}
	return nodes
}

func sameMeaning(t failer, want model, got *kinds.Object) {
	t.Helper()
	wanted := withAffinity(t, want.String())
	nodes := telling(t, wanted, got)
	if !slices.Equal(verdicts(t, wanted, nodes), verdicts(t, got, nodes)) {
		t.Fatalf("want %s, got %s", want, canonicalJSON(podSpecOf(got)))
	}
}

// drawDraft makes a base, and a draft on it by some actions. mine is the model after them, and
// required the rows that were typed for every term, for as long as their copies are treated alike.
func drawDraft(t *rapid.T, fresh *names) (base, mine model, required []string, draft Draft) {
	for range rapid.IntRange(0, 4).Draw(t, "terms") {
		rows := []string{fresh.row(), fresh.row()}[:rapid.IntRange(1, 2).Draw(t, "rows")]
		base = append(base, &modelTerm{fresh.next(), rapid.SampledFrom([]int{0, 0, 10}).Draw(t, "weight"), rows})
	}
	object, mine := withAffinity(t, base.String()), base.clone()
	last := rebased(t, object, Draft{})
	for range rapid.IntRange(1, 4).Draw(t, "actions") {
		a := drawAction(t, mine, fresh)
		last = rebased(t, object, Draft{Base: last.Draft.Base, Edits: append(last.Draft.Edits, a.asEdit(t, mine, last.Rows))})
		copies := slice.CountBy(mine, func(_ int, in *modelTerm) bool { return slices.Contains(in.rows, a.row) })
		switch mine.do(a); {
		case a.verb == "require", a.verb == "and" && len(mine[:len(base)].required()) == 0 && mine.startsWith(a.term, required):
			required = append(required, a.row)
		case a.verb == "change" && copies == 1:
			required = slice.ReplaceAll(required, a.row, a.to)
		}
		required = slice.Filter(required, func(_ int, row string) bool {
			return !slices.ContainsFunc(mine[:len(base)].required(), func(in *modelTerm) bool { return !slices.Contains(in.rows, row) })
		})
		t.Logf("%s, %+v: %v", base, a, last.Edits)
		sameMeaning(t, mine, planned(t, object, last.Edits...).After)
	}
	return base, mine, required, last.Draft
}

func TestARebasedDraftMeansWhatWasTypedOrConflicts(t *testing.T) {
	cases, conflicts := 0, 0
	rapid.Check(t, func(t *rapid.T) {
		fresh := &names{}
		base, mine, required, draft := drawDraft(t, fresh)
		theirs := base.clone()
		for range rapid.IntRange(1, 3).Draw(t, "their actions") {
			theirs.do(drawAction(t, theirs, fresh))
		}
		for i, was := range base {
			if !slices.ContainsFunc(theirs[i].rows, func(row string) bool { return slices.Contains(was.rows, strings.Split(row, ",")[0]) }) {
				theirs[i].name = fresh.next() // with none of its keys left, no one could tell it from a new term
			}
		}
		theirs = rapid.Permutation(theirs).Draw(t, "their order")
		now := withAffinity(t, theirs.String())
		result := rebased(t, now, draft)
		t.Logf("mine %s, theirs %s: %v", mine, theirs, result.Edits)
		if cases++; len(result.Conflicts) > 0 {
			conflicts++
			planned(t, now, settled(t, now, result, rapid.SampledFrom([]string{Mine, Theirs}).Draw(t, "choice")).Edits...)
			return
		}
		sameMeaning(t, intended(base, mine, theirs, required), planned(t, now, result.Edits...).After)
	})
	if conflicts*2 > cases {
		t.Errorf("%d of %d drafts conflict", conflicts, cases)
	}
}

// intended is what a draft that had no conflict must come to. It knows which term is which, as the merge cannot.
// required are the rows that were typed for every term.
func intended(base, mine, theirs model, required []string) model {
	rowsOf := func(m model, name int) []string {
		in, _ := slice.FindBy(m, func(_ int, in *modelTerm) bool { return in.name == name })
		return cmp.Or(in, &modelTerm{}).rows
	}
	stored, opened := slice.Filter(mine.required(), func(_ int, in *modelTerm) bool { return rowsOf(base, in.name) != nil }), mine[len(base):].inUse()
	everywhere := slice.Filter(required, func(_ int, row string) bool {
		return len(mine.required()) > 0 && slices.Contains(mine.required()[0].rows, row)
	})
	// Rows that are required where nothing else is are no alternative to the colleague's.
	if first := opened.required(); len(stored) == 0 && len(first) > 0 && (len(base.required()) == 0 || slices.Contains(required, first[0].rows[0])) {
		everywhere, opened = first[0].rows, slice.Without(opened, first[0])
	}
	want := theirs.clone()
	for _, in := range want {
		at := slices.IndexFunc(base, func(was *modelTerm) bool { return was.name == in.name })
		if at < 0 || len(in.rows) == 0 {
			continue
		}
		was, is := base[at], mine[at]
		in.rows = slices.Concat(slice.Difference(in.rows, slice.Difference(was.rows, is.rows)), slice.Difference(is.rows, slices.Concat(was.rows, everywhere)))
		if is.weight != was.weight {
			in.weight = is.weight
		}
		if len(is.rows) == 0 && (was.weight > 0 || len(stored)+len(opened.required()) > 0) {
			in.rows = nil // an alternative that I removed is gone, whatever it has gained
		} else if len(is.rows) > 0 && len(in.rows) == 0 {
			in.rows = slice.Intersection(is.rows, everywhere)
		}
	}
	for _, row := range everywhere {
		want.do(action{verb: "require", row: row, term: -1})
	}
	return append(want, opened...)
}

func TestDroppingOneEditChangesOnlyItsOwnRows(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		base, _, _, draft := drawDraft(t, &names{})
		if len(draft.Edits) == 0 {
			return
		}
		object, drop := withAffinity(t, base.String()), rapid.IntRange(0, len(draft.Edits)-1).Draw(t, "drop")
		all := rebased(t, object, draft)
		draft.Edits = slices.Delete(slices.Clone(draft.Edits), drop, drop+1)
		planned(t, object, draft.Edits...)
		rest, err := DraftRows(object, draft.Edits)
		if err != nil {
			t.Fatalf("%v", err)
		}
		// Each row that the other edits made is still there, in the same term.
		place := func(row DraftRow) string {
			return fmt.Sprint(row.State, row.Rule["key"], row.Rule["values"], strings.Split(row.TermID, "opened")[0])
		}
		left := slice.Map(rest, func(_ int, row DraftRow) string { return place(row) })
		for _, row := range all.Rows {
			if row.State != "kept" && !slices.Contains(row.Edits, drop) && all.Edits[row.Edits[0]].TermID != "" && !slices.Contains(left, place(row)) {
				t.Fatalf("%s is not among %v", place(row), left)
			}
		}
	})
}

// drawRowEdits adds, changes or deletes some rows of a section.
func drawRowEdits(t *rapid.T, object *kinds.Object, section string) (all []Edit) {
	for range rapid.IntRange(1, 3).Draw(t, "edits") {
		rule := parse(t, rapid.SampledFrom(append([]string{freshRows[section]}, rowChoices[section]...)).Draw(t, "rule"))
		edit := Edit{Verb: Add, Section: section, Rule: rule}
		if rows := listed(t, object, section); len(rows) > 0 {
			edit.Verb = rapid.SampledFrom([]string{Add, Update, Delete}).Draw(t, "verb")
			rule["id"] = rapid.SampledFrom(rows).Draw(t, "row")["id"]
		}
		if _, err := Apply(object, append(all, edit)); err == nil {
			all = append(all, edit)
		}
	}
	return all
}

func TestARebaseKeepsTheRowsOfBothOrConflicts(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		object, section := drawObject(t), drawSection(t)
		typed := drawRowEdits(t, object, section)
		draft := rebased(t, object, Draft{Edits: typed}).Draft
		drafted := planned(t, object, draft.Edits...).After
		known := func(object *kinds.Object) map[string]bool {
			set := map[string]bool{}
			for _, row := range listed(t, object, section) {
				set[string(canonicalJSON(without(FindSection(section).Shape.Known(row), "term")))] = true
			}
			return set
		}
		same(t, known(planned(t, object, typed...).After), known(drafted))
		same(t, 0, len(rebased(t, drafted, draft).Edits))

		now := planned(t, object, drawRowEdits(t, object, section)...).After
		result := rebased(t, now, draft)
		choice := rapid.SampledFrom([]string{Mine, Theirs}).Draw(t, "choice")
		base, mine, theirs, got := known(object), known(drafted), known(now), known(planned(t, now, settled(t, now, result, choice).Edits...).After)
		clean := len(result.Conflicts) == 0
		for row := range mine {
			if !base[row] && !got[row] && (clean || choice == Mine) {
				t.Fatalf("my row %s is lost", row)
			}
		}
		for row := range theirs {
			if (!base[row] || (mine[row] && clean && len(listed(t, object, section)) == len(base))) && !got[row] && (clean || choice == Theirs) {
				t.Fatalf("their row %s is lost", row)
			}
		}
		for row := range got {
			if !mine[row] && !theirs[row] {
				t.Fatalf("neither of us has the row %s", row)
			}
		}
	})
}
