package admission

import (
	"testing"

	gocmp "github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	st "berth/internal/scheduling/schedulingtest"
	"berth/internal/scheduling/state"
)

func TestWhatAdmissionAddedIsCarriedOverAndWhatTheTemplateHadIsNot(t *testing.T) {
	const old, added, mine = "{key: old, operator: Exists}", "{key: added, operator: Exists}", "{key: mine, operator: Exists}"
	all := func(requirements string) string { return st.NodeAffinity("{matchExpressions: [" + requirements + "]}") }
	const other = "{key: other, operator: Exists}"
	both := func(a, b string) string { return "{matchExpressions: [" + a + "]}, {matchExpressions: [" + b + "]}" }
	for _, c := range []struct{ name, template, admitted, edited, want string }{
		{"a selector", "nodeSelector: {old: a}", "nodeSelector: {old: a, added: b}", "nodeSelector: {mine: c}", "nodeSelector: {added: b, mine: c}"},
		{"a toleration", "tolerations: [" + old + "]", "tolerations: [" + old + ", " + added + "]", "", "tolerations: [" + added + "]"},
		{"a requirement", all(old), all(old + ", " + added), all(mine), all(mine + ", " + added)},
		{"a requirement in every term, once", st.NodeAffinity(both(old, other)), st.NodeAffinity(both(old+", "+added, other+", "+added)), all(mine), all(mine + ", " + added)},
		{"no requirement", all(old), all(old), "", ""},
		{"anti-affinity", "", st.AntiAffinity("zone", "x"), "", st.AntiAffinity("zone", "x")},
		{"a spread", "", st.Spread("zone", "x"), "", st.Spread("zone", "x")},
		{"a sidecar's request", st.CPU("1"), st.CPU("1500m"), st.CPU("1"), st.CPU("1500m")},
	} {
		pod := st.Pod(t, "a", c.edited)
		delta := NewDelta(state.NewPod(st.Pod(t, "a", c.admitted)), state.NewPod(st.Pod(t, "a", c.template)))
		if delta.applyTo(pod); delta.IsEmpty() != (c.admitted == c.template) {
			t.Errorf("%s: IsEmpty is %v", c.name, delta.IsEmpty())
		}
		if diff := gocmp.Diff(state.NewPod(st.Pod(t, "a", c.want)).Spec, state.NewPod(pod).Spec, cmpopts.EquateEmpty()); diff != "" {
			t.Errorf("%s (-want +got):\n%s", c.name, diff)
		}
	}
}
