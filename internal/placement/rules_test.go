package placement

import (
	"fmt"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	corev1 "k8s.io/api/core/v1"

	"berth/internal/problem"
)

func TestHowLongAPodOutlastsTaints(t *testing.T) {
	taints := testNode(t, "one", "", "taints: [{key: a, effect: NoExecute}, {key: b, effect: NoExecute}, {key: c, effect: NoSchedule}]").Spec.Taints
	for tolerations, want := range map[string]int64{
		"{key: a}":           0,
		"{key: a}, {key: b}": never,
		"{key: a, tolerationSeconds: 30}, {key: b, tolerationSeconds: 20}": 20,
		"{key: a, tolerationSeconds: 30}, {operator: Exists}":              30,
		"{operator: Exists}, {key: a, tolerationSeconds: 30}":              never,
		"{key: a, tolerationSeconds: -1}, {key: b}":                        0,
	} {
		if got := evictsAfter(testPod(t, "a", "tolerations: ["+tolerations+"]").Spec.Tolerations, taints); got != want {
			t.Errorf("with %s: %d seconds, want %d", tolerations, got, want)
		}
	}
}

func TestWhichDaemonSetEditsCanLoseNodes(t *testing.T) {
	term := requiring("{matchExpressions: [{key: a, operator: Exists}]}")
	for _, c := range []struct {
		before, after string
		want          bool
	}{
		{"", "nodeSelector: {a: b}", true},
		{"nodeSelector: {a: b}", "", false},
		{"", term, true},
		{term, "", false},
		{"", "nodeName: one", true},
		{"", "tolerations: [{key: a}]", false},
		{"tolerations: [{key: a}]", "", true},
		{"tolerations: [{key: a, effect: NoSchedule}]", "", false},
		{"tolerations: [{key: node.kubernetes.io/not-ready, operator: Exists, effect: NoExecute}]", "", false},
		{"", apart("zone", "a"), false},
	} {
		if got := MayLoseNodes(&testPod(t, "a", c.before).Spec, &testPod(t, "a", c.after).Spec); got != c.want {
			t.Errorf("from {%s} to {%s}: %v", c.before, c.after, got)
		}
	}
}

func TestWhatASlipIsTakenFor(t *testing.T) {
	known := []string{"disk", "topology.kubernetes.io/zone", "rack-a", "rack-b"}
	for typed, want := range map[string]string{"dsik": "disk", "Disk": "disk", "zone": known[1], "rack-c": "", "gpu": "", "d": ""} {
		if got := likely(typed, slices.Values(known)); got != want {
			t.Errorf("%q is taken for %q, want %q", typed, got, want)
		}
	}
}

func TestWhatAdmissionAddedIsCarriedOverAndWhatTheTemplateHadIsNot(t *testing.T) {
	const old, added, mine = "{key: old, operator: Exists}", "{key: added, operator: Exists}", "{key: mine, operator: Exists}"
	all := func(requirements string) string { return requiring("{matchExpressions: [" + requirements + "]}") }
	for _, c := range []struct{ name, template, admitted, edited, want string }{
		{"a selector", "nodeSelector: {old: a}", "nodeSelector: {old: a, added: b}", "nodeSelector: {mine: c}", "nodeSelector: {added: b, mine: c}"},
		{"a toleration", "tolerations: [" + old + "]", "tolerations: [" + old + ", " + added + "]", "", "tolerations: [" + added + "]"},
		{"a requirement", all(old), all(old + ", " + added), all(mine), all(mine + ", " + added)},
		{"no requirement", all(old), all(old), "", ""},
		{"anti-affinity", "", apart("zone", "x"), "", apart("zone", "x")},
		{"a spread", "", spreadOver("zone", "x"), "", spreadOver("zone", "x")},
		{"a sidecar's request", cpu("1"), cpu("1500m"), cpu("1"), cpu("1500m")},
	} {
		pod := testPod(t, "a", c.edited)
		NewCarry(NewPod(testPod(t, "a", c.admitted)), NewPod(testPod(t, "a", c.template))).applyTo(pod)
		if diff := cmp.Diff(condense(testPod(t, "a", c.want)), condense(pod), cmpopts.EquateEmpty()); diff != "" {
			t.Errorf("%s (-want +got):\n%s", c.name, diff)
		}
	}
}

func TestAPlanGivesEachWorkloadTheRoomThatIsLeft(t *testing.T) {
	m := NewModel()
	m.SetNode(NewNode(testNode(t, "old", "", "")))
	m.SetNode(NewNode(testNode(t, "new", "pool: small", "")))
	runOn(m, testPod(t, "resident", cpu("1")), "resident", "new")
	var changes []*Change
	for i := range 4 {
		app := fmt.Sprint("app", i)
		runOn(m, testPod(t, app, cpu("1")), app, "old")
		changes = append(changes, testChange(testPod(t, app, cpu("1")), testPod(t, app, cpu("1")+", nodeSelector: {pool: small}"), 1))
	}
	plan := m.NewPlan()
	var got [][]problem.Code
	for _, change := range changes {
		got = append(got, codes(plan.Add(change, Facts{})))
	}
	if diff := cmp.Diff([][]problem.Code{nil, nil, nil, {problem.NoNodeFits, problem.RolloutStalls}}, got); diff != "" {
		t.Errorf("warnings (-want +got):\n%s", diff)
	}
	d := plan.Demands()[0]
	if got := fmt.Sprintf("%s: %d of %d pods, %s of %s CPUs", d.Pool, d.Placeable, d.Replicas, d.Room["cpu"], d.Demand["cpu"]); got != "pool=small: 3 of 4 pods, 3 of 4 CPUs" {
		t.Error(got)
	}
	if got := fitting(m, &corev1.Pod{Spec: testPod(t, "a", cpu("3")).Spec}); !slices.Equal(got, []string{"new"}) {
		t.Errorf("the plan has changed the model: a large pod fits %v", got)
	}
}
