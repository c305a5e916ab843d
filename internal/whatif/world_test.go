package whatif_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	st "berth/internal/scheduling/schedulingtest"
	"berth/internal/source/sourcetest"
	"berth/internal/whatif"
)

type world = sourcetest.World

var (
	object, node, plainNodes, workload = sourcetest.Object, sourcetest.Node, sourcetest.PlainNodes, sourcetest.Workload
	priorityClass, requests            = sourcetest.PriorityClass, sourcetest.Requests
)

// zones has the nodes a1, a2, b1 and b2, each with 4 CPUs.
var zones = node("a1", "zone: a", "").With(node("a2", "zone: a", ""), node("b1", "zone: b", ""), node("b2", "zone: b", ""))

// justDead is a node whose pods have yet to be evicted.
var justDead = node("dead", "", "").Replacing("effect: NoSchedule}", "effect: NoSchedule}, {key: node.kubernetes.io/unreachable, effect: NoExecute}")

func tolerating(seconds int) string {
	return fmt.Sprintf("tolerations: [{key: node.kubernetes.io/unreachable, operator: Exists, effect: NoExecute, tolerationSeconds: %d}], %s", seconds, small)
}

var small = requests("cpu: 100m")

func deployment(name, podSpec string, nodes ...string) world {
	return workload("Deployment", name, "", podSpec, nodes...)
}

// bare is a pod named debug, on node b1.
func bare(podSpec string) world {
	return world{fmt.Sprintf(`{apiVersion: v1, kind: Pod, metadata: {name: debug, labels: {app: debug}}, spec: {nodeName: b1, %s}, status: {phase: Running, conditions: [{type: Ready, status: "True"}]}}`, podSpec)}
}

func budget(name, spec string, apps ...string) world {
	return object("policy/v1", "PodDisruptionBudget", name, fmt.Sprintf("spec: {%s, selector: {matchExpressions: [{key: app, operator: In, values: [%s]}]}}", spec, strings.Join(apps, ", ")))
}

// zonal is a claim whose volume is in one zone.
func zonal(name, zone string) world {
	return world{st.Claim(name, "volumeName: "+name), st.Volume(name,
		"accessModes: [ReadWriteOnce], csi: {driver: disk, volumeHandle: "+name+"}, nodeAffinity: {required: {nodeSelectorTerms: [{matchExpressions: [{key: zone, operator: In, values: ["+zone+"]}]}]}}")}
}

// database is a StatefulSet whose pods have a volume in the zone of their node, unless that node's name ends in *.
func database(spec string, nodes ...string) world {
	var plain []string
	for _, on := range nodes {
		plain = append(plain, strings.TrimSuffix(on, "*"))
	}
	w := workload("StatefulSet", "db", spec, small, plain...)
	for i, on := range nodes {
		if claim := fmt.Sprint("data-db-", i); !strings.HasSuffix(on, "*") {
			w[i+1] = strings.Replace(w[i+1], "containers:", st.Mounting(claim)+", containers:", 1)
			w = w.With(zonal(claim, on[:1]))
		}
	}
	return w
}

// rollingOut has one pod of a StatefulSet updated.
func rollingOut(set world, pod string) world {
	return set.Replacing(pod+", labels: {app: db, controller-revision-hash: v1", pod+", labels: {app: db, controller-revision-hash: v2",
		"updatedReplicas: 3", "updatedReplicas: 1, updateRevision: v2")
}

func job(spec string, nodes ...string) world {
	return workload("Job", "report", spec, small, nodes...).Replacing("apps/v1", "batch/v1")
}

func karpenter(name, requirements, rest string) world {
	return object("karpenter.sh/v1", "NodePool", name, "spec: {template: {spec: {requirements: ["+requirements+"]}}, "+rest+"}")
}

func lose(selector string, nodes ...string) whatif.Question {
	return whatif.Question{Action: whatif.Lose, Selector: selector, Nodes: nodes}
}

func drain(selector string, nodes ...string) whatif.Question {
	return whatif.Question{Action: whatif.Drain, Selector: selector, Nodes: nodes}
}

func adding(q whatif.Question, like string, count int) whatif.Question {
	q.Add = append(q.Add, whatif.Addition{Like: like, Count: count})
	return q
}

// ask gives the files a budget that covers nothing, so that budgets are known.
func ask(t testing.TB, w world, q whatif.Question) *whatif.Result {
	t.Helper()
	result, err := whatif.Ask(t.Context(), w.With(budget("other", "minAvailable: 1", "other")).Files(t), q, whatif.Options{Rows: 10_000})
	if err != nil {
		t.Fatal(err)
	}
	return result
}

// brief gives each row as its name, its verdict, and its ready pods now, at worst and in the end.
func brief(rows []whatif.Row) string {
	var lines []string
	for _, row := range rows {
		lines = append(lines, fmt.Sprintf("%s %s %d/%d/%d", row.Name, row.Verdict, row.Ready, row.Survivors, row.Recovered))
	}
	return strings.Join(lines, "; ")
}

// A scenario is a question, its rows in brief, and words that the answer must have somewhere.
type scenario struct {
	name     string
	world    world
	question whatif.Question
	rows     string
	words    []string
}

func run(t *testing.T, scenarios []scenario) {
	for _, s := range scenarios {
		t.Run(s.name, func(t *testing.T) {
			result := ask(t, s.world, s.question)
			text := fmt.Sprint(result.Summary, result.Notes, result.Command, "\n")
			for _, row := range result.Rows {
				text += fmt.Sprint(row.Name, ": ", row.Msg, row.Notes, row.Landing)
				for _, fix := range row.Fixes {
					text += " Fix: " + fix.Summary.String()
				}
				text += "\n"
			}
			if got := brief(result.Rows); got != s.rows {
				t.Errorf("rows are %q, want %q\n%s", got, s.rows, text)
			}
			if at := slices.IndexFunc(s.words, func(words string) bool { return !strings.Contains(text, words) }); at >= 0 {
				t.Errorf("%q is missing from\n%s", s.words[at], text)
			}
		})
	}
}
