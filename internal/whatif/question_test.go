package whatif_test

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync/atomic"
	"testing"

	"pgregory.net/rapid"

	"berth/internal/problem"
	st "berth/internal/scheduling/schedulingtest"
	"berth/internal/whatif"
	"berth/test/harness"
)

func each(q whatif.Question, label string) whatif.Question {
	q.Each = label
	return q
}

func TestABadQuestionIsRefusedWithItsCause(t *testing.T) {
	files := zones.With(node("gpu", "topology.kubernetes.io/region: north, pool: general", "")).Files(t)
	for want, q := range map[string]whatif.Question{
		"action: must be lose or drain":                          {Action: "cordon", Selector: "zone=b"},
		"selector: is missing":                                   lose(" "),
		"selector: is not a label selector":                      lose("zone: b"),
		"no node has label zoen; the nearest is zone":            lose("zoen=b"),
		"the nearest is topology.kubernetes.io/region":           lose("region=north"),
		"no node has label pool=genral; the nearest is pool=gen": lose("pool=genral"),
		"no node has label zone=c":                               lose("zone in (b, c)"),
		"no node has label pool=generl":                          lose("pool!=generl"),
		"the nearest, b1, has zone=b":                            lose("zone=b,pool=general"),
		`nodes: there is no node named "gpus"; the nearest is g`: lose("zone=b", "gpus"),
		"add[0].like: there is no node":                          adding(lose("zone=b"), "c1", 1),
		"add[0].count: must be 1 or more":                        adding(lose("zone=b"), "a1", 0),
		"add[1].count":                                           adding(adding(lose("zone=b"), "a1", 5000), "a2", 1),
		"each: no node has label zones; the nearest is zone":     each(lose(""), "zones"),
		"each: none of the chosen nodes has label pool":          each(lose("zone=b"), "pool"),
	} {
		if _, err := whatif.Ask(t.Context(), files, q, whatif.Options{}); !problem.Is(err, problem.BadRequest) || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestAQuestionAsPeopleTypeIt(t *testing.T) {
	w := zones.With(deployment("web", small, "a1", "b1", "b2"))
	for _, q := range []whatif.Question{
		{Action: " Lose", Selector: " zone = b\n"}, lose("zone==b"), lose("zone notin (a),!node-role.kubernetes.io/control-plane"), lose("", "b1", "node/b2", "B1"),
	} {
		harness.Same(t, brief(ask(t, w, q).Rows), "web recovers 3/1/3")
	}
}

func TestEachAnswersForEveryValue(t *testing.T) {
	w := zones.With(node("c1", "zone: c", ""), node("edge", "", ""), deployment("web", small, "a1", "b1", "c1"), deployment("held", inZoneB, "b1"), deployment("one", small, "c1"))
	result := ask(t, w, each(drain(""), "zone"))
	var groups []string
	for _, g := range result.Groups {
		groups = append(groups, fmt.Sprint(g.Value, " ", g.Verdict, " ", g.Safe, " ", g.Command))
	}
	harness.Same(t, groups, "[b down false kubectl drain --selector=zone=b, c recovers false kubectl drain c1, a recovers true kubectl drain --selector=zone=a]")
	harness.Same(t, []any{result.Summary.String(), result.Verdict, result.Notes, len(result.Groups[0].Rows[0].Fixes)},
		`["By zone, 1 of 3 can be drained safely; not b, c.", down, ["Nodes without the label zone are in no group (1)."], 1]`)
	harness.Same(t, len(ask(t, w, each(lose("zone=a", "c1"), "kubernetes.io/hostname")).Groups), "3")
}

func TestThePagesOfManyGroupsSkipNoRow(t *testing.T) {
	w := plainNodes("a").With(deployment("one", small, "a"), deployment("two", small, "a"))
	for i := range 5_000 {
		w = append(w, node(fmt.Sprint("n", i), "", "")...)
	}
	result, err := whatif.Ask(t.Context(), w.Files(t), each(lose(""), "kubernetes.io/hostname"), whatif.Options{First: 50, Rows: 50})
	if err != nil {
		t.Fatal(err)
	}
	harness.Same(t, brief(result.Groups[0].Rows), "two recovers 1/0/1")
}

// A few runs leave most of many workloads lucky, or unlucky, every time.
func TestNoneOfManyThatCompeteIsToldThatItIsSafe(t *testing.T) {
	var w world
	for i := range 900 {
		name := fmt.Sprint("n", i)
		if w = append(w, node(name, "zone: "+[]string{"a", "b", "b"}[i%3], "")...); i%3 > 0 {
			w = append(w, deployment("app"+name, big, name)...)
		}
	}
	result := ask(t, w.With(deployment("tiny", small, "n1", "n0")), lose("zone=b"))
	harness.Same(t, []any{result.Verdict, result.Counts.Depends, result.Counts.Recovers, result.Pending}, "[degraded, 600, 1, 300]")
}

func TestOneLargePodAmongManyMayComeLast(t *testing.T) {
	var w world
	for i := range 200 {
		name := fmt.Sprint("n", i)
		w = w.With(node("a"+name, "zone: a", ""), node("b"+name, "zone: b", ""), deployment("app"+name, small, "a"+name, "b"+name, "b"+name))
	}
	result := ask(t, w.With(node("empty", "zone: a", ""), node("own", "zone: b", ""), deployment("large", requests("cpu: 4"), "own")), lose("zone=b"))
	harness.Same(t, []any{brief(result.Rows[:1]), result.Counts.Recovers}, "[large depends 1/0/0, 200]")
}

func TestAWhatIfStopsWhereverItsContextEnds(t *testing.T) {
	files := zones.With(priorityClass("high", 1000), deployment("x", urgent, "b1", "b2"), deployment("full", big, "a1"), deployment("held", inZoneB, "b1", ""),
		database("", "a1", "b1", "b2*"), budget("db", "maxUnavailable: 1", "db"), karpenter("general", "", "limits: {cpu: 4}")).Files(t)
	for _, q := range []whatif.Question{lose("zone=b"), adding(drain("zone=b"), "a1", 1)} {
		for checks := int64(0); ; checks += 1 + checks/8 {
			ctx := &countdown{Context: t.Context()}
			ctx.left.Store(checks)
			_, err := whatif.Ask(ctx, files, q, whatif.Options{Rows: 10})
			if ctx.left.Load() >= 0 {
				break
			}
			if !errors.Is(err, context.Canceled) {
				t.Fatalf("after %d checks: %v", checks, err)
			}
		}
	}
}

// A countdown ends once it has been asked so many times, by any goroutine.
type countdown struct {
	context.Context
	left atomic.Int64
}

func (c *countdown) Err() error {
	if c.left.Add(-1) < 0 {
		return context.Canceled
	}
	return nil
}

func TestEveryAnswerIsConsistent(t *testing.T) {
	rapid.Check(t, func(r *rapid.T) {
		w := zones.With(priorityClass("high", 1000))
		for i := range rapid.IntRange(1, 4).Draw(r, "workloads") {
			name := fmt.Sprint("app", i)
			rules := rapid.SampledFrom([]string{small, requests("cpu: 1"), urgent, inZoneB, st.AntiAffinity("kubernetes.io/hostname", name) + ", " + small}).Draw(r, "rules")
			nodes := rapid.SliceOfN(rapid.SampledFrom([]string{"a1", "a2", "b1", "b2", "b1!", ""}), 1, 3).Draw(r, "nodes")
			w = w.With(workload(rapid.SampledFrom([]string{"Deployment", "StatefulSet"}).Draw(r, "kind"), name, "", rules, nodes...))
			if rule := rapid.SampledFrom([]string{"", "minAvailable: 1", "maxUnavailable: 1"}).Draw(r, "budget"); rule != "" {
				w = w.With(budget(name, rule, name))
			}
		}
		q := whatif.Question{Action: rapid.SampledFrom([]whatif.Action{whatif.Lose, whatif.Drain}).Draw(r, "action")}
		for _, g := range ask(t, w, each(q, "zone")).Groups {
			if q.Selector = "zone=" + g.Value; brief(g.Rows) != brief(ask(t, w, q).Rows) {
				r.Fatalf("zone %s alone is not %s", g.Value, brief(g.Rows))
			}
			for _, row := range g.Rows {
				holds := map[whatif.Verdict]bool{
					whatif.Down: row.Recovered == 0, whatif.Degraded: row.Recovered < row.Ready, whatif.Blocked: q.Action == whatif.Drain,
					whatif.Depends: true, whatif.Recovers: row.Recovered >= row.Ready,
				}
				if !holds[row.Verdict] || row.Survivors < 0 || row.Survivors > min(row.Ready, row.Recovered) || strings.Contains(row.Msg.String(), "because .") {
					r.Fatalf("%s: %s", brief([]whatif.Row{row}), row.Msg)
				}
			}
		}
	})
}
