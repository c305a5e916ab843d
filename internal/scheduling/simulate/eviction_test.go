package simulate

import (
	"testing"

	st "berth/internal/scheduling/schedulingtest"
)

func TestHowLongAPodOutlastsTaints(t *testing.T) {
	taints := st.Node(t, "one", "", "taints: [{key: a, effect: NoExecute}, {key: b, effect: NoExecute}, {key: c, effect: NoSchedule}]").Spec.Taints
	for tolerations, want := range map[string]int64{
		"{key: a}":           0,
		"{key: a}, {key: b}": never,
		"{key: a, tolerationSeconds: 30}, {key: b, tolerationSeconds: 20}": 20,
		"{key: a, tolerationSeconds: 30}, {operator: Exists}":              30,
		"{operator: Exists}, {key: a, tolerationSeconds: 30}":              never,
		"{key: a, tolerationSeconds: -1}, {key: b}":                        0,
	} {
		if got := evictsAfter(st.Pod(t, "a", "tolerations: ["+tolerations+"]").Spec.Tolerations, taints); got != want {
			t.Errorf("with %s: %d seconds, want %d", tolerations, got, want)
		}
	}
}

func TestWhichDaemonSetEditsCanLoseNodes(t *testing.T) {
	term := st.NodeAffinity("{matchExpressions: [{key: a, operator: Exists}]}")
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
		{"", st.AntiAffinity("zone", "a"), false},
	} {
		if got := update(daemonSet{}, st.Pod(t, "a", c.before), st.Pod(t, "a", c.after), 0).MayEvict(); got != c.want {
			t.Errorf("from {%s} to {%s}: %v", c.before, c.after, got)
		}
	}
}
